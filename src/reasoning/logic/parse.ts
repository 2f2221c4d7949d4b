import {
  atomsOf,
  BINDING,
  type Connective,
  childrenOf,
  compound,
  type Formula,
  freeNames,
  isComparison,
  isConnective,
  PREFIX_BINDING,
  quantify,
} from "./formula.ts";
import { FormulaError, type FormulaToken, tokenizeFormula } from "./tokens.ts";

/** `repairs` names each guess that reading the text took. */
export type Parsed = { ok: true; formula: Formula; repairs: string[] } | { ok: false; error: string };

const MAX_LENGTH = 4000;
const MAX_DEPTH = 100;

interface Cursor {
  tokens: FormulaToken[];
  at: number;
  depth: number;
  repairs: string[];
  /** Formulas whose end the writer marked with a bracket. */
  sealed: Set<Formula>;
}

const peek = (cursor: Cursor, ahead = 0): FormulaToken =>
  cursor.tokens[cursor.at + ahead] ?? (cursor.tokens.at(-1) as FormulaToken);
const isSymbol = (token: FormulaToken, ...texts: string[]): boolean =>
  token.kind === "symbol" && texts.includes(token.text);

function take(cursor: Cursor, ...texts: string[]): boolean {
  const found = isSymbol(peek(cursor), ...texts);
  if (found) cursor.at++;
  return found;
}

function unexpected(token: FormulaToken, wanted: string): FormulaError {
  const found = token.kind === "end" ? "the end" : `"${token.text}"`;
  return new FormulaError(token.column, `expected ${wanted}, found ${found}`);
}

function closeBracket(cursor: Cursor): void {
  if (take(cursor, ")")) return;
  if (peek(cursor).kind !== "end") throw unexpected(peek(cursor), '")"');
  cursor.repairs.push('added a missing ")" at the end');
}

function isStatement(node: Formula): boolean {
  if (node.kind !== "operation") return node.kind === "quantified";
  return isConnective(node.operator) || isComparison(node.operator);
}

function asStatement(node: Formula, { column }: FormulaToken): Formula {
  if (node.kind === "name" || isStatement(node)) return node;
  throw new FormulaError(column, "a number stands where a statement should");
}

function asTerm(node: Formula, { column }: FormulaToken): Formula {
  if (!isStatement(node)) return node;
  throw new FormulaError(column, "a statement stands where a thing or a number should");
}

function argument(cursor: Cursor): Formula {
  const [first, second] = [peek(cursor), peek(cursor, 1)];
  if (first.kind !== "symbol" || !isComparison(first.text) || second.kind !== "number") {
    return asTerm(expression(cursor, 0), first);
  }
  cursor.at += 2;
  cursor.repairs.push(`read "${first.text}${second.text}" at column ${first.column} as a name`);
  return { kind: "name", name: first.text + second.text, args: [] };
}

function argumentList(cursor: Cursor): Formula[] {
  const args = [argument(cursor)];
  while (take(cursor, ",")) args.push(argument(cursor));
  return args;
}

/** Reads `x`, or `x, y` where something other than a predicate follows each comma. */
function variables(cursor: Cursor, isCall: boolean): string[] {
  const names: string[] = [];
  const isAnother = (): boolean => {
    const after = peek(cursor, 2);
    if (!isSymbol(peek(cursor), ",") || peek(cursor, 1).kind !== "name") return false;
    if (isSymbol(after, ",")) return true;
    return !isCall && /^\p{Ll}\d*$/u.test(peek(cursor, 1).text) && !(after.kind === "symbol" && after.text in BINDING);
  };
  do {
    if (peek(cursor).kind !== "name") throw unexpected(peek(cursor), "a variable");
    names.push(peek(cursor).text);
    cursor.at++;
  } while (isAnother() && take(cursor, ","));
  return names;
}

function quantified(cursor: Cursor, token: FormulaToken): Formula {
  const isCall = take(cursor, "(");
  const names = variables(cursor, isCall);
  // ForAll(x, ...) and "∀x. ..." reach as far as they can; a bare ∀x binds as tightly as ¬.
  const isWide = take(cursor, ",", ".", ":");
  const isClosed = isCall && !isWide && take(cursor, ")");
  const body = asStatement(expression(cursor, isWide ? 0 : PREFIX_BINDING), token);
  if (isCall && !isClosed) closeBracket(cursor);
  const quantifier = token.text as "∀" | "∃";
  const formula = quantify(quantifier, names, body);
  if (isCall && !isClosed) cursor.sealed.add(formula);
  return formula;
}

/** `Implies(A, B)` and `And(A, B, C)`, as Z3's own Python writes them. */
function connectiveCall(cursor: Cursor, token: FormulaToken): Formula {
  const operator = token.text as Connective;
  let formula = asStatement(expression(cursor, 0), token);
  if (!take(cursor, ",")) throw unexpected(token, "a statement or a term");
  do formula = compound(operator, formula, asStatement(expression(cursor, 0), token));
  while ("∧∨".includes(operator) && take(cursor, ","));
  closeBracket(cursor);
  cursor.sealed.add(formula);
  return formula;
}

function primary(cursor: Cursor): Formula {
  const token = peek(cursor);
  cursor.at++;
  if (token.kind === "number") return { kind: "number", digits: token.text };
  if (token.kind === "name") {
    if (!take(cursor, "(")) return { kind: "name", name: token.text, args: [] };
    const args = isSymbol(peek(cursor), ")") ? [] : argumentList(cursor);
    closeBracket(cursor);
    return { kind: "name", name: token.text, args };
  }
  if (isSymbol(token, "∀", "∃")) return quantified(cursor, token);
  if (isSymbol(token, "¬")) return compound("¬", asStatement(expression(cursor, PREFIX_BINDING), token));
  if (isSymbol(token, "∧", "∨", "⊕", "→", "↔") && take(cursor, "(")) return connectiveCall(cursor, token);
  if (isSymbol(token, "-")) return compound("-", asTerm(expression(cursor, BINDING["^"] as number), token));
  if (!isSymbol(token, "(")) throw unexpected(token, "a statement or a term");
  const inner = expression(cursor, 0);
  closeBracket(cursor);
  cursor.sealed.add(inner);
  return inner;
}

/** Lifts the quantifier that opens `formula` over all of it, if it binds one of `names`. */
function lifted(cursor: Cursor, formula: Formula, names: readonly string[]): (Formula & { kind: "quantified" }) | null {
  if (cursor.sealed.has(formula)) return null;
  if (formula.kind === "quantified") {
    return names.includes(formula.variable) || lifted(cursor, formula.body, names) ? formula : null;
  }
  if (formula.kind !== "operation" || formula.args.length < 2) return null;
  const inner = lifted(cursor, formula.args[0] as Formula, names);
  return inner && { ...inner, body: { ...formula, args: formula.args.with(0, inner.body) } };
}

/** In `∀x A(x) → B(x)` the last x has no quantifier, so the writer meant the first one to reach it. */
function connect(cursor: Cursor, operator: Connective, left: Formula, right: Formula): Formula {
  const outer = lifted(cursor, left, freeNames(right));
  // "If someone ..., then ..." is never meant as ∃x (... → ...).
  if (!outer || (outer.quantifier === "∃" && operator === "→")) return compound(operator, left, right);
  cursor.repairs.push(`extended ${outer.quantifier}${outer.variable} over the "${operator}" after it`);
  return { ...outer, body: connect(cursor, operator, outer.body, right) };
}

function membership(cursor: Cursor, element: Formula): Formula {
  if (!take(cursor, "{")) throw unexpected(peek(cursor), "a set such as {a, b}");
  const members = argumentList(cursor);
  if (!take(cursor, "}")) throw unexpected(peek(cursor), '"}"');
  return members.map((member) => compound("=", element, member)).reduce((a, b) => compound("∨", a, b));
}

function expression(cursor: Cursor, loosest: number): Formula {
  if (++cursor.depth > MAX_DEPTH) throw new FormulaError(peek(cursor).column, `nested over ${MAX_DEPTH} deep`);
  let left = primary(cursor);
  /** The right side of the comparison just read, which `0 < x < 9` compares again. */
  let compared: Formula | null = null;
  for (let token = peek(cursor); token.kind === "symbol"; token = peek(cursor)) {
    const binding = BINDING[token.text];
    if (binding === undefined || binding < loosest) break;
    cursor.at++;
    if (token.text === "∈") {
      left = membership(cursor, asTerm(left, token));
      continue;
    }
    const operator = token.text as Connective;
    const right = expression(cursor, operator === "→" || operator === "^" ? binding : binding + 1);
    if (isConnective(operator)) left = connect(cursor, operator, asStatement(left, token), asStatement(right, token));
    else if (compared && isComparison(operator)) {
      left = compound("∧", left, compound(operator, compared, asTerm(right, token)));
    } else left = compound(operator, asTerm(left, token), asTerm(right, token));
    compared = isComparison(operator) ? right : null;
  }
  cursor.depth--;
  return left;
}

function withoutStrayBrackets(tokens: FormulaToken[], repairs: string[]): FormulaToken[] {
  let open = 0;
  return tokens.filter((token) => {
    if (isSymbol(token, "(")) open++;
    if (!isSymbol(token, ")")) return true;
    if (open === 0) {
      repairs.push(`dropped an unmatched ")" at column ${token.column}`);
      return false;
    }
    open--;
    return true;
  });
}

function isRule(formula: Formula): boolean {
  return (formula.kind === "operation" && "→↔".includes(formula.operator)) || childrenOf(formula).some(isRule);
}

/** `Cat(x) → Pet(x)` is about every x. Other letters, and an x in a plain fact, are constants. */
function closed(formula: Formula, repairs: string[]): Formula {
  const inAtoms = new Set(atomsOf(formula).flatMap((atom) => freeNames(atom)));
  const open = [...new Set(freeNames(formula))].filter((name) => /^[xyz]$/.test(name) && inAtoms.has(name));
  if (open.length === 0 || !isRule(formula)) return formula;
  if (formula.kind === "operation") {
    const holders = formula.args.filter((arg) => freeNames(arg).some((name) => open.includes(name)));
    if (holders.length === 1 && isRule(holders[0] as Formula)) {
      return { ...formula, args: formula.args.map((arg) => closed(arg, repairs)) };
    }
  }
  repairs.push(`read the unbound ${open.join(", ")} as universal`);
  return quantify("∀", open, formula);
}

/** Reads first-order logic in symbols, ASCII or words, with comparisons and arithmetic. Never throws. */
export function parseFormula(text: string): Parsed {
  if (text.length > MAX_LENGTH) return { ok: false, error: `longer than ${MAX_LENGTH} characters` };
  const repairs: string[] = [];
  try {
    const cursor: Cursor = {
      tokens: withoutStrayBrackets(tokenizeFormula(text), repairs),
      at: 0,
      depth: 0,
      repairs,
      sealed: new Set(),
    };
    const first = peek(cursor);
    const formula = asStatement(expression(cursor, 0), first);
    if (peek(cursor).kind !== "end") throw unexpected(peek(cursor), "a connective or the end");
    return { ok: true, formula: closed(formula, repairs), repairs: [...new Set(repairs)] };
  } catch (error) {
    if (error instanceof FormulaError) return { ok: false, error: error.message };
    throw error;
  }
}
