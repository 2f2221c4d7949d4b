import type { z } from "zod";
import { dialogueVerifier } from "../../agents/dialogue-verifier.ts";
import { planVerifier } from "../../agents/plan-verifier.ts";
import { studentVerifier } from "../../agents/student-verifier.ts";
import { tutorVerifier } from "../../agents/tutor-verifier.ts";
import { runClaims } from "../cases/claims.ts";
import { describeExecution } from "../cases/describe.ts";
import type { Verifier } from "../engine/verifier.ts";
import { wholeCase } from "./case-text.ts";
import type { PlanContext } from "./checks/plan-checks.ts";
import type { StudentContext } from "./checks/student-checks.ts";
import {
  demonstratedBy,
  EXECUTED_CHECKS,
  exchangeOf,
  type TutorContext,
  type TutorTurn,
} from "./checks/tutor-checks.ts";
import type { Plan, Turn } from "./dialogue.ts";
import { type AwaitingTutor, type DialogueState, openSteps, withProgress } from "./dialogue-state.ts";
import {
  focusText,
  historyText,
  idsText,
  planText,
  profileText,
  studentTurnText,
  tutorValues,
} from "./dialogue-text.ts";
import { ownStatesText } from "./states.ts";
import type { ExecutedTurn } from "./student-turn.ts";

export const planVerifierBinding: Verifier<Plan, PlanContext> = {
  agent: planVerifier,
  isVerifier: true,
  fill: ({ draft, context }) => ({ ...wholeCase(context.kase), plan: planText(draft, { withBugs: true }) }),
};

export const studentVerifierBinding: Verifier<ExecutedTurn, StudentContext> = {
  agent: studentVerifier,
  isVerifier: true,
  fill: ({ draft, context: { dialogue, state, profile } }) => ({
    ...wholeCase(dialogue.kase),
    profile: profileText(profile),
    history: historyText(dialogue),
    focus: focusText(dialogue),
    turn: studentTurnText(draft, dialogue.code),
    result: describeExecution(dialogue.kase, (draft.assessment ?? dialogue.assessment).execution),
    state,
    states: ownStatesText(dialogue.states, "student"),
  }),
};

function tutorTurnText(turn: TutorTurn, dialogue: AwaitingTutor): string {
  const demonstrated = demonstratedBy(turn, dialogue);
  const [next] = openSteps(withProgress(dialogue, demonstrated));
  const ending = dialogue.assessment.execution.passed
    ? "none, so the reply closes the dialogue"
    : "a test that still fails";
  return [
    `State read: ${turn.state}`,
    `Steps marked demonstrated by this message: ${idsText(demonstrated)}`,
    `Target: ${next ? `step ${next.id}` : ending}`,
    `Reply: ${turn.reply}`,
  ].join("\n");
}

export const tutorVerifierBinding: Verifier<TutorTurn, TutorContext, z.infer<typeof tutorVerifier.output>> = {
  agent: tutorVerifier,
  isVerifier: true,
  fill: ({ draft, context: { dialogue } }) => ({ ...tutorValues(dialogue), turn: tutorTurnText(draft, dialogue) }),
  evidence: {
    async addTo(draft, { edits = [], values = [] }, { dialogue, sandbox }) {
      const exchange = exchangeOf(draft.reply, dialogue);
      return { ...draft, claims: await runClaims(dialogue.kase, { edits, values }, exchange, sandbox) };
    },
    checks: EXECUTED_CHECKS,
  },
};

function annotation({ state, demonstrated, execution }: Turn, number: number): string {
  const tests = execution === null ? "" : `; tests: ${execution.passed ? "all pass" : "some fail"}`;
  return `[turn ${number}; state: ${state}${tests}; steps demonstrated: ${idsText(demonstrated)}]`;
}

export const dialogueVerifierBinding: Verifier<{ turns: readonly Turn[] }, DialogueState> = {
  agent: dialogueVerifier,
  isVerifier: true,
  fill: ({ draft: { turns }, context: opening }) => ({
    ...wholeCase(opening.kase),
    plan: planText(opening.plan),
    states: ownStatesText(opening.states, "tutor"),
    dialogue: historyText({ ...opening, turns }, (turn) => annotation(turn, turns.indexOf(turn) + 1)),
  }),
};
