import { z } from "zod";

const weight = (value: number): z.ZodDefault<z.ZodNumber> => z.number().min(0).default(value);

type Field = "answer" | "unit" | "premises" | "explanation" | "trace" | "format";

function fieldWeights(
  defaults: Record<Field, number>,
): z.ZodObject<Record<Field, ReturnType<typeof weight>>, z.core.$strict> {
  return z.strictObject({
    answer: weight(defaults.answer),
    unit: weight(defaults.unit),
    premises: weight(defaults.premises),
    explanation: weight(defaults.explanation),
    trace: weight(defaults.trace),
    format: weight(defaults.format),
  });
}

export const WorkingReward = z
  .strictObject({
    share: z
      .number()
      .min(0)
      .max(1)
      .default(0.3)
      .describe("The share of the reward that only working that checks can earn."),
    penalty: weight(0.1).describe("What each of the first two findings in the working costs."),
  })
  .nullable();

export const DEFAULT_WORKING_REWARD = WorkingReward.parse({});

export const ReasoningSettings = z.strictObject({
  attempts: z.int().min(1).default(4).describe("A teacher's or formalizer's first attempt and its revisions."),
  disputed_gold: z
    .enum(["set_aside", "keep"])
    .default("set_aside")
    .describe("What becomes of a problem whose gold an expert contradicts. One that is kept is marked unverified."),
  unverified: z
    .enum(["keep", "set_aside"])
    .default("keep")
    .describe("What becomes of a model's solution that agrees with gold but that no expert could confirm."),
  formulas: z.array(z.string()).default([]).describe("YAML or JSON files that extend the physics expert's table."),
  weights: fieldWeights({ answer: 4, unit: 3, premises: 2, explanation: 1, trace: 1, format: 1 })
    .prefault({})
    .describe("The loss weight of each field of an SFT completion."),
  calibration_weights: fieldWeights({ answer: 8, unit: 4, premises: 2, explanation: 0.1, trace: 0.1, format: 0.5 })
    .prefault({})
    .describe("The same, for the answer-focused calibration pass."),
  reward: z
    .strictObject({ exact: weight(0.5), dense: weight(0.2), p2: weight(0.15), p3: weight(0.1), format: weight(0.05) })
    .prefault({})
    .describe("The weight of each part of the RLVR reward."),
  working_reward: WorkingReward.optional().describe(
    "What working adds to the reward and takes from it. With null, P3 pays for depth, as in the paper. Left out, it is a corpus's own, or else the default.",
  ),
  depth: z
    .enum(["checked", "counted"])
    .default("checked")
    .describe("The reward's P3: steps that check out, or all steps, which is the paper's reward."),
  samples: z.int().min(1).max(64).default(5).describe("The responses that `solve` votes on. The first is greedy."),
  temperature: z.number().min(0).max(2).default(0.35).describe("The temperature of the other responses."),
  override_confidence: z
    .number()
    .min(0)
    .default(0.98)
    .describe("The confidence at which an expert overrides the vote in `solve`. Above 1, it never does."),
});
export type ReasoningSettings = z.infer<typeof ReasoningSettings>;
