import { z } from "zod";
import { Finding, Provenance, RejectedDraft, Rules, Split } from "../core/records.ts";
import { TaskName } from "./router.ts";

/**
 * How far an answer was verified.
 * - `proved`: an expert reached gold from the problem as it stands.
 * - `formalized`: Z3 reached gold from formulas that a model wrote without seeing it.
 * - `recomputed`: the teacher's working holds at every step, from known formulas and the question's numbers.
 * - `unverified`: it agrees with gold and broke no check, but nothing confirms gold.
 */
export const Level = z.enum(["proved", "formalized", "recomputed", "unverified"]);
export type Level = z.infer<typeof Level>;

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
  /** The teacher's drafts before this one. */
  rejected_drafts: z.array(RejectedDraft),
  provenance: Provenance,
  rules: Rules,
});
export type AnswerRow = z.infer<typeof AnswerRow>;
