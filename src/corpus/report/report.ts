import type { Split } from "../../core/records.ts";
import type { PrivacyReport } from "../../core/summaries.ts";
import type { TaskChanges } from "../../engine/changes.ts";
import type { Level } from "../../reasoning/answer-row.ts";
import type { TaskName } from "../../reasoning/router.ts";
import type { AgentSpend } from "../../store/store.ts";
import type { DrawnState, Mix, State } from "../../tutoring/states.ts";
import type { SourceCount } from "../licenses.ts";
import type { ReviewSummary } from "../reviews/summary.ts";

import type { Catch } from "./catches.ts";
import type { Repetition } from "./repetition.ts";

export interface VariantReport {
  /** The share of each drawn state: as asked for, and among the accepted dialogues' turns after the first. */
  requested: Mix;
  accepted: Mix;
  /** What they were drawn from: `requested`, unless it was calibrated. */
  drawn: Mix;
  /** A 95% Wilson interval for each accepted share. */
  intervals: Record<DrawnState, [number, number]> & Record<State, [number, number]>;
  dialogues: number;
  mean_rounds: number;
  /** The limit on drawn turns in a row that don't advance, and the most that a dialogue has. */
  max_stall: number | null;
  longest_stall: number;
  /** The doomed draws that were drawn again, at no cost. */
  redraws: number;
}

export interface ReasonCount {
  stage: string;
  check: string;
  count: number;
  /** The first of them in full. */
  example: string;
}

/** report.json, and what `generate` returns. */
export interface Report {
  /** Whether every item has an outcome. If not, running again continues. */
  complete: boolean;
  /** Why the run stopped early, or null. */
  stopped: string | null;
  /** Dialogues and answers. */
  accepted: number;
  /** The rows of rejected.jsonl: inputs and items. */
  rejected: number;
  /** Items on which something outside failed, and those that the run didn't get to. */
  errored: number;
  unfinished: number;
  /** In this run. `reused` counts the calls behind the items that were skipped, too. */
  calls: { made: number; reused: number };
  /** Over every run in this folder. Null when a model's price isn't known. */
  cost_usd: number | null;
  /** Of all input tokens, those that the provider says it read from its cache. Null before any call. */
  cached_share: number | null;
  spend: AgentSpend[];
  /** What this run found changed since the last, for each kind of task. */
  changes: TaskChanges[];
  mix: Record<string, VariantReport>;
  inputs: { cases: number; problems: number; rejected: number };
  privacy: PrivacyReport;
  dialogues: { accepted: number; rejected: number; turns: number; by_split: Record<Split, number> };
  /** `disputed` counts the problems that were set aside because an expert or two blind tries refute their gold. */
  answers: {
    accepted: number;
    rejected: number;
    disputed: number;
    by_task: Record<TaskName, number>;
    by_level: Record<Level, number>;
  };
  /** Why inputs and items were left out, commonest first. */
  reasons: ReasonCount[];
  /** Why drafts were regenerated on the way, commonest first. */
  regenerations: ReasonCount[];
  /** What each check and verifier found, over every draft. */
  checks: Catch[];
  /** The first few errors. */
  errors: { id: string; reason: string }[];
  /** The verifiers that judged the data. Offline there are none. */
  judges: string[];
  /** Each agent's model, or "offline", as the accepted rows name them. */
  models: { agent: string; model: string }[];
  sources: SourceCount[];
  repetition: Repetition;
  /** Only in a folder that has reviews. */
  review?: ReviewSummary;
  /** Where the files were written, and the rows in each. */
  folder: string;
  files: Record<string, number>;
  /** The run's folder, if this run is unfinished or empty, and left the earlier export there in place. Otherwise null. */
  earlier_export: string | null;
  notes: string[];
  /** The opening of one dialogue. */
  sample: { id: string; turns: { state: State; student: string; tutor: string }[] } | null;
}
