// The states of a dialogue are drawn before they are played, so that no call goes to an attempt that can't finish.

import { pickWeighted, type RandomKey } from "../core/random.ts";
import type { Draw } from "./dialogue.ts";
import { type DialogueState, isFinished, openSteps } from "./dialogue-state.ts";
import { chanceVia, type Learner, openingStanding, type Standing } from "./learner.ts";
import { advances, DrawnState, type Mix, type State } from "./states.ts";

/** What the draws of one dialogue depend on, beside the turns that have been played. */
export interface Drawing {
  learner: Learner;
  seed: number;
  item: string;
  maxRounds: number;
  /** Whether doomed draws are drawn again. */
  recover: boolean;
}

/** An advancing turn for each open step. With none open, a failing test still takes one. */
export function turnsNeeded(dialogue: DialogueState): number {
  return isFinished(dialogue) ? 0 : Math.max(1, openSteps(dialogue).length);
}

function standingAfter({ turns }: DialogueState, learner: Learner): Standing {
  return turns.slice(1).reduce((standing, { state }) => standing.after(state), openingStanding(learner));
}

/**
 * The states from the next round to the cap, of which at least `needed` advance. They come out as they would by
 * drawing again until there are enough, which for a slow learner could take millions of tries. Null if none would do.
 */
function statesAhead(dialogue: DialogueState, drawing: Drawing, needed: number, key: (round: number) => RandomKey) {
  const played = dialogue.turns.length;
  const states: State[] = played === 0 ? ["start"] : [];
  let [standing, owed] = [standingAfter(dialogue, drawing.learner), needed];
  if (standing.chanceOf(needed, drawing.maxRounds - Math.max(1, played)) === 0) return null;
  for (let round = played + states.length + 1; round <= drawing.maxRounds; round++) {
    const left = drawing.maxRounds - round + 1;
    const weights = standing.moves().map((move) => [move, chanceVia(move, owed, left)] as const);
    const { state, to } = pickWeighted(weights, key(round));
    states.push(state);
    [standing, owed] = [to, owed - Number(advances(state))];
  }
  return states;
}

/** The draw that a round is played by: the latest that reaches back to it. */
export function drawInForce(draws: readonly Draw[], round: number): Draw | undefined {
  return draws.findLast((draw) => draw.round <= round);
}

export function stateAt(draws: readonly Draw[], round: number): State | undefined {
  const draw = drawInForce(draws, round);
  return draw?.states[round - draw.round];
}

/** Whether fewer advancing draws are left than the dialogue needs. */
export function isDoomed(dialogue: DialogueState, draws: readonly Draw[]): boolean {
  const round = dialogue.turns.length + 1;
  const draw = drawInForce(draws, round);
  return !draw || draw.states.slice(round - draw.round).filter(advances).length < turnsNeeded(dialogue);
}

/** The draws so far, with any that the next round calls for: a new attempt's, and one in place of a doomed one. */
export function drawAhead(
  dialogue: DialogueState,
  earlier: readonly Draw[],
  attempt: number,
  drawing: Drawing,
): Draw[] {
  const { seed, item, recover } = drawing;
  const [round, needed] = [dialogue.turns.length + 1, turnsNeeded(dialogue)];
  const draws = [...earlier];
  function add(redrawn: boolean, key: (round: number) => RandomKey): void {
    const states = statesAhead(dialogue, drawing, redrawn ? needed : 0, key);
    if (states) draws.push({ attempt, round, needed, redrawn, states });
  }
  if (draws.at(-1)?.attempt !== attempt) add(false, (at) => [seed, item, attempt, at, "state"]);
  if (recover && isDoomed(dialogue, draws)) add(true, (at) => [seed, item, attempt, at, "redraw", round]);
  return draws;
}

/** How many of an attempt's turns were kept from the attempt before it. `draws` end with its own. */
export function keptTurns(draws: readonly Draw[] = []): number {
  return (draws.find(({ attempt }) => attempt === draws.at(-1)?.attempt)?.round ?? 1) - 1;
}

/** The first release recorded no draws. Each of its states followed from the mix and the place alone. */
export function firstReleaseState(
  mix: Mix,
  { seed, item, attempt, round }: { seed: number; item: string; attempt: number; round: number },
): State {
  if (round === 1) return "start";
  const weights = DrawnState.options.map((state) => [state, mix[state]] as const);
  return pickWeighted(weights, [seed, item, attempt, round, "state"]);
}
