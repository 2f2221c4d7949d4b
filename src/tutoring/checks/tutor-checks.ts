import { findLeaks } from "../../cases/leak.ts";
import type { RejectedDraft } from "../../core/records.ts";
import type { Check } from "../../engine/checks.ts";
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

const replyKeepsFixBack: TutorCheck = {
  name: "no_leak",
  version: 1,
  async run({ reply }, { dialogue, sandbox }) {
    if (dialogue.assessment.execution.passed) return [];
    const leaks = await findLeaks(
      dialogue.kase,
      { reply, code: dialogue.code, studentText: studentTextOf(dialogue) },
      sandbox,
    );
    return leaks.map(({ by, fragment }) => {
      const proof = by === "match" ? "is a fix" : "mends the program when it is put in, and is a fix";
      return `\`${fragment}\` ${proof} that the student hasn't found. Ask what leads them to it.`;
    });
  },
};

const replyCitesNothingHidden: TutorCheck = {
  name: "reply_cites_nothing_hidden",
  version: 1,
  run: ({ reply }, { dialogue }) =>
    citesHiddenSources(reply, `${dialogue.kase.problem}\n${dialogue.code}\n${studentTextOf(dialogue)}`),
};

export const TUTOR_CHECKS = [
  stateIsRead,
  everyStepIsDecided,
  stateAllowsProgress,
  repairsMatchExecution,
  replyAsksOneQuestion,
  replyIsNew,
  replyKeepsFixBack,
  replyCitesNothingHidden,
];
