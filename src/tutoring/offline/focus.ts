import { diffArrays } from "diff";
import type { Bug } from "../../cases/case.ts";
import { describeResult, describeTest } from "../../cases/describe.ts";
import { workspaceOf } from "../../cases/execution.ts";
import { shorten, span } from "../../core/text.ts";
import type { Sandbox, Submission, Test, TestResult } from "../../sandbox/sandbox.ts";
import type { Step } from "../dialogue.ts";
import { bugStatus, type DialogueState, openSteps } from "../dialogue-state.ts";
import { LESSONS, type MistakeLesson } from "./lessons.ts";
import { kindOf, type MistakeKind } from "./mistakes.ts";

/** What the offline cast is talking about: one place in the student's latest program, and a test that shows it. */
export interface Focus {
  bug: Bug | undefined;
  kind: MistakeKind;
  lesson: MistakeLesson;
  line: number;
  /** "line 4", and the same with the line quoted. */
  at: string;
  quoted: string;
  /** The line at which the test stops with an error, or 0. */
  raisedAt: number;
  /** False while the program has a syntax error, when nothing can be traced. */
  runs: boolean;
  /** The test as a noun phrase, and what it does now as a clause. */
  test: string;
  outcome: string;
  /** False when another bug has a hand in that outcome. */
  alone: boolean;
  submission: Submission;
}

/** `observe`: see the failure. `diagnose`: find its cause. `reflect`: explain a repair that is already made. */
export type Phase = "observe" | "diagnose" | "repair" | "reflect";

const QUOTED_LINE_LENGTH = 90;
const RETURNS_TRIED = 6;

/** Where a line of the original program is now. */
export function lineNow(dialogue: DialogueState, line: number): number {
  let [old, now] = [1, 1];
  for (const { added, removed, count } of diffArrays(dialogue.kase.buggy_code.split("\n"), dialogue.code.split("\n"))) {
    if (!added && line < old + count) return now + Math.max(0, line - old);
    if (!added) old += count;
    if (!removed) now += count;
  }
  return now;
}

function isCode(text: string | undefined): boolean {
  return text !== undefined && !/^\s*(#|$)/.test(text);
}

export function quotedLine(code: string, line: number): string {
  return `line ${line} (${span(shorten(code.split("\n")[line - 1]?.trim() ?? "", QUOTED_LINE_LENGTH))})`;
}

/** Null unless the line opens a block. */
export function firstLineOfBlock(code: string, line: number): number | null {
  const lines = code.split("\n");
  if (!/:\s*(#.*)?$/.test(lines[line - 1] ?? "")) return null;
  return line + lines.slice(line).findIndex(isCode) + 1;
}

function nearestCodeLine(lines: string[], line: number): number {
  const before = lines.slice(0, Math.max(line, 1)).findLastIndex(isCode);
  return (before >= 0 ? before : Math.max(0, lines.findIndex(isCode))) + 1;
}

/** With no single bug to point at: the line that raised, else one that gives this test its result. */
async function lineOfFailure(submission: Submission, result: TestResult, sandbox: Sandbox): Promise<number> {
  if (result.line > 0) return result.line;
  const lines = submission.code.split("\n");
  const pattern = result.verdict === "timeout" ? /^\s*while\b/ : /^\s*(return\b|print\()/;
  const candidates = lines.flatMap((text, index) => (pattern.test(text) ? [index + 1] : [])).reverse();
  for (const line of candidates.slice(0, RETURNS_TRIED)) {
    if ((await sandbox.watch(submission, line)).count > 0) return line;
  }
  return lines.length;
}

/** Lines that a block should begin with are missing at its first statement, not at the `def` above it. */
function lineOfBug(dialogue: DialogueState, bug: Bug): number {
  const line = lineNow(dialogue, bug.line);
  const isHeader = /^\s*(def|class|else|try)\b/.test(dialogue.code.split("\n")[line - 1] ?? "");
  return (bug.before === "" && isHeader && firstLineOfBlock(dialogue.code, line)) || line;
}

function bugOf({ kase, assessment }: DialogueState, step: Step | undefined): Bug | undefined {
  const named = kase.evidence.bugs.filter(({ id }) => step?.bugs.includes(id));
  const candidates = named.length > 0 ? named : kase.evidence.bugs;
  return candidates.find(({ id }) => bugStatus(assessment, id) !== "repaired") ?? candidates[0];
}

function atLine(lesson: MistakeLesson, at: string): MistakeLesson {
  const fill = (text: string): string => text.replaceAll("{at}", at);
  return { ...lesson, aim: fill(lesson.aim), ask: fill(lesson.ask), answer: fill(lesson.answer) };
}

export async function focusOf(dialogue: DialogueState, step: Step | undefined, sandbox: Sandbox): Promise<Focus> {
  const { kase, code, assessment } = dialogue;
  const bug = bugOf(dialogue, step);
  const { results } = assessment.execution;
  const fails = (index: number): boolean => results[index]?.verdict !== "pass";
  const failing = bug && fails(bug.test) ? bug.test : results.findIndex((_, index) => fails(index));
  const index = failing >= 0 ? failing : (bug?.test ?? 0);
  const [test, result] = [kase.tests[index] as Test, results[index] as TestResult];
  const submission = {
    code,
    ...workspaceOf(kase),
    tests: [test],
    stepLimits: kase.evidence.step_limits.slice(index, index + 1),
  };
  const lines = code.split("\n");
  const line = nearestCodeLine(
    lines,
    bug ? lineOfBug(dialogue, bug) : await lineOfFailure(submission, result, sandbox),
  );
  const kind = bug ? kindOf(bug) : "rewrite";
  const at = `line ${line}`;
  return {
    bug,
    kind,
    lesson: atLine(LESSONS[kind], at),
    line,
    at,
    quoted: quotedLine(code, line),
    raisedAt: result.line,
    runs: result.verdict !== "syntax",
    test: describeTest(test),
    outcome: describeResult(test, result),
    alone: !bug || (index === bug.test && result.verdict === bug.result.verdict && result.actual === bug.result.actual),
    submission,
  };
}

/** What the active step calls for. A dialogue without a plan alternates between diagnosis and repair. */
export function phaseOf(dialogue: DialogueState): Phase {
  const [active] = openSteps(dialogue);
  if (!active) {
    const last = dialogue.turns.findLast(({ state }) => state === "correct" || state === "comprehension");
    return last?.code === null ? "repair" : "diagnose";
  }
  const bug = bugOf(dialogue, active);
  if (dialogue.assessment.execution.passed || (bug && bugStatus(dialogue.assessment, bug.id) === "repaired"))
    return "reflect";
  if (active.kind === "repair") return "repair";
  return active === dialogue.plan.steps[0] && dialogue.plan.steps[1]?.kind === "conceptual" ? "observe" : "diagnose";
}
