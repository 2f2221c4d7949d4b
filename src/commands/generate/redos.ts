import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Named } from "../../core/records.ts";
import { plural } from "../../core/text.ts";
import type { Decisions, Reviewable } from "../../corpus/reviews/decisions.ts";
import type { Review } from "../../corpus/reviews/log.ts";
import { decisionsText, type ReviewSummary } from "../../corpus/reviews/summary.ts";
import { newerRules, rulesOf } from "../../engine/fingerprint.ts";
import { acceptedOutcome } from "../../engine/outcome-cache.ts";
import { type Redo, redoId } from "../../engine/redo.ts";
import type { Runner } from "../../engine/runner.ts";
import type { Task } from "../../engine/task.ts";
import { PARTIAL } from "./folder.ts";
import { type Item, itemOf } from "./items.ts";

/** The other folders whose reviews hold in `out` too. `--reuse` may name a run by its database. */
export function reviewSources(out: string, reuse: readonly string[] = []): string[] {
  const folders = reuse.filter(existsSync).map((path) => (statSync(path).isDirectory() ? path : dirname(path)));
  return [join(out, PARTIAL), ...folders];
}

/** Turns that were drawn and checked under an earlier release's rules can't stand in a row that names today's. */
async function hasTodaysRules<Value>(runner: Runner, task: Task<never, Value>, id: string): Promise<boolean> {
  const binding = (rules: Named[]): Named[] => rules.filter(({ name }) => !name.endsWith(" prompt"));
  const { rules } = await acceptedOutcome(runner.store, task, id);
  const today = newerRules({ kind: task.kind, rules: rulesOf(task, runner.context) });
  return isDeepStrictEqual(binding(rules), binding(today));
}

/** Settles a dialogue or an answer, and then each redo that a reviewer has asked of what that gave. */
export async function settleReviewed<Input extends { redo?: Redo<Value> }, Value>(
  runner: Runner,
  decisions: Decisions,
  { task, id, input }: { task: Task<Input, Value>; id: string; input: Input },
  rowOf: (value: Value) => Reviewable,
): Promise<Item> {
  const done = new Set<Review>();
  let storedAs = id;
  let result = await runner.settle(task, id, input);
  while (result.status === "accepted") {
    const review = decisions.on(rowOf(result.value));
    if (review?.decision !== "redo" || done.has(review)) break;
    const turn = (await hasTodaysRules(runner, task, storedAs)) ? (review.turn ?? 1) : 1;
    const redo = { item: id, earlier: result.value, turn, note: review.note };
    storedAs = redoId(id, done.add(review).size);
    result = await runner.settle(task, storedAs, { ...input, redo });
  }
  return itemOf(result, task, storedAs);
}

export function reviewNotes(summary: ReviewSummary | undefined): string[] {
  if (!summary) return [];
  const { to_redo, lapsed } = summary;
  const waiting = `${to_redo.map((id) => JSON.stringify(id)).join(", ")} came back word for word, or was sent back during this run, and stays out of the training files. Run again, or keep, drop or redo it with another note.`;
  return [
    `Reviews. ${decisionsText(summary)}`,
    ...(to_redo.length > 0 ? [waiting] : []),
    ...(lapsed > 0
      ? [`The decision on ${plural(lapsed, "item")} no longer holds, since the content has changed.`]
      : []),
  ];
}
