import type { AdmittedCase, Assessment, BugStatus } from "../cases/case.ts";
import type { Experiment } from "../cases/experiment.ts";
import type { Plan, Step, Turn } from "./dialogue.ts";
import type { OwnStates } from "./states.ts";

/** Where a dialogue stands. */
export interface DialogueState {
  kase: AdmittedCase;
  plan: Plan;
  states: OwnStates;
  /** The finished rounds. */
  turns: readonly Turn[];
  /** Progress is a set of step ids. */
  demonstrated: readonly number[];
  /** The latest program, and what execution says of it. */
  code: string;
  assessment: Assessment;
}

export interface StudentTurn {
  message: string;
  code: string | null;
  experiment?: Experiment | null | undefined;
}

export function saidIn({ student, code, experiment }: Turn): StudentTurn {
  return { message: student, code, experiment };
}

/** The dialogue as the tutor finds it: the student has spoken, and any new code has been run. */
export interface AwaitingTutor extends DialogueState {
  said: StudentTurn;
  reopened: number[];
}

export function openingState(kase: AdmittedCase, plan: Plan, states: OwnStates = {}): DialogueState {
  const assessment: Assessment = { execution: kase.evidence.failure, bugs: kase.evidence.bugs.map(() => "present") };
  return { kase, plan, states, turns: [], demonstrated: [], code: kase.buggy_code, assessment };
}

export function openSteps({ plan, demonstrated }: Pick<DialogueState, "plan" | "demonstrated">): Step[] {
  return plan.steps.filter(({ id }) => !demonstrated.includes(id));
}

/** A decision for each open step, given those that are demonstrated now. */
export function decisionsFor(
  dialogue: DialogueState,
  ids: readonly number[],
): { step: number; demonstrated: boolean }[] {
  return openSteps(dialogue).map(({ id }) => ({ step: id, demonstrated: ids.includes(id) }));
}

/** The two-part ending: every step is demonstrated, and the latest program passes. */
export function isFinished(dialogue: DialogueState): boolean {
  return openSteps(dialogue).length === 0 && dialogue.assessment.execution.passed;
}

export function bugStatus(assessment: Assessment, id: number): BugStatus {
  return assessment.bugs[id - 1] ?? "present";
}

/** What execution says of a repair step. */
export function repairStatus(step: Step, assessment: Assessment): BugStatus {
  if (assessment.execution.passed) return "repaired";
  const statuses = step.bugs.map((id) => bugStatus(assessment, id));
  if (statuses.length === 0 || statuses.includes("present")) return "present";
  return statuses.includes("unknown") ? "unknown" : "repaired";
}

/** Those of these steps that are repairs which execution can neither confirm nor refute. */
export function unprovenAmong(ids: readonly number[], { plan, assessment }: DialogueState): number[] {
  return plan.steps
    .filter((step) => ids.includes(step.id) && step.kind === "repair" && repairStatus(step, assessment) === "unknown")
    .map(({ id }) => id);
}

/** Takes in the student's turn. `assessment` is that of their new code, if they sent any. */
export function afterStudent(dialogue: DialogueState, said: StudentTurn, assessment: Assessment | null): AwaitingTutor {
  if (said.code === null || assessment === null) return { ...dialogue, said, reopened: [] };
  const returned = (step: Step): boolean =>
    step.kind === "repair" &&
    repairStatus(step, assessment) === "present" &&
    repairStatus(step, dialogue.assessment) !== "present";
  const reopened = dialogue.plan.steps.filter((step) => dialogue.demonstrated.includes(step.id) && returned(step));
  const ids = reopened.map(({ id }) => id);
  const demonstrated = dialogue.demonstrated.filter((id) => !ids.includes(id));
  return { ...dialogue, code: said.code, assessment, demonstrated, said, reopened: ids };
}

/** The dialogue once these steps are demonstrated too. */
export function withProgress<S extends DialogueState>(dialogue: S, ids: readonly number[]): S {
  return { ...dialogue, demonstrated: [...new Set([...dialogue.demonstrated, ...ids])].sort((a, b) => a - b) };
}

/** The dialogue after a round's turn has been written. */
export function afterTurn({ said: _said, reopened: _reopened, ...dialogue }: AwaitingTutor, turn: Turn): DialogueState {
  return { ...withProgress(dialogue, turn.demonstrated), turns: [...dialogue.turns, turn] };
}

/** Each stored turn, with the dialogue before it and as its tutor found it. */
export function* replay(
  kase: AdmittedCase,
  { plan, turns }: { plan: Plan; turns: readonly Turn[] },
  states: OwnStates = {},
): Generator<{ turn: Turn; before: DialogueState; awaitingTutor: AwaitingTutor }> {
  let before = openingState(kase, plan, states);
  for (const turn of turns) {
    const assessment = turn.execution && { execution: turn.execution, bugs: turn.bugs };
    const awaitingTutor = afterStudent(before, saidIn(turn), assessment);
    yield { turn, before, awaitingTutor };
    before = afterTurn(awaitingTutor, turn);
  }
}
