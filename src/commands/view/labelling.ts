import { appendFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { messageOf, UserError } from "../../core/errors.ts";
import { packagePath } from "../../core/package.ts";
import { agreementOf } from "../../evaluation/agreement.ts";
import { type Label, readLabels, sampleTurns } from "../../evaluation/labels.ts";
import type { Agreement } from "../../evaluation/report.ts";
import { DIMENSIONS, type Dimension } from "../../evaluation/rows.ts";
import type { Turn } from "../../tutoring/dialogue.ts";
import { type Shown, type ShownCase, shownCase, shownTurns } from "./details.ts";
import type { Evaluation } from "./evaluation.ts";
import { findRow } from "./row-list.ts";

export interface Labelling {
  /** The sampled turns' ids, in the order to show them. */
  sample: string[];
  labels: Label[];
  agreement: Agreement;
  /** What the judge is told that 0, 1 and 2 mean. */
  rubric: { dimension: Dimension; meanings: string[] }[];
}

/** What the judge reads. Nothing in it tells the tutor, its plan or the judge's scores. */
export interface BlindTurn {
  kase: ShownCase | null;
  turns: Shown<Pick<Turn, "student" | "code" | "execution" | "experiment" | "tutor">>[];
}

const SAMPLE_SIZE = 100;
const MOST_BYTES = 16 * 2 ** 20;

function rubric(): Labelling["rubric"] {
  const rows = readFileSync(packagePath("prompts", "judge.md"), "utf8")
    .split("\n")
    .map((line) => line.split("|").map((cell) => cell.trim()));
  return DIMENSIONS.map((dimension) => ({
    dimension,
    meanings: (rows.find((cells) => cells[1] === `\`${dimension}\``) ?? []).slice(2, 5).reverse(),
  }));
}

async function labelsIn(path: string): Promise<Label[]> {
  return existsSync(path) && statSync(path).size > 0 ? readLabels(path) : [];
}

export async function labellingOf({ dialogues, report, labelsPath }: Evaluation): Promise<Labelling> {
  await dialogues.fill();
  const labels = await labelsIn(labelsPath);
  const turns = dialogues.summaries.flatMap((summary) => summary.turns);
  return {
    sample: sampleTurns(dialogues.summaries, SAMPLE_SIZE, report.seed).map(({ id }) => id),
    labels,
    agreement: agreementOf(turns, labels),
    rubric: rubric(),
  };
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
export async function saveLabel(evaluation: Evaluation, label: Label): Promise<void> {
  const path = evaluation.labelsPath;
  await placeOf(evaluation, label.id);
  if (existsSync(path) && statSync(path).size > MOST_BYTES) {
    throw new UserError(`${path} is over 16 MB. Keep only the last row of each turn.`);
  }
  await labelsIn(path);
  const held = existsSync(path) ? readFileSync(path, "utf8") : "";
  if (held.includes("\0") || !/^\s*(\{|$)/.test(held)) {
    throw new UserError(`${path} isn't JSON lines in UTF-8, so a label can't be added. Save it so, or move it away.`);
  }
  try {
    appendFileSync(path, `${held === "" || held.endsWith("\n") ? "" : "\n"}${JSON.stringify(label)}\n`);
  } catch (error) {
    throw new UserError(`The label wasn't saved: ${messageOf(error)}. Check the folder's permissions and free space.`);
  }
}
