import { inSi, parseLiterally, type Value } from "../answers/answer.ts";
import { agree } from "../answers/equivalence.ts";
import { type Amount, evaluateExpression } from "../answers/evaluate.ts";
import { type Expression, leaves, parseExpression, symbolsIn } from "../answers/expression.ts";
import { plainNotation } from "../answers/notation.ts";
import { DIMENSIONLESS, describeDimension, equalDimensions } from "../answers/units.ts";
import { cartesianProduct } from "./closure.ts";
import type { PhysicsStep } from "./step.ts";

export type Literal = Extract<Expression, { kind: "number" }>;

/** A step, read and recomputed. */
export interface Recomputed {
  /** The right side of its formula, if that parses. */
  formula: Expression | null;
  literals: Literal[];
  /** The constants that its substitution leaves as symbols. */
  named: Amount[];
  /** Whether the substitution has no units at all, so that it says nothing of dimensions. */
  isBare: boolean;
  computed: Amount;
  claimed: Amount & { written: Value };
}

export interface Flaw {
  flag: "wrong_formula" | "unit_inconsistency" | "wrong_arithmetic" | "answer_conflict";
  message: string;
}

export const PREFIX_SLIPS = [1e-12, 1e-9, 1e-6, 1e-3, 1e3, 1e6, 1e9, 1e12];
const LONGEST_FIELD = 600;
const MOST_TRIALS = 700;

export function isNear(a: number, b: number): boolean {
  return agree({ a, b, rounding: 0 });
}

export function isSame(a: Amount, b: Amount): boolean {
  return isNear(a.value, b.value) && equalDimensions(a.dimension, b.dimension);
}

export function describe({ value, dimension }: Amount): string {
  return `${Number(value.toPrecision(4))}${equalDimensions(dimension, DIMENSIONLESS) ? "" : ` ${describeDimension(dimension)}`}`;
}

function rightSide(text: string, letters: "symbols" | "units"): Expression | SyntaxError {
  if (text.length > LONGEST_FIELD) return new SyntaxError(`it is longer than ${LONGEST_FIELD} characters`);
  const sides = plainNotation(text).split(/[=≈]/);
  return parseExpression(sides[Math.min(1, sides.length - 1)] ?? "", letters);
}

export function recompute(step: PhysicsStep, constants: (name: string) => Amount | undefined): Recomputed | Flaw {
  const substitution = rightSide(step.substitution, "units");
  const cannot = (why: string): Flaw => ({ flag: "wrong_arithmetic", message: `It can't be recomputed: ${why}.` });
  if (substitution instanceof SyntaxError)
    return cannot(`the substitution isn't plain arithmetic (${substitution.message})`);
  const computed = evaluateExpression(substitution, constants);
  if ("fault" in computed) {
    return computed.fault === "name"
      ? cannot(computed.message)
      : { flag: "unit_inconsistency", message: `In the substitution, ${computed.message}.` };
  }
  if (!Number.isFinite(computed.value)) return cannot("the substitution has no finite value");
  const result = parseLiterally({ answer: step.result, unit: "" });
  const [written, ...more] = result.kind === "values" ? result.values : [];
  if (!written || more.length > 0) return cannot("the result isn't one number with a known unit");

  const formula = rightSide(step.formula, "symbols");
  const literals = leaves(substitution).filter((leaf) => leaf.kind === "number");
  const named = symbolsIn(substitution).flatMap((name) => constants(name) ?? []);
  const value = inSi(written) - (written.unit?.offset ?? 0);
  return {
    formula: formula instanceof SyntaxError ? null : formula,
    literals,
    named,
    isBare: named.length === 0 && literals.every(({ unit }) => unit?.angle !== 0),
    computed,
    claimed: { value, dimension: written.unit?.dimension ?? DIMENSIONLESS, written },
  };
}

/** Whether the result is what the substitution gives, and if not, whether the numbers or the units are at fault. */
export function arithmeticFlaw({ computed, claimed }: Recomputed): Flaw | null {
  const { written, rounding, unit } = claimed.written;
  const factor = unit?.factor ?? 1;
  const gives = `The substitution gives ${describe(computed)}`;
  if (claimed.value !== 0 && !equalDimensions(computed.dimension, claimed.dimension)) {
    return {
      flag: "unit_inconsistency",
      message: `${gives}, but the result is in ${claimed.written.unitText || "no unit"}.`,
    };
  }
  const matches = (value: number): boolean => agree({ a: value / factor, b: written, rounding });
  if (matches(computed.value)) return null;

  const said = `${gives}, not ${describe(claimed)}`;
  if (PREFIX_SLIPS.some((slip) => matches(computed.value * slip))) {
    return { flag: "unit_inconsistency", message: `${said}: a unit's prefix was lost or misread.` };
  }
  return { flag: "wrong_arithmetic", message: `${said}.` };
}

/** Every value that an expression takes when each of its symbols stands for one of its own candidates. */
export function valuesOf(expression: Expression, candidates: (symbol: string) => readonly Amount[]): Amount[] {
  const symbols = [...new Set(symbolsIn(expression))];
  return cartesianProduct(symbols.map(candidates), MOST_TRIALS).flatMap((choice) => {
    const amount = evaluateExpression(expression, (name) => choice[symbols.indexOf(name)]);
    return "fault" in amount ? [] : [amount];
  });
}

/** "CV" in "Q = CV" is a product. */
function withLettersApart(expression: Expression): Expression {
  if (expression.kind === "call") return { ...expression, argument: withLettersApart(expression.argument) };
  if (expression.kind === "number" || (expression.kind === "name" && !/^(?!pi$)\p{L}{2,4}$/u.test(expression.name)))
    return expression;
  if (expression.kind === "name") {
    const letters = [...expression.name].map((name): Expression => ({ kind: "name", name }));
    return letters.reduce((left, right) => ({ kind: "operation", operator: "*", left, right }));
  }
  const [left, right] = [withLettersApart(expression.left), withLettersApart(expression.right)];
  // In CV^2 the power is the last letter's alone.
  if (expression.operator === "^" && expression.left.kind === "name" && left.kind === "operation") {
    return { ...left, right: { ...expression, left: left.right, right } };
  }
  return { ...expression, left, right };
}

/** Whether the substitution can be the formula with numbers put in. Null when there are too many ways to try. */
export function followsFormula({
  formula,
  literals,
  named,
  computed,
}: Pick<Recomputed, "formula" | "literals" | "named" | "computed">): boolean | null {
  if (!formula) return null;
  const amounts = [...literals.map((literal) => evaluateExpression(literal) as Amount), ...named];
  const distinct = amounts.filter(
    (amount, index) => amounts.findIndex((other) => other.value === amount.value && isSame(other, amount)) === index,
  );
  let isComplete = true;
  for (const reading of [formula, withLettersApart(formula)]) {
    // As a rule the numbers stand in the symbols' order, which settles even a long formula at once.
    const places = leaves(reading).filter((leaf) => leaf.kind === "number" || leaf.name !== "pi");
    const inOrder = (symbol: string): Amount[] => {
      const amount = amounts[places.findIndex((leaf) => leaf.kind === "name" && leaf.name === symbol)];
      return amount ? [amount, { ...amount, value: -amount.value }] : [];
    };
    const gives = (values: Amount[]): boolean =>
      values.some(({ value }) => isNear(Math.abs(value), Math.abs(computed.value)));
    const isSmall = distinct.length ** new Set(symbolsIn(reading)).size <= MOST_TRIALS;
    if (gives(valuesOf(reading, inOrder)) || (isSmall && gives(valuesOf(reading, () => distinct)))) return true;
    if (reading === formula) isComplete = isSmall;
  }
  return isComplete ? false : null;
}
