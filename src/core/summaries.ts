import { sum } from "es-toolkit/math";

/** Of the values that are known. True counts as 1, so that the mean of flags is a share. Null where there are none. */
export function mean(values: readonly (number | boolean | null | undefined)[]): number | null {
  const known = values.filter((value) => value !== null && value !== undefined).map(Number);
  return known.length === 0 ? null : sum(known) / known.length;
}

/** Interpolates between neighbours, as NumPy does by default. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = Float64Array.from(values).sort();
  const place = share * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]] as [number, number];
  return below + (above - below) * (place % 1);
}

/** What was removed from the inputs, and whose programs they are. It names nobody. */
export interface PrivacyReport {
  /** The accepted cases whose buggy program a real student wrote. */
  student_programs: number;
  /** The cases that an earlier release made with people in them, until `--upgrade`. */
  still_naming: number;
  /** Over all the cases that were read. */
  removed: { name: number; email: number; id: number; phone: number };
}
