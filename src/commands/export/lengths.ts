/** In tokens, estimated without a tokenizer. */
export interface Lengths {
  median: number;
  p95: number;
  max: number;
}

/** Code and JSON take more tokens than prose, so this is fewer bytes than the usual four. */
const BYTES_PER_TOKEN = 3;
const CUTOFF_STEP = 512;
const CUTOFF_MARGIN = 1.25;

export const tokensIn = (bytes: number): number => Math.ceil(bytes / BYTES_PER_TOKEN);

/** `counts` maps a length to the number of records that have it. */
export function lengthsOf(counts: ReadonlyMap<number, number>): Lengths {
  const sorted = [...counts].sort(([a], [b]) => a - b);
  const total = sorted.reduce((sum, [, count]) => sum + count, 0);
  const quantile = (share: number): number => {
    let seen = 0;
    for (const [length, count] of sorted) {
      seen += count;
      if (seen >= share * total) return length;
    }
    return 0;
  };
  return { median: quantile(0.5), p95: quantile(0.95), max: quantile(1) };
}

/** A sequence length with room for the longest record, a chat template, and the estimate's error. */
export function cutoffFor(longest: number): number {
  return Math.ceil((longest * CUTOFF_MARGIN) / CUTOFF_STEP) * CUTOFF_STEP;
}
