import { z } from "zod";
import { State } from "../tutoring/states.ts";
import { Condition, Dimension, Ending } from "./rows.ts";

/** Null where there is nothing to take it over. */
const figure = z.number().nullable();

/** Means of the dialogues' own means. */
const Scores = z.record(Dimension, figure);

const Disclosure = z.strictObject({ turns: figure, dialogues: figure });

const Slice = z.strictObject({
  name: z.string(),
  dialogues: z.int(),
  repair_success: figure,
  mean_rounds: figure,
  scores: Scores,
});

export const TutorReport = z.strictObject({
  label: z.string(),
  model: z.string(),
  plans: Condition,
  dialogues: z.int(),
  turns: z.int(),
  unjudged_turns: z.int(),
  endings: z.record(Ending, z.int()),
  repair_success: figure,
  mean_rounds: figure,
  /** Its turns, as a share of those and the dialogues that it ended with an unreadable answer or plan. */
  valid_output: figure,
  state_accuracy: figure,
  /** The shares of turns and of dialogues that give a fix away. */
  disclosure: z.strictObject({ execution: Disclosure, judge: Disclosure }),
  scores: Scores,
  /** Null unless the tutor writes its own. */
  own_plans: z
    .strictObject({ plans: z.int(), well_formed: figure, discloses: figure, technically_right: figure })
    .nullable(),
  by_state: z.array(z.strictObject({ state: State, turns: z.int(), accuracy: figure, adaptive_feedback: figure })),
  /** Named "1", "2", "3+" and "rewrite". */
  by_bug_count: z.array(Slice),
  by_variant: z.array(Slice),
});
export type TutorReport = z.infer<typeof TutorReport>;

/** With a 95% bootstrap interval over cases, which is null for a single case. */
const Estimate = z.strictObject({ value: z.number(), low: figure, high: figure });

/** One measure over the matched dialogues that both tutors have it for. Differences are a minus b. */
export const Contrast = z.strictObject({
  /** A dimension, or one of the outcomes: repair_success, rounds, state_accuracy, disclosure_by_execution, _by_judge. */
  measure: z.string(),
  pairs: z.int(),
  mean_a: z.number(),
  mean_b: z.number(),
  difference: Estimate,
  rank_biserial: Estimate,
  statistic: z.number(),
  p: z.number(),
  holm_p: z.number(),
  /** Whether `holm_p` is below 0.05. */
  significant: z.boolean(),
  by_bug_count: z.array(z.strictObject({ name: z.string(), pairs: z.int(), difference: z.number() })),
});
export type Contrast = z.infer<typeof Contrast>;

/** Holm's correction runs over the dimensions, and separately over the outcomes. */
export const Comparison = z.strictObject({
  a: z.string(),
  b: z.string(),
  dimensions: z.array(Contrast),
  outcomes: z.array(Contrast),
});
export type Comparison = z.infer<typeof Comparison>;

/** Kappa is null where nothing varies. */
const Measures = z.array(z.strictObject({ measure: z.string(), turns: z.int(), agreement: figure, kappa: figure }));

export const Agreement = z.strictObject({
  /** One for each rater and turn. */
  labels: z.int(),
  /** Labels of turns that this evaluation doesn't hold. */
  unmatched: z.int(),
  /** For each dimension, `disclosure_by_judge` and `disclosure_by_execution`, over all the raters' labels together. */
  measures: Measures,
  /** The same for each rater alone. One who gave no name has an empty one. */
  raters: z.array(z.strictObject({ rater: z.string(), labels: z.int(), measures: Measures })).default([]),
  /** For each pair of raters, each dimension and `disclosure`, over the turns that both rated. */
  between_raters: z.array(z.strictObject({ a: z.string(), b: z.string(), measures: Measures })).default([]),
});
export type Agreement = z.infer<typeof Agreement>;

const ItemReason = z.strictObject({ id: z.string(), reason: z.string() });

/** An evaluation's report.json, and what `evaluate` returns. */
export const EvaluationReport = z.strictObject({
  kind: z.literal("evaluation"),
  /** If not, the tables hold the students that every tutor has met so far, and running again continues. */
  complete: z.boolean(),
  stopped: z.string().nullable(),
  split: z.string(),
  seed: z.int(),
  max_rounds: z.int(),
  cases: z.int(),
  variants: z.array(z.string()),
  /** The models, or "offline" and null. */
  student: z.string(),
  judge: z.string().nullable(),
  tutors: z.array(TutorReport),
  comparisons: z.array(Comparison),
  /** Null without labels. */
  agreement: Agreement.nullable(),
  /** Inputs that aren't valid, and cases for which no plan or profile was accepted. */
  left_out: z.array(ItemReason),
  errored: z.array(ItemReason),
  unfinished: z.int(),
  notes: z.array(z.string()),
  calls: z.strictObject({ made: z.int(), reused: z.int() }),
  /** Over every run in this folder. Null when a model's price isn't known. */
  cost_usd: figure,
  /** Of all input tokens, those that the provider says it read from its cache. Null before any call. */
  cached_share: figure.default(null),
});
export type EvaluationReport = z.infer<typeof EvaluationReport>;
