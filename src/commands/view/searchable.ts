import { setImmediate as nextTurn } from "node:timers/promises";
import { memoize } from "es-toolkit/function";
import { draftList } from "./drafts.ts";
import type { RowSummary } from "./row-list.ts";
import type { Run, RunRecords } from "./run.ts";
import { searchText } from "./summaries.ts";

/** Loads a text when a search first needs it, and keeps it for all the rows that share it. */
export function sharedText(load: (id: string) => Promise<unknown>): (summary: RowSummary) => Promise<string> {
  const textFor = memoize(async (id: string) => {
    await nextTurn();
    // A damaged input is reported when its record is opened, and needn't spoil a search.
    return searchText(await load(id).catch(() => null));
  });
  return async ({ inputId }) => (inputId === undefined ? "" : textFor(inputId));
}

/** Adds the list of drafts, and lets each list be searched by what its page shows beside a row. */
export function searchable(run: RunRecords): Run {
  const kase = sharedText(run.loadCase);
  const problem = sharedText(run.loadProblem);
  // An accepted answer's page has its own explanation, and not the source's.
  const question = sharedText(async (id) => ({ ...(await run.loadProblem(id)), explanation: "" }));
  const [plan, input] = [sharedText(run.loadPlan), sharedText(run.loadRejectedInput)];
  const besideRejection = async (summary: RowSummary): Promise<string> => {
    const [stage] = summary.facets.stage ?? [];
    if (stage === "answer") return problem(summary);
    if (stage === "plan" || stage === "profile") return kase(summary);
    return stage === "dialogue" ? `${await kase(summary)}\n${await plan(summary)}` : input(summary);
  };
  const drafts = draftList(run);
  return {
    ...run,
    dialogues: { ...run.dialogues, textBeside: kase },
    answers: { ...run.answers, textBeside: question },
    rejected: { ...run.rejected, textBeside: besideRejection },
    drafts,
    close() {
      drafts.close();
      run.close();
    },
  };
}
