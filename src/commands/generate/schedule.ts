import { sumBy } from "es-toolkit/math";
import type { Config } from "../../config/config.ts";
import type { RunOptions } from "../../config/options.ts";
import { groupBy, inTurn } from "../../core/splits.ts";
import { plural } from "../../core/text.ts";
import type { Decisions } from "../../corpus/reviews/decisions.ts";
import type { LoggedInputs, RunLogger } from "../../corpus/run-log.ts";
import { itemsInHand } from "../../engine/batch-run.ts";
import { forEachConcurrently } from "../../engine/pool.ts";
import type { Session } from "../../engine/session.ts";
import type { Catalog } from "../../inputs/catalog.ts";
import { answerInput, answerTask } from "../../reasoning/answer-task.ts";
import type { Formulas } from "../../reasoning/physics/formula-schema.ts";
import { dialogueId, splitDialogueId } from "../../tutoring/dialogue.ts";
import { makeDialogues } from "./dialogues.ts";
import type { Item, Items } from "./items.ts";
import { chooseDialogues, poolOrder } from "./quota.ts";
import { settleReviewed } from "./redos.ts";

const IN_HAND_FOR_WORKERS = 512;
const DIALOGUES_PER_SLOT = 3;

/** A case in hand has a dialogue under way for each variant, so with many variants fewer cases fill the slots. */
function casesInHand({ concurrency, batch }: Config, variantsOfACase: number, hasWorkers: boolean): number {
  const slots = Math.max(itemsInHand({ concurrency, batch }), hasWorkers ? IN_HAND_FOR_WORKERS : 0);
  return Math.ceil(slots / Math.max(1, variantsOfACase / DIALOGUES_PER_SLOT));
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
  const variants = Object.keys(config.tutoring.variants);
  const asked = Math.min(catalog.cases.length * variants.length, config.dialogues ?? Number.POSITIVE_INFINITY);
  logger.begin(inputsToLog(catalog), asked + catalog.problems.length);
  let spare = catalog.cases.length * variants.length - asked;
  let total = 0;
  let accepted = 0;
  function report(id: string, item: Item): void {
    items.set(id, item);
    logger.item(id, item);
    if (item.status === "rejected" && item.task.kind !== answerTask.kind && spare-- > 0) logger.addItem();
    if (item.status === "accepted") accepted++;
    onProgress?.({
      stage: "Generating",
      done: items.size,
      total,
      note: `${accepted} accepted, ${calls().made} calls`,
    });
  }

  async function work(variantsByCase: [string, string[]][], problems: Catalog["problems"]): Promise<void> {
    const dialogues = sumBy(variantsByCase, ([, names]) => names.length);
    total += dialogues + problems.length;
    const jobs = [
      variantsByCase.map(
        ([id, names]) =>
          async () =>
            makeDialogues(await catalog.loadCase(id), runner, config.tutoring, decisions, report, names),
      ),
      problems.map(({ id }) => async () => {
        const input = answerInput(await catalog.loadProblem(id), config.reasoning, formulas);
        report(id, await settleReviewed(runner, decisions, { task: answerTask, id, input }, (answer) => answer));
      }),
    ];
    const inHand = casesInHand(config, dialogues / variantsByCase.length || variants.length, queue !== undefined);
    await forEachConcurrently(inTurn(jobs), inHand, (job) => job());
  }

  /** Each wave replaces what the last one had rejected. One that errored or is unfinished keeps its place. */
  async function workToQuota(wanted: number): Promise<void> {
    const order = poolOrder(catalog.cases, variants);
    const nextWave = (): [string, string[]][] => {
      const chosen = chooseDialogues(order, wanted, (id) => items.get(id)?.status === "rejected");
      const untried = chosen.filter(({ caseId, variant }) => !items.has(dialogueId(caseId, variant)));
      return [...groupBy(untried, ({ caseId }) => caseId)].map(([id, own]) => [id, own.map(({ variant }) => variant)]);
    };
    await work(nextWave(), catalog.problems);
    for (let wave = nextWave(); wave.length > 0; wave = nextWave()) await work(wave, []);
  }

  if (config.dialogues !== undefined) await workToQuota(config.dialogues);
  else
    await work(
      catalog.cases.map(({ id }) => [id, variants]),
      catalog.problems,
    );
  return items;
}

/** The catalog without the cases that a number of dialogues didn't need, and with a note if they gave too few. */
export function narrowedToQuota(catalog: Catalog, items: Items, wanted: number | undefined): Catalog {
  if (wanted === undefined) return catalog;
  const dialogues = [...items].filter(([, { task }]) => task.kind !== answerTask.kind);
  const tried = new Set(dialogues.map(([id]) => splitDialogueId(id).caseId));
  const made = dialogues.filter(([, { status }]) => status !== "rejected").length;
  const isShort = made < wanted && catalog.unfinished + catalog.errored.length === 0;
  const shortfall = `The inputs give only ${made} of the ${plural(wanted, "dialogue")} asked for. Add cases or variants.`;
  return {
    ...catalog,
    cases: catalog.cases.filter(({ id }) => tried.has(id)),
    notes: [...(isShort ? [shortfall] : []), ...catalog.notes],
  };
}
