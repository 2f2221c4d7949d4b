import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { admitTask } from "../../cases/admit.ts";
import type { AdmittedCase } from "../../cases/case.ts";
import type { Rejection } from "../../core/records.ts";
import { loadAnswer } from "../../corpus/answer-rows.ts";
import { loadDialogue } from "../../corpus/dialogue-rows.ts";
import { createTally } from "../../corpus/report/tally.ts";
import { runningSettings } from "../../corpus/running-settings.ts";
import { storedOutcome } from "../../engine/outcome-cache.ts";
import { isRedoId } from "../../engine/redo.ts";
import { DATABASE } from "../../engine/session.ts";
import { type Outcome, rejectionOf } from "../../engine/task.ts";
import type { AnswerRow } from "../../reasoning/answer-row.ts";
import { answerTask } from "../../reasoning/answer-task.ts";
import { outcomeIds } from "../../store/outcome-ids.ts";
import { openStore } from "../../store/sqlite.ts";
import type { Store } from "../../store/store.ts";
import { totalCost } from "../../store/store.ts";
import type { Dialogue } from "../../tutoring/dialogue.ts";
import { dialogueId, splitDialogueId } from "../../tutoring/dialogue.ts";
import { TutoringSettings } from "../../tutoring/settings.ts";
import { dialogueTask, planTask, profileTask } from "../../tutoring/tasks.ts";
import type { RowList, RowSummary } from "./row-list.ts";
import type { Run } from "./run.ts";
import { answerSummary, dialogueSummary, rejectionSummary } from "./summaries.ts";

const NOTE =
  "This is read from run.db, of a run that is going on or was cut short. It can hold items from earlier settings. " +
  "Splits, problems' texts and unreadable inputs appear once the run exports.";

type Loader<Row> = (store: Store) => Promise<Row>;

/** The file is held only while it is read, since a run that ends beside a reader has to leave its log behind. */
async function reading<Result>(path: string, read: Loader<Result>): Promise<Result> {
  const store = await openStore(path, { readonly: true });
  return read(store).finally(store.close);
}

function storedRowList<Row>(
  path: string,
  summaryOf: (row: Row) => RowSummary,
): RowList<Row> & { add(store: Store, loader: Loader<Row>): Promise<Row> } {
  const [summaries, loaders]: [RowSummary[], Loader<Row>[]] = [[], []];
  return {
    summaries,
    faults: [],
    async add(store, loader) {
      const row = await loader(store);
      const summary = summaryOf(row);
      const { split: _unsettled, ...facets } = summary.facets;
      summaries.push({ ...summary, facets });
      loaders.push(loader);
      return row;
    },
    fill: async () => true,
    load: (position) => reading(path, loaders[position] as Loader<Row>),
    close() {},
  };
}

/** A run that hasn't exported its work yet, counted as its report would count it. */
export async function openStoredRun(dir: string): Promise<Run> {
  const path = join(dir, DATABASE);
  const outcomes = (await outcomeIds(path)).filter(({ id }) => !isRedoId(id));
  const dialogues = storedRowList<Dialogue>(path, dialogueSummary);
  const answers = storedRowList<AnswerRow>(path, answerSummary);
  const rejected = storedRowList<Rejection>(path, rejectionSummary);

  return reading(path, async (store) => {
    const settings = await runningSettings(store);
    const tutoring = settings?.tutoring ?? TutoringSettings.parse({});
    const tally = createTally(tutoring, settings?.check_list ?? []);
    const inputs = { cases: 0, problems: 0, rejected: 0 };
    const tutored = new Set<string>();

    async function addRejection(
      kind: string,
      id: string,
      outcome: Outcome<unknown> & { status: "rejected" },
    ): Promise<void> {
      // As in the export, a case's plan or profile takes each of its dialogues with it.
      const isShared = kind === planTask.kind || kind === profileTask.kind;
      if (!isShared && kind !== dialogueTask.kind && kind !== answerTask.kind) inputs.rejected++;
      for (const item of isShared ? Object.keys(tutoring.variants).map((variant) => dialogueId(id, variant)) : [id]) {
        const row = rejectionOf(item, kind, outcome);
        tally.rejection(await rejected.add(store, async () => row));
      }
    }

    async function addDialogue(caseId: string, variant: string): Promise<void> {
      const prepared = await Promise.all([planTask, profileTask].map(({ kind }) => storedOutcome(store, kind, caseId)));
      // A run under new settings may have rejected what an earlier dialogue was made from.
      if (prepared.some((outcome) => outcome?.status !== "accepted")) return;
      const row = await dialogues.add(store, (from) => loadDialogue(from, { id: caseId, split: "train" }, variant));
      tally.dialogue(row, { isCasesFirst: !tutored.has(caseId) });
      tutored.add(caseId);
    }

    for (const { kind, id } of outcomes) {
      await nextTurn();
      const { caseId, variant } = splitDialogueId(id);
      if (kind === dialogueTask.kind && !Object.hasOwn(tutoring.variants, variant)) continue;
      const outcome = await storedOutcome(store, kind, id);
      if (kind === answerTask.kind) inputs.problems++;
      if (outcome?.status === "rejected") await addRejection(kind, id, outcome);
      else if (kind === admitTask.kind) inputs.cases++;
      else if (kind === dialogueTask.kind) await addDialogue(caseId, variant);
      else if (kind === answerTask.kind)
        tally.answer(await answers.add(store, (from) => loadAnswer(from, id, "train")));
    }

    const totals = tally.totals();
    const spend = await store.spendByAgent();
    const refused = totals.rejected - inputs.rejected - totals.answers.rejected;
    const asked = inputs.cases * Object.keys(tutoring.variants).length;
    return {
      state: "live",
      version: Date.now(),
      notes: [NOTE],
      overview: {
        ...totals,
        accepted: totals.dialogues.accepted + totals.answers.accepted,
        errored: 0,
        errors: [],
        unfinished: Math.max(0, asked - totals.dialogues.accepted - refused),
        inputs,
        dialogues: { ...totals.dialogues, rejected: refused },
        spend,
        cost_usd: totalCost(spend),
      },
      settings,
      ...{ dialogues, answers, rejected },
      async loadCase(id) {
        const outcome = await reading(path, (from) => storedOutcome<AdmittedCase>(from, admitTask.kind, id));
        return outcome?.status === "accepted" ? outcome.value : null;
      },
      loadProblem: async () => null,
      pace: null,
      close() {},
    };
  });
}
