import { roundingOf } from "../../answers/answer.ts";
import { DIMENSIONLESS, equalDimensions, NO_UNIT, parseUnit, type Unit } from "../../answers/units.ts";
import type { Flaw } from "../recompute.ts";
import { hasDimension, show, type WrittenNumber } from "./numbers.ts";

/** How far a number has been shown to be right, from best to worst. */
export const SUPPORT = ["checked", "recalled", "unchecked"] as const;
export type Support = (typeof SUPPORT)[number];

/** Where a number may come from. */
export interface NumberSource {
  kind: "given" | "constant" | "conversion" | "result";
  quantity: WrittenNumber;
  /** "recalled": it rests on a property of a material that isn't among the standard values. */
  support: Support;
  /** Whether it depends on the question or a constant, and not on coefficients alone. */
  isGrounded: boolean;
  /** For a result: its step's left side, the sources that it used, the data that it brought in, and whether it did more than repeat a value. */
  step?: { name: string; uses: NumberSource[]; data: WrittenNumber[]; computes: boolean };
}

/** A number of a step. `source` is null for a coefficient, and for a number that can be neither traced nor refuted. */
export interface Traced {
  source: NumberSource | null;
  support: Support;
  mayConvert: boolean;
}

const COEFFICIENTS = [0, 0.5, 1, 2];
/** The coefficients that are not small whole numbers: fractions, roots, logarithms, and the first zero of a lens's pattern. */
const OTHER_COEFFICIENTS = [0.25, 0.75, 1.5, 2.5, 3.5, 0.4, 16, 20, 32, 1 / 3, 2 / 3, 4 / 3, 5 / 3, 1.22];
const IRRATIONALS = [
  Math.PI,
  2 * Math.PI,
  4 * Math.PI,
  Math.SQRT2,
  Math.SQRT1_2,
  3 ** 0.5,
  0.75 ** 0.5,
  Math.LN2,
  Math.LN10,
  Math.E,
];
const LARGEST_COEFFICIENT = 12;
const PREFIXES = [1e-9, 1e-6, 1e-3, 1e-2, 1e2, 1e3, 1e6];
const TIME_UNITS = ["min", "h", "day", "month"];
const MATERIAL_PROPERTIES = "J/mol;J/(mol*K);kg/mol;m^3/mol;J/kg;J/(kg*K);kg/m^3;Pa*s;W/(m*K);K^-1;Pa^-1;Ω*m;K*kg/mol";

export function weakest(supports: readonly Support[]): Support {
  return SUPPORT.findLast((support) => supports.includes(support)) ?? "checked";
}

/** Whether a number is a value, or that value rounded. Signs are the formula's business. */
function isValue({ value, text }: WrittenNumber, other: number, tolerance = 6e-4): boolean {
  const [gap, size] = [Math.abs(Math.abs(value) - Math.abs(other)), Math.abs(other)];
  const rounding = roundingOf(text) || (/^[1-9]\d+0$/.test(text) ? 0.5 * 10 ** (/0*$/.exec(text)?.[0].length ?? 0) : 0);
  const isExact = Number.isInteger(value) && Number.isInteger(other) && size < 1e4;
  return isExact && tolerance < 1e-3
    ? gap === 0
    : gap <= Math.max(tolerance * size, Math.min(rounding * 1.001, 0.02 * size));
}

/** A quantity in another unit of its dimension. A temperature may be a reading or a difference. */
function valuesIn({ value, unit }: WrittenNumber, target: Unit): number[] {
  const { factor, offset, dimension } = unit ?? NO_UNIT;
  if (!equalDimensions(dimension, target.dimension)) return [];
  const readings =
    offset === target.offset
      ? []
      : [value, -value].map((signed) => (signed * factor + offset - target.offset) / target.factor);
  return [(value * factor) / target.factor, ...readings];
}

function comesFrom(number: WrittenNumber, { kind, quantity }: NumberSource): boolean {
  const is = (value: number): boolean =>
    isValue(number, value, kind === "constant" ? 3e-3 : kind === "result" ? 9e-4 : undefined);
  const own = quantity.unit ?? NO_UNIT;
  if (!hasDimension(number.unit)) {
    const inSi = valuesIn(quantity, { ...own, factor: 1, offset: 0 });
    const rescaled =
      hasDimension(own) && kind !== "constant" && kind !== "conversion"
        ? PREFIXES
        : kind === "constant" && /mol|kg/.test(own.text)
          ? [1e-3]
          : [];
    const asTimes =
      kind === "given" && own.factor >= 60
        ? TIME_UNITS.flatMap((name) => valuesIn(quantity, parseUnit(name) ?? own))
        : [];
    return [
      quantity.value,
      ...asTimes,
      ...inSi,
      ...valuesIn(quantity, number.unit ?? NO_UNIT),
      ...rescaled.map((prefix) => prefix * quantity.value),
    ].some(is);
  }
  if (hasDimension(own) && equalDimensions(own.dimension, number.unit.dimension))
    return valuesIn(quantity, number.unit).some(is);
  if (kind === "constant") return /mol\^-1$/.test(own.text) && is(quantity.value);
  // A question may leave a unit to its sentence: "1.05 and 1.00 atm", "3 miles every day".
  const isRate = /\/| per |\^-/.test(number.unit.text);
  if (kind === "conversion") return (isRate || !hasDimension(own)) && is(quantity.value) && !/°/.test(number.unit.text);
  return (
    (!hasDimension(own) || isRate) &&
    (is(quantity.value) || (number.unit.angle !== 0 && valuesIn(quantity, number.unit).some(is)))
  );
}

function isConversion({ value, unit }: WrittenNumber): boolean {
  // "60 min/h" is 1, and "1 mol" is what a molar quantity is per.
  if (hasDimension(unit)) return value === 1;
  if (unit && unit.factor !== 1 && Math.abs(value * unit.factor - 1) < 5e-3) return true;
  return value > 0 && value !== 1 && Math.abs(Math.log10(value) - Math.round(Math.log10(value))) < 1e-9;
}

function isSmall(number: WrittenNumber): boolean {
  const { value } = number;
  return (
    (Number.isInteger(value) && value <= LARGEST_COEFFICIENT) ||
    OTHER_COEFFICIENTS.some((known) => isValue(number, known))
  );
}

/** A radius from a diameter, or a rise from two temperatures: what people work out without writing a step. */
function derivedFrom(number: WrittenNumber, unit: Unit, sources: readonly NumberSource[]): NumberSource | undefined {
  const alike = sources
    .filter(
      ({ kind, quantity }) =>
        kind === "given" && hasDimension(quantity.unit) && equalDimensions(quantity.unit.dimension, unit.dimension),
    )
    .slice(0, 12);
  const size = ({ quantity }: NumberSource): number => valuesIn(quantity, unit)[0] ?? Number.NaN;
  return alike.find((one) =>
    [size(one) / 2, ...alike.flatMap((other) => [size(one) + size(other), size(one) - size(other)])].some((value) =>
      isValue(number, value),
    ),
  );
}

/** A density or a heat of formation is looked up, unless the question gives one. */
function isRecalled(unit: Unit, sources: readonly NumberSource[]): boolean {
  const isAlike = (other: Unit | null): boolean => equalDimensions(other?.dimension ?? DIMENSIONLESS, unit.dimension);
  return isMaterialProperty(unit) && !sources.some(({ kind, quantity }) => kind === "given" && isAlike(quantity.unit));
}

export function isMaterialProperty({ dimension }: Unit): boolean {
  return MATERIAL_PROPERTIES.split(";").some((text) =>
    equalDimensions(parseUnit(text)?.dimension ?? DIMENSIONLESS, dimension),
  );
}

function untraced(number: WrittenNumber, sources: readonly NumberSource[]): Traced | Flaw {
  const { unit } = number;
  const doubtful = (support: Support): Traced => ({ source: null, support, mayConvert: true });
  const namesake = sources.find(({ kind, quantity }) => kind === "given" && isValue(number, quantity.value))?.quantity;
  if (hasDimension(unit)) {
    if (namesake?.unit && equalDimensions(namesake.unit.dimension, unit.dimension))
      return {
        flag: "unit_inconsistency",
        message: `It uses ${show(number)}, where the question has ${show(namesake)}.`,
      };
    const source = derivedFrom(number, unit, sources);
    if (source) return { source, support: "checked", mayConvert: false };
    if (isRecalled(unit, sources)) return doubtful("recalled");
    if (namesake) return doubtful("unchecked");
  } else if (Number.isInteger(number.value) && number.value <= 4) {
    // The legs of a dog or the people in a story may be counted, not stated.
    return doubtful("unchecked");
  }
  return {
    flag: "wrong_arithmetic",
    message:
      `It uses ${show(number)}, which is not in the question, an earlier result, a conversion or a known constant. ` +
      'Work it out in an earlier step or, if it is a standard value, state it in one: "name = value (standard value)".',
  };
}

/** Where a number of a step comes from. `coefficients` are the numbers that the step's formula has itself. */
export function traceNumber(
  number: WrittenNumber,
  coefficients: readonly number[],
  sources: readonly NumberSource[],
): Traced | Flaw {
  const isBare = !hasDimension(number.unit);
  const matches = sources.filter((source) => comesFrom(number, source));
  const isPlain =
    isBare &&
    (COEFFICIENTS.includes(number.value) ||
      IRRATIONALS.some((known) => number.text.length > 3 && isValue(number, known)) ||
      (coefficients.includes(number.value) && isSmall(number)));
  const mayConvert = !number.unit && (isConversion(number) || matches.some(({ kind }) => kind === "conversion"));
  const isFree = isPlain || number.value === 0 || isConversion(number);
  // The latest result comes first, so that the steps before it count. A bare 10 is seldom g.
  const ranked = matches.filter(({ kind }) => kind !== "constant" || !isFree).toReversed();
  const source =
    ranked.find(({ support, isGrounded }) => support === "checked" && isGrounded) ??
    (isFree ? undefined : (ranked.find(({ support }) => support === "checked") ?? ranked[0]));
  if (source) return { source, support: source.support, mayConvert };
  return isFree ? { source: null, support: "checked", mayConvert } : untraced(number, sources);
}
