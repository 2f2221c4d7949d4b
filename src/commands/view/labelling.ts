import { appendFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { Mutex } from "es-toolkit/promise";
import { z } from "zod";
import { messageOf, UserError } from "../../core/errors.ts";
import { packagePath } from "../../core/package.ts";
import { groupBy } from "../../core/splits.ts";
import { agreementOf } from "../../evaluation/agreement.ts";
import { Criterion, Label, readLabels } from "../../evaluation/labels.ts";
import type { Agreement } from "../../evaluation/report.ts";
import { DIMENSIONS, type Dimension } from "../../evaluation/rows.ts";
import type { Turn } from "../../tutoring/dialogue.ts";
import { type Shown, type ShownCase, shownCase, shownTurns } from "./details.ts";
import type { Evaluation } from "./evaluation.ts";
import { keepSample, sampleOf } from "./label-sample.ts";
import { findRow } from "./row-list.ts";

/** One answer, so that a second tab can't overwrite the others with what it last knew. Null takes it back. */
export const RaterAnswer = z.strictObject({
  rater: z.string(),
  id: z.string(),
  question: Criterion,
  value: z.union([z.number(), z.boolean(), z.literal("blank"), z.null()]),
});
export type RaterAnswer = z.infer<typeof RaterAnswer>;

/** What one rater may see. */
export interface Labelling {
  /** The sampled turns' ids, in the order to show them. */
  sample: string[];
  /** As the labels spell it. */
  rater: string;
  /** Everyone who has labels, and how many of the sampled turns they have done. */
  raters: { rater: string; done: number }[];
  /** The rater's own. */
  labels: Label[];
  /** Over the raters who have finished, and null unless this one has: over a few turns, it tells the others' scores. */
  agreement: Agreement | null;
  /** What the judge is told that 0, 1 and 2 mean. */
  rubric: { dimension: Dimension; meanings: string[] }[];
}

/** What the judge reads. Nothing in it tells the tutor, its plan or the judge's scores. */
export interface BlindTurn {
  kase: ShownCase | null;
  turns: Shown<Pick<Turn, "student" | "code" | "execution" | "experiment" | "tutor">>[];
}

const MOST_BYTES = 16 * 2 ** 20;
/** An answer is added to the rater's last row, so two must not read it at once. */
const writing = new Mutex();

function rubric(): Labelling["rubric"] {
  const rows = readFileSync(packagePath("prompts", "judge.md"), "utf8")
    .split("\n")
    .map((line) => line.split("|").map((cell) => cell.trim()));
  return DIMENSIONS.map((dimension) => ({
    dimension,
    meanings: (rows.find((cells) => cells[1] === `\`${dimension}\``) ?? []).slice(2, 5).reverse(),
  }));
}

/** A row that doesn't list its blanks has passed over whatever is missing before its last answer. */
function blanksOf(label: Label): Criterion[] {
  return label.blank ?? Criterion.options.filter((question) => label.disclosed !== null && label[question] === null);
}

async function labelsIn(path: string): Promise<Label[]> {
  const labels = existsSync(path) && statSync(path).size > 0 ? await readLabels(path) : [];
  return labels.map((label) => ({ ...label, blank: blanksOf(label) }));
}

function isDone(label: Label): boolean {
  return Criterion.options.every((question) => label[question] !== null || label.blank?.includes(question));
}

/** Someone who comes back as "ann" is still "Ann". */
function raterNamed(typed: string, labels: readonly Label[]): string {
  const name = typed.normalize("NFKC").trim();
  const known = labels.map(({ rater }) => rater);
  return known.includes(name) ? name : (known.find((rater) => rater.toLowerCase() === name.toLowerCase()) ?? name);
}

/** A program that asks for no rater gets the labels that name none, and their agreement however few they are. */
export async function labellingOf(evaluation: Evaluation, name?: string): Promise<Labelling> {
  const all = await labelsIn(evaluation.labelsPath);
  const sample = await sampleOf(evaluation, all);
  const rater = raterNamed(name ?? "", all);
  const raters = [...groupBy(all, (label) => label.rater)].map(([one, own]) => ({
    rater: one,
    done: own.filter((label) => sample.includes(label.id) && isDone(label)).length,
  }));
  const finished = raters.filter(({ done }) => done > 0 && done === sample.length).map((one) => one.rater);
  const counted = name === undefined ? [rater] : finished;
  const turns = evaluation.dialogues.summaries.flatMap((summary) => summary.turns);
  const labelsOf = (some: readonly string[]): Label[] => all.filter((label) => some.includes(label.rater));
  const agreement = counted.includes(rater) ? agreementOf(turns, labelsOf(counted)) : null;
  return { sample, rater, raters, labels: labelsOf([rater]), agreement, rubric: rubric() };
}

async function placeOf({ dialogues }: Evaluation, id: string): Promise<{ dialogue: string; round: number }> {
  await dialogues.fill();
  for (const summary of dialogues.summaries) {
    const round = summary.turns.findIndex((turn) => turn.id === id) + 1;
    if (round > 0) return { dialogue: summary.id, round };
  }
  throw new UserError("This evaluation has no such turn. Load the page again.");
}

export async function blindTurn(evaluation: Evaluation, id: string): Promise<BlindTurn> {
  const { dialogue, round } = await placeOf(evaluation, id);
  const row = await findRow(evaluation.dialogues, dialogue);
  const kase = row && (await evaluation.loadCase(row.case_id));
  const turns = (row?.turns ?? [])
    .slice(0, round)
    .map(({ student, code, execution, experiment, tutor }) => ({ student, code, execution, experiment, tutor }));
  return { kase: shownCase(kase), turns: shownTurns(turns, kase) };
}

/** Only ever appends, and only to a file that can be read back. */
async function append(evaluation: Evaluation, id: string, rowAfter: (labels: Label[]) => Label): Promise<void> {
  const path = evaluation.labelsPath;
  await placeOf(evaluation, id);
  if (existsSync(path) && statSync(path).size > MOST_BYTES) {
    throw new UserError(`${path} is over 16 MB. Keep only each rater's last row for a turn.`);
  }
  await writing.acquire();
  try {
    const labels = await labelsIn(path);
    const [row, sample] = [rowAfter(labels), await sampleOf(evaluation, labels)];
    const held = existsSync(path) ? readFileSync(path, "utf8") : "";
    if (held.includes("\0") || !/^\s*(\{|$)/.test(held)) {
      throw new UserError(`${path} isn't JSON lines in UTF-8, so a label can't be added. Save it so, or move it away.`);
    }
    keepSample(evaluation, sample);
    appendFileSync(path, `${held === "" || held.endsWith("\n") ? "" : "\n"}${JSON.stringify(row)}\n`, { flush: true });
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`The label wasn't saved: ${messageOf(error)}. Check the folder's permissions and free space.`);
  } finally {
    writing.release();
  }
}

export function saveLabel(evaluation: Evaluation, label: Label): Promise<void> {
  return append(evaluation, label.id, () => label);
}

export async function saveAnswer(evaluation: Evaluation, answer: RaterAnswer): Promise<Labelling> {
  const { id, question, value } = answer;
  await append(evaluation, id, (labels) => {
    const rater = raterNamed(answer.rater, labels);
    const before = labels.find((label) => label.rater === rater && label.id === id);
    const blank = Criterion.options.filter((one) =>
      one === question ? value === "blank" : before?.blank?.includes(one),
    );
    const { data } = Label.safeParse({ ...before, id, rater, blank, [question]: value === "blank" ? null : value });
    if (!data) throw new UserError(`${value} is no answer to ${question}.`);
    return data;
  });
  return labellingOf(evaluation, answer.rater);
}
