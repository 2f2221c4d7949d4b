import type { AdmittedCase } from "../../cases/case.ts";
import type { Rejection } from "../../core/records.ts";
import type { Report } from "../../corpus/report/report.ts";
import type { RunningSettings } from "../../corpus/running-settings.ts";
import type { AnswerRow } from "../../reasoning/answer-row.ts";
import type { Problem } from "../../reasoning/problem.ts";
import type { Dialogue } from "../../tutoring/dialogue.ts";
import type { Pace } from "../../tutoring/mix/pace.ts";
import type { RowList } from "./row-list.ts";

export const OVERVIEW_FIELDS = [
  "accepted",
  "rejected",
  "errored",
  "unfinished",
  "errors",
  "cost_usd",
  "spend",
  "mix",
  "inputs",
  "dialogues",
  "answers",
  "reasons",
  "regenerations",
  "checks",
  "judges",
] as const;
export type Overview = Pick<Report, (typeof OVERVIEW_FIELDS)[number]>;

/** A run as it stood when it was opened, from its exported files or from run.db. */
export interface Run {
  state: "finished" | "partial" | "live";
  /** When it was opened. */
  version: number;
  notes: string[];
  overview: Overview | null;
  settings: Pick<RunningSettings, "tutoring" | "reasoning"> | null;
  dialogues: RowList<Dialogue>;
  answers: RowList<AnswerRow>;
  rejected: RowList<Rejection>;
  loadCase(id: string): Promise<AdmittedCase | null>;
  loadProblem(id: string): Promise<Problem | null>;
  /** Null until there are exported dialogues to measure. */
  pace: (() => Promise<Pace>) | null;
  close(): void;
}
