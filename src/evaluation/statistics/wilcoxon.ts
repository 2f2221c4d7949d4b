import { sum } from "es-toolkit/math";
import { normalTail } from "./normal.ts";

/** SciPy counts every assignment of signs up to these numbers of pairs, zeros included, and approximates beyond. */
const MOST_EXACT = 50;
const MOST_EXACT_WITH_TIES = 13;

interface SignedRanks {
  /** Of the differences that aren't zero, by size. Equal sizes share the mean of their ranks. */
  ranks: number[];
  positive: number;
  negative: number;
}

function signedRanks(differences: readonly number[]): SignedRanks {
  const sorted = differences.filter((value) => value !== 0).sort((a, b) => Math.abs(a) - Math.abs(b));
  const sizes = sorted.map(Math.abs);
  const ranks: number[] = [];
  for (let start = 0, end = 0; start < sizes.length; start = end) {
    while (sizes[end] === sizes[start]) end++;
    while (ranks.length < end) ranks.push((start + 1 + end) / 2);
  }
  const positive = sum(ranks.filter((_, index) => (sorted[index] as number) > 0));
  return { ranks, positive, negative: sum(ranks) - positive };
}

/** The chance that random signs give a rank sum of at most `statistic`. Ranks are doubled, which makes them whole. */
function exactTail(ranks: readonly number[], statistic: number): number {
  let chances = Array.from({ length: 2 * statistic + 1 }, (_, total): number => (total === 0 ? 1 : 0));
  for (const rank of ranks) chances = chances.map((chance, total, was) => (chance + (was[total - 2 * rank] ?? 0)) / 2);
  return sum(chances);
}

/** The two-sided signed-rank test, as `scipy.stats.wilcoxon` has it by default. With no difference at all, p is 1. */
export function wilcoxon(differences: readonly number[]): { statistic: number; p: number } {
  const { ranks, positive, negative } = signedRanks(differences);
  const statistic = Math.min(positive, negative);
  if (ranks.length === 0) return { statistic, p: 1 };
  const hasTiesOrZeros = new Set(ranks).size < differences.length;
  const tail =
    differences.length <= (hasTiesOrZeros ? MOST_EXACT_WITH_TIES : MOST_EXACT)
      ? exactTail(ranks, statistic)
      : normalTail(Math.abs(positive - negative) / Math.sqrt(sum(ranks.map((rank) => rank * rank))));
  return { statistic, p: Math.min(1, 2 * tail) };
}

/** The test's effect size, from -1 (every difference is negative) to 1. */
export function rankBiserial(differences: readonly number[]): number {
  const { ranks, positive, negative } = signedRanks(differences);
  return ranks.length === 0 ? 0 : (positive - negative) / (positive + negative);
}
