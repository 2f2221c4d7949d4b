import { existsSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../core/splits.ts";
import { compareCorpora, type ItemChange } from "../../corpus/comparison/comparison.ts";
import { turnHashes } from "../../corpus/comparison/snapshot.ts";
import { CaseRow, dataFile, MANIFEST_FILE, ProblemRow } from "../../corpus/files.ts";
import { PREVIOUS } from "../../corpus/previous.ts";
import { AnswerRow } from "../../reasoning/answer-row.ts";
import { Dialogue } from "../../tutoring/dialogue.ts";
import { type DialogueDetail, shownCase, shownTurns } from "./details.ts";
import { fileRowList, findRow, type RowList } from "./row-list.ts";
import { idSummary, rowSummary } from "./summaries.ts";

interface CorpusLists {
  cases: RowList<CaseRow>;
  dialogues: RowList<Dialogue>;
  problems: RowList<ProblemRow>;
  answers: RowList<AnswerRow>;
}

/** What differs between an earlier corpus and the one on show. A row is all the changes to one item. */
export interface Changes {
  list: RowList<ItemChange[]>;
  /** The earlier corpus's, then the later one's. */
  files: CorpusLists[];
  close(): void;
}

export type DialogueVersion = Pick<DialogueDetail, "kase" | "plan" | "profile" | "turns">;
export type AnswerVersion = AnswerRow & { problem: ProblemRow | null };

export interface ChangeDetail {
  id: string;
  changes: ItemChange[];
  /** The earlier one, then the later one. Either is null where its corpus lacks the item. */
  dialogues: (DialogueVersion | null)[];
  answers: (AnswerVersion | null)[];
  /** For each round that both dialogues have, whether it is the same in both. */
  sameRounds: boolean[];
}

/** The folder that was named, or else what the run kept of its earlier output. Null until both sides are exported. */
export function earlierFolder(dir: string, named: string | undefined): string | null {
  const before = named ?? join(dir, PREVIOUS);
  return [before, dir].every((folder) => existsSync(join(folder, MANIFEST_FILE))) ? before : null;
}

function listsIn(dir: string): CorpusLists {
  return {
    cases: fileRowList(join(dir, dataFile("cases")), CaseRow, idSummary),
    dialogues: fileRowList(join(dir, dataFile("dialogues")), Dialogue, idSummary),
    problems: fileRowList(join(dir, dataFile("problems")), ProblemRow, idSummary),
    answers: fileRowList(join(dir, dataFile("answers")), AnswerRow, idSummary),
  };
}

export async function openChanges(before: string, after: string): Promise<Changes> {
  const { reasons } = await compareCorpora(before, after);
  const items = [...groupBy(reasons, ({ id }) => id)];
  const summaries = items.map(([id, changes]) => {
    const why = changes.flatMap((entry) => entry.why);
    const facets = { change: changes.map(({ change }) => change), kind: changes.slice(0, 1).map(({ kind }) => kind) };
    return rowSummary(id, why.join("; "), facets, why);
  });
  const files = [before, after].map(listsIn);
  const load = async (position: number): Promise<ItemChange[]> => items[position]?.[1] ?? [];
  return {
    list: { summaries, faults: [], fill: async () => true, load, close() {} },
    files,
    close() {
      for (const list of files.flatMap((lists) => Object.values(lists))) list.close();
    },
  };
}

export async function changeDetail({ files }: Changes, changes: ItemChange[]): Promise<ChangeDetail> {
  const { id, kind } = changes[0] as ItemChange;
  async function dialogueIn({ dialogues, cases }: CorpusLists): Promise<DialogueVersion | null> {
    const row = kind === "dialogue" ? await findRow(dialogues, id) : null;
    if (!row) return null;
    const kase = await findRow(cases, row.case_id);
    return { plan: row.plan, profile: row.profile, kase: shownCase(kase), turns: shownTurns(row.turns, kase) };
  }
  async function answerIn({ answers, problems }: CorpusLists): Promise<AnswerVersion | null> {
    const row = kind === "answer" ? await findRow(answers, id) : null;
    return row && { ...row, problem: await findRow(problems, id) };
  }
  // A dropped item's row stays in its file, but it is no longer part of that corpus.
  const present = files.map((lists, side) => (changes[0]?.change === ["added", "removed"][side] ? null : lists));
  const dialogues = await Promise.all(present.map((lists) => lists && dialogueIn(lists)));
  const answers = await Promise.all(present.map((lists) => lists && answerIn(lists)));
  const [old = [], now = []] = dialogues.map((dialogue) => (dialogue ? turnHashes(dialogue) : []));
  const sameRounds = old.slice(0, now.length).map((hash, index) => hash === now[index]);
  return { id, changes, dialogues, answers, sameRounds };
}
