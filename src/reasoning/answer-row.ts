import { z } from "zod";
import { Finding, Provenance, RejectedDraft, Rules, Split } from "../core/records.ts";
import { versionIn } from "../engine/fingerprint.ts";
import { TaskName } from "./router.ts";

/** How far an answer was verified, the furthest first. */
export const Level = z.enum(["proved", "formalized", "reproduced", "recomputed", "unverified"]);
export type Level = z.infer<typeof Level>;

export const LEVEL_MEANINGS: Readonly<Record<Level, string>> = {
  proved: "A solver reached the source's answer from the problem as it stands",
  formalized: "Z3 reached the source's answer from formulas that a model wrote without seeing it",
  reproduced: "A model reached the source's answer without seeing it, in one try, with working that checks",
  recomputed: "The working checks, but its writer was given the answer, so it confirms nothing",
  unverified: "It agrees with the source's answer, which nothing confirms",
};

/** Whether something that hadn't seen gold arrived at it. */
export function confirmsGold(level: Level): boolean {
  return level !== "recomputed" && level !== "unverified";
}

const Verification = z.strictObject({
  level: Level,
  /** Why the problem went to this task's expert. */
  route: z.string(),
  /** The parser's repairs, or why the expert didn't confirm gold. */
  notes: z.array(z.string()),
  /** The formulas that the premises and the trace were checked against. */
  premises_fol: z.array(z.string()),
  goals_fol: z.array(z.string()),
  sound_steps: z.int(),
  /** What the checks in `record` mode found. */
  findings: z.array(Finding),
});

/** A row of answers.jsonl. Its answer and unit are always gold's. */
export const AnswerRow = z.strictObject({
  id: z.string(),
  split: Split,
  task: TaskName,
  answer: z.string(),
  unit: z.string(),
  si_value: z.number().nullable(),
  premises: z.array(z.int()),
  explanation: z.string(),
  trace: z.array(z.string()),
  verification: Verification,
  /** The drafts before this one. */
  rejected_drafts: z.array(RejectedDraft),
  provenance: Provenance,
  rules: Rules,
});
export type AnswerRow = z.infer<typeof AnswerRow>;

/** Whether a row was made by the first release's method, which had no blind try and kept gold's own spelling. */
export function isFirstRules({ rules }: Pick<AnswerRow, "rules">): boolean {
  return versionIn(rules, "task", "answer") === 1;
}
