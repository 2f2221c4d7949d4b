import { leadingUnit, type OtherUnits, type Unit } from "./units.ts";

export type Operator = "+" | "-" | "*" | "/" | "^";
export type Expression =
  | { kind: "number"; value: number; text: string; unit: Unit | null }
  | { kind: "name"; name: string }
  | { kind: "call"; name: string; argument: Expression }
  | { kind: "operation"; operator: Operator; left: Expression; right: Expression };

/** All that an expression may call. "minus" is the unary sign. */
export const FUNCTIONS: ReadonlyMap<string, (value: number) => number> = new Map(
  Object.entries({
    minus: (value: number) => -value,
    sqrt: Math.sqrt,
    abs: Math.abs,
    sin: Math.sin,
    cos: Math.cos,
    tan: Math.tan,
    asin: Math.asin,
    acos: Math.acos,
    atan: Math.atan,
    exp: Math.exp,
    ln: Math.log,
    log10: Math.log10,
    log: Math.log10,
    log2: Math.log2,
    sinh: Math.sinh,
    cosh: Math.cosh,
    tanh: Math.tanh,
    floor: (value: number) => Math.floor(value + 1e-9),
    ceil: (value: number) => Math.ceil(value - 1e-9),
    round: Math.round,
  }),
);

/** Bounds the parser's depth and the work of everything that walks a tree. */
const LONGEST = 600;
const NUMBER = /^(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?/;
const NAME = /^\p{L}[\p{L}\d_]*'*/u;
const TABLE_FUNCTION = /^(?:sqrt|abs|(?:arc|a)?(?:sin|cos|tan)|exp|ln|log10)(?![a-z_])/;
export const STEP_FUNCTION =
  /^(?:sqrt|abs|(?:sin|cos|tan)h|(?:arc|a)?(?:sin|cos|tan)|exp|ln|log(?:10|2)?|(?:floor|ceil|round)(?= ?\())(?![a-z_])/;

/** What letters stand for. In a model's step, they are a unit after a number or a bracket, and elsewhere a symbol. */
type Letters = "symbols" | "units" | { unitsAfterNumbers: OtherUnits };

interface Cursor {
  rest: string;
  letters: Letters;
  openBars: number;
}

function take(cursor: Cursor, pattern: RegExp): string | undefined {
  const token = pattern.exec(cursor.rest)?.[0];
  if (token !== undefined) cursor.rest = cursor.rest.slice(token.length).trimStart();
  return token;
}

function takeUnit(cursor: Cursor): Unit | null {
  const { letters, rest } = cursor;
  const unit =
    letters === "symbols" ? null : leadingUnit(rest, letters === "units" ? undefined : letters.unitsAfterNumbers);
  if (unit) cursor.rest = cursor.rest.slice(unit.text.length).trimStart();
  return unit;
}

export function operation(operator: Operator, left: Expression, right: Expression): Expression {
  return { kind: "operation", operator, left, right };
}

export function constant(value: number): Expression {
  return { kind: "number", value, text: String(value), unit: null };
}

function closed(cursor: Cursor, closer: RegExp): Expression {
  const inside = sum(cursor);
  if (!take(cursor, closer)) throw new SyntaxError("a bracket is not closed");
  return inside;
}

function atom(cursor: Cursor, inExponent = false): Expression {
  const digits = take(cursor, NUMBER);
  if (digits)
    return { kind: "number", value: Number(digits), text: digits, unit: inExponent ? null : takeUnit(cursor) };
  if (take(cursor, /^[([]/)) return closed(cursor, /^[)\]]/);
  if (take(cursor, /^\|/)) {
    cursor.openBars++;
    const argument = closed(cursor, /^\|/);
    cursor.openBars--;
    return { kind: "call", name: "abs", argument };
  }
  const called = take(cursor, typeof cursor.letters === "string" ? TABLE_FUNCTION : STEP_FUNCTION);
  if (called) return { kind: "call", name: called.replace("arc", "a"), argument: atom(cursor) };
  const unit = cursor.letters === "units" ? takeUnit(cursor) : null;
  if (unit) return { kind: "number", value: 1, text: "", unit };
  const name = take(cursor, NAME);
  if (!name) throw new SyntaxError(cursor.rest ? `"${cursor.rest.slice(0, 12)}" is unexpected` : "it ends too soon");
  return { kind: "name", name };
}

function signed(cursor: Cursor, operand: () => Expression): Expression {
  if (take(cursor, /^-/)) return { kind: "call", name: "minus", argument: operand() };
  take(cursor, /^\+/);
  return operand();
}

function power(cursor: Cursor, inExponent = false): Expression {
  const base = atom(cursor, inExponent);
  if (!take(cursor, /^\^/)) return base;
  return operation(
    "^",
    base,
    signed(cursor, () => power(cursor, true)),
  );
}

/** Factors side by side bind tighter than a slash: 1/2πf is 1/(2πf). */
function juxtaposed(cursor: Cursor, first: Expression): Expression {
  let left = first;
  for (;;) {
    const unit = typeof cursor.letters === "string" ? null : takeUnit(cursor);
    const goesOn = /^[\p{L}([]/u.test(cursor.rest) || (cursor.rest.startsWith("|") && cursor.openBars === 0);
    if (!unit && !goesOn) return left;
    left = operation("*", left, unit ? { kind: "number", value: 1, text: "", unit } : power(cursor));
  }
}

function product(cursor: Cursor): Expression {
  const factor = (): Expression => signed(cursor, () => juxtaposed(cursor, power(cursor)));
  // A leading fraction is a coefficient, as in 1/2 m v^2.
  const fraction = take(cursor, /^\d+\/\d+(?= ?[\p{L}(])(?! ?pi|e[+-]?\d| ?sqrt)/u);
  const [above = 0, below = 1] = fraction?.split("/").map(Number) ?? [];
  let left = fraction ? juxtaposed(cursor, operation("/", constant(above), constant(below))) : factor();
  for (let sign = take(cursor, /^[*/]/); sign; sign = take(cursor, /^[*/]/)) {
    left = operation(sign as Operator, left, factor());
  }
  return left;
}

function sum(cursor: Cursor): Expression {
  let left = product(cursor);
  for (let sign = take(cursor, /^[+-]/); sign; sign = take(cursor, /^[+-]/)) {
    left = operation(sign as Operator, left, product(cursor));
  }
  return left;
}

/**
 * Parses arithmetic in plain notation, or says why it can't. Letters are symbols or units as `letters` says.
 * The grammar has no assignment, property or user function, so a model's text can only ever be arithmetic.
 */
export function parseExpression(text: string, letters: Letters): Expression | SyntaxError {
  if (text.length > LONGEST) return new SyntaxError(`it is longer than ${LONGEST} characters`);
  const cursor = { rest: text.trim(), letters, openBars: 0 };
  try {
    const expression = sum(cursor);
    return cursor.rest === "" ? expression : new SyntaxError(`"${cursor.rest.slice(0, 12)}" is unexpected`);
  } catch (error) {
    if (error instanceof SyntaxError) return error;
    throw error;
  }
}

/** The numbers and names of an expression, left to right. */
export function leaves(expression: Expression): Extract<Expression, { kind: "number" | "name" }>[] {
  if (expression.kind === "call") return leaves(expression.argument);
  return expression.kind === "operation" ? [...leaves(expression.left), ...leaves(expression.right)] : [expression];
}

/** Its symbols, once for each time that they occur. */
export function symbolsIn(expression: Expression): string[] {
  return leaves(expression).flatMap((leaf) => (leaf.kind === "name" && leaf.name !== "pi" ? [leaf.name] : []));
}
