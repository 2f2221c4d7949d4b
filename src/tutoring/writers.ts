import { planner } from "../../agents/planner.ts";
import { profiler } from "../../agents/profiler.ts";
import { student } from "../../agents/student.ts";
import { tutor } from "../../agents/tutor.ts";
import type { Writer } from "../engine/refine.ts";
import { wholeCase } from "./case-text.ts";
import type { PlanContext, ProfileContext } from "./checks/plan-checks.ts";
import { PLAN_CHECKS, PROFILE_CHECKS } from "./checks/plan-checks.ts";
import type { StudentContext } from "./checks/student-checks.ts";
import { STUDENT_CHECKS } from "./checks/student-checks.ts";
import type { TutorContext, TutorTurn } from "./checks/tutor-checks.ts";
import { TUTOR_CHECKS } from "./checks/tutor-checks.ts";
import { codeRule, EXPERIMENTS, NO_EXPERIMENTS } from "./code-rules.ts";
import type { Plan, Profile, Step } from "./dialogue.ts";
import { dialogueValues, earlierAttemptText, focusText, profileText, tutorValues } from "./dialogue-text.ts";
import { offlinePlan, offlineProfile } from "./offline/planner.ts";
import { offlineStudent } from "./offline/student.ts";
import { offlineTutor } from "./offline/tutor.ts";
import { plannerArguments, profilerArguments, studentArguments, tutorArguments } from "./plugin-arguments.ts";
import { answerWith, ownStatesText } from "./states.ts";
import { type ExecutedTurn, executeTurn, type StudentAnswer } from "./student-turn.ts";
import { planVerifierBinding, studentVerifierBinding, tutorVerifierBinding } from "./verifiers.ts";

/** The four agents that write, each with how its prompt is filled, who plays it offline, and what its drafts must pass. */

interface PlannerAnswer {
  summary: string;
  steps: Omit<Step, "id">[];
}

export function numberedPlan({ summary, steps }: PlannerAnswer): Plan {
  return { summary, steps: steps.map((step, index) => ({ id: index + 1, ...step })) };
}

export const plannerBinding: Writer<Plan, PlanContext, PlannerAnswer> = {
  agent: planner,
  fill: ({ kase, range }) => ({ ...wholeCase(kase), min_steps: String(range.min), max_steps: String(range.max) }),
  offline: offlinePlan,
  draftOf: numberedPlan,
  checks: PLAN_CHECKS,
  verifier: planVerifierBinding,
  forPlugins: plannerArguments,
};

export const profilerBinding: Writer<Profile, ProfileContext> = {
  agent: profiler,
  fill: ({ kase, range }) => ({
    ...wholeCase(kase),
    min_misconceptions: String(range.min),
    max_misconceptions: String(range.max),
  }),
  offline: offlineProfile,
  checks: PROFILE_CHECKS,
  forPlugins: profilerArguments,
};

export const studentBinding: Writer<ExecutedTurn, StudentContext, StudentAnswer> = {
  agent: student,
  fill: (context) => ({
    ...wholeCase(context.dialogue.kase),
    ...dialogueValues(context.dialogue),
    profile: profileText(context.profile),
    earlier_attempt: earlierAttemptText(context.earlierAttempt),
    focus: focusText(context.dialogue),
    code_rule: codeRule(context),
    experiments: context.experiments ? EXPERIMENTS.student : NO_EXPERIMENTS.student,
    state: context.state,
    states: ownStatesText(context.dialogue.states, "student"),
  }),
  offline: offlineStudent,
  draftOf: (answer, { dialogue, sandbox, experiments }) => executeTurn(answer, dialogue, sandbox, { experiments }),
  textOf: ({ message, code, experiment }) =>
    JSON.stringify({ message, code: experiment?.program ?? code, run: experiment?.source || null }),
  checks: STUDENT_CHECKS,
  verifier: studentVerifierBinding,
  forPlugins: studentArguments,
};

export const tutorBinding: Writer<TutorTurn, TutorContext> = {
  agent: tutor,
  fill: ({ dialogue, earlierAttempt, experiments }) => ({
    ...tutorValues(dialogue),
    earlier_attempt: earlierAttemptText(earlierAttempt),
    experiments: experiments ? EXPERIMENTS.tutor : NO_EXPERIMENTS.tutor,
  }),
  outputFor: ({ dialogue }) => answerWith<TutorTurn>(tutor.output, dialogue.states),
  offline: offlineTutor,
  checks: TUTOR_CHECKS,
  verifier: tutorVerifierBinding,
  forPlugins: tutorArguments,
};
