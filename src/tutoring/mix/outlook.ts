import { mapValues } from "es-toolkit/object";
import { type LearnerSettings, learnerOf, stallLimit, type TutoringSettings } from "../settings.ts";
import type { Mix } from "../states.ts";
import { type Calibration, calibrate } from "./calibrate.ts";
import type { Pace } from "./pace.ts";
import { type Prediction, predict } from "./predict.ts";

export interface VariantOutlook extends Prediction {
  requested: Mix;
  /** What the states are drawn from, wherever no transition holds. The predictions are for these. */
  drawn: Mix;
  /** Why some dialogues can't finish whatever is drawn, or null. */
  infeasible: string | null;
  /** Null unless it was asked for. */
  calibration: Calibration | null;
}

export type MixChoice = LearnerSettings & Pick<TutoringSettings, "states" | "max_rounds" | "regenerations" | "recover">;

function infeasibility(prediction: Prediction, { cohorts }: Pace, { max_rounds, recover }: MixChoice): string | null {
  const steps = Math.max(...cohorts.map((cohort) => cohort.steps));
  if (steps >= max_rounds && (recover || prediction.finish_rate === 0)) {
    return `A plan of ${steps} steps needs ${steps + 1} rounds, so under a cap of ${max_rounds} its dialogues are rejected.`;
  }
  if (prediction.finish_rate > 0) return null;
  return `No dialogue can finish: the transitions allow too few advancing turns in ${max_rounds} rounds. Let more of them lead to correct or comprehension, or set max_stall.`;
}

/** What each variant would give. With `calibrated`, each draws from what gives it its mix, where anything does. */
export function outlookOf(settings: MixChoice, pace: Pace, calibrated: boolean): Record<string, VariantOutlook> {
  const limits = { maxRounds: settings.max_rounds, attempts: settings.regenerations + 1, recover: settings.recover };
  return mapValues(settings.variants, (requested, name) => {
    const learner = learnerOf(settings, name);
    const calibration = calibrated ? calibrate({ ...learner, mix: requested }, pace, limits) : null;
    const drawn = calibration ? (calibration.draw ?? requested) : learner.mix;
    const prediction = predict({ ...learner, mix: drawn }, pace, limits);
    return { requested, drawn, ...prediction, infeasible: infeasibility(prediction, pace, settings), calibration };
  });
}

export function rounded(mix: Mix): Mix {
  return mapValues(mix, (share) => Number(share.toPrecision(4))) as Mix;
}

/** The part of a config that makes `generate` draw as the outlooks do. */
export function settingsFor(choice: MixChoice, outlooks: Record<string, VariantOutlook>): MixChoice {
  const { max_rounds, regenerations, recover, states, variants, transitions } = choice;
  const differing = Object.entries(outlooks).filter(([, { drawn, requested }]) => drawn !== requested);
  const draw = Object.fromEntries(differing.map(([name, { drawn }]) => [name, rounded(drawn)]));
  // A config that names variants has no stall limit unless it says so.
  return { max_rounds, regenerations, max_stall: stallLimit(choice), recover, states, variants, transitions, draw };
}
