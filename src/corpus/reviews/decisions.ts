import { contentHash } from "../../core/hash.ts";
import { groupBy } from "../../core/splits.ts";
import type { AnswerRow } from "../../reasoning/answer-row.ts";
import type { Plan, Turn } from "../../tutoring/dialogue.ts";
import type { Review } from "./log.ts";

/** The part of a dialogue or an answer that a reviewer judges. */
export type Reviewable = { id: string } & (
  | { plan: Plan; turns: readonly Turn[] }
  | Pick<AnswerRow, "answer" | "unit" | "premises" | "explanation" | "trace">
);

/** Covers what is said and taught. A new split, weight or check leaves it as it is. */
export function reviewedContent(row: Reviewable): string {
  if (!("turns" in row)) return contentHash([row.answer, row.unit, row.premises, row.explanation, row.trace]);
  const { summary, steps } = row.plan;
  return contentHash([
    [summary, steps.map(({ kind, objective }) => [kind, objective])],
    row.turns.map((turn) => [
      turn.state,
      turn.student,
      turn.code,
      turn.experiment?.source,
      turn.demonstrated,
      turn.tutor,
    ]),
  ]);
}

export interface Decisions {
  all: readonly Review[];
  /** Those on any content that this id has had, the oldest first. */
  of(id: string): readonly Review[];
  /** The last one on the row as it is now. */
  on(row: Reviewable): Review | null;
  /** Whether the row is kept out of the training files: it is dropped, or waits for its redo. */
  leavesOut(row: Reviewable): boolean;
}

export function decisionsIn(all: readonly Review[]): Decisions {
  const byId = groupBy(all, ({ id }) => id);
  function on(row: Reviewable): Review | null {
    const content = byId.has(row.id) && reviewedContent(row);
    return byId.get(row.id)?.findLast((review) => review.content === content) ?? null;
  }
  return { all, on, of: (id) => byId.get(id) ?? [], leavesOut: (row) => (on(row)?.decision ?? "keep") !== "keep" };
}

export const NO_DECISIONS = decisionsIn([]);
