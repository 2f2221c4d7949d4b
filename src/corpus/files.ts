import type { z } from "zod";
import { AdmittedCase } from "../cases/case.ts";
import { Metadata, Rejection, Rules, Split } from "../core/records.ts";
import { SPLITS } from "../core/split-names.ts";
import { PreferenceRecord, SftRecord } from "../core/training-records.ts";
import { AnswerRow } from "../reasoning/answer-row.ts";
import { Problem } from "../reasoning/problem.ts";
import { RlvrRecord } from "../reasoning/records.ts";
import { Dialogue } from "../tutoring/dialogue.ts";

export const CaseRow = AdmittedCase.extend({ metadata: Metadata, split: Split, rules: Rules });
export type CaseRow = z.infer<typeof CaseRow>;

export const ProblemRow = Problem.extend({ metadata: Metadata, split: Split });
export type ProblemRow = z.infer<typeof ProblemRow>;

/** The data files of a run's folder. A kind that is kept `bySplit` is a folder with one file for each split. */
export const DATA_FILES = {
  cases: { row: CaseRow, bySplit: false },
  dialogues: { row: Dialogue, bySplit: false },
  problems: { row: ProblemRow, bySplit: false },
  answers: { row: AnswerRow, bySplit: false },
  rejected: { row: Rejection, bySplit: false },
  sft: { row: SftRecord, bySplit: true },
  calibration: { row: SftRecord, bySplit: true },
  preference: { row: PreferenceRecord, bySplit: true },
  rlvr: { row: RlvrRecord, bySplit: true },
} as const;

export type DataKind = keyof typeof DATA_FILES;
export type RowOf<Kind extends DataKind> = z.infer<(typeof DATA_FILES)[Kind]["row"]>;
export const DATA_KINDS = Object.keys(DATA_FILES) as DataKind[];

export const MANIFEST_FILE = "manifest.json";
export const REPORT_FILE = "report.json";
export const REVIEWS_FILE = "reviews.jsonl";

/** A data file's path in the folder, with "/" between its parts. */
export function dataFile(kind: DataKind, split?: Split): string {
  return DATA_FILES[kind].bySplit ? `${kind}/${split}.jsonl` : `${kind}.jsonl`;
}

/** Every file that rows of a kind can be in. */
export function filesOf(kind: DataKind): { file: string; split: Split | undefined }[] {
  const splits = DATA_FILES[kind].bySplit ? SPLITS : [undefined];
  return splits.map((split) => ({ file: dataFile(kind, split), split }));
}

/** Every file that an export can have, but for its card. */
export const EXPORT_FILES = [...DATA_KINDS.flatMap(filesOf).map(({ file }) => file), REPORT_FILE, MANIFEST_FILE];
