import { compareText } from "../../core/hash.ts";
import { type Answer, inSi, parseAnswer, type Value } from "./answer.ts";
import { DIMENSIONLESS, equalDimensions } from "./units.ts";

/** Covers the usual choices of constant: 9e9 or 8.99e9, 9.8 or 9.81, 3.14 or π. */
const TOLERANCE = 0.005;
/** The most that rounding may explain: two digits are never further off than this. */
const COARSEST_ROUNDING = 0.05;

export type AnswerParser = typeof parseAnswer;

/** Two values on one scale, and half of the coarser one's last digit. */
interface Comparison {
  a: number;
  b: number;
  rounding: number;
}

export function agree({ a, b, rounding }: Comparison): boolean {
  const [gap, size] = [Math.abs(a - b), Math.max(Math.abs(a), Math.abs(b))];
  if (!Number.isFinite(gap)) return a === b;
  return gap <= Math.max(TOLERANCE * size, Math.min(rounding + 0.002 * size, COARSEST_ROUNDING * size));
}

function sameKind(a: Value, b: Value): boolean {
  if ([a, b].some(({ unit, unitText }) => !unit && unitText !== "")) return a.unitText === b.unitText;
  // Hertz and radians a second share a dimension, yet differ by 2π.
  if (a.unit?.angle !== b.unit?.angle && /Hz|hertz|rpm/i.test(a.unitText + b.unitText)) return false;
  return equalDimensions(a.unit?.dimension ?? DIMENSIONLESS, b.unit?.dimension ?? DIMENSIONLESS);
}

function sameUncertainty(...values: [Value, Value]): boolean {
  const [a = 0, b = 0] = values.map(({ uncertainty = 0, written }) =>
    Math.abs(written ? uncertainty / written : uncertainty),
  );
  return agree({ a, b, rounding: a });
}

/** The ways in which two values can be compared: none if their dimensions differ. */
function comparisons(a: Value, b: Value): Comparison[] {
  // Where both state an uncertainty, it is part of what was asked.
  if (a.uncertainty && b.uncertainty && !sameUncertainty(a, b)) return [];
  const asWritten = { a: a.written, b: b.written, rounding: Math.max(a.rounding, b.rounding) };
  if (a.unitText === b.unitText) return [asWritten];
  // Beside 273 K, 0.1 °C and 1 °C would look alike, so the zero of the written scale is kept.
  const zero = Math.max(a.unit?.offset ?? 0, b.unit?.offset ?? 0);
  const rounding = Math.max(...[a, b].map((value) => value.rounding * (value.unit?.factor ?? 1)));
  const converted = { a: inSi(a) - zero, b: inSi(b) - zero, rounding };
  const lacksUnit = a.unitText === "" || b.unitText === "";
  return [...(sameKind(a, b) ? [converted] : []), ...(lacksUnit ? [asWritten] : [])];
}

export function sameValue(a: Value, b: Value): boolean {
  return comparisons(a, b).some(agree);
}

/** Pairs values by name when both answers use the same names, and otherwise in order. */
function paired(a: Value[], b: Value[]): [Value, Value][] {
  if (a.length !== b.length) return [];
  const [first = a, second = b] = [a, b].map((values) => values.toSorted((x, y) => compareText(x.name, y.name)));
  const byName = first.every(({ name }, index) => name !== "" && name === second[index]?.name);
  return (byName ? first : a).map((value, index) => [value, (byName ? second : b)[index] as Value]);
}

/** The mean of a score over the pairs of values. Words score 1 or 0. */
function meanScore(a: Answer, b: Answer, parse: AnswerParser, score: (ways: Comparison[]) => number): number {
  const [first, second] = [parse(a), parse(b)];
  if (first.kind === "words") return Number(second.kind === "words" && first.text === second.text);
  const pairs = second.kind === "values" ? paired(first.values, second.values) : [];
  return pairs.reduce((sum, [x, y]) => sum + score(comparisons(x, y)), 0) / Math.max(1, pairs.length);
}

/** Whether two answers say the same. A number without a unit is compared with the other as that is written. */
export function sameAnswer(a: Answer, b: Answer, parse = parseAnswer): boolean {
  return meanScore(a, b, parse, (ways) => Number(ways.some(agree))) === 1;
}

function nearness(way: Comparison): number {
  if (agree(way)) return 1;
  const ratio = Math.min(way.a / way.b, way.b / way.a);
  return ratio > 0 ? ratio ** 2 : 0;
}

/** 1 for the same answer, then the squared ratio of the two: 0.83 when 10% off, 0.01 when ten times off. */
export function closeness(a: Answer, b: Answer, parse = parseAnswer): number {
  return meanScore(a, b, parse, (ways) => Math.max(0, ...ways.map(nearness)));
}

/** The values of an answer. Words stand as a 1 for each unit in the unit's field. */
function unitsOf(answer: Answer, parse: AnswerParser): Value[] {
  const parsed = parse(answer);
  if (parsed.kind === "values") return parsed.values;
  const ones = parse({ answer: answer.unit.split(/[;,]/).fill("1").join(";"), unit: answer.unit });
  return ones.kind === "values" ? ones.values : [];
}

/** Whether two answers' units measure the same thing, whatever their numbers. Two without a unit do. */
export function sameDimension(a: Answer, b: Answer, parse = parseAnswer): boolean {
  const pairs = paired(unitsOf(a, parse), unitsOf(b, parse));
  return pairs.length > 0 && pairs.every(([x, y]) => sameKind(x, y));
}
