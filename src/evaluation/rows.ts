import { z } from "zod";
import { judge, scores } from "../../agents/judge.ts";
import { Finding, RejectedDraft } from "../core/records.ts";
import { Plan, Profile, Turn } from "../tutoring/dialogue.ts";

/** The files of an evaluation's folder. `cases` holds rows like a run's. `labels` is the raters', and is only read. */
export const EVALUATION_FILES = {
  report: "report.json",
  cases: "cases.jsonl",
  dialogues: "dialogues.jsonl",
  plans: "plans.jsonl",
  labels: "labels.jsonl",
} as const;

export const Dimension = scores.keyof();
export type Dimension = z.infer<typeof Dimension>;
export const DIMENSIONS = Dimension.options;

/** Whose plan a tutor follows. */
export const Condition = z.enum(["verified", "own", "none"]);
export type Condition = z.infer<typeof Condition>;

/** `student` and `tutor`: that side gave no usable turn. */
export const Ending = z.enum(["finished", "round_cap", "student", "tutor"]);
export type Ending = z.infer<typeof Ending>;

export const Judgement = judge.output;
export type Judgement = z.infer<typeof Judgement>;

/** `demonstrated` and `predicted_state` are the tutor's own word: nothing has checked them. */
export const EvaluatedTurn = Turn.extend({
  /** A hash of the case and of all that was said up to this reply. It names no tutor, and labels refer to it. */
  id: z.string(),
  /** The fixes that the reply gives away, by matching them or by running its code. */
  leaks: z.array(z.strictObject({ by: z.enum(["match", "execution"]), bug: z.int(), fragment: z.string() })),
  /** Null with no judge, or where its answer couldn't be read. */
  judgement: Judgement.nullable(),
});
export type EvaluatedTurn = z.infer<typeof EvaluatedTurn>;

/** A row of an evaluation's dialogues.jsonl. Rows with the same case and variant are matched. */
export const EvaluatedDialogue = z.strictObject({
  id: z.string(),
  case_id: z.string(),
  variant: z.string(),
  /** The tutor's label. */
  tutor: z.string(),
  /** Zero for a rewrite, which claims no count. */
  bug_count: z.int(),
  /** It has no steps where the tutor had no plan. */
  plan: Plan,
  profile: Profile,
  turns: z.array(EvaluatedTurn),
  ending: Ending,
  /** Whether the program passed every test after the last whole round. */
  repaired: z.boolean(),
  /** The unusable answers that ended the dialogue. */
  failed: z.array(RejectedDraft),
});
export type EvaluatedDialogue = z.infer<typeof EvaluatedDialogue>;

/** A row of plans.jsonl: a plan that a tutor wrote for itself. */
export const OwnPlan = z.strictObject({
  id: z.string(),
  case_id: z.string(),
  tutor: z.string(),
  /** It has no steps where the answer couldn't be read, and `raw` then holds that answer. */
  plan: Plan,
  raw: z.string(),
  well_formed: z.boolean(),
  /** Whether it holds the edit itself. */
  discloses: z.boolean(),
  /** The judge's verdict. Null with no judge, or where its answer couldn't be read. */
  technically_right: z.boolean().nullable(),
  findings: z.array(Finding),
});
export type OwnPlan = z.infer<typeof OwnPlan>;
