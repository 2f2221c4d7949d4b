import { combineDimensions, DIMENSIONLESS, equalDimensions, type UnitDimension } from "../../answers/units.ts";
import { hasDimension, type WrittenNumber } from "./numbers.ts";

/** Questions leave these to their sentences: "3 miles every day", "for one mole". */
const TIME_AND_AMOUNT: UnitDimension[] = [
  [0, 0, 1, 0, 0, 0, 0],
  [0, 0, 0, 0, 0, 0, 1],
];

/** Whether some product of powers of the factors has the dimension, by Gaussian elimination. */
function isProductOf(dimension: UnitDimension, [first, ...others]: readonly UnitDimension[]): boolean {
  if (!first) return equalDimensions(dimension, DIMENSIONLESS);
  const base = first.findIndex((power) => Math.abs(power) > 1e-9);
  const withoutBase = (other: UnitDimension): UnitDimension =>
    base < 0 ? other : combineDimensions(other, first, -(other[base] ?? 0) / (first[base] ?? 1));
  return isProductOf(withoutBase(dimension), others.map(withoutBase));
}

/**
 * Whether any formula could make the dimension out of these data, so that leaving out a step's units hides nothing:
 * no sum of ohms is a voltage. A datum with no unit may have one that the question only implies, and allows anything.
 */
export function canGiveDimension(data: readonly WrittenNumber[], dimension: UnitDimension): boolean {
  const dimensions = data.flatMap(({ unit }) => (hasDimension(unit) ? [unit.dimension] : []));
  return dimensions.length < data.length || isProductOf(dimension, [...TIME_AND_AMOUNT, ...dimensions]);
}
