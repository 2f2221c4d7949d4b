import type { AdmittedCase, Case } from "../../cases/case.ts";
import type { Rejection } from "../../core/records.ts";
import type { CaughtDraft } from "../../corpus/report/catches.ts";
import type { Report } from "../../corpus/report/report.ts";
import type { RunningSettings } from "../../corpus/running-settings.ts";
import type { CheckInfo } from "../../engine/checks.ts";
import type { AnswerRow } from "../../reasoning/answer-row.ts";
import type { Problem } from "../../reasoning/problem.ts";
import type { Dialogue, Plan } from "../../tutoring/dialogue.ts";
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

export const LIST_NAMES = ["dialogues", "answers", "rejected"] as const;
export type ListName = (typeof LIST_NAMES)[number];

/** A draft in which a check found a fault, with what stood around it. */
export interface DraftRow extends CaughtDraft {
  /** The record that it was written for, and its list. */
  id: string;
  list: ListName;
  /** What was said just before it, and what was accepted in its place or, if it was let through, as it. */
  prompt: string | null;
  accepted: string | null;
}

/** A run as it stood when it was opened, from its exported files or from run.db. */
export interface RunRecords {
  /** `partial`: it stopped, and exported what it had. `stopped`: it didn't export. */
  state: "finished" | "partial" | "live" | "stopped";
  /** When it was opened. */
  version: number;
  notes: string[];
  overview: Overview | null;
  settings: Pick<RunningSettings, "tutoring" | "reasoning"> | null;
  checks: readonly CheckInfo[];
  dialogues: RowList<Dialogue>;
  answers: RowList<AnswerRow>;
  rejected: RowList<Rejection>;
  loadCase(id: string): Promise<AdmittedCase | null>;
  loadProblem(id: string): Promise<Problem | null>;
  /** The plan that a case's dialogues followed, which a rejected one's row doesn't hold. */
  loadPlan(caseId: string): Promise<Plan | null>;
  /** A case that wasn't admitted, as it was read. */
  loadRejectedInput(id: string): Promise<Case | null>;
  /** Null until there are exported dialogues to measure. */
  pace: (() => Promise<Pace>) | null;
  close(): void;
}

export interface Run extends RunRecords {
  drafts: RowList<DraftRow>;
}
