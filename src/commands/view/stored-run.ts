import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { admitTask } from "../../cases/admit.ts";
import type { AdmittedCase } from "../../cases/case.ts";
import { compareText } from "../../core/hash.ts";
import type { Rejection } from "../../core/records.ts";
import { loadAnswer } from "../../corpus/answer-rows.ts";
import { loadDialogue } from "../../corpus/dialogue-rows.ts";
import { createTally } from "../../corpus/report/tally.ts";
import { runningSettings } from "../../corpus/running-settings.ts";
import { storedOutcome } from "../../engine/outcome-cache.ts";
import { isRedoId } from "../../engine/redo.ts";
import { DATABASE } from "../../engine/session.ts";
import { rejectionOf } from "../../engine/task.ts";
import type { AnswerRow } from "../../reasoning/answer-row.ts";
import { answerTask } from "../../reasoning/answer-task.ts";
import { outcomeIds } from "../../store/outcome-ids.ts";
import type { Store } from "../../store/store.ts";
import { type Dialogue, dialogueId } from "../../tutoring/dialogue.ts";
import { TutoringSettings } from "../../tutoring/settings.ts";
import { dialogueTask, planTask, profileTask } from "../../tutoring/tasks.ts";
import { type LatestRun, spendingOf, standingNotes, type Work, whatIsLeft, withStore } from "./latest-run.ts";
import type { RowList, RowSummary } from "./row-list.ts";
import type { RunRecords } from "./run.ts";
import { storedInputs } from "./stored-inputs.ts";
import { answerSummary, dialogueSummary, rejectionSummary } from "./summaries.ts";

const UNLOGGED = "This is all that run.db holds, so it can include items from earlier settings.";

type Loader<Row> = (store: Store) => Promise<Row>;

function storedRowList<Row>(
  dir: string,
  summaryOf: (row: Row) => RowSummary,
  hasSplits: boolean,
): RowList<Row> & { add(store: Store, loader: Loader<Row>): Promise<Row> } {
  const [summaries, loaders]: [RowSummary[], Loader<Row>[]] = [[], []];
  return {
    summaries,
    faults: [],
    async add(store, loader) {
      const row = await loader(store);
      const summary = summaryOf(row);
      const { split: _unsettled, ...facets } = summary.facets;
      summaries.push(hasSplits ? summary : { ...summary, facets });
      loaders.push(loader);
      return row;
    },
    fill: async () => true,
    load: (position) => withStore(dir, loaders[position] as Loader<Row>),
    close() {},
  };
}

/** Where there is no log to go by, every stored outcome is taken for the run's own. */
async function workInOutcomes(dir: string, store: Store, variants: readonly string[]): Promise<Work> {
  const inputs: Work["inputs"] = { cases: [], problems: [], rejected: [], errored: [], unfinished: 0, addresses: [] };
  const items: Work["items"] = new Map();
  /** The first of an item's tasks that wasn't accepted has the last word. */
  async function settle(item: string, ...tasks: { kind: string; id: string }[]): Promise<void> {
    for (const task of tasks) {
      const { status = "unfinished" } = (await storedOutcome(store, task.kind, task.id)) ?? {};
      items.set(item, { task, status, reason: "" });
      if (status !== "accepted") return;
    }
  }
  for (const { kind, id } of await outcomeIds(join(dir, DATABASE))) {
    if (isRedoId(id) || [planTask, profileTask, dialogueTask].some((task) => task.kind === kind)) continue;
    await nextTurn();
    const outcome = await storedOutcome(store, kind, id);
    if (kind === answerTask.kind) {
      inputs.problems.push({ id, split: "train" });
      await settle(id, { kind, id });
    } else if (outcome?.status === "rejected") inputs.rejected.push(rejectionOf(id, kind, outcome));
    else if (kind === admitTask.kind) {
      inputs.cases.push({ id, split: "train" });
      const shared = [planTask, profileTask].map((task) => ({ kind: task.kind, id }));
      for (const item of variants.map((variant) => dialogueId(id, variant))) {
        await settle(item, ...shared, { kind: dialogueTask.kind, id: item });
      }
    }
  }
  return { inputs, items, total: items.size };
}

const byId = <Row extends { id: string }>(rows: readonly Row[]): Row[] =>
  rows.toSorted((a, b) => compareText(a.id, b.id));

/** A run that hasn't exported its work, counted as its report would count it. */
export function openStoredRun(dir: string, latest: LatestRun): Promise<RunRecords> {
  const hasSplits = latest.work !== null;
  const dialogues = storedRowList<Dialogue>(dir, dialogueSummary, hasSplits);
  const answers = storedRowList<AnswerRow>(dir, answerSummary, hasSplits);
  const rejected = storedRowList<Rejection>(dir, rejectionSummary, hasSplits);

  return withStore(dir, async (store) => {
    const settings = await runningSettings(store);
    const tutoring = settings?.tutoring ?? TutoringSettings.parse({});
    const [variants, checks] = [Object.keys(tutoring.variants), settings?.check_list ?? []];
    const tally = createTally(tutoring, checks);
    const work = latest.work ?? (await workInOutcomes(dir, store, variants));
    const { inputs, items } = work;
    const reject = async (row: Rejection): Promise<void> => tally.rejection(await rejected.add(store, async () => row));

    /** The id that an accepted item is stored under, which a redo changes. A rejected one is listed as such. */
    async function acceptedAs(id: string): Promise<string | null> {
      await nextTurn();
      const item = items.get(id);
      if (item?.status !== "rejected") return item?.status === "accepted" ? item.task.id : null;
      const outcome = await storedOutcome(store, item.task.kind, item.task.id);
      if (outcome?.status === "rejected") await reject(rejectionOf(id, item.task.kind, outcome));
      return null;
    }

    for (const row of inputs.rejected) await reject(row);
    for (const kase of byId(inputs.cases)) {
      let isCasesFirst = true;
      for (const variant of variants.toSorted(compareText)) {
        const storedAs = await acceptedAs(dialogueId(kase.id, variant));
        if (storedAs === null) continue;
        tally.dialogue(await dialogues.add(store, (from) => loadDialogue(from, kase, variant, storedAs)), {
          isCasesFirst,
        });
        isCasesFirst = false;
      }
    }
    for (const { id, split } of byId(inputs.problems)) {
      const storedAs = await acceptedAs(id);
      if (storedAs !== null) tally.answer(await answers.add(store, (from) => loadAnswer(from, storedAs, split)));
    }

    const totals = tally.totals();
    const refused = totals.rejected - inputs.rejected.length - totals.answers.rejected;
    const { loadPlan, loadRejectedInput, loadProblem } = storedInputs(dir, inputs);
    return {
      state: latest.state,
      version: Date.now(),
      notes: [...standingNotes(dir, latest), ...(latest.work || items.size === 0 ? [] : [UNLOGGED])],
      overview: {
        ...{ ...totals, ...whatIsLeft(work), ...spendingOf(latest) },
        accepted: totals.dialogues.accepted + totals.answers.accepted,
        inputs: { cases: inputs.cases.length, problems: inputs.problems.length, rejected: inputs.rejected.length },
        dialogues: { ...totals.dialogues, rejected: refused },
      },
      ...{ settings, checks, dialogues, answers, rejected, loadPlan, loadRejectedInput, loadProblem },
      async loadCase(id) {
        const outcome = await withStore(dir, (from) => storedOutcome<AdmittedCase>(from, admitTask.kind, id));
        return outcome?.status === "accepted" ? outcome.value : null;
      },
      pace: null,
      close() {},
    };
  });
}
