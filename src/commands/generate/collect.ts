import { setImmediate as nextTurn } from "node:timers/promises";
import { admitTask } from "../../cases/admit.ts";
import { NO_CLAIMS } from "../../cases/claims.ts";
import type { Config } from "../../config/config.ts";
import type { Named, Rejection } from "../../core/records.ts";
import { loadAnswer, writeAnswer } from "../../corpus/answer-rows.ts";
import { loadDialogue, writeCase } from "../../corpus/dialogue-rows.ts";
import { createTally, type Tally } from "../../corpus/report/tally.ts";
import type { Decisions } from "../../corpus/reviews/decisions.ts";
import { type ReviewItem, reviewItemOf } from "../../corpus/reviews/queues.ts";
import { type ReviewSummary, summarizeReviews } from "../../corpus/reviews/summary.ts";
import type { CorpusWriter } from "../../corpus/writer.ts";
import { acceptedOutcome, storedOutcome } from "../../engine/outcome-cache.ts";
import type { Session } from "../../engine/session.ts";
import { rejectionOf } from "../../engine/task.ts";
import type { Catalog } from "../../inputs/catalog.ts";
import type { Formulas } from "../../reasoning/physics/formula-schema.ts";
import type { Dialogue } from "../../tutoring/dialogue.ts";
import { dialogueId } from "../../tutoring/dialogue.ts";
import type { Items } from "./items.ts";

/** A run whose work is over, for now. */
export interface GenerationRun {
  catalog: Catalog;
  items: Items;
  session: Session;
  config: Config;
  /** What the config adds to the physics expert's table. */
  formulas: Formulas;
  upgrade?: boolean | undefined;
  out: string;
  /** Whether the export that is replaced is kept even if its rows are only rewritten. */
  keepsRewritten: boolean;
}

export interface Collected {
  tally: Tally;
  /** Absent where there are no reviews. */
  review?: ReviewSummary;
}

/** Writes the rows of the current inputs under the current settings, and of nothing else that the store holds. */
export async function collect(
  { catalog, items, session, config }: GenerationRun,
  writer: CorpusWriter,
  decisions: Decisions,
): Promise<Collected> {
  const { store, context } = session;
  const { checks, agents } = context;
  const { templates } = agents;
  const tally = createTally(config.tutoring, checks);
  // A corpus that is all as the first release would have made it names no rules, and so keeps its bytes.
  const namesRules = session.runner.hasNewerRules();
  const ruled = <Row extends { rules?: Named[] }>(row: Row): Row => ({
    ...row,
    rules: namesRules ? (row.rules ?? []) : undefined,
  });
  const filled = (dialogue: Dialogue): Dialogue =>
    namesRules
      ? {
          ...dialogue,
          turns: dialogue.turns.map((turn) => ({
            ...turn,
            experiment: turn.experiment ?? null,
            claims: turn.claims ?? NO_CLAIMS,
          })),
        }
      : dialogue;
  const reviewItems: ReviewItem[] = [];
  const isReviewed = decisions.all.length > 0;
  function reject(rejection: Rejection): void {
    writer.add("rejected", ruled(rejection));
    tally.rejection(rejection);
  }
  async function reportIfRejected(id: string): Promise<void> {
    const task = items.get(id)?.status === "rejected" && items.get(id)?.task;
    const outcome = task && (await storedOutcome(store, task.kind, task.id));
    if (outcome && outcome.status === "rejected")
      reject({ ...rejectionOf(id, task.kind, outcome), rules: outcome.rules });
  }

  writer.include("rejected");
  catalog.rejected.forEach(reject);
  for (const { id, split } of catalog.cases) {
    // A second Ctrl-C must be heard during a long export.
    await nextTurn();
    const { rules } = await acceptedOutcome(store, admitTask, id);
    const kase = ruled({ ...(await catalog.loadCase(id)), ...catalog.metadataOf(id), split, rules });
    const dialogues: Dialogue[] = [];
    for (const variant of Object.keys(config.tutoring.variants)) {
      const item = items.get(dialogueId(id, variant));
      if (item?.status === "accepted")
        dialogues.push(ruled(filled(await loadDialogue(store, kase, variant, item.task.id))));
      else await reportIfRejected(dialogueId(id, variant));
    }
    tally.input("cases", kase);
    writeCase(writer, kase, dialogues, { templates, checks, settings: config.tutoring }, decisions);
    if (isReviewed) reviewItems.push(...dialogues.map(reviewItemOf));
    for (const [index, dialogue] of dialogues.entries()) tally.dialogue(dialogue, { isCasesFirst: index === 0 });
  }
  for (const { id, split } of catalog.problems) {
    const problem = { ...(await catalog.loadProblem(id)), ...catalog.metadataOf(id), split };
    writer.add("problems", problem);
    tally.input("problems", problem);
    writer.include("answers");
    await reportIfRejected(id);
    const item = items.get(id);
    if (item?.status !== "accepted") continue;
    const answer = ruled(await loadAnswer(store, item.task.id, split));
    writeAnswer(writer, problem, answer, { templates, settings: config.reasoning }, decisions);
    if (isReviewed) reviewItems.push(reviewItemOf(answer));
    tally.answer(answer);
  }
  return { tally, ...(isReviewed && { review: summarizeReviews(reviewItems, decisions, config.seed) }) };
}
