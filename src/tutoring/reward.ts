// What a tutor's reply is worth, with no model. `score` reports it, and a trainer can learn from it.

import { tutor } from "../../agents/tutor.ts";
import { assess } from "../cases/assess.ts";
import type { AdmittedCase } from "../cases/case.ts";
import type { Finding } from "../core/records.ts";
import { type CheckModes, modeOf, runChecks } from "../engine/checks.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { namesSomething, repeatsEarlier } from "./checks/grounding.ts";
import { EXECUTED_CHECKS, REPLY_CHECKS, type TutorTurn } from "./checks/tutor-checks.ts";
import { type AwaitingTutor, afterStudent, openingState } from "./dialogue-state.ts";
import { advances, answerWith } from "./states.ts";

/** What a reply answers. */
export interface TutoringItem {
  dialogue: AwaitingTutor;
  /** A record's state and decisions. With them the reply is a whole completion, and without, what the tutor says. */
  taught?: Pick<TutorTurn, "state" | "decisions">;
}

export interface TutorReward {
  /** From 0 to 1. */
  total: number;
  /** Why it isn't higher. */
  findings: Finding[];
}

/**
 * What each kind of finding leaves of the reward. They multiply, and an empty or repeated question keeps less than a
 * real one with every lesser fault, so that saying nothing is never the safe way to earn.
 */
const KEPT: Record<string, number> = {
  format: 0,
  no_leak: 0,
  no_false_statement: 0,
  names_something: 0.25,
  reply_is_new: 0.25,
  state_is_read: 0.75,
  decisions_match: 0.75,
  one_question: 0.8,
  reply_cites_nothing_hidden: 0.8,
};

const MAX_REPLY_LENGTH = 20_000;

/** A case with no record behind it: all that the student has said, and their latest program. */
export async function itemOfCase(
  kase: AdmittedCase,
  { student, code }: { student: string; code: string | null },
  sandbox: Sandbox,
): Promise<TutoringItem> {
  const assessment = code === null ? null : await assess(kase, code, sandbox);
  return {
    dialogue: afterStudent(openingState(kase, { summary: "", steps: [] }), { message: student, code }, assessment),
  };
}

export function turnIn(completion: string, { dialogue, taught }: TutoringItem): TutorTurn | null {
  if (!taught) return { state: "start", decisions: [], reply: completion };
  try {
    return answerWith<TutorTurn>(tutor.output, dialogue.states).parse(JSON.parse(completion));
  } catch {
    return null;
  }
}

function againstRecord(turn: TutorTurn, { taught }: TutoringItem): Finding[] {
  if (!taught) return [];
  const listed = ({ decisions }: Pick<TutorTurn, "decisions">): string =>
    decisions
      .toSorted((a, b) => a.step - b.step)
      .map(({ step, demonstrated }) => `step ${step} ${demonstrated ? "demonstrated" : "open"}`)
      .join(", ") || "none";
  const isRead = turn.state === taught.state || (advances(turn.state) && advances(taught.state));
  return [
    ...(isRead ? [] : [{ check: "state_is_read", message: `The state is ${taught.state}, not ${turn.state}.` }]),
    ...(listed(turn) === listed(taught)
      ? []
      : [{ check: "decisions_match", message: `The record's decisions are: ${listed(taught)}.` }]),
  ];
}

function ofSubstance(reply: string, { dialogue }: TutoringItem): Finding[] {
  const repeated = { check: "reply_is_new", message: "The reply repeats an earlier message." };
  const empty = {
    check: "names_something",
    message: "The reply names nothing from the program, the tests or the student's message.",
  };
  return [...(repeatsEarlier(reply, dialogue) ? [repeated] : []), ...(namesSomething(reply, dialogue) ? [] : [empty])];
}

const unusable = (message: string): TutorReward => ({ total: 0, findings: [{ check: "format", message }] });

/** A check that `modes` turns off isn't run, and one that only records costs nothing. */
export async function tutorReward(
  item: TutoringItem,
  completion: string,
  sandbox: Sandbox,
  modes: CheckModes = {},
): Promise<TutorReward> {
  const { dialogue, taught } = item;
  const turn = turnIn(completion, item);
  if (turn === null) return unusable("The completion is not one JSON object with a state, decisions and a reply.");
  if (turn.reply.trim() === "") return unusable("The reply is empty.");
  if (turn.reply.length > MAX_REPLY_LENGTH) return unusable("The reply is too long to be a tutor's turn.");
  // With no plan, nothing says whether a dialogue whose tests pass is over.
  const isOpenEnded = !taught && dialogue.assessment.execution.passed;
  const checks = [...EXECUTED_CHECKS, ...REPLY_CHECKS.filter(({ name }) => !isOpenEnded || name !== "one_question")];
  const context = { dialogue, state: taught?.state ?? turn.state, sandbox, verifierDecides: false };
  const findings = [
    ...(await runChecks(checks, { ...turn, ...taught }, context, modes)),
    ...ofSubstance(turn.reply, item),
    ...againstRecord(turn, item),
  ].filter(({ check }) => modeOf(modes, check) !== "off");
  const charged = [...new Set(findings.map(({ check }) => check))].filter((check) => modeOf(modes, check) === "on");
  return { total: Number(charged.reduce((total, check) => total * (KEPT[check] ?? 1), 1).toFixed(4)), findings };
}
