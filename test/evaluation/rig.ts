import type { Scored } from "../../src/commands/evaluate/measures.ts";
import { DIMENSIONS } from "../../src/evaluation/rows.ts";

/** A turn with this score in every dimension, or one that wasn't judged. */
export const turnOf = (score: number | null, fields = {}) => ({
  id: "t",
  state: "correct",
  predicted_state: "correct",
  leaks: [],
  judgement:
    score === null
      ? null
      : { observations: "", disclosed: false, ...Object.fromEntries(DIMENSIONS.map((name) => [name, score])) },
  ...fields,
});

export const scored = (fields): Scored => ({
  ...{ id: "d", case_id: "case", variant: "quick", tutor: "a", bug_count: 1, ending: "finished", repaired: true },
  ...fields,
});
