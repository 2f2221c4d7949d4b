import { z } from "zod";
import { RunSettings } from "../engine/settings.ts";
import { EvaluationSettings } from "../evaluation/settings.ts";
import { ImportSettings } from "../inputs/settings.ts";
import { ReasoningSettings } from "../reasoning/settings.ts";
import { TutoringSettings } from "../tutoring/settings.ts";

/** The YAML config. One file serves every command, and each reads the keys that concern it. */
export const Config = z.strictObject({
  ...RunSettings.shape,
  limit: z.int().min(1).optional().describe("Take only this many inputs: in a seeded order, in turn from each group."),
  dialogues: z
    .int()
    .min(1)
    .optional()
    .describe("Generate this many accepted dialogues, fairly over groups and variants."),
  preset: z
    .enum(["paper"])
    .optional()
    .describe("paper: the published methods, without our checks. Other keys override it."),
  import: ImportSettings.prefault({}),
  tutoring: TutoringSettings.prefault({}),
  reasoning: ReasoningSettings.prefault({}),
  evaluation: EvaluationSettings.prefault({}),
});
export type Config = z.infer<typeof Config>;
/** The config as a user writes it, with every key optional. */
export type ConfigInput = z.input<typeof Config>;
