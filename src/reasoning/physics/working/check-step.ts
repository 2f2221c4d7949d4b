import { evaluateExpression } from "../../answers/evaluate.ts";
import { type Expression, leaves, parseExpression, symbolsIn } from "../../answers/expression.ts";
import { type Flaw, followsFormula, isNear } from "../recompute.ts";
import { calculationFlaw, dependsOnData } from "./arithmetic.ts";
import { plainNumber } from "./givens.ts";
import { type Equalities, numbersIn, readNumber } from "./line.ts";
import { hasDimension, parseArithmetic, type WrittenNumber } from "./numbers.ts";
import { PHYSICAL_CONSTANTS } from "./standard-values.ts";
import { isMaterialProperty, type NumberSource, type Support, type Traced, traceNumber, weakest } from "./trace.ts";

/** A step that can't be read has no flaw: it is unchecked, and so is all that rests on it. */
export interface CheckedStep {
  flaw: Flaw | null;
  support: Support;
  isGrounded: boolean;
  uses: NumberSource[];
  /** The numbers that are neither earlier results nor plain coefficients. */
  data: WrittenNumber[];
  computes: boolean;
}

const UNCHECKED: CheckedStep = {
  flaw: null,
  support: "unchecked",
  isGrounded: false,
  uses: [],
  data: [],
  computes: false,
};
const refuted = (flaw: Flaw): CheckedStep => ({ ...UNCHECKED, flaw });

function withValues(
  expression: Expression,
  valueOfName: (name: string) => WrittenNumber | null | undefined,
): Expression {
  if (expression.kind === "number") return expression;
  if (expression.kind === "call") return { ...expression, argument: withValues(expression.argument, valueOfName) };
  if (expression.kind === "operation")
    return {
      ...expression,
      left: withValues(expression.left, valueOfName),
      right: withValues(expression.right, valueOfName),
    };
  const quantity = expression.name === "pi" ? null : valueOfName(expression.name);
  return quantity ? { ...quantity } : expression;
}

/** Drops the symbols of a ratio such as "4 q / q", or gives null if the value depends on one. */
function withoutSymbols(expression: Expression): Expression | null {
  const symbols = symbolsIn(expression);
  if (symbols.length === 0) return expression;
  const at = (valueOfName: (name: string) => number): Expression =>
    withValues(expression, (name) => ({ ...plainNumber(valueOfName(name)), text: "" }));
  const [ones, others] = [at(() => 1), at((name) => Math.PI + symbols.indexOf(name))];
  const [a, b] = [evaluateExpression(ones), evaluateExpression(others)];
  return "fault" in a || "fault" in b || !(Math.abs(a.value - b.value) < 1e-9 * Math.abs(a.value)) ? null : ones;
}

function exponentsIn(expression: Expression): number[] {
  if (expression.kind === "call") return exponentsIn(expression.argument);
  if (expression.kind !== "operation") return [];
  const own = expression.operator === "^" ? numbersIn(expression.right).map(({ value }) => value) : [];
  return [...own, ...exponentsIn(expression.left), ...exponentsIn(expression.right)];
}

/** The numbers that are added to the whole, outside any product. */
function termsIn(expression: Expression): number[] {
  if (expression.kind !== "operation" || !"+-".includes(expression.operator)) return [];
  return [expression.left, expression.right].flatMap((side) =>
    side.kind === "number" && !side.unit ? [side.value] : termsIn(side),
  );
}

/** Only a short formula with one number for each symbol is sure to be contradicted by its substitution. */
function contradicts(formulaText: string, substitution: Expression): boolean {
  const formula = parseExpression(formulaText, "symbols");
  const computed = evaluateExpression(substitution);
  if (formula instanceof SyntaxError || "fault" in computed || /\p{L} \p{L}{2}/u.test(formulaText)) return false;
  const [symbols, literals] = [symbolsIn(formula), numbersIn(substitution)];
  const isOneForOne =
    leaves(formula).length === leaves(substitution).length &&
    symbols.length === literals.length &&
    new Set(symbols).size === symbols.length;
  return (
    isOneForOne &&
    [2, 3].includes(symbols.length) &&
    followsFormula({ formula, literals, named: [], computed }) === false
  );
}

function checkCalculation(
  expression: Expression,
  result: WrittenNumber,
  formula: string,
  sources: readonly NumberSource[],
): CheckedStep {
  const written = formula.match(/(?<![\p{L}\d_.])\d+(?:\.\d+)?/gu) ?? [];
  // A number that a formula merely adds would fit any answer.
  const terms = termsIn(expression);
  const coefficients = [...written.map(Number).filter((value) => !terms.includes(value)), ...exponentsIn(expression)];
  const traced = new Map<WrittenNumber, Traced>();
  let stranger: Flaw | undefined;
  // A result that the formula names is what its number means, even if the question has the same number.
  const symbols: string[] = formula.match(/[\p{L}\d_']+/gu) ?? [];
  const named = symbols.flatMap((symbol) => sources.findLast(({ step }) => step?.name === symbol) ?? []);
  for (const number of numbersIn(expression)) {
    const traceTo = (among: readonly NumberSource[]): Traced | Flaw =>
      traceNumber({ ...number, value: Math.abs(number.value) }, coefficients, among);
    const asNamed = traceTo(named);
    const found = "source" in asNamed && asNamed.source && asNamed.support !== "checked" ? asNamed : traceTo(sources);
    if ("flag" in found) stranger ??= found;
    else traced.set(number, found);
  }
  if (stranger) return refuted(stranger);
  const calculation = { expression, traced, result };
  const flaw = calculationFlaw(calculation);
  if (flaw) return refuted(flaw);

  const [only, ...others] = [...traced.keys()].filter(
    ({ value, unit }) => value !== 0 && (value !== 1 || hasDimension(unit)),
  );
  const isCopy = only && others.length === 0 && isNear(Math.abs(only.value), Math.abs(result.value));
  return {
    flaw: null,
    support: weakest([...traced.values()].map(({ support }) => support)),
    isGrounded: dependsOnData(calculation),
    uses: [...traced.values()].flatMap(({ source }) => source ?? []),
    data: [...traced].flatMap(([number, { source }]) =>
      source && source.kind !== "result" && (number.unit || ![0.5, 1, 2].includes(number.value)) ? [number] : [],
    ),
    computes: !isCopy,
  };
}

/** A value that is stated, not worked out. It is refuted by nothing, since it may be one that people look up. */
function checkStatement(result: WrittenNumber, sources: readonly NumberSource[]): CheckedStep {
  const found = traceNumber({ ...result, value: Math.abs(result.value) }, [], sources);
  if (!("flag" in found) && found.support === "checked") {
    return {
      ...UNCHECKED,
      support: "checked",
      isGrounded: found.source?.isGrounded ?? false,
      data: found.source?.kind === "result" ? [] : [result],
      uses: found.source ? [found.source] : [],
    };
  }
  return hasDimension(result.unit) && isMaterialProperty(result.unit)
    ? { ...UNCHECKED, support: "recalled" }
    : UNCHECKED;
}

/** Traces a step's numbers, and then checks its dimensions and arithmetic. `sources` is all that it may use. */
export function checkStep({ sides, result, resultText }: Equalities, sources: readonly NumberSource[]): CheckedStep {
  if (!result) return UNCHECKED;
  const earlier = (name: string): WrittenNumber | undefined =>
    sources.findLast(({ step }) => step?.name === name)?.quantity;
  const constant = (name: string): WrittenNumber | null =>
    readNumber(new Map(Object.entries(PHYSICAL_CONSTANTS)).get(name.replace("_", "")) ?? "");
  const parsed = sides.map((side) => parseArithmetic(side, (word) => earlier(word) !== undefined));
  const isFormula = (index: number): boolean =>
    !parsed[index] ||
    symbolsIn(parsed[index]).length > 0 ||
    (index === 1 && sides.length > 2 && /\p{L}/u.test(sides[1] ?? ""));
  const formula = sides.findLast((_, index) => isFormula(index) && index < 2) ?? "";

  const outcomes = parsed.flatMap((side, index) => {
    if (!side || (index === 0 && symbolsIn(side).length > 0)) return [];
    const hasSymbols = symbolsIn(side).length > 0;
    const expression = withoutSymbols(withValues(side, (name) => earlier(name) ?? (index > 1 ? constant(name) : null)));
    if (!expression || numbersIn(expression).length === 0) return [];
    const outcome = checkCalculation(
      expression,
      result,
      hasSymbols && index < 2 ? (sides[index] ?? "") : formula,
      sources,
    );
    // A symbol may not mean what it was taken for, and a side may be the value of one before it that couldn't be read.
    const followsUnread = index > 2 && (!parsed[2] || symbolsIn(parsed[2]).length > 0);
    const isDoubtful = hasSymbols || followsUnread || (index === 1 && sides.length > 2 && isFormula(1));
    if (outcome.flaw && isDoubtful) return [];
    if (!outcome.flaw && index === 2 && contradicts(sides[1] ?? "", expression)) {
      const message = "The substitution isn't the formula with numbers put in.";
      return [{ outcome: refuted({ flag: "wrong_formula", message }), isWrittenOut: !hasSymbols }];
    }
    return [{ outcome, isWrittenOut: !hasSymbols }];
  });
  // The substitution that is written out is what the reader sees, so it is judged before any formula.
  const first = outcomes.find(({ isWrittenOut }) => isWrittenOut) ?? outcomes[0];
  if (!first) return sides.length === 1 ? checkStatement(result, sources) : UNCHECKED;
  // A standard value may be stated in two units.
  const isStated =
    /standard value|constant/i.test(resultText) && parsed.every((side) => !side || numbersIn(side).length <= 1);
  if (first.outcome.flaw && isStated) return checkStatement(result, sources);
  return first.outcome.flaw ? (roundedCount(sides, result, sources) ?? first.outcome) : first.outcome;
}

/** "buses = 130 / 40 = 3.25 ≈ 4" rounds to a whole number of things. */
function roundedCount(
  sides: readonly string[],
  result: WrittenNumber,
  sources: readonly NumberSource[],
): CheckedStep | null {
  const resultText = sides.at(-1) ?? "";
  const exact = /^[\d.]+(?: \p{L}+)?$/u.test(resultText) ? readNumber(resultText) : null;
  if (
    !exact ||
    sides.length < 3 ||
    !Number.isInteger(result.value) ||
    Number.isInteger(exact.value) ||
    Math.abs(exact.value - result.value) >= 1
  )
    return null;
  return checkStep({ sides: sides.slice(0, -1), result: exact, resultText }, sources);
}
