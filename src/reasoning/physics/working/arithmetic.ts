import { roundingOf } from "../../answers/answer.ts";
import { agree } from "../../answers/equivalence.ts";
import { type Amount, evaluateExpression } from "../../answers/evaluate.ts";
import { type Expression, leaves } from "../../answers/expression.ts";
import { equalDimensions, NO_UNIT } from "../../answers/units.ts";
import { describe, type Flaw, PREFIX_SLIPS } from "../recompute.ts";
import { hasDimension, isCounted, mapNumbers, show, type WrittenNumber } from "./numbers.ts";
import type { Traced } from "./trace.ts";

/** A substitution, with where each of its numbers comes from, and the result that is claimed for it. */
export interface Calculation {
  expression: Expression;
  traced: ReadonlyMap<WrittenNumber, Traced>;
  result: WrittenNumber;
}

/** One way to take the units of a substitution. */
type Reading = (number: WrittenNumber) => WrittenNumber;

const asStated: Reading = (number) => number;
const withoutUnits: Reading = (number) => ({
  ...number,
  unit: number.unit?.angle || number.unit?.text === "%" ? number.unit : null,
});
const asNumerals: Reading = (number) => ({ ...number, unit: null });
const inSiUnits: Reading = (number) => ({ ...number, value: number.value * (number.unit?.factor ?? 1), unit: null });
/** 25 °C as 298.15 K, and not as a rise of 25 K. */
const fromAbsoluteZero: Reading = (number) =>
  number.unit?.offset ? { ...number, value: number.value + number.unit.offset / number.unit.factor } : number;

/** "-5 °C" is one reading, and not the negative of 278 K. */
function withSignedTemperatures(expression: Expression): Expression {
  if (expression.kind === "operation")
    return {
      ...expression,
      left: withSignedTemperatures(expression.left),
      right: withSignedTemperatures(expression.right),
    };
  if (expression.kind !== "call") return expression;
  const { name, argument } = expression;
  const isReading = name === "minus" && argument.kind === "number" && argument.unit?.offset;
  return isReading
    ? { ...argument, value: -argument.value }
    : { ...expression, argument: withSignedTemperatures(argument) };
}

function amountOf(expression: Expression, reading: Reading): Amount | null {
  const amount = evaluateExpression(mapNumbers(expression, reading));
  return "fault" in amount || !Number.isFinite(amount.value) ? null : amount;
}

/** How far the value moves when some of its numbers are scaled. */
function shift(expression: Expression, reading: Reading, scale: (number: WrittenNumber) => number): number {
  const moved = amountOf(expression, (number) => ({
    ...reading(number),
    value: reading(number).value * scale(number),
  }));
  return Math.abs((moved?.value ?? Number.NaN) - (amountOf(expression, reading)?.value ?? Number.NaN)) || 0;
}

/** Whether the result is the value, allowing for the digits that earlier results have lost. `factor` is the result's unit. */
function gives({ expression, traced, result }: Calculation, reading: Reading, factor: number, offset = 0): boolean {
  const amount = amountOf(expression, reading);
  if (!amount) return false;
  const value = (amount.value - offset) / factor;
  const numbers = [...traced.keys()];
  const isWhole = [...numbers, result].every(({ text, unit }) => /^-?\d+$/.test(text) && !hasDimension(unit));
  if (isWhole && Number.isInteger(value) && !result.text.endsWith("00")) return value === result.value;
  const lost = (number: WrittenNumber): number =>
    traced.get(number)?.source?.kind === "result" ? Math.min(5e-3, roundingOf(number.text) / number.value || 0) : 1e-12;
  const slack = numbers.reduce(
    (sum, one) => sum + shift(expression, reading, (number) => (number === one ? 1 + lost(one) : 1)),
    0,
  );
  return (
    agree({ a: value, b: result.value, rounding: roundingOf(result.text) }) ||
    Math.abs(value - result.value) <= slack / factor
  );
}

/** A bare number takes the unit of what it was traced to. */
function withSourceUnits({ traced }: Calculation): Reading {
  return (number) => {
    const { quantity } = traced.get(number)?.source ?? {};
    if (number.unit || !quantity?.unit || [0.5, 1, 2].includes(number.value)) return number;
    const isAsWritten = agree({ a: Math.abs(quantity.value), b: number.value, rounding: roundingOf(number.text) });
    return { ...number, unit: isAsWritten ? quantity.unit : { ...quantity.unit, factor: 1 } };
  };
}

/** Whether the units can't be held to: some are left out, or they count things, or a month is taken as four weeks. */
function hasLooseUnits({ expression, traced, result }: Calculation): boolean {
  const numbers = leaves(expression).filter((leaf) => leaf.kind === "number");
  const words = [...numbers, result].flatMap(({ unit }) => unit?.text.match(/\p{L}+/gu) ?? []);
  const lacksUnit = ([{ unit, value }, { source, mayConvert }]: [WrittenNumber, Traced]): boolean =>
    !unit && (mayConvert || (value > 2 && hasDimension(source?.quantity.unit ?? null)));
  return (
    (numbers.every(({ unit }) => unit?.angle !== 0 || !hasDimension(unit)) &&
      numbers.every(({ unit }) => !unit?.text.includes("/"))) ||
    !result.unit ||
    [...traced].some(lacksUnit) ||
    words.some((word) => isCounted(word) || /^(?:day|week|month|year)s?$/.test(word)) ||
    /"name":"(?:floor|ceil|round)"/.test(JSON.stringify(expression))
  );
}

/** What is wrong with a calculation's dimensions or arithmetic, or null. */
export function calculationFlaw(calculation: Calculation): Flaw | null {
  const { expression, traced, result } = calculation;
  const { factor, offset, dimension } = result.unit ?? NO_UNIT;
  const fits = (amount: Amount | null): amount is Amount =>
    amount !== null && (result.value === 0 || equalDimensions(amount.dimension, dimension));
  const restored = withSourceUnits(calculation);
  const signed = { ...calculation, expression: withSignedTemperatures(expression) };
  const holds = (reading: Reading): boolean =>
    fits(amountOf(expression, reading)) &&
    (gives(calculation, reading, factor) || gives(calculation, reading, factor, offset));
  if (holds(asStated) || holds(restored)) return null;
  if (fits(amountOf(expression, asStated)) && [0, offset].some((zero) => gives(signed, fromAbsoluteZero, factor, zero)))
    return null;

  const isLoose = hasLooseUnits(calculation);
  const whole = amountOf(expression, isLoose ? restored : asStated);
  const converts = [...traced.values()].some(({ mayConvert }) => mayConvert);
  if (
    fits(whole) &&
    hasDimension(result.unit) &&
    !converts &&
    PREFIX_SLIPS.some((slip) => gives(calculation, isLoose ? restored : asStated, factor * slip))
  ) {
    const isWrittenInSi =
      isLoose &&
      gives(calculation, inSiUnits, factor) &&
      [...traced].some(([number, { source }]) => source && number.value !== source.quantity.value);
    if (!isWrittenInSi)
      return {
        flag: "unit_inconsistency",
        message: `The substitution gives ${describe(whole)}, not ${show(result)}: a unit's prefix was lost or misread.`,
      };
  }
  if (isLoose) {
    const inDegrees: Reading = (number) => (restored(number).unit?.angle ? restored(number) : withoutUnits(number));
    if (
      [withoutUnits, asNumerals, inSiUnits, inDegrees].some(
        (reading) => gives(calculation, reading, 1) || gives(calculation, reading, factor),
      )
    )
      return null;
    if (/"name":"a(?:sin|cos|tan)"/.test(JSON.stringify(expression)) && gives(calculation, inDegrees, Math.PI / 180))
      return null;
  }
  const amount = evaluateExpression(isLoose ? mapNumbers(expression, withoutUnits) : expression);
  if ("fault" in amount) return { flag: "unit_inconsistency", message: `In the substitution, ${amount.message}.` };
  if (!Number.isFinite(amount.value))
    return { flag: "wrong_arithmetic", message: "The substitution has no finite value." };
  const said = `The substitution gives ${describe(amount)}`;
  return isLoose || equalDimensions(amount.dimension, dimension)
    ? { flag: "wrong_arithmetic", message: `${said}, not ${show(result)}.` }
    : { flag: "unit_inconsistency", message: `${said}, but the result is in ${result.unit?.text}.` };
}

/** Whether the value depends on the question or a constant. In "(x / x) * 6 * 7" and "0 * x + 12" it doesn't. */
export function dependsOnData({ expression, traced, result }: Calculation): boolean {
  const size = Math.abs(amountOf(expression, inSiUnits)?.value ?? 0);
  const data = [...traced].flatMap(([number, { source }]) => (source?.isGrounded ? [number] : []));
  // Equal and opposite forces cancel, and rounding hides a small change.
  if (result.value === 0) return data.length > 0;
  // 6 V and 6 Ω are two data, which don't cancel.
  const isSame = (a: WrittenNumber, b: WrittenNumber): boolean =>
    a.value === b.value && (!a.unit || !b.unit || equalDimensions(a.unit.dimension, b.unit.dimension));
  return data.some((datum) =>
    [1.01, 0.4].some(
      (scale) =>
        shift(expression, inSiUnits, (number) => (isSame(number, datum) && data.includes(number) ? scale : 1)) >
        1e-9 * size,
    ),
  );
}
