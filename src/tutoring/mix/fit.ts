import { sum, sumBy } from "es-toolkit/math";
import type { Transitions } from "../learner.ts";
import { drawnStates, type Mix, mixOf, type State, shareOf, statesWith } from "../states.ts";

/** The states of some dialogues, counted. */
export interface StateCounts {
  dialogues: number;
  /** A state to how often each came after it. */
  after: Map<State, Map<State, number>>;
}

export interface Distance {
  /** The share of turns that would have to change state for the two mixes to match: their total variation distance. */
  shares: number;
  /** The same for what follows each state that both have, weighted by how often the transcripts have it. */
  transitions: number | null;
  /** Its mean rounds less the transcripts'. */
  rounds: number;
}

/** What follows a state that is seen less often than this is mostly chance, and the overall shares are a better guess. */
const LEAST_SEEN = 10;

export const noStateCounts = (): StateCounts => ({ dialogues: 0, after: new Map() });

/** `drawn` are a dialogue's states after its opening. */
export function countStates(counts: StateCounts, drawn: readonly State[]): void {
  counts.dialogues++;
  for (const [index, state] of drawn.entries()) {
    const last = drawn[index - 1] ?? "start";
    const row = counts.after.get(last) ?? new Map<State, number>();
    counts.after.set(last, row.set(state, (row.get(state) ?? 0) + 1));
  }
}

const totalOf = (row: Map<State, number>): number => sum([...row.values()]);

export const turnsIn = ({ after }: StateCounts): number => sumBy([...after.values()], totalOf);

export const meanRounds = (counts: StateCounts): number => 1 + turnsIn(counts) / counts.dialogues;

function sharesIn(rows: readonly Map<State, number>[]): Mix {
  const total = sumBy(rows, totalOf);
  const states = drawnStates(...rows.map((row) => Object.fromEntries(row)));
  return mixOf((state) => sumBy(rows, (row) => row.get(state) ?? 0) / total, states);
}

/** The learner under whom these dialogues are likeliest, but for the states that are seldom seen. */
export function fitLearner({ after }: StateCounts): { mix: Mix; transitions: Transitions } {
  const rows = statesWith(after.keys()).flatMap((state) => {
    const row = after.get(state);
    return row && totalOf(row) >= LEAST_SEEN ? [[state, sharesIn([row])]] : [];
  });
  return { mix: sharesIn([...after.values()]), transitions: Object.fromEntries(rows) };
}

function mixDistance(one: Mix, other: Mix): number {
  return sumBy(drawnStates(one, other), (state) => Math.abs(shareOf(one, state) - shareOf(other, state))) / 2;
}

export function distanceFrom(transcripts: StateCounts, corpus: StateCounts): Distance {
  const pairs = [...transcripts.after].flatMap(([state, row]) => {
    const other = corpus.after.get(state);
    return other ? [{ weight: totalOf(row), distance: mixDistance(sharesIn([row]), sharesIn([other])) }] : [];
  });
  const weight = sumBy(pairs, (pair) => pair.weight);
  return {
    shares: mixDistance(fitLearner(transcripts).mix, fitLearner(corpus).mix),
    transitions: weight === 0 ? null : sumBy(pairs, (pair) => pair.weight * pair.distance) / weight,
    rounds: meanRounds(corpus) - meanRounds(transcripts),
  };
}
