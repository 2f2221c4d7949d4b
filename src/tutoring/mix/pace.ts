import { STATES } from "../../../agents/learner-states.ts";

type State = (typeof STATES)[number];

/** The cases that need alike many advancing turns. */
export interface Cohort {
  /** Its share of the cases. */
  share: number;
  /** The chance that the first, second, ... advancing turn ends the dialogue, if none before it has. The last is 1. */
  ends: number[];
}

/** How dialogues go, apart from the states that are drawn. */
export interface Pace {
  cohorts: Cohort[];
  /** The chance that a round in each state yields a student's and a tutor's turn within their attempts. */
  survival: Record<State, number>;
  /** The chances that a case gets its plan and profile, and that a finished dialogue passes its verifier. */
  prepared: number;
  approved: number;
  /** Model calls, regenerations and verifiers included. */
  calls: { case: number; round: number; finished: number };
}

export function byState<Value>(value: (state: State) => Value): Record<State, Value> {
  return Object.fromEntries(STATES.map((state) => [state, value(state)])) as Record<State, Value>;
}

/** Each advancing turn demonstrates one of `steps` steps, and no draft is ever rejected. */
export function paceOfSteps(steps: number): Pace {
  return {
    cohorts: [{ share: 1, ends: Array.from({ length: steps }, (_, turn) => (turn === steps - 1 ? 1 : 0)) }],
    survival: byState(() => 1),
    prepared: 1,
    approved: 1,
    calls: { case: 3, round: 4, finished: 1 },
  };
}
