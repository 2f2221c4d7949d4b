import { maxBy } from "es-toolkit/array";
import { memoize } from "es-toolkit/function";
import { sum } from "es-toolkit/math";
import type { Learner } from "../learner.ts";
import { MOST_ROUNDS } from "../settings.ts";
import { advances, drawnStates, type Mix, mixOf, type State, shareOf } from "../states.ts";
import { type Pace, survivalOf } from "./pace.ts";
import { advancingShare, type Limits, predict } from "./predict.ts";

export type Calibration = {
  /** The least round caps at which the mix can be had at all, and with nine in ten of the dialogues that any cap gives. */
  least_round_cap: number | null;
  advised_round_cap: number | null;
} & ({ feasible: true; draw: Mix; reason: null } | { feasible: false; draw: null; reason: string });

/** The bounds of the search, as the logarithm of a factor on the advancing states. */
const TILT = 10;
const MOST_STEPS = 40;
const TOLERANCE = 3e-4;
/** A step that leaves more of the error than this has met a limit. */
const STUCK = 0.98;
/** As a share of the yield that any round cap gives. */
export const GOOD_YIELD = 0.9;

function scaled(mix: Mix, factor: (state: State) => number): Mix {
  const states = drawnStates(mix);
  const weight = (state: State): number => shareOf(mix, state) && shareOf(mix, state) * factor(state);
  const total = sum(states.map(weight));
  return mixOf((state) => weight(state) / total, states);
}

/** Where a rising function crosses zero, by false position in its Illinois form, or else the bound nearest to that. */
function rootOf(rising: (x: number) => number): number {
  let kept = { x: 0, y: rising(0) };
  if (Math.abs(kept.y) < TOLERANCE / 10) return 0;
  const bound = kept.y > 0 ? -TILT : TILT;
  let last = { x: bound, y: rising(bound) };
  if (last.y * kept.y > 0) return bound;
  for (let step = 0; step < MOST_STEPS && Math.abs(last.y) >= TOLERANCE / 10; step++) {
    const x = (kept.x * last.y - last.x * kept.y) / (last.y - kept.y);
    const y = rising(x);
    kept = y * last.y < 0 ? last : { ...kept, y: kept.y / 2 };
    last = { x, y };
  }
  return last.x;
}

/** The nearest that the search came, and the state whose share is furthest off there. */
interface Nearest {
  /** Null unless it gives the mix. */
  draw: Mix | null;
  state: State;
  share: number;
}

/**
 * The cap and the stall limit sort dialogues only by which of their turns advance, so one factor on the advancing
 * states undoes them. Transitions favour single states too, so that factor is found in turn with one for each state.
 */
function search(learner: Learner, pace: Pace, limits: Limits): Nearest {
  const target = learner.mix;
  const acceptedOf = (mix: Mix): Mix => predict({ ...learner, mix }, pace, limits).accepted;
  let weights = scaled(target, (state) => 1 / survivalOf(pace, state));
  for (let step = 1, before = Infinity; ; step++) {
    const tilted = (tilt: number): Mix => scaled(weights, (state) => (advances(state) ? Math.exp(tilt) : 1));
    const tilt = rootOf((x) => advancingShare(acceptedOf(tilted(x))) - advancingShare(target));
    const accepted = acceptedOf(tilted(tilt));
    const miss = (state: State): number => Math.abs(shareOf(accepted, state) - shareOf(target, state));
    const state = maxBy(drawnStates(accepted), miss) as State;
    // At the very edge the mix is only approached, by all but never drawing some states.
    const isMet = miss(state) < TOLERANCE && Math.abs(tilt) < TILT * STUCK;
    if (isMet || miss(state) > before * STUCK || step === MOST_STEPS || advancingShare(accepted) === 0) {
      return { draw: isMet ? tilted(tilt) : null, state, share: shareOf(accepted, state) };
    }
    before = miss(state);
    const sideOf = (mix: Mix, of: State): number => (advances(of) ? advancingShare(mix) : 1 - advancingShare(mix));
    const within = (mix: Mix, of: State): number => shareOf(mix, of) / sideOf(mix, of);
    weights = scaled(weights, (of) => (shareOf(accepted, of) > 0 ? within(target, of) / within(accepted, of) : 1));
  }
}

/** The least round cap for which `holds`, given that it holds for every higher one too. High caps are slow to try. */
export function leastCap(holds: (maxRounds: number) => boolean): number | null {
  let [low, high] = [1, 16];
  while (!holds(high)) {
    if (high === MOST_ROUNDS) return null;
    [low, high] = [high, Math.min(MOST_ROUNDS, high * 4)];
  }
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (holds(middle)) high = middle;
    else low = middle;
  }
  return high;
}

const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;

/** What rules a mix out at any cap. */
function obstacleTo(learner: Learner, nearest: Nearest, pace: Pace, limits: Limits): string {
  const { mix, transitions, maxStall } = learner;
  const miss = `the nearest has ${percent(nearest.share)} ${nearest.state}, where ${percent(shareOf(mix, nearest.state))} is asked for`;
  if (maxStall !== null && search({ ...learner, maxStall: null }, pace, { ...limits, maxRounds: MOST_ROUNDS }).draw) {
    return `max_stall is ${maxStall}, which forces too many advancing turns: ${miss}. Raise it, or set it to null.`;
  }
  if (Object.keys(transitions).length > 0) {
    return `the transitions stay as they are, and with them ${miss}. Change them, or the variant's shares.`;
  }
  return `${miss}. No round cap up to ${MOST_ROUNDS} would do.`;
}

/** The shares to draw from so that the accepted dialogues have the learner's mix. Its transitions stay as they are. */
export function calibrate(requested: Learner, pace: Pace, limits: Limits): Calibration {
  const learner = { ...requested, mix: scaled(requested.mix, () => 1) };
  const lost = drawnStates(learner.mix).find(
    (state) => shareOf(learner.mix, state) > 0 && survivalOf(pace, state) === 0,
  );
  if (lost) {
    const reason = `No round in the state ${lost} was accepted in the measured run, so no round cap would do.`;
    return { feasible: false, draw: null, reason, least_round_cap: null, advised_round_cap: null };
  }
  const searchAt = memoize((maxRounds: number) => search(learner, pace, { ...limits, maxRounds }));
  const yieldAt = (maxRounds: number): number => {
    const { draw } = searchAt(maxRounds);
    return draw ? predict({ ...learner, mix: draw }, pace, { ...limits, maxRounds }).yield : 0;
  };
  const least = leastCap((maxRounds) => yieldAt(maxRounds) > 0);
  const good = least === null ? 0 : GOOD_YIELD * yieldAt(MOST_ROUNDS);
  const caps = {
    least_round_cap: least,
    advised_round_cap: least && leastCap((maxRounds) => yieldAt(maxRounds) > good),
  };
  const nearest = searchAt(limits.maxRounds);
  if (nearest.draw) return { feasible: true, draw: nearest.draw, reason: null, ...caps };
  const advice = caps.advised_round_cap === least ? "" : `, and ${caps.advised_round_cap} gives a good yield`;
  const why =
    least === null
      ? obstacleTo(learner, nearest, pace, limits)
      : `a dialogue that ends within ${limits.maxRounds} rounds has too many advancing turns. A round cap of ${least} is the least that would do${advice}.`;
  return { feasible: false, draw: null, reason: `No probabilities give this mix: ${why}`, ...caps };
}
