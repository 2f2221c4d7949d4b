import { sum } from "es-toolkit/math";

/**
 * Cohen's kappa of two raters' whole-number ratings, with linear weights. For yes and no, as 1 and 0, that is plain
 * kappa. A rating that nobody gave still counts as a step of the scale. Null where chance alone would give agreement.
 */
export function kappa(ratings: readonly (readonly [number, number])[]): number | null {
  const counts = (side: 0 | 1): [number, number][] => {
    const seen = new Map<number, number>();
    for (const pair of ratings) seen.set(pair[side], (seen.get(pair[side]) ?? 0) + 1);
    return [...seen];
  };
  const second = counts(1);
  const byChance = sum(counts(0).flatMap(([a, m]) => second.map(([b, n]) => Math.abs(a - b) * m * n)));
  const observed = sum(ratings.map(([a, b]) => Math.abs(a - b)));
  return byChance === 0 ? null : 1 - (observed * ratings.length) / byChance;
}
