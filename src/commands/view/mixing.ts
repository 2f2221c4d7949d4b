import { z } from "zod";
import { UserError } from "../../core/errors.ts";
import { outlookOf, settingsFor, type VariantOutlook } from "../../tutoring/mix/outlook.ts";
import { paceOfSteps } from "../../tutoring/mix/pace.ts";
import { TutoringSettings } from "../../tutoring/settings.ts";
import type { Run } from "./run.ts";

const { states, variants, transitions, max_stall, recover, max_rounds, regenerations } = TutoringSettings.shape;

export const MixQuestion = z.strictObject({
  states,
  variants,
  transitions,
  max_stall,
  recover,
  max_rounds,
  regenerations,
  /** Null takes the rates that were measured in the run. */
  steps: z.int().min(1).max(20).nullable(),
  calibrate: z.boolean(),
});
export type MixQuestion = z.infer<typeof MixQuestion>;

export interface MixAnswer {
  variants: Record<string, VariantOutlook>;
  /** As YAML. */
  config: string;
}

export async function answerMix({ steps, calibrate, ...asked }: MixQuestion, run: Run | null): Promise<MixAnswer> {
  const { stringify } = await import("yaml");
  const pace = steps === null ? await run?.pace?.() : paceOfSteps(steps);
  if (!pace) throw new UserError("There are no exported dialogues to measure. Assume a number of steps instead.");
  const choice = { ...asked, draw: {} };
  const outlooks = outlookOf(choice, pace, calibrate);
  return { variants: outlooks, config: stringify({ tutoring: settingsFor(choice, outlooks) }) };
}
