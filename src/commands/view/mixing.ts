import { mapValues } from "es-toolkit/object";
import { z } from "zod";
import { UserError } from "../../core/errors.ts";
import { GOOD_YIELD, leastCap } from "../../tutoring/mix/calibrate.ts";
import { type MixChoice, outlookOf, settingsFor, type VariantOutlook } from "../../tutoring/mix/outlook.ts";
import { type Pace, paceOfSteps } from "../../tutoring/mix/pace.ts";
import { MOST_ROUNDS, TutoringSettings } from "../../tutoring/settings.ts";
import type { Run } from "./run.ts";

const { states, variants, draw, transitions, max_stall, recover, max_rounds, regenerations } = TutoringSettings.shape;

export const MixQuestion = z
  .strictObject({
    ...{ states, variants, draw, transitions, max_stall, recover, max_rounds, regenerations },
    /** Null takes the rates that were measured in the run. */
    steps: z.int().min(1).max(20).nullable(),
    calibrate: z.boolean(),
  })
  .superRefine(({ steps: _steps, calibrate: _calibrate, ...choice }, context) => {
    // Only the whole settings know whether the states and variants that are named exist.
    for (const { path, message } of TutoringSettings.safeParse(choice).error?.issues ?? []) {
      context.addIssue({ code: "custom", path, message });
    }
  });
export type MixQuestion = z.infer<typeof MixQuestion>;

/** Why a variant wouldn't give what is asked of it, and the round cap that would mend that, if any would. */
export interface MixWarning {
  reason: string;
  round_cap: number | null;
}

export interface MixAnswer {
  /** With every default filled in. */
  asked: MixQuestion;
  variants: Record<string, VariantOutlook>;
  warnings: Record<string, MixWarning | null>;
  /** As YAML. */
  config: string;
}

/** Below this yield, it is worth the time to try higher round caps. */
const POOR_YIELD = 0.5;

function goodRoundCap(choice: MixChoice, name: string, { requested }: VariantOutlook, pace: Pace): number | null {
  const yieldAt = (cap: number): number =>
    outlookOf({ ...choice, variants: { [name]: requested }, max_rounds: cap }, pace, false)[name]?.yield ?? 0;
  const good = GOOD_YIELD * yieldAt(MOST_ROUNDS);
  return leastCap((cap) => yieldAt(cap) > good);
}

function warningOn(choice: MixChoice, name: string, outlook: VariantOutlook, pace: Pace): MixWarning | null {
  const { calibration, infeasible } = outlook;
  if (!infeasible && calibration?.feasible !== false && outlook.yield >= POOR_YIELD) return null;
  const cap = calibration?.advised_round_cap ?? goodRoundCap(choice, name, outlook, pace);
  const round_cap = cap !== null && cap > choice.max_rounds ? cap : null;
  if (infeasible) return { reason: infeasible, round_cap };
  if (calibration?.feasible === false) {
    const reason = `${calibration.reason} The config leaves this variant uncalibrated.`;
    return { reason, round_cap: calibration.advised_round_cap };
  }
  if (round_cap) return { reason: `Most dialogues can't finish within ${choice.max_rounds} rounds.`, round_cap };
  if (outlook.yield > 0) return null;
  return { reason: "No dialogue would pass at the rates of this run. Assume a number of steps instead.", round_cap };
}

export async function answerMix(asked: MixQuestion, run: Run | null): Promise<MixAnswer> {
  const { steps, calibrate, ...choice } = asked;
  const { stringify } = await import("yaml");
  const pace = steps === null ? await run?.pace?.() : paceOfSteps(steps);
  if (!pace) throw new UserError("There are no exported dialogues to measure. Assume a number of steps instead.");
  const outlooks = outlookOf(choice, pace, calibrate);
  return {
    asked,
    variants: outlooks,
    warnings: mapValues(outlooks, (outlook, name) => warningOn(choice, name, outlook, pace)),
    config: stringify({ tutoring: settingsFor(choice, outlooks) }, { aliasDuplicateObjects: false }),
  };
}
