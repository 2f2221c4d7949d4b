// What a plug-in's check is given. These shapes are public: they may gain fields, and never lose one.

import type { AdmittedCase } from "../cases/case.ts";
import type { PlanContext, ProfileContext } from "./checks/plan-checks.ts";
import type { StudentContext } from "./checks/student-checks.ts";
import { demonstratedBy, type TutorContext, type TutorTurn } from "./checks/tutor-checks.ts";
import type { Plan, Profile, Turn } from "./dialogue.ts";
import { type DialogueState, decisionsFor, type StudentTurn } from "./dialogue-state.ts";
import type { State } from "./states.ts";
import type { ExecutedTurn } from "./student-turn.ts";

interface OfCase {
  case: Pick<AdmittedCase, "id" | "problem" | "buggy_code" | "correct_code" | "tests">;
}

interface OfTurn extends OfCase {
  plan: Plan;
  /** The finished rounds. */
  history: Pick<Turn, "state" | "student" | "code" | "tutor">[];
  /** The learner state that was drawn for this round. */
  state: State;
}

export interface TutoringCheckArguments {
  planner: [draft: Plan, context: OfCase];
  profiler: [draft: Profile, context: OfCase];
  student: [draft: StudentTurn, context: OfTurn];
  tutor: [draft: TutorTurn, context: OfTurn & { student: StudentTurn }];
}

function ofCase({ id, problem, buggy_code, correct_code, tests }: AdmittedCase): OfCase {
  return { case: { id, problem, buggy_code, correct_code, tests } };
}

function ofTurn({ kase, plan, turns }: DialogueState, state: State): OfTurn {
  const history = turns.map(({ state, student, code, tutor }) => ({ state, student, code, tutor }));
  return { ...ofCase(kase), plan, history, state };
}

export function plannerArguments(plan: Plan, { kase }: PlanContext): TutoringCheckArguments["planner"] {
  return [plan, ofCase(kase)];
}

export function profilerArguments(profile: Profile, { kase }: ProfileContext): TutoringCheckArguments["profiler"] {
  return [profile, ofCase(kase)];
}

export function studentArguments(
  { message, code, experiment = null }: ExecutedTurn,
  { dialogue, state }: StudentContext,
): TutoringCheckArguments["student"] {
  return [{ message, code, experiment }, ofTurn(dialogue, state)];
}

export function tutorArguments(turn: TutorTurn, { dialogue, state }: TutorContext): TutoringCheckArguments["tutor"] {
  const decisions = decisionsFor(dialogue, demonstratedBy(turn, dialogue));
  return [
    { state: turn.state, decisions, reply: turn.reply.trim() },
    { ...ofTurn(dialogue, state), student: { ...dialogue.said, experiment: dialogue.said.experiment ?? null } },
  ];
}
