import { describeExecution } from "../../cases/describe.ts";
import { OutsideError, Stopped } from "../../core/errors.ts";
import { afterStudent, type DialogueState, isFinished } from "../../tutoring/dialogue-state.ts";
import { outputText } from "../../tutoring/dialogue-text.ts";
import { executeTurn, type StudentAnswer } from "../../tutoring/student-turn.ts";
import { type Lesson, tutorAnswers } from "./lesson.ts";

/** What a person sends: a message, their whole new program, Python to try. With none, an unanswered turn is sent again. */
export interface Said {
  message?: string;
  code?: string | null;
  run?: string | null;
}

/** All that the person is to see. */
export type TutorEvent =
  | { kind: "opening"; case_id: string; problem: string; code: string; result: string }
  /** They sent a program, and it was run. */
  | { kind: "run"; code: string; result: string }
  /** They tried some Python or added prints, and this is what it showed. */
  | { kind: "experiment"; source: string; output: string }
  | { kind: "reply"; reply: string }
  /** The turn is kept, and goes with the next one. */
  | { kind: "unanswered"; reason: string };

export interface Conversation {
  dialogue: DialogueState;
  /** What the tutor still owes an answer to. */
  unanswered: StudentAnswer | null;
  stopped: string | null;
}

export interface ConversationContext extends Lesson {
  onEvent(event: TutorEvent): void;
}

const CODE_ALONE = "I changed my program.";
const RUN_ALONE = "I tried this.";

function joined(earlier: StudentAnswer | null, { message = "", code = null, run = null }: Said): StudentAnswer | null {
  const text = [earlier?.message ?? "", message.trim()].filter((binding) => binding !== "").join("\n");
  const program = code?.trim() ? code : (earlier?.code ?? null);
  const tried = run?.trim() ? run : earlier?.run;
  if (text === "" && program === null && !tried) return null;
  return { message: text || (program === null ? RUN_ALONE : CODE_ALONE), code: program, ...(tried && { run: tried }) };
}

/** The dialogue after a round, or why the tutor gave no answer. */
async function round(
  dialogue: DialogueState,
  turn: StudentAnswer,
  place: number,
  conversationContext: ConversationContext,
): Promise<DialogueState | string> {
  const { context, onEvent } = conversationContext;
  try {
    const { assessment, ...said } = await executeTurn(turn, dialogue, await context.sandbox());
    const awaitingTutor = afterStudent(dialogue, said, assessment);
    const result = describeExecution(dialogue.kase, awaitingTutor.assessment.execution);
    const { experiment } = said;
    if (turn.code !== null && !experiment?.program) onEvent({ kind: "run", code: awaitingTutor.code, result });
    if (experiment) onEvent({ kind: "experiment", source: experiment.source, output: outputText(experiment) });
    const after = await tutorAnswers(awaitingTutor, conversationContext, place);
    return typeof after === "string" ? `The tutor's answer couldn't be used. ${after}` : after;
  } catch (error) {
    // Before the first reply there is nothing to lose, and a wrong endpoint or key is better said at once.
    if (!(error instanceof OutsideError) || (error.fatal && dialogue.turns.length === 0)) throw error;
    return error.message;
  }
}

/** Goes on until the lesson is finished or the person has no more to say. Each turn is taken only when it is due. */
export async function converse(
  opening: DialogueState,
  student: Iterable<Said> | AsyncIterable<Said>,
  conversationContext: ConversationContext,
): Promise<Conversation> {
  const conversation: Conversation = { dialogue: opening, unanswered: null, stopped: null };
  let place = 0;
  try {
    for await (const said of student) {
      conversation.unanswered = joined(conversation.unanswered, said);
      if (conversation.unanswered === null) continue;
      const after = await round(conversation.dialogue, conversation.unanswered, ++place, conversationContext);
      if (typeof after === "string") {
        conversationContext.onEvent({ kind: "unanswered", reason: after });
        continue;
      }
      Object.assign(conversation, { dialogue: after, unanswered: null });
      conversationContext.onEvent({ kind: "reply", reply: after.turns.at(-1)?.tutor ?? "" });
      if (isFinished(after)) break;
    }
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    conversation.stopped = error.why === "budget" ? "The budget is spent." : "Interrupted.";
  }
  return conversation;
}
