import type { AdmittedCase, Case } from "../../cases/case.ts";
import { shortFile } from "../../cases/files.ts";
import type { Finding, RejectedDraft, Rejection } from "../../core/records.ts";
import { type Segment, segmentedCompletion } from "../../core/training-records.ts";
import { type AnswerRow, confirmsGold, LEVEL_MEANINGS } from "../../reasoning/answer-row.ts";
import type { Problem } from "../../reasoning/problem.ts";
import type { WorkspaceFile } from "../../sandbox/workspace.ts";
import { type Dialogue, type Plan, splitDialogueId, Turn } from "../../tutoring/dialogue.ts";
import { type CodeLine, difference, listing } from "./code.ts";
import { findRow } from "./row-list.ts";
import { type DraftRow, LIST_NAMES, type ListName, type Run } from "./run.ts";
import { isTutoringStage } from "./summaries.ts";

export interface ShownCase extends Pick<AdmittedCase, "problem" | "tests" | "bugs" | "evidence"> {
  /** The program's own name, and the starts of the other files. */
  filename: string;
  files: WorkspaceFile[];
  program: CodeLine[];
  fix: CodeLine[];
}

/** `diff` is against the student's previous program, and `prints` shows those that an experiment added to a copy. */
export type Shown<AnyTurn> = AnyTurn & { diff: CodeLine[] | null; prints: CodeLine[] | null };

export interface AttemptDetail {
  findings: Finding[];
  turns: Shown<Turn>[];
  /** The drafts of the turn that ended it. */
  failed: RejectedDraft[];
}

export interface DialogueDetail extends Omit<Dialogue, "turns" | "rejected_dialogues"> {
  kase: ShownCase | null;
  turns: Shown<Turn>[];
  attempts: AttemptDetail[];
}

/** A case that wasn't admitted, so that there is no evidence to show. */
export interface ShownInput extends Pick<Case, "problem" | "tests"> {
  buggy: CodeLine[] | null;
  correct: CodeLine[] | null;
}

export interface DraftDetail extends DraftRow {
  /** Where the draft is a whole attempt at a dialogue. */
  played: AttemptDetail | null;
}

/** Where an item is now. `list` is null if it is in none. */
export interface Whereabouts {
  list: ListName | null;
  isRunLive: boolean;
  /** Why it was rejected. */
  finding: Finding | null;
}

/** With what its reason can refer to, as far as the folder holds it. */
export interface RejectionDetail extends Rejection {
  kase: ShownCase | null;
  plan: Plan | null;
  problem: Problem | null;
  input: ShownInput | null;
  /** A dialogue's drafts are here, and not in `drafts`. */
  attempts: AttemptDetail[];
}

export interface AnswerDetail extends AnswerRow {
  problem: Problem | null;
  /** What its level means, and whether that confirms gold. */
  level: { meaning: string; confirmsGold: boolean };
  completions: { stage: string; segments: Segment[] }[];
}

export function shownCase(kase: AdmittedCase | null): ShownCase | null {
  if (!kase) return null;
  const { problem, tests, bugs, evidence, buggy_code, correct_code } = kase;
  const others = { filename: kase.filename ?? "", files: (kase.files ?? []).map(shortFile) };
  return {
    problem,
    tests,
    bugs,
    evidence,
    ...others,
    program: listing(buggy_code),
    fix: difference(buggy_code, correct_code),
  };
}

export function shownTurns<AnyTurn extends Pick<Turn, "code" | "experiment">>(
  turns: readonly AnyTurn[],
  kase: AdmittedCase | null,
): Shown<AnyTurn>[] {
  let program = kase?.buggy_code;
  return turns.map((turn) => {
    const copy = turn.experiment?.program;
    const prints = copy ? difference(program ?? copy, copy) : null;
    if (turn.code === null) return { ...turn, diff: null, prints };
    const diff = difference(program ?? turn.code, turn.code);
    program = turn.code;
    return { ...turn, diff, prints };
  });
}

function attemptOf({ text, findings }: RejectedDraft, kase: AdmittedCase | null): AttemptDetail {
  try {
    const { turns, failed } = JSON.parse(text);
    return { findings, turns: shownTurns(Turn.array().parse(turns), kase), failed };
  } catch {
    return { findings, turns: [], failed: [{ text, findings: [] }] };
  }
}

export async function dialogueDetail(run: Run, { rejected_dialogues, ...row }: Dialogue): Promise<DialogueDetail> {
  const kase = await run.loadCase(row.case_id);
  const attempts = rejected_dialogues.map((draft) => attemptOf(draft, kase));
  return { ...row, kase: shownCase(kase), turns: shownTurns(row.turns, kase), attempts };
}

function shownInput({ problem, tests, buggy_code, correct_code }: Case): ShownInput {
  const shown = (program: string): CodeLine[] | null => (program === "" ? null : listing(program));
  return { problem, tests, buggy: shown(buggy_code), correct: shown(correct_code) };
}

export async function rejectionDetail(run: Run, row: Rejection): Promise<RejectionDetail> {
  const bare = { ...row, kase: null, plan: null, problem: null, input: null, attempts: [] };
  if (row.stage === "answer") return { ...bare, problem: await run.loadProblem(row.id) };
  if (!isTutoringStage(row.stage)) {
    const input = await run.loadRejectedInput(row.id);
    return { ...bare, input: input && shownInput(input) };
  }
  const { caseId } = splitDialogueId(row.id);
  const kase = await run.loadCase(caseId);
  if (row.stage !== "dialogue") return { ...bare, kase: shownCase(kase) };
  const attempts = row.drafts.map((draft) => attemptOf(draft, kase));
  return { ...bare, kase: shownCase(kase), plan: await run.loadPlan(caseId), drafts: [], attempts };
}

export async function draftDetail(run: Run, row: DraftRow): Promise<DraftDetail> {
  if (row.author !== "dialogue" || row.text === null) return { ...row, played: null };
  const kase = await run.loadCase(splitDialogueId(row.id).caseId);
  return { ...row, played: attemptOf({ text: row.text, findings: [] }, kase) };
}

/** `first` is looked in first, since a rejected input can have the id of an accepted one. */
export async function whereabouts(run: Run, id: string, first: string): Promise<Whereabouts> {
  const isRunLive = run.state === "live";
  for (const list of LIST_NAMES.toSorted((a, b) => Number(b === first) - Number(a === first))) {
    const row = await findRow<Dialogue | AnswerRow | Rejection>(run[list], id);
    if (row) return { list, isRunLive, finding: "reason" in row ? { check: row.check, message: row.reason } : null };
  }
  return { list: null, isRunLive, finding: null };
}

export async function answerDetail(run: Run, row: AnswerRow): Promise<AnswerDetail> {
  const { solutionFields } = await import("../../reasoning/solution.ts");
  const { reasoning } = run.settings ?? {};
  const stages = reasoning ? { SFT: reasoning.weights, Calibration: reasoning.calibration_weights } : {};
  const completions = Object.entries(stages).map(([stage, weights]) => ({
    stage,
    segments: segmentedCompletion(solutionFields(row), weights).segments,
  }));
  const { level: name } = row.verification;
  const level = { meaning: LEVEL_MEANINGS[name], confirmsGold: confirmsGold(name) };
  return { ...row, problem: await run.loadProblem(row.id), level, completions };
}
