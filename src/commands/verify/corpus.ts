import { admitTask } from "../../cases/admit.ts";
import type { Split } from "../../core/records.ts";
import { DATA_FILES, DATA_KINDS, type DataKind, dataFile, type RowOf } from "../../corpus/files.ts";
import { recordSettingsOf } from "../../corpus/manifest.ts";
import type { CorpusReader, RowPosition } from "../../corpus/reader.ts";
import { placeOf } from "../../corpus/reader.ts";
import type { Decisions } from "../../corpus/reviews/decisions.ts";
import { type ReviewItem, reviewItemOf } from "../../corpus/reviews/queues.ts";
import { answerTask } from "../../reasoning/answer-task.ts";
import { reasoningRecords } from "../../reasoning/records.ts";
import type { Dialogue } from "../../tutoring/dialogue.ts";
import { planningRecords, tutoringRecords } from "../../tutoring/training-records.ts";
import { checkAnswer } from "./answers.ts";
import { checkCase } from "./cases.ts";
import type { CheckSet } from "./checks.ts";
import { compareRules, hasOtherRules } from "./checks.ts";
import { type CaseVerification, checkDialogue, checkPlanAndProfile, DIALOGUE_TASKS } from "./dialogues.ts";
import { compareFields, describeDifference, firstDifference } from "./difference.ts";
import type { Rerunner } from "./executions.ts";
import type { Findings } from "./findings.ts";
import type { Inventory } from "./inventory.ts";

/** A folder under verification. */
export interface Verification extends CheckSet {
  files: CorpusReader;
  inventory: Inventory;
  allFindings: Findings;
  decisions: Decisions;
  /** The dialogues and answers so far. */
  reviewItems: ReviewItem[];
  /** The rows so far that were made under other rules than this release's. */
  underOtherRules: number;
  /** The answers that are marked `reproduced`, and the verifiers that any answer has passed. */
  answers: { reproduced: number; judges: Set<string> };
}

interface Taken<Row> {
  row: Row;
  position: RowPosition;
  place: string;
}

function take<Kind extends DataKind>(corpus: Verification, kind: Kind, id: string): Taken<RowOf<Kind>> | null {
  const position = corpus.inventory.rows[kind].get(id);
  if (!position) return null;
  corpus.inventory.rows[kind].delete(id);
  return { row: corpus.files.load(kind, position), position, place: placeOf(position) };
}

type Rebuilt = Partial<Record<DataKind, readonly { id: string }[]>>;

function compareRecords(corpus: Verification, rebuilt: Rebuilt, split: Split, origin: Taken<{ id: string }>): void {
  const { allFindings } = corpus;
  const source = `"${origin.row.id}" (${origin.place})`;
  for (const kind of DATA_KINDS) {
    for (const record of rebuilt[kind] ?? []) {
      allFindings.checked.records++;
      const stored = take(corpus, kind, record.id);
      const findings = allFindings.at(record.id, stored?.place ?? dataFile(kind, split));
      if (!stored) findings.disagree("missing", `It follows from ${source}, but is not there.`);
      else if (stored.position.split !== split) findings.disagree("split", `It belongs in ${dataFile(kind, split)}.`);
      const difference = stored && firstDifference(stored.row, record);
      if (difference) findings.disagree("record", describeDifference(difference, source));
    }
  }
}

/** What a review leaves out must have no record. */
function refuseRecords(corpus: Verification, rebuilt: Rebuilt, { row }: Taken<{ id: string }>): void {
  for (const kind of DATA_KINDS) {
    for (const stored of (rebuilt[kind] ?? []).flatMap(({ id }) => take(corpus, kind, id) ?? [])) {
      const message = `A review leaves "${row.id}" out of the training files. Run review on the folder to rewrite them.`;
      corpus.allFindings.at(stored.row.id, stored.place).disagree("review", message);
    }
  }
}

const preparationOf = ({ plan, profile, rejected_plans }: Dialogue): Partial<Dialogue> => ({
  plan,
  profile,
  rejected_plans,
});

/** A case's dialogues share one plan and profile. If they differ, the one that most of them have is taken for it. */
function mostTypical(dialogues: Taken<Dialogue>[]): Taken<Dialogue> | undefined {
  const peers = ({ row }: Taken<Dialogue>): number =>
    dialogues.filter((other) => firstDifference(preparationOf(other.row), preparationOf(row)) === null).length;
  return dialogues.toSorted((a, b) => peers(b) - peers(a))[0];
}

async function verifyDialogues(corpus: Verification, verification: CaseVerification): Promise<void> {
  const { allFindings, decisions, inventory, manifest } = corpus;
  const { kase } = verification;
  const settings = recordSettingsOf(manifest);
  const dialogues = (inventory.dialoguesOf.get(kase.id) ?? []).flatMap((id) => take(corpus, "dialogues", id) ?? []);
  const typical = mostTypical(dialogues);
  if (!typical) return;
  const isPlanLeftOut = dialogues.every(({ row }) => decisions.leavesOut(row));
  await allFindings.examine(typical.row.id, typical.place, () => {
    const records = { sft: planningRecords(kase, typical.row, settings) };
    if (isPlanLeftOut) refuseRecords(corpus, records, typical);
    else compareRecords(corpus, records, kase.split, typical);
  });
  for (const dialogue of dialogues) {
    const { row, place } = dialogue;
    allFindings.checked.dialogues++;
    if (hasOtherRules(row, DIALOGUE_TASKS, corpus)) corpus.underOtherRules++;
    allFindings.checked.turns += row.turns.length;
    allFindings.checked.programs += row.turns.filter(({ code }) => code !== null).length;
    await allFindings.examine(row.id, place, () => {
      corpus.reviewItems.push(reviewItemOf(row));
      const records = tutoringRecords(kase, row, settings);
      if (decisions.leavesOut(row)) refuseRecords(corpus, records, dialogue);
      else compareRecords(corpus, records, kase.split, dialogue);
    });
    await allFindings.examine(row.id, place, async (findings) => {
      compareFields(row, preparationOf(typical.row), `"${typical.row.id}", which shares it,`, findings);
      await checkPlanAndProfile(row, verification, findings);
      await checkDialogue(row, verification, findings);
    });
  }
}

/** A case, its dialogues, and their training records. */
export async function verifyCase(corpus: Verification, id: string, rerunner: Rerunner): Promise<void> {
  const { allFindings, manifest } = corpus;
  const { row: kase, place } = take(corpus, "cases", id) as Taken<RowOf<"cases">>;
  allFindings.checked.cases++;
  if (hasOtherRules(kase, [admitTask], corpus)) corpus.underOtherRules++;
  await allFindings.examine(id, place, (findings) => {
    compareRules(kase, [admitTask], manifest, findings);
    return checkCase(kase, rerunner, findings);
  });
  await verifyDialogues(corpus, { kase, manifest, checks: corpus.checks, rerunner });
}

/** A problem's answer, if it has one, and its training records. */
export async function verifyProblem(corpus: Verification, id: string): Promise<void> {
  const { allFindings, manifest } = corpus;
  const { row: problem } = take(corpus, "problems", id) as Taken<RowOf<"problems">>;
  const answer = take(corpus, "answers", id);
  if (!answer) return;
  allFindings.checked.answers++;
  if (answer.row.verification.level === "reproduced") corpus.answers.reproduced++;
  for (const judge of answer.row.provenance.judges) corpus.answers.judges.add(judge);
  if (hasOtherRules(answer.row, [answerTask], corpus)) corpus.underOtherRules++;
  await allFindings.examine(id, answer.place, () => {
    const records = reasoningRecords(problem, answer.row, manifest.templates, manifest.settings.reasoning);
    corpus.reviewItems.push(reviewItemOf(answer.row));
    if (corpus.decisions.leavesOut(answer.row)) refuseRecords(corpus, records, answer);
    else compareRecords(corpus, records, problem.split, answer);
  });
  await allFindings.examine(id, answer.place, (findings) => checkAnswer(answer.row, problem, corpus, findings));
}

/** Names the rows that no case or problem has led to. */
export function reportLeftovers({ inventory, allFindings }: Verification): void {
  for (const kind of DATA_KINDS) {
    const message = DATA_FILES[kind].bySplit
      ? "It follows from no dialogue or answer that could be checked."
      : `Its ${kind === "dialogues" ? "case" : "problem"} is missing or can't be read, so it can't be checked.`;
    for (const [id, position] of inventory.rows[kind]) allFindings.at(id, placeOf(position)).disagree("extra", message);
  }
}
