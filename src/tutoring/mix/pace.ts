import type { State } from "../states.ts";

/** The cases whose plans are alike. */
export interface Cohort {
  /** Its share of the cases. */
  share: number;
  steps: number;
  /**
   * The advancing turns that a dialogue needs, to the chance of each number that it needs after one more. Where
   * nothing is listed, the turn takes one off.
   */
  progress: Record<number, [needed: number, chance: number][]>;
}

/** How dialogues go, apart from the states that are drawn. */
export interface Pace {
  cohorts: Cohort[];
  /** The chance that a round in a state yields a student's and a tutor's turn within their attempts, if not 1. */
  survival: Record<State, number>;
  /** The chances that a case gets its plan and profile, and that a finished dialogue passes its verifier. */
  prepared: number;
  approved: number;
  /** The turns that are kept of a dialogue that its verifier refuses. */
  kept: number;
  /** Model calls, regenerations and verifiers included. */
  calls: { case: number; round: number; finished: number };
}

export function survivalOf({ survival }: Pace, state: State): number {
  return survival[state] ?? 1;
}

/** Each advancing turn demonstrates one of `steps` steps, and no draft is ever rejected. */
export function paceOfSteps(steps: number): Pace {
  return {
    cohorts: [{ share: 1, steps: Math.max(1, steps), progress: {} }],
    survival: {},
    prepared: 1,
    approved: 1,
    kept: 0,
    calls: { case: 3, round: 4, finished: 1 },
  };
}
