import { planner } from "../../agents/planner.ts";
import { profiler } from "../../agents/profiler.ts";
import { student } from "../../agents/student.ts";
import { tutor } from "../../agents/tutor.ts";
import { applyFixes } from "../cases/fixes.ts";
import type { Writer } from "../engine/refine.ts";
import { fenced, wholeCase } from "./case-text.ts";
import type { PlanContext, ProfileContext } from "./checks/plan-checks.ts";
import { PLAN_CHECKS, PROFILE_CHECKS } from "./checks/plan-checks.ts";
import type { StudentContext } from "./checks/student-checks.ts";
import { STUDENT_CHECKS } from "./checks/student-checks.ts";
import type { TutorContext, TutorTurn } from "./checks/tutor-checks.ts";
import { TUTOR_CHECKS } from "./checks/tutor-checks.ts";
import type { Plan, Profile, Step } from "./dialogue.ts";
import { openSteps } from "./dialogue-state.ts";
import { dialogueValues, earlierAttemptText, focusText, profileText, tutorValues } from "./dialogue-text.ts";
import { offlinePlan, offlineProfile } from "./offline/planner.ts";
import { offlineStudent } from "./offline/student.ts";
import { offlineTutor } from "./offline/tutor.ts";
import { plannerArguments, profilerArguments, studentArguments, tutorArguments } from "./plugin-arguments.ts";
import { reachedBugs } from "./reach.ts";
import { advances, answerWith, ownStatesText } from "./states.ts";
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

/** Says beforehand what the checks on a student's code will allow, since a rejected draft is paid for. */
function codeRule({ dialogue, state }: StudentContext): string {
  if (dialogue.assessment.execution.passed) return "Your program already passes. Send no code.";
  const reached = reachedBugs(dialogue);
  const repairIsDue = reached === "all" || reached.length > 0;
  if (state === "incorrect" && repairIsDue) {
    return "If the tutor has asked for a change, send one that looks plausible and mends no bug. Otherwise send no code.";
  }
  if (!advances(state)) return "Send no code.";
  if (!repairIsDue) return "It is too early for a repair. Send no code, unless the tutor asked you to add a print.";
  const ids = reached === "all" ? dialogue.kase.evidence.bugs.map(({ id }) => id) : reached;
  const what = reached === "all" ? "what is still wrong" : `bug ${reached.join(" and ")}, and no other`;
  if (openSteps(dialogue)[0]?.kind !== "repair") {
    return `Send code only if your answer makes the change obvious to you. Then mend ${what}.`;
  }
  // Merged into a line that the student has since changed, a fix may work and still read as nonsense.
  const { rewrite, bugs } = dialogue.kase.evidence;
  const untouched = bugs.every(({ id, before }) => !ids.includes(id) || `\n${dialogue.code}`.includes(`\n${before}`));
  const mended = rewrite || !untouched ? null : applyFixes(dialogue.kase, dialogue.code, ids);
  const example = mended === null ? "" : ` One way, though any that works will do:\n${fenced(mended)}`;
  return `Answer the tutor, and send your program with the change made. Mend ${what}, and undo any wrong attempt.${example}`;
}

export const studentBinding: Writer<ExecutedTurn, StudentContext, StudentAnswer> = {
  agent: student,
  fill: (context) => ({
    ...wholeCase(context.dialogue.kase),
    ...dialogueValues(context.dialogue),
    profile: profileText(context.profile),
    earlier_attempt: earlierAttemptText(context.earlierAttempt),
    focus: focusText(context.dialogue),
    code_rule: codeRule(context),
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
  fill: ({ dialogue, earlierAttempt }) => ({
    ...tutorValues(dialogue),
    earlier_attempt: earlierAttemptText(earlierAttempt),
  }),
  outputFor: ({ dialogue }) => answerWith<TutorTurn>(tutor.output, dialogue.states),
  offline: offlineTutor,
  checks: TUTOR_CHECKS,
  verifier: tutorVerifierBinding,
  forPlugins: tutorArguments,
};
