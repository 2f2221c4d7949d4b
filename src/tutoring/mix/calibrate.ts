import { sum } from "es-toolkit/math";
import { MOST_ROUNDS } from "../settings.ts";
import { advances, DrawnState, type Mix, mixOf } from "../states.ts";
import type { Pace } from "./pace.ts";
import { advancingShare, type Limits, predict } from "./predict.ts";

export type Calibration = {
  /** The least round caps at which the mix can be had at all, and with nine in ten of the dialogues that any cap gives. */
  least_round_cap: number | null;
  advised_round_cap: number | null;
} & ({ feasible: true; draw: Mix; reason: null } | { feasible: false; draw: null; reason: string });

/** The bounds of the search, as the logarithm of a factor on the advancing states. */
const TILT = 10;
const BISECTIONS = 40;
const TOLERANCE = 1e-4;
const GOOD_YIELD = 0.9;

function normalized(mix: Mix): Mix {
  const total = sum(Object.values(mix));
  return mixOf((state) => mix[state] / total);
}

/**
 * The cap and lost rounds sort dialogues only by how many of their turns advance, so one factor on the two
 * advancing states is all that has to be found.
 */
function drawFor(target: Mix, pace: Pace, limits: Limits): Mix | null {
  const tilted = (tilt: number): Mix =>
    normalized(
      mixOf(
        (state) => (target[state] && target[state] / pace.survival[state]) * (advances(state) ? Math.exp(tilt) : 1),
      ),
    );
  const excess = (tilt: number): number =>
    advancingShare(predict(tilted(tilt), pace, limits).accepted) - advancingShare(target);
  let [low, high] = [-TILT, TILT];
  // At the very edge the mix is only approached, with no dialogue left to have it.
  if (advancingShare(target) < 1 - TOLERANCE && excess(low) > -TOLERANCE) return null;
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (low + high) / 2;
    if (excess(middle) > 0) high = middle;
    else low = middle;
  }
  return Math.abs(excess(high)) < TOLERANCE ? tilted(high) : null;
}

/** The least round cap for which `holds`, given that it holds for every higher one too. */
function leastCap(holds: (maxRounds: number) => boolean): number | null {
  let [low, high] = [1, MOST_ROUNDS];
  if (!holds(high)) return null;
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (holds(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/** The probabilities to draw from so that the accepted dialogues have the mix `requested`. */
export function calibrate(requested: Mix, pace: Pace, limits: Limits): Calibration {
  const target = normalized(requested);
  const lost = DrawnState.options.find((state) => target[state] > 0 && pace.survival[state] === 0);
  if (lost) {
    const reason = `No round in the state ${lost} was accepted in the measured run, so no round cap would do.`;
    return { feasible: false, draw: null, reason, least_round_cap: null, advised_round_cap: null };
  }
  const yieldAt = (maxRounds: number): number => {
    const draw = drawFor(target, pace, { ...limits, maxRounds });
    return draw ? predict(draw, pace, { ...limits, maxRounds }).yield : 0;
  };
  const good = GOOD_YIELD * yieldAt(MOST_ROUNDS);
  const caps = {
    least_round_cap: leastCap((maxRounds) => yieldAt(maxRounds) > 0),
    advised_round_cap: leastCap((maxRounds) => yieldAt(maxRounds) > good),
  };
  const draw = drawFor(target, pace, limits);
  if (draw) return { feasible: true, draw, reason: null, ...caps };
  const remedy =
    caps.least_round_cap === null
      ? `No round cap up to ${MOST_ROUNDS} would do.`
      : `A round cap of ${caps.least_round_cap} is the least that would do, and ${caps.advised_round_cap} gives a good yield.`;
  const reason = `No probabilities give this mix: a dialogue that ends within ${limits.maxRounds} rounds has too many advancing turns. ${remedy}`;
  return { feasible: false, draw: null, reason, ...caps };
}
