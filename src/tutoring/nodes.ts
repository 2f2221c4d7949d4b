// The nodes that play a round of a dialogue. graph.ts says which follows which.

import { NO_CLAIMS } from "../cases/claims.ts";
import type { RejectedDraft } from "../core/records.ts";
import { reviewFinding, withNote } from "../engine/redo.ts";
import { type Drafts, feedbackOn, type Loop, verifyDraft, writeDraft } from "../engine/refine.ts";
import type { StudentContext } from "./checks/student-checks.ts";
import { demonstratedBy, type TutorContext, type TutorTurn } from "./checks/tutor-checks.ts";
import { studentContext, tutorContext } from "./contexts.ts";
import type { Turn } from "./dialogue.ts";
import { type AwaitingTutor, afterStudent, afterTurn, unprovenAmong } from "./dialogue-state.ts";
import { type Drawing, drawAhead, isDoomed, stateAt } from "./draws.ts";
import { attemptNumber, type DialogueGraphState, type DialogueSetup, type Update } from "./graph-state.ts";
import type { State } from "./states.ts";
import type { ExecutedTurn } from "./student-turn.ts";

interface Round {
  attempt: number;
  round: number;
  state: State;
  earlierAttempt: RejectedDraft | undefined;
}

/** Comes before every round, and calls no model. */
export function drawStates(now: DialogueGraphState, { task, item, learner, recover }: DialogueSetup): Update {
  const { dialogue, maxRounds } = now;
  const drawing: Drawing = { learner, seed: task.agents.seed, item, maxRounds, recover };
  const draws = drawAhead(dialogue, now.draws, attemptNumber(now), drawing);
  return { draws, canGoOn: dialogue.turns.length < maxRounds && !(recover && isDoomed(dialogue, draws)) };
}

function roundOf(now: DialogueGraphState, { task, redo }: DialogueSetup): Round {
  const round = now.dialogue.turns.length + 1;
  const state = stateAt(now.draws, round) as State;
  const earlierAttempt = withNote(feedbackOn(now.dialogueDrafts, task), redo && reviewFinding(redo));
  return { attempt: attemptNumber(now), round, state, earlierAttempt };
}

function studentLoop(now: DialogueGraphState, setup: DialogueSetup): Loop<StudentContext> {
  const { task, sandbox, item, profile, student } = setup;
  const { attempt, round, state, earlierAttempt } = roundOf(now, setup);
  const dialogue = student.view?.(now.dialogue) ?? now.dialogue;
  const given = {
    dialogue,
    state,
    profile,
    sandbox,
    earlierAttempt: round > 1 || now.isFirstTurnFaulted ? earlierAttempt : undefined,
  };
  const place = `${round === 1 ? now.firstTurnAttempt : attempt}/${round}/student`;
  return { item, place, attempts: student.attempts, context: studentContext(given, task) };
}

export async function writeStudent(now: DialogueGraphState, setup: DialogueSetup): Promise<Update> {
  const { student, task } = setup;
  return { studentDrafts: await writeDraft(student.writer, studentLoop(now, setup), now.studentDrafts, task) };
}

export async function verifyStudent(now: DialogueGraphState, setup: DialogueSetup): Promise<Update> {
  const { student, task } = setup;
  return { studentDrafts: await verifyDraft(student.writer, studentLoop(now, setup), now.studentDrafts, task) };
}

function tutorLoop(now: DialogueGraphState, setup: DialogueSetup): Loop<TutorContext> {
  const { task, sandbox, tutor } = setup;
  const { attempt, round, state, earlierAttempt } = roundOf(now, setup);
  const { assessment, ...said } = now.studentDrafts.draft as ExecutedTurn;
  const dialogue = afterStudent(now.dialogue, said, assessment);
  const context = tutorContext({ dialogue, state, sandbox, earlierAttempt }, task);
  return { item: tutor.item ?? setup.item, place: `${attempt}/${round}/tutor`, attempts: tutor.attempts, context };
}

/** A round as it is kept, but for the drafts behind it. `state` is the one that its record teaches. */
export function turnOf(dialogue: AwaitingTutor, state: State, answer: TutorTurn): Turn {
  const demonstrated = demonstratedBy(answer, dialogue);
  return {
    state,
    student: dialogue.said.message,
    code: dialogue.said.code,
    execution: dialogue.said.code === null ? null : dialogue.assessment.execution,
    experiment: dialogue.said.experiment ?? null,
    bugs: dialogue.assessment.bugs,
    reopened: dialogue.reopened,
    predicted_state: answer.state,
    demonstrated,
    decided_by_verifier: unprovenAmong(demonstrated, dialogue),
    tutor: answer.reply.trim(),
    claims: answer.claims ?? NO_CLAIMS,
    rejected_student: [],
    rejected_tutor: [],
    recorded: [],
  };
}

/** The tutor's accepted turn ends the round. */
function withTutorDrafts(
  { studentDrafts }: DialogueGraphState,
  { dialogue, state }: TutorContext,
  tutorDrafts: Drafts<TutorTurn>,
): Update {
  if (tutorDrafts.status !== "accepted") return { tutorDrafts };
  const turn = {
    ...turnOf(dialogue, state, tutorDrafts.draft),
    rejected_student: studentDrafts.rejected,
    rejected_tutor: tutorDrafts.rejected,
    recorded: [...studentDrafts.recorded, ...tutorDrafts.recorded],
  };
  return { tutorDrafts, dialogue: afterTurn(dialogue, turn) };
}

export async function writeTutor(now: DialogueGraphState, setup: DialogueSetup): Promise<Update> {
  const loop = tutorLoop(now, setup);
  return withTutorDrafts(now, loop.context, await writeDraft(setup.tutor.writer, loop, now.tutorDrafts, setup.task));
}

export async function verifyTutor(now: DialogueGraphState, setup: DialogueSetup): Promise<Update> {
  const loop = tutorLoop(now, setup);
  return withTutorDrafts(now, loop.context, await verifyDraft(setup.tutor.writer, loop, now.tutorDrafts, setup.task));
}
