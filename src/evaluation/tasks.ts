import type { AdmittedCase } from "../cases/case.ts";
import type { Finding } from "../core/records.ts";
import { runChecks } from "../engine/checks.ts";
import type { AnyTask, Expectation, Task, TaskContext } from "../engine/task.ts";
import { askVerifier, FAILED_ATTEMPTS, isAsked, unusableDraft } from "../engine/verifier.ts";
import { endingOf } from "../tutoring/attempts.ts";
import { type PlanContext, planKeepsFixBack, planShape } from "../tutoring/checks/plan-checks.ts";
import type { Plan, Profile } from "../tutoring/dialogue.ts";
import { openingState } from "../tutoring/dialogue-state.ts";
import { dialogueExpectation, preparationExpectation } from "../tutoring/expectation.ts";
import { runDialogue } from "../tutoring/graph.ts";
import type { Transitions } from "../tutoring/learner.ts";
import { offlineTutor } from "../tutoring/offline/tutor.ts";
import { formerPlanSteps, type Range } from "../tutoring/settings.ts";
import type { Mix, OwnStates } from "../tutoring/states.ts";
import { planVerifierBinding, studentVerifierBinding } from "../tutoring/verifiers.ts";
import type { Deployment } from "./deployed.ts";
import { deployedPlanner, deployedTutor, NO_PLAN, planOf, withDecisions } from "./deployed.ts";
import { evaluateTurns, judgeBinding } from "./judging.ts";
import type { EvaluatedDialogue, OwnPlan } from "./rows.ts";
import { matchedStudent } from "./student.ts";

/** Each tutor has its own pair of tasks. `template` is its adapter's, and is here to be part of the fingerprint. */

interface OwnPlanInput {
  case: AdmittedCase;
  range: Range;
  template: string | null;
}

export interface TrialInput {
  case: AdmittedCase;
  /** The item that the student's states and calls go by. It is the same for every tutor. */
  student: string;
  plan: Plan;
  profile: Profile;
  mix: Mix;
  states?: OwnStates;
  transitions?: Transitions;
  settings: { max_rounds: number; student_attempts: number };
  template: string | null;
}

export type ReviewedPlan = Omit<OwnPlan, "id" | "case_id" | "tutor">;
export type TrialResult = Pick<EvaluatedDialogue, "turns" | "ending" | "repaired" | "failed">;

const planReviewer = { ...planVerifierBinding, role: "judge" };

async function reviewPlan(plan: Plan, context: PlanContext, task: TaskContext): Promise<ReviewedPlan> {
  const shape = await runChecks([planShape], plan, context, {});
  const leaks = await runChecks([planKeepsFixBack], plan, context, {});
  const call = { item: context.kase.id, attempt: "own plan" };
  const ruling: Finding[] | null =
    plan.steps.length > 0 && isAsked(planReviewer, task)
      ? (await askVerifier(task.agents, planReviewer, { draft: plan, context }, call)).findings
      : null;
  const isRuled = ruling !== null && !ruling.some(({ check }) => FAILED_ATTEMPTS.includes(check));
  const isEmpty = plan.steps.length === 0 && isAsked(planReviewer, task);
  return {
    plan,
    raw: "",
    well_formed: shape.length === 0,
    discloses: leaks.length > 0,
    technically_right: isEmpty ? false : isRuled ? ruling.length === 0 : null,
    findings: [...shape, ...leaks, ...(ruling ?? [])],
  };
}

/** One attempt. The plan is reviewed for the report, and used as it is. */
export function ownPlanTask(testedTutor: Deployment): Task<OwnPlanInput, ReviewedPlan> {
  const planner = deployedPlanner(testedTutor);
  const bindings = [planner, planReviewer];
  return {
    kind: "own-plan",
    version: 2,
    runsPrograms: true,
    bindings,
    formerInput: ({ range }) => ({ range: formerPlanSteps(range) }),
    expect: (input) => preparationExpectation(bindings, input.case),
    async run(item, { case: kase, range }, task) {
      const reply = await task.agents.ask(planner, kase, { item, attempt: "plan" });
      const context = { kase, range, sandbox: await task.sandbox() };
      const reviewed = await reviewPlan(reply.ok ? planOf(reply.value) : NO_PLAN, context, task);
      const unread = reply.ok ? {} : { raw: reply.raw, findings: unusableDraft(reply).findings };
      return { status: "accepted", value: { ...reviewed, ...unread } };
    },
  };
}

/** `steps` is null where there is no plan, or none yet. A bug then takes a step to understand and one to repair. */
export function trialExpectation(
  task: Pick<AnyTask, "bindings">,
  { case: kase, mix, transitions = {}, settings }: Pick<TrialInput, "case" | "mix" | "transitions" | "settings">,
  steps: number | null,
): Expectation {
  return dialogueExpectation({ everyRound: task.bindings, once: [] }, kase, {
    steps: steps ?? 2 * Math.max(1, kase.evidence.bugs.length),
    learner: { mix, transitions, maxStall: null },
    ...{ maxRounds: settings.max_rounds, attempts: 1, recover: false },
  });
}

/** One student's dialogue with one tutor, who gets one attempt at each turn and no checks. Any ending is a result. */
export function trialTask(testedTutor: Deployment): Task<TrialInput, TrialResult> {
  const writer = { ...deployedTutor(testedTutor), offline: offlineTutor, draftOf: withDecisions, checks: [] };
  const bindings = [matchedStudent.writer, studentVerifierBinding, writer, judgeBinding];
  return {
    kind: "trial",
    version: 2,
    runsPrograms: true,
    bindings,
    expect: (input) => trialExpectation({ bindings }, input, input.plan.steps.length || null),
    async run(item, { case: kase, student, plan, profile, mix, states, transitions = {}, settings }, task) {
      const ended = await runDialogue(openingState(kase, plan, states), settings.max_rounds, {
        ...{ task, sandbox: await task.sandbox(), item: student, profile, attempts: 1 },
        // Every tutor meets the same states, so none is drawn for the sake of its progress.
        ...{ learner: { mix, transitions, maxStall: null }, recover: false },
        student: { ...matchedStudent, attempts: settings.student_attempts },
        tutor: { writer, attempts: 1, item },
      });
      const { ending, failed } = endingOf(ended);
      const turns = await evaluateTurns(ended.dialogue, task);
      const repaired = ended.dialogue.assessment.execution.passed;
      return { status: "accepted", value: { turns, ending, repaired, failed } };
    },
  };
}

const deployment = (plans: Deployment["plans"]): Deployment => ({ role: "tutor", plans, templates: {} });

/** For the registry: the tasks of a tutor with plans, and of one without. */
export const EVALUATION_TASKS = [
  ownPlanTask(deployment("own")),
  trialTask(deployment("own")),
  trialTask(deployment("none")),
];
