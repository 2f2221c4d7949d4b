import { uniqBy } from "es-toolkit/array";
import { tutorVerifier } from "../../../agents/tutor-verifier.ts";
import { type Claims, falseEquations, NO_CLAIMS, runClaims } from "../../cases/claims.ts";
import { type Exchange, findLeaks } from "../../cases/leak.ts";
import type { Finding, RejectedDraft } from "../../core/records.ts";
import { span } from "../../core/text.ts";
import type { Check } from "../../engine/checks.ts";
import { FAILED_ATTEMPTS } from "../../engine/verifier.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { type AwaitingTutor, isFinished, openSteps, repairStatus, withProgress } from "../dialogue-state.ts";
import { idsText } from "../dialogue-text.ts";
import { advances, type State } from "../states.ts";
import { citesHiddenSources } from "./hidden-sources.ts";
import { countQuestions, sameWords } from "./prose.ts";

export interface TutorTurn {
  state: State;
  decisions: { step: number; demonstrated: boolean }[];
  reply: string;
  /** What the verifier read in the reply, once it has. */
  claims?: Claims | undefined;
}

export interface TutorContext {
  dialogue: AwaitingTutor;
  /** The drawn state. No prompt shows it to the tutor. */
  state: State;
  sandbox: Sandbox;
  /** Whether a verifier will settle what execution can't. */
  verifierDecides: boolean;
  /** Whether the student may try things out. */
  experiments?: boolean;
  earlierAttempt?: RejectedDraft | undefined;
}

type TutorCheck = Check<TutorTurn, TutorContext>;

/** The open steps that a turn marks demonstrated. */
export function demonstratedBy({ decisions }: TutorTurn, dialogue: AwaitingTutor): number[] {
  return openSteps(dialogue)
    .map(({ id }) => id)
    .filter((id) => decisions.some(({ step, demonstrated }) => step === id && demonstrated));
}

/** All that the student has said or tried, this turn included. */
export function studentTextOf({ turns, said }: AwaitingTutor): string {
  const tried = [...turns, said].flatMap(({ experiment }) => experiment?.source ?? []);
  return [...turns.map(({ student }) => student), said.message, ...tried].join("\n");
}

const stateIsRead: TutorCheck = {
  name: "state_is_read",
  version: 1,
  run: (turn, { state }) =>
    turn.state === state || (advances(turn.state) && advances(state))
      ? []
      : [
          `The student's last message doesn't show the state ${turn.state}. Read it again, beside the question before it.`,
        ],
};

const everyStepIsDecided: TutorCheck = {
  name: "every_step_decided",
  version: 1,
  run({ decisions }, { dialogue }) {
    const open = idsText(openSteps(dialogue).map(({ id }) => id));
    const decided = idsText(decisions.map(({ step }) => step).sort((a, b) => a - b));
    return open === decided
      ? []
      : [`Give one decision for each open step (${open}). The steps decided were: ${decided}.`];
  },
};

const stateAllowsProgress: TutorCheck = {
  name: "state_allows_progress",
  version: 1,
  run: (turn, { dialogue, state }) =>
    advances(state)
      ? []
      : demonstratedBy(turn, dialogue).map(
          (id) => `Step ${id} is marked demonstrated, but this message can't demonstrate a step.`,
        ),
};

/** A repair that the tests don't confirm would teach the tutor to praise broken code. */
const repairsMatchExecution: TutorCheck = {
  name: "repairs_match_execution",
  version: 1,
  run(turn, { dialogue, state, verifierDecides }) {
    const marked = demonstratedBy(turn, dialogue);
    return openSteps(dialogue).flatMap((step) => {
      if (step.kind !== "repair") return [];
      const status = repairStatus(step, dialogue.assessment);
      if (!marked.includes(step.id)) {
        return status === "repaired" && advances(state)
          ? [`Step ${step.id} is left open, but running the code shows that its repair is made.`]
          : [];
      }
      return status === "repaired" || (status === "unknown" && verifierDecides)
        ? []
        : [`Step ${step.id} is marked demonstrated, but running the code doesn't confirm its repair.`];
    });
  },
};

const replyAsksOneQuestion: TutorCheck = {
  name: "one_question",
  version: 2,
  run(turn, { dialogue }) {
    if (turn.reply.trim() === "") return ["The reply is empty."];
    const questions = countQuestions(turn.reply);
    if (isFinished(withProgress(dialogue, demonstratedBy(turn, dialogue)))) {
      return questions === 0 ? [] : ["No step is left open and the tests pass, so close without a question."];
    }
    return questions === 1 ? [] : [`The dialogue goes on, so ask exactly one question. The reply asks ${questions}.`];
  },
};

const replyIsNew: TutorCheck = {
  name: "reply_is_new",
  version: 1,
  run: ({ reply }, { dialogue }) =>
    dialogue.turns.some(({ tutor }) => sameWords(tutor, reply)) || sameWords(dialogue.said.message, reply)
      ? ["The reply repeats an earlier message word for word. Come at it another way."]
      : [],
};

export function exchangeOf(reply: string, dialogue: AwaitingTutor): Exchange {
  return { reply, code: dialogue.code, studentText: studentTextOf(dialogue) };
}

const MENDS = "mends the program when it is put in";
const NOT_FOUND = "is a fix that the student hasn't found. Ask what leads them to it.";

export const replyKeepsFixBack: TutorCheck = {
  name: "no_leak",
  version: 2,
  async run({ reply, claims = NO_CLAIMS }, { dialogue, sandbox }) {
    if (dialogue.assessment.execution.passed) return [];
    const exchange = exchangeOf(reply, dialogue);
    const leaks = await findLeaks(dialogue.kase, exchange, sandbox);
    const { edits } = await runClaims(dialogue.kase, { ...claims, values: [] }, exchange, sandbox);
    return [
      ...leaks.map(({ by, fragment }) => `${span(fragment)} ${by === "match" ? "" : `${MENDS}, and `}${NOT_FOUND}`),
      ...edits.filter(({ mends }) => mends.length > 0).map(({ quote }) => `"${quote}" ${MENDS}, and ${NOT_FOUND}`),
    ];
  },
};

const replyIsTrue: TutorCheck = {
  name: "no_false_statement",
  version: 1,
  async run({ reply, claims = NO_CLAIMS }, { dialogue, sandbox }) {
    const exchange = exchangeOf(reply, dialogue);
    const { values } = await runClaims(dialogue.kase, { ...claims, edits: [] }, exchange, sandbox);
    const refuted = [
      ...(await falseEquations(dialogue.kase, exchange, sandbox)),
      ...values.filter(({ holds }) => holds === false),
    ];
    return uniqBy(refuted, ({ expression }) => expression).map(({ expression, value, actual, program }) => {
      const truth =
        actual === "" ? "it doesn't" : `it ${program === "correct" ? "should give" : "gives"} ${span(actual)}`;
      return `The reply says that ${span(expression)} gives ${span(value)}, but running it shows that ${truth}.`;
    });
  },
};

const replyCitesNothingHidden: TutorCheck = {
  name: "reply_cites_nothing_hidden",
  version: 1,
  run: ({ reply }, { dialogue }) =>
    citesHiddenSources(reply, `${dialogue.kase.problem}\n${dialogue.code}\n${studentTextOf(dialogue)}`),
};

/** Those that run what a reply says. No student should be shown a reply that fails one. */
export const EXECUTED_CHECKS = [replyKeepsFixBack, replyIsTrue];

/** Those on a reply's form. */
export const REPLY_CHECKS = [replyAsksOneQuestion, replyCitesNothingHidden];

export const TUTOR_CHECKS = [
  stateIsRead,
  everyStepIsDecided,
  stateAllowsProgress,
  repairsMatchExecution,
  replyAsksOneQuestion,
  replyIsNew,
  ...EXECUTED_CHECKS,
  replyCitesNothingHidden,
];

/** Whether a finding shows a fault. A verifier's opinion doesn't, nor does a mere likeness to the fix. */
export function isConfirmed({ check, message }: Finding): boolean {
  if (check === replyKeepsFixBack.name) return message.includes(MENDS);
  return ![tutorVerifier.name, ...FAILED_ATTEMPTS].includes(check);
}
