// A learner as a Markov chain. Dialogues draw from it and `mix` sums over it, so that the two can't disagree.

import { sumBy } from "es-toolkit/math";
import { advances, drawnStates, type Mix, type State, shareOf } from "./states.ts";

/** A state to the shares that hold after it. */
export type Transitions = Readonly<Record<State, Mix>>;

/** All that decides how a variant's states are drawn. */
export interface Learner {
  mix: Mix;
  transitions: Transitions;
  /** The most drawn turns in a row that don't advance. */
  maxStall: number | null;
}

export interface Move {
  state: State;
  chance: number;
  to: Standing;
}

/** What the next draw depends on: the last state, and how long the learner has stalled. */
export interface Standing {
  readonly id: number;
  /** The states that may be drawn next. */
  moves(): readonly Move[];
  /** Where a turn in this state leads, however unlikely it was. */
  after(state: State): Standing;
  /** The chance that at least `needed` of the next `draws` draws advance. */
  chanceOf(needed: number, draws: number): number;
}

function weightsOf(mix: Mix, isAllowed: (state: State) => boolean): [State, number][] {
  return drawnStates(mix)
    .map((state): [State, number] => [state, shareOf(mix, state)])
    .filter(([state, share]) => share > 0 && isAllowed(state));
}

function weightsAt({ mix, transitions, maxStall }: Learner, last: State, stall: number): [State, number][] {
  const shares = transitions[last] ?? mix;
  if (maxStall === null || stall < maxStall) return weightsOf(shares, () => true);
  const advancing = weightsOf(shares, advances);
  return advancing.length > 0 ? advancing : weightsOf(mix, advances);
}

/** Where a learner stands once the first turn, which is never drawn, is over. */
export function openingStanding(learner: Learner): Standing {
  const known = new Map<string, Standing>();

  function standingAt(last: State, stall: number): Standing {
    // States with no transitions of their own all lead the same way, which keeps the chain small.
    const key = `${stall} ${Object.hasOwn(learner.transitions, last) ? last : ""}`;
    const found = known.get(key);
    if (found) return found;
    let moves: Move[] | undefined;
    const chances: number[][] = [];
    const standing: Standing = {
      id: known.size,
      after: (state) => standingAt(state, advances(state) || learner.maxStall === null ? 0 : stall + 1),
      moves() {
        if (moves) return moves;
        const weights = weightsAt(learner, last, stall);
        const total = sumBy(weights, ([, weight]) => weight);
        moves = weights.map(([state, weight]) => ({ state, chance: weight / total, to: standing.after(state) }));
        return moves;
      },
      chanceOf(needed, draws) {
        if (needed <= 0) return 1;
        if (needed > draws) return 0;
        const row = chances[needed] ?? [];
        chances[needed] = row;
        row[draws] ??= sumBy(standing.moves(), (move) => chanceVia(move, needed, draws));
        return row[draws];
      },
    };
    known.set(key, standing);
    return standing;
  }

  return standingAt("start", 0);
}

/** The chance that this move is drawn next, and that at least `needed` of `draws` draws, it among them, advance. */
export function chanceVia({ state, chance, to }: Move, needed: number, draws: number): number {
  return chance * to.chanceOf(needed - Number(advances(state)), draws - 1);
}
