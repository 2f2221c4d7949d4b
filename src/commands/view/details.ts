import type { AdmittedCase } from "../../cases/case.ts";
import { shortFile } from "../../cases/files.ts";
import type { Finding, RejectedDraft, Rejection } from "../../core/records.ts";
import { type Segment, segmentedCompletion } from "../../core/training-records.ts";
import { type AnswerRow, confirmsGold, LEVEL_MEANINGS } from "../../reasoning/answer-row.ts";
import type { Problem } from "../../reasoning/problem.ts";
import type { WorkspaceFile } from "../../sandbox/workspace.ts";
import { type Dialogue, splitDialogueId, Turn } from "../../tutoring/dialogue.ts";
import { type CodeLine, difference, listing } from "./code.ts";
import type { Run } from "./run.ts";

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

export interface RejectionDetail extends Rejection {
  kase: ShownCase | null;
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

export async function rejectionDetail(run: Run, row: Rejection): Promise<RejectionDetail> {
  if (row.stage !== "dialogue") return { ...row, kase: null, attempts: [] };
  const kase = await run.loadCase(splitDialogueId(row.id).caseId);
  return { ...row, kase: shownCase(kase), drafts: [], attempts: row.drafts.map((draft) => attemptOf(draft, kase)) };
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
