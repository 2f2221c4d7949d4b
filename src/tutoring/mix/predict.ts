import { sum, sumBy } from "es-toolkit/math";
import { chanceVia, type Learner, openingStanding, type Standing } from "../learner.ts";
import { advances, drawnStates, type Mix, mixOf, type State } from "../states.ts";
import { type Cohort, type Pace, survivalOf } from "./pace.ts";

export interface Limits {
  /** The first round, which is never drawn, included. */
  maxRounds: number;
  attempts: number;
  /** Whether doomed draws are drawn again, and a failed turn keeps those before it. */
  recover: boolean;
}

export interface Prediction {
  /** The share of first draws that are doomed. */
  doomed_rate: number;
  /** The share of the attempts that are played which finish within the cap. */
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

/** Less likely than this, an attempt isn't followed. */
const NEGLIGIBLE = 1e-12;

/** A chance, and the turns in each state of the dialogues that it stands for, weighted by it. */
interface Mass {
  chance: number;
  turns: number[];
}

/** The dialogues that stand alike before a round. `owed` is how many advancing turns their draws are known to hold. */
interface Position {
  standing: Standing;
  needed: number;
  owed: number;
}

/** The positions before each round. */
type Rounds = Map<number, Position & Mass>[];

/** Adds a part of `from` to `to`, with one more turn in the state at index `played`. */
function pour(to: Mass, from: Mass, part: number, played = -1): void {
  to.chance += from.chance * part;
  for (let state = 0; state < from.turns.length; state++) {
    const turns = (from.turns[state] as number) + (state === played ? from.chance : 0);
    to.turns[state] = (to.turns[state] ?? 0) + turns * part;
  }
}

function massAt(rounds: Rounds, round: number, { standing, needed, owed }: Position): Mass {
  const positions = rounds[round] ?? new Map();
  rounds[round] = positions;
  const key = (standing.id * 1000 + needed) * 1000 + owed;
  if (!positions.has(key)) positions.set(key, { standing, needed, owed, chance: 0, turns: [] });
  return positions.get(key);
}

interface Model extends Limits {
  opening: Standing;
  states: readonly State[];
  pace: Pace;
}

/** What an attempt begins with: the chance of starting from the opening, and the dialogues that go back to a turn. */
interface Start {
  fresh: number;
  resumed: Rounds;
}

/** Follows one attempt round by round, as the dialogue graph plays it. */
function attemptOf({ steps, progress }: Cohort, { fresh, resumed: rounds }: Start, model: Model) {
  const { opening, states, pace, maxRounds, recover } = model;
  const finished: Mass = { chance: 0, turns: [] };
  const next: Start = { fresh: fresh * (1 - survivalOf(pace, "start")), resumed: [] };
  let played = fresh;
  const opened = { chance: fresh - next.fresh, turns: states.map(() => 0) };
  pour(massAt(rounds, 2, { standing: opening, needed: steps, owed: 0 }), opened, 1);
  for (let round = 2; round <= maxRounds + 1; round++) {
    const left = maxRounds - round + 1;
    for (const from of rounds[round]?.values() ?? []) {
      const { standing, needed } = from;
      const owed = recover ? Math.max(from.owed, needed) : 0;
      const possible = left === 0 ? 0 : standing.chanceOf(owed, left);
      if (possible === 0) next.fresh += from.chance;
      if (possible === 0 || (recover && from.chance < NEGLIGIBLE)) continue;
      played += from.chance;
      for (const move of standing.moves()) {
        const drawn = chanceVia(move, owed, left) / possible;
        if (drawn === 0) continue;
        const survival = survivalOf(pace, move.state);
        if (!recover) next.fresh += from.chance * drawn * (1 - survival);
        else if (survival < 1) pour(massAt(next.resumed, round, { ...from, owed: 0 }), from, drawn * (1 - survival));
        const step = Number(advances(move.state));
        for (const [after, chance] of (step > 0 && progress[needed]) || [[needed - step, 1] as const]) {
          const position = { standing: move.to, needed: after, owed: Math.max(0, owed - step) };
          const to = after === 0 ? finished : massAt(rounds, round + 1, position);
          pour(to, from, drawn * survival * chance, states.indexOf(move.state));
        }
      }
    }
  }
  return { finished, played, next };
}

function chanceOf({ fresh, resumed }: Start): number {
  return fresh + sum(resumed.flatMap((positions) => [...positions.values()].map(({ chance }) => chance)));
}

/**
 * What a learner's draws lead to. It is exact but for one thing: a dialogue that its verifier refuses counts as
 * drawn anew, and the turns that it keeps only lower its cost.
 */
export function predict(learner: Learner, pace: Pace, limits: Limits): Prediction {
  const states = drawnStates(learner.mix, ...Object.values(learner.transitions));
  const model = { ...limits, pace, states, opening: openingStanding(learner) };
  const finishable = ({ steps }: Cohort): number => model.opening.chanceOf(steps, limits.maxRounds - 1);
  const finished: Mass = { chance: 0, turns: [] };
  let [tries, rounds] = [0, 0];
  for (const cohort of pace.cohorts.filter((one) => !limits.recover || finishable(one) > 0)) {
    let start: Start = { fresh: cohort.share, resumed: [] };
    for (let left = limits.attempts; left > 0 && chanceOf(start) > NEGLIGIBLE; left--) {
      tries += chanceOf(start);
      const attempt = attemptOf(cohort, start, model);
      const refused = attempt.finished.chance * (1 - pace.approved);
      pour(finished, attempt.finished, 1);
      rounds += attempt.played - (limits.recover && left > 1 ? refused * pace.kept : 0);
      start = { ...attempt.next, fresh: attempt.next.fresh + refused };
    }
  }
  const drawn = sum(finished.turns);
  return {
    doomed_rate: Math.max(
      0,
      sumBy(pace.cohorts, (cohort) => cohort.share * (1 - finishable(cohort))),
    ),
    finish_rate: tries === 0 ? 0 : Math.min(1, finished.chance / tries),
    yield: Math.min(1, pace.prepared * pace.approved * finished.chance),
    mean_rounds: finished.chance === 0 ? 0 : 1 + drawn / finished.chance,
    attempts: pace.prepared * tries,
    rounds_played: pace.prepared * rounds,
    calls: pace.prepared * (rounds * pace.calls.round + finished.chance * pace.calls.finished),
    accepted: mixOf((state) => (drawn === 0 ? 0 : (finished.turns[states.indexOf(state)] ?? 0) / drawn), states),
  };
}
