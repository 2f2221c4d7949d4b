import type { Split } from "../../core/records.ts";
import type { Mix } from "../../tutoring/states.ts";
import { readReport } from "../report/file.ts";
import type { Repetition } from "../report/repetition.ts";
import type { Report } from "../report/report.ts";
import type { CorpusSnapshot, ItemDigest } from "./snapshot.ts";

/** One corpus's side of a comparison. What only its report knows is null or empty without one. */
export interface CorpusFigures {
  folder: string;
  complete: boolean | null;
  dialogues: number;
  answers: number;
  by_split: Record<Split, number>;
  /** The accepted share of the dialogues, and of the answers, that have an outcome. */
  yield: { dialogues: number | null; answers: number | null };
  /** For each variant, the share of each state among its accepted turns. */
  mix: Record<string, Mix>;
  /** Means: the turns of a dialogue, and the characters of a message. */
  length: { turns: number | null; tutor: number | null; student: number | null };
  repetition: Repetition | null;
  /** Over every run in the folder. */
  cost_usd: number | null;
}

const ratio = (part: number, whole: number): number | null => (whole > 0 ? part / whole : null);

export function figuresOf(folder: string, snapshot: CorpusSnapshot): CorpusFigures {
  const report: Partial<Report> = readReport(folder) ?? {};
  const count = (test: (item: ItemDigest) => boolean): number => [...snapshot.items.values()].filter(test).length;
  const inSplit = (name: Split): number => count(({ split }) => split === name);
  const yieldOf = (counts = { accepted: 0, rejected: 0 }): number | null =>
    ratio(counts.accepted, counts.accepted + counts.rejected);
  const dialogues = count(({ kind }) => kind === "dialogue");
  const { turns, tutorCharacters, studentCharacters } = snapshot.lengths;
  const played = Object.entries(report.mix ?? {}).filter(([, variant]) => variant.dialogues > 0);
  return {
    folder,
    complete: report.complete ?? null,
    dialogues,
    answers: count(({ kind }) => kind === "answer"),
    by_split: { train: inSplit("train"), validation: inSplit("validation"), test: inSplit("test") },
    yield: { dialogues: yieldOf(report.dialogues), answers: yieldOf(report.answers) },
    mix: Object.fromEntries(played.map(([name, { accepted }]) => [name, accepted])),
    length: {
      turns: ratio(turns, dialogues),
      tutor: ratio(tutorCharacters, turns),
      student: ratio(studentCharacters, turns),
    },
    repetition: report.repetition?.replies ? report.repetition : null,
    cost_usd: report.cost_usd ?? null,
  };
}
