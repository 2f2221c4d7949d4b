import type { CaughtDraft, DraftWalker } from "../../corpus/report/catches.ts";
import type { Plan, RejectedDialogue, Turn } from "../../tutoring/dialogue.ts";
import { gradualRowList, type ListEntry, type RowList, type RowSummary } from "./row-list.ts";
import type { DraftRow, ListName, RunRecords } from "./run.ts";
import { rowSummary, textsIn } from "./summaries.ts";

/** What a draft can be found in: a dialogue, an answer or a rejection. */
interface Holder {
  id: string;
  turns?: readonly Turn[];
  plan?: Plan;
  explanation?: string;
  rejected_dialogues?: readonly { text: string }[];
  drafts?: readonly { text: string }[];
}

function surroundings(row: Holder, { author, attempt, round }: CaughtDraft): Pick<DraftRow, "prompt" | "accepted"> {
  if (round === undefined) {
    const plan = author === "planner" ? row.plan?.steps.map(({ id, objective }) => `${id}. ${objective}`) : undefined;
    return { prompt: null, accepted: plan?.join("\n") ?? row.explanation ?? null };
  }
  const rejected = attempt === undefined ? undefined : (row.rejected_dialogues ?? row.drafts)?.[attempt - 1];
  const { turns = [] } = rejected ? (JSON.parse(rejected.text) as RejectedDialogue) : row;
  const [before, own] = [turns[round - 2], turns[round - 1]];
  const [prompt = null, accepted = null] =
    author === "student" ? [before?.tutor, own?.student] : [own?.student, own?.tutor];
  return { prompt, accepted };
}

function draftSummary(draft: DraftRow): RowSummary {
  const { id, findings, text, author, prompt, accepted } = draft;
  const checks = [...new Set(findings.map(({ check }) => check))];
  const facets = {
    check: checks,
    author: author === "" ? [] : [author],
    fate: [text === null ? "let through" : "rejected"],
    alone: [checks.length === 1 ? "yes" : "no"],
  };
  return rowSummary(id, findings[0]?.message ?? "", facets, textsIn([{ findings, text }, prompt, accepted]));
}

/** The drafts that the report counts under "checks", found by the same walk. */
export function draftList(run: RunRecords): RowList<DraftRow> {
  return gradualRowList(async function* () {
    const { createDraftWalker } = await import("../../corpus/report/catches.ts");

    async function* draftsOf<Row extends Holder>(
      list: ListName,
      rows: RowList<Row>,
      walk: (walker: DraftWalker, row: Row, isInputsFirst: boolean) => void,
    ): AsyncGenerator<ListEntry<DraftRow>> {
      let found: CaughtDraft[] = [];
      const walker = createDraftWalker(run.checks, (draft) => found.push(draft));
      const seen = new Set<string | undefined>();
      await rows.fill();
      for (const [position, summary] of rows.summaries.entries()) {
        const isFirst = !seen.has(summary.inputId);
        seen.add(summary.inputId);
        if (summary.facets.caught?.length === 0) continue;
        const row = await rows.load(position);
        found = [];
        walk(walker, row, isFirst);
        for (const draft of found) {
          const whole: DraftRow = { ...draft, id: row.id, list, ...surroundings(row, draft) };
          yield { summary: draftSummary(whole), load: async () => whole };
        }
      }
    }

    yield* draftsOf("dialogues", run.dialogues, (walker, row, isFirst) => walker.dialogue(row, isFirst));
    yield* draftsOf("answers", run.answers, (walker, row) => walker.answer(row));
    yield* draftsOf("rejected", run.rejected, (walker, row) => walker.rejection(row));
  });
}
