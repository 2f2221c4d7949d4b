import { type Expression, parseExpression, STEP_FUNCTION } from "../../answers/expression.ts";
import { plainNotation, withMixedNumbers } from "../../answers/notation.ts";
import { DIMENSIONLESS, equalDimensions, NO_UNIT, parseUnit, type Unit } from "../../answers/units.ts";

/** A number as written, with its unit if it has one. */
export type WrittenNumber = Extract<Expression, { kind: "number" }>;

/** Units of chemistry, optics and astronomy that answers are not compared in. */
const MORE_UNITS = new Map<string, [number, string]>([
  ["u", [1, "amu"]],
  ["Da", [1, "amu"]],
  ["M", [1, "mol/L"]],
  ["mM", [1, "mmol/L"]],
  ["D", [1, "m^-1"]],
  ["AU", [1.495979e11, "m"]],
  ["ly", [9.46073e15, "m"]],
  ["t", [1000, "kg"]],
  ["l", [1, "L"]],
  ["d", [1, "day"]],
  ["cP", [1e-3, "Pa*s"]],
  ["ppm", [1e-4, "%"]],
]);

/** The unit that a word stands for, beyond those of answers. */
export function rareUnit(word: string): Unit | null {
  const [multiple = 1, name] = MORE_UNITS.get(word) ?? [];
  const unit = name === undefined ? null : parseUnit(name);
  return unit && { ...unit, text: word, factor: unit.factor * multiple };
}

/** A word such as "eggs" or "dollars" says what is counted, and has no dimension. */
export function isCounted(word: string): boolean {
  return /^(?:[A-Za-z][a-z]{2,}|USD|dB)$/.test(word) && !STEP_FUNCTION.test(`${word}(`) && !parseUnit(word);
}

/** A unit that measures something, unlike "%" or "eggs". The mark exists only in the type. */
type Measure = Unit & { readonly measures: true };

export function hasDimension(unit: Unit | null): unit is Measure {
  return unit !== null && (unit.angle !== 0 || !equalDimensions(unit.dimension, DIMENSIONLESS));
}

/** Plain notation, with what questions and steps have and answers don't: money, "350. K", "20 per day", "sin^-1". */
export function plainArithmetic(text: string): string {
  const unescaped = text
    .replace(/\\\$|[€£¥]/g, "")
    .replace(/\{ ?\}/g, "")
    .replace(/~/g, " ");
  return plainNotation(withMixedNumbers(unescaped.replace(/(\d) 1\/(?=\p{L})/gu, "$1/")))
    .replace(/(?<=\d) ?\. (?=[\p{L}°]{1,3}\b)/gu, " ")
    .replace(/(?<=\d) ?(?:degrees? |deg ?)(C|F)(?:elsius|ahrenheit)?\b/g, " °$1")
    .replace(/(?<=[\d)%]) (?:x|of) (?=[\d(])/g, " * ")
    .replace(/\b(sin|cos|tan)\^-1/g, "a$1")
    .replace(/\b(sin|cos|tan)\^(\d) ?\(/g, "$1^$2(")
    .replace(/\b(sin|cos|tan)\^(\d)(\([^()]*\))/g, "($1$3)^$2")
    .replace(/\b4 ?\*? ?pi ?(?:\* ?10\^-7|\*? ?1?e-7)\b/g, "1.256637e-6")
    .replace(/(?<![\w.^])10\^([+-]?\d+)(?![\d.]*[.^]\d)/g, "1e$1")
    .replace(/\blog_(?=10|2)/g, "log")
    .replace(/(?<![\p{L}\d_] ?)e\^/gu, "exp(1)^");
}

/** Arithmetic on quantities, or null. `isSymbol` tells the names of earlier results from the names of things counted. */
export function parseArithmetic(text: string, isSymbol: (word: string) => boolean): Expression | null {
  const rates = text.replace(
    /(?<![\p{L}\d_.]|\^[+-]?)([\d.]+(?:e[+-]?\d+)?)(?: ?\/ ?| per )(?=(\p{L}+))/gu,
    (whole, digit: string, word: string) =>
      !isSymbol(word) && (word === "s" || (word.length > 1 && parseUnit(word)) || word === "h" || isCounted(word))
        ? `${digit} times/`
        : whole,
  );
  const unitsAfterNumbers = (word: string): Unit | null => rareUnit(word) ?? (isCounted(word) ? NO_UNIT : null);
  const expression = parseExpression(rates, { unitsAfterNumbers });
  return expression instanceof SyntaxError ? null : expression;
}

export function show({ text, value, unit }: WrittenNumber): string {
  return `${text || value} ${unit?.text ?? ""}`.trim();
}

/** An expression with each of its numbers replaced. */
export function mapNumbers(expression: Expression, change: (quantity: WrittenNumber) => WrittenNumber): Expression {
  if (expression.kind === "number") return change(expression);
  if (expression.kind === "name") return expression;
  if (expression.kind === "call") return { ...expression, argument: mapNumbers(expression.argument, change) };
  return {
    ...expression,
    left: mapNumbers(expression.left, change),
    right: mapNumbers(expression.right, change),
  };
}
