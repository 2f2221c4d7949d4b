import { sum } from "es-toolkit/math";
import { advances, DrawnState, type Mix, mixOf } from "../states.ts";
import type { Cohort, Pace } from "./pace.ts";

export interface Limits {
  /** The first round, which is never drawn, included. */
  maxRounds: number;
  attempts: number;
}

export interface Prediction {
  /** The share of attempts that finish within the cap. */
  finish_rate: number;
  /** The share of dialogues that are accepted, after regenerations. */
  yield: number;
  /** Of an accepted dialogue. */
  mean_rounds: number;
  /** For one dialogue, accepted or not, over all its attempts. */
  attempts: number;
  rounds_played: number;
  calls: number;
  /** The share of each drawn state among the accepted dialogues' turns. */
  accepted: Mix;
}

export function advancingShare(mix: Mix): number {
  return mix.correct + mix.comprehension;
}

/** The turns of each sort are summed over finished attempts, weighted by their chance. */
interface Attempt {
  finishes: number;
  advancing: number;
  idle: number;
  rounds: number;
}

/** Follows the chance of standing at each count of advancing turns, round by round. */
function attemptOf(
  { ends }: Cohort,
  chances: { start: number; advance: number; idle: number },
  maxRounds: number,
): Attempt {
  const attempt = { finishes: 0, advancing: 0, idle: 0, rounds: 1 };
  let standing = ends.map((_, turns): number => (turns === 0 ? chances.start : 0));
  for (let drawn = 1; drawn < maxRounds; drawn++) {
    attempt.rounds += sum(standing);
    const moved = standing.map((chance) => chance * chances.advance);
    for (const [before, chance] of moved.entries()) {
      const finishes = chance * (ends[before] as number);
      attempt.finishes += finishes;
      attempt.advancing += finishes * (before + 1);
      attempt.idle += finishes * (drawn - before - 1);
    }
    standing = standing.map(
      (chance, turns) => chance * chances.idle + (moved[turns - 1] ?? 0) * (1 - (ends[turns - 1] ?? 1)),
    );
  }
  return attempt;
}

/** What drawing from `draw` leads to, computed exactly. */
export function predict(draw: Mix, pace: Pace, { maxRounds, attempts }: Limits): Prediction {
  const total = sum(Object.values(draw));
  const played = mixOf((state) => (draw[state] / total) * pace.survival[state]);
  const advance = advancingShare(played);
  const idle = sum(DrawnState.options.filter((state) => !advances(state)).map((state) => played[state]));
  const cohorts = pace.cohorts.map((cohort) => {
    const attempt = attemptOf(cohort, { start: pace.survival.start, advance, idle }, maxRounds);
    const fails = 1 - attempt.finishes * pace.approved;
    return { attempt, tries: cohort.share * sum(Array.from({ length: attempts }, (_, failed) => fails ** failed)) };
  });
  const overTries = (key: keyof Attempt): number => sum(cohorts.map(({ attempt, tries }) => attempt[key] * tries));
  const [tries, finished, rounds] = [
    sum(cohorts.map((cohort) => cohort.tries)),
    overTries("finishes"),
    overTries("rounds"),
  ];
  const turns = { advancing: overTries("advancing"), idle: overTries("idle") };
  const drawn = turns.advancing + turns.idle;
  const shareOf = (state: DrawnState): number =>
    advances(state) ? (turns.advancing * played[state]) / advance : (turns.idle * played[state]) / idle;
  return {
    finish_rate: finished / tries,
    yield: pace.prepared * pace.approved * finished,
    mean_rounds: finished === 0 ? 0 : 1 + drawn / finished,
    attempts: pace.prepared * tries,
    rounds_played: pace.prepared * rounds,
    calls: pace.prepared * (rounds * pace.calls.round + finished * pace.calls.finished),
    accepted: mixOf((state) => (drawn === 0 || played[state] === 0 ? 0 : shareOf(state) / drawn)),
  };
}
