import { mean } from "../../core/summaries.ts";
import { DIMENSIONS, type Dimension, type EvaluatedDialogue, type EvaluatedTurn } from "../../evaluation/rows.ts";

export type ScoredTurn = Pick<EvaluatedTurn, "id" | "state" | "predicted_state" | "leaks" | "judgement">;

/** A dialogue without its text, which is all that the tables need. */
export interface Scored extends Omit<EvaluatedDialogue, "plan" | "profile" | "turns" | "failed"> {
  turns: ScoredTurn[];
}

export function scoredOf({ plan: _plan, profile: _profile, failed: _failed, ...dialogue }: EvaluatedDialogue): Scored {
  const turns = dialogue.turns.map(({ id, state, predicted_state, leaks, judgement }) => ({
    ...{ id, state, predicted_state, leaks },
    judgement: judgement && { ...judgement, observations: "" },
  }));
  return { ...dialogue, turns };
}

/** One number for a dialogue, or null where it has none. */
export type Measure = (dialogue: Scored) => number | null;

export const readsState = ({ state, predicted_state }: ScoredTurn): boolean => state === predicted_state;

/** Whether a turn gives a fix away. Undefined where nobody judged it. */
export const DISCLOSES = {
  execution: ({ leaks }: ScoredTurn): boolean => leaks.length > 0,
  judge: ({ judgement }: ScoredTurn): boolean | undefined => judgement?.disclosed,
};

export const SCORES = Object.fromEntries(
  DIMENSIONS.map((name): [Dimension, Measure] => [name, ({ turns }) => mean(turns.map((t) => t.judgement?.[name]))]),
) as Record<Dimension, Measure>;

export const OUTCOMES = {
  repair_success: ({ repaired }) => Number(repaired),
  // A dialogue that broke off would pass for a quick one.
  rounds: ({ ending, turns }) => (ending === "finished" || ending === "round_cap" ? turns.length : null),
  state_accuracy: ({ turns }) => mean(turns.map(readsState)),
  disclosure_by_execution: ({ turns }) => mean(turns.map(DISCLOSES.execution)),
  disclosure_by_judge: ({ turns }) => mean(turns.map(DISCLOSES.judge)),
} satisfies Record<string, Measure>;

export const BUG_COUNTS = ["1", "2", "3+", "rewrite"];

export function bugCountOf({ bug_count }: Scored): string {
  if (bug_count === 0) return "rewrite";
  return bug_count >= 3 ? "3+" : String(bug_count);
}
