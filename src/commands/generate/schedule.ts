import type { Config } from "../../config/config.ts";
import type { RunOptions } from "../../config/options.ts";
import { inTurn } from "../../core/splits.ts";
import type { Decisions } from "../../corpus/reviews/decisions.ts";
import type { LoggedInputs, RunLogger } from "../../corpus/run-log.ts";
import { itemsInHand } from "../../engine/batch-run.ts";
import { forEachConcurrently } from "../../engine/pool.ts";
import type { Session } from "../../engine/session.ts";
import type { Catalog } from "../../inputs/catalog.ts";
import { answerInput, answerTask } from "../../reasoning/answer-task.ts";
import type { Formulas } from "../../reasoning/physics/formula-schema.ts";
import { makeDialogues } from "./dialogues.ts";
import type { Item, Items } from "./items.ts";
import { settleReviewed } from "./redos.ts";

const IN_HAND_FOR_WORKERS = 512;
const DIALOGUES_PER_SLOT = 3;

/** A case in hand has a dialogue under way for each variant, so with many variants fewer cases fill the slots. */
function casesInHand({ concurrency, batch, tutoring }: Config, hasWorkers: boolean): number {
  const slots = Math.max(itemsInHand({ concurrency, batch }), hasWorkers ? IN_HAND_FOR_WORKERS : 0);
  return Math.ceil(slots / Math.max(1, Object.keys(tutoring.variants).length / DIALOGUES_PER_SLOT));
}

function inputsToLog({ cases, problems, rejected, errored, unfinished, addressOf }: Catalog): LoggedInputs {
  const addresses = [...problems, ...rejected].map(({ id }): [string, string] => [id, addressOf(id)]);
  return { cases, problems, rejected, errored, unfinished, addresses };
}

/** Works through the catalog in its order, with enough items in hand to keep every call slot busy. */
export async function workThrough(
  catalog: Catalog,
  { runner, calls }: Session,
  config: Config,
  formulas: Formulas,
  decisions: Decisions,
  { onProgress, queue, logger }: Pick<RunOptions, "onProgress"> & { queue?: string; logger: RunLogger },
): Promise<Items> {
  const items: Items = new Map();
  const total = catalog.cases.length * Object.keys(config.tutoring.variants).length + catalog.problems.length;
  logger.begin(inputsToLog(catalog), total);
  let accepted = 0;
  function report(id: string, item: Item): void {
    items.set(id, item);
    logger.item(id, item);
    if (item.status === "accepted") accepted++;
    onProgress?.({
      stage: "Generating",
      done: items.size,
      total,
      note: `${accepted} accepted, ${calls().made} calls`,
    });
  }
  const jobs = [
    catalog.cases.map(
      ({ id }) =>
        async () =>
          makeDialogues(await catalog.loadCase(id), runner, config.tutoring, decisions, report),
    ),
    catalog.problems.map(({ id }) => async () => {
      const input = answerInput(await catalog.loadProblem(id), config.reasoning, formulas);
      report(id, await settleReviewed(runner, decisions, { task: answerTask, id, input }, (answer) => answer));
    }),
  ];
  await forEachConcurrently(inTurn(jobs), casesInHand(config, queue !== undefined), (job) => job());
  return items;
}
