import { type CorpusComparison, compareCorpora } from "../../corpus/comparison/comparison.ts";

export interface DiffOptions {
  /** Two folders that `generate` has written. */
  before: string;
  after: string;
}

export type DiffReport = CorpusComparison;

/** Says which dialogues and answers differ between two corpora, and why. It reads the exported files only. */
export function diff({ before, after }: DiffOptions): Promise<DiffReport> {
  return compareCorpora(before, after);
}
