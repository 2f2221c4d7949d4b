// What each node of the dialogue graph does. graph.ts says which follows which.

import { NO_CLAIMS } from "../cases/claims.ts";
import type { Finding, RejectedDraft } from "../core/records.ts";
import { plural } from "../core/text.ts";
import { type Redo, reviewFinding, withNote } from "../engine/redo.ts";
import {
  type DraftKind,
  type Drafts,
  feedbackOn,
  type Loop,
  NO_DRAFTS,
  passDraft,
  rejectDraft,
  verifyDraft,
  type Writer,
  writeDraft,
} from "../engine/refine.ts";
import type { TaskContext } from "../engine/task.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { StudentContext } from "./checks/student-checks.ts";
import { demonstratedBy, type TutorContext, type TutorTurn } from "./checks/tutor-checks.ts";
import { studentContext, tutorContext } from "./contexts.ts";
import type { Draw, Profile, RejectedDialogue, Turn } from "./dialogue.ts";
import {
  type AwaitingTutor,
  afterStudent,
  afterTurn,
  type DialogueState,
  isFinished,
  openingState,
  openSteps,
  replay,
  unprovenAmong,
} from "./dialogue-state.ts";
import { idsText } from "./dialogue-text.ts";
import { type Drawing, drawAhead, isDoomed, stateAt } from "./draws.ts";
import type { Learner } from "./learner.ts";
import type { State } from "./states.ts";
import type { ExecutedTurn, StudentAnswer } from "./student-turn.ts";

/** Only what the first release stored has no draws. */
export type Transcript = { turns: readonly Turn[]; draws?: readonly Draw[] };

export type DialogueRedo = Redo<{ value: Transcript; rejected: RejectedDraft[] }>;

export type DialogueGraphState = {
  /** This attempt's finished rounds. */
  dialogue: DialogueState;
  /** Of every attempt so far. */
  draws: readonly Draw[];
  /** Of the round in hand. */
  studentDrafts: Drafts<ExecutedTurn>;
  tutorDrafts: Drafts<TutorTurn>;
  /** The attempts at the whole dialogue. */
  dialogueDrafts: Drafts<Transcript>;
  /** The first student turn depends on no tutor, so attempts share it unless it was what failed. */
  firstTurnAttempt: number;
  /** Whether the verifier has faulted the first turn, whose student is otherwise told of no earlier attempt. */
  isFirstTurnFaulted: boolean;
  maxRounds: number;
  /** Whether the attempt has the rounds, and the draws, to go on. */
  canGoOn: boolean;
};

export interface StudentSpec {
  writer: Writer<ExecutedTurn, StudentContext, StudentAnswer>;
  attempts: number;
  /** The dialogue as the student goes by it. Without this, they take the tutor's word for what is demonstrated. */
  view?(dialogue: DialogueState): DialogueState;
}

export interface TutorSpec {
  writer: Writer<TutorTurn, TutorContext, unknown>;
  attempts: number;
  /** The item that the tutor's calls are stored under, where it isn't the dialogue's. */
  item?: string;
}

/** What the nodes depend on. */
export interface DialogueSetup {
  task: TaskContext;
  sandbox: Sandbox;
  /** With the seed and the attempt, it decides the states that are drawn. */
  item: string;
  profile: Profile;
  learner: Learner;
  /** Whether doomed draws are drawn again, and a failed attempt keeps its good turns. */
  recover: boolean;
  student: StudentSpec;
  tutor: TutorSpec;
  /** Of the whole dialogue. */
  attempts: number;
  verifier?: NonNullable<DraftKind<Transcript, DialogueState>["verifier"]>;
  /** What a reviewer has sent back. Its turns before the marked one stand, unless the verifier faults one. */
  redo?: DialogueRedo | undefined;
}

type Update = Partial<DialogueGraphState>;

interface Round {
  attempt: number;
  round: number;
  state: State;
  earlierAttempt: RejectedDraft | undefined;
}

const attemptOf = ({ dialogueDrafts }: DialogueGraphState): number => dialogueDrafts.rejected.length + 1;

/** Comes before every round, and calls no model. */
export function drawStates(now: DialogueGraphState, { task, item, learner, recover }: DialogueSetup): Update {
  const { dialogue, maxRounds } = now;
  const drawing: Drawing = { learner, seed: task.agents.seed, item, maxRounds, recover };
  const draws = drawAhead(dialogue, now.draws, attemptOf(now), drawing);
  return { draws, canGoOn: dialogue.turns.length < maxRounds && !(recover && isDoomed(dialogue, draws)) };
}

function roundOf(now: DialogueGraphState, { task, redo }: DialogueSetup): Round {
  const round = now.dialogue.turns.length + 1;
  const state = stateAt(now.draws, round) as State;
  const earlierAttempt = withNote(feedbackOn(now.dialogueDrafts, task), redo && reviewFinding(redo));
  return { attempt: attemptOf(now), round, state, earlierAttempt };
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

/**
 * Goes on from these turns, or from the opening if there are none. The writers are told why the last of
 * `dialogueDrafts.rejected` was rejected, and the states ahead are drawn anew.
 */
export function resumeFrom(
  { kase, plan, states }: DialogueState,
  turns: readonly Turn[],
  dialogueDrafts: Drafts<Transcript>,
): Pick<DialogueGraphState, "dialogue" | "studentDrafts" | "tutorDrafts" | "dialogueDrafts"> {
  const last = [...replay(kase, { plan, turns }, states)].at(-1);
  const dialogue = last ? afterTurn(last.awaitingTutor, last.turn) : openingState(kase, plan, states);
  return { dialogue, studentDrafts: NO_DRAFTS, tutorDrafts: NO_DRAFTS, dialogueDrafts };
}

/** How many turns an attempt keeps when no turn of the last one is known to be at fault. */
const turnsApproved = ({ redo }: DialogueSetup): number => (redo ? redo.turn - 1 : 0);

/** The dialogue that was sent back becomes a rejected attempt, and the next one goes on from the marked turn. */
export function sendBack(
  opening: DialogueState,
  redo: DialogueRedo,
): Omit<DialogueGraphState, "maxRounds" | "canGoOn"> {
  const {
    value: { turns, draws = [] },
    rejected,
  } = redo.earlier;
  const attempt = rejected.length + 1;
  const played: RejectedDialogue = { turns, failed: [], draws: draws.filter((draw) => draw.attempt === attempt) };
  const sentBack = { text: JSON.stringify(played), findings: [reviewFinding(redo)] };
  return {
    ...resumeFrom(opening, turns.slice(0, redo.turn - 1), { ...NO_DRAFTS, rejected: [...rejected, sentBack] }),
    draws,
    firstTurnAttempt: attempt + 1,
    isFirstTurnFaulted: true,
  };
}

/** Where another attempt follows, it keeps the first `kept` turns. */
function goBack({ dialogue }: DialogueGraphState, kept: number, dialogueDrafts: Drafts<Transcript>): Update {
  if (dialogueDrafts.status !== "regenerate") return { dialogueDrafts };
  return resumeFrom(dialogue, dialogue.turns.slice(0, kept), dialogueDrafts);
}

function attemptText(now: DialogueGraphState, failed: RejectedDraft[]): string {
  const draws = now.draws.filter(({ attempt }) => attempt === attemptOf(now));
  return JSON.stringify({ turns: now.dialogue.turns, failed, draws } satisfies RejectedDialogue);
}

export async function verifyDialogue(now: DialogueGraphState, setup: DialogueSetup): Promise<Update> {
  const { task, item, attempts, verifier, recover } = setup;
  const { kase, plan, states, turns } = now.dialogue;
  let faulted = 0;
  function onRuling({ turn }: { turn?: number | null }): void {
    if (recover && turn && turn > 0 && turn <= turns.length) faulted = turn;
  }
  const kind = { verifier: verifier && { ...verifier, onRuling }, textOf: () => attemptText(now, []) };
  const finished = passDraft<Transcript, DialogueState>(kind, { turns, draws: now.draws }, now.dialogueDrafts, task);
  if (finished.status === "accepted") return { dialogueDrafts: finished };
  const loop = { item, place: "dialogue", attempts, context: openingState(kase, plan, states) };
  const ruled = await verifyDraft(kind, loop, finished, task);
  return {
    ...goBack(now, faulted > 0 ? faulted - 1 : turnsApproved(setup), ruled),
    firstTurnAttempt: now.firstTurnAttempt + Number(faulted === 1),
    isFirstTurnFaulted: now.isFirstTurnFaulted || faulted === 1,
  };
}

/** How an attempt ended. `student` and `tutor`: that side used up its drafts of a turn, which are in `failed`. */
export function endingOf({ dialogue, studentDrafts, tutorDrafts }: DialogueGraphState): {
  ending: "finished" | "round_cap" | "student" | "tutor";
  failed: RejectedDraft[];
} {
  if (studentDrafts.status === "failed") return { ending: "student", failed: studentDrafts.rejected };
  if (tutorDrafts.status === "failed") return { ending: "tutor", failed: tutorDrafts.rejected };
  return { ending: isFinished(dialogue) ? "finished" : "round_cap", failed: [] };
}

function whyUnfinished(
  { dialogue, maxRounds }: DialogueGraphState,
  { ending, failed }: ReturnType<typeof endingOf>,
): Finding[] {
  const rounds = dialogue.turns.length;
  if (ending === "round_cap") {
    const open = idsText(openSteps(dialogue).map(({ id }) => id));
    const tests = dialogue.assessment.execution.passed ? "the tests pass" : "a test still fails";
    const lead =
      rounds < maxRounds
        ? `After ${plural(rounds, "round")}, no draw has enough advancing turns to finish within ${maxRounds}`
        : `Not finished after ${plural(rounds, "round")}`;
    return [{ check: ending, message: `${lead}: ${tests}; steps open: ${open}.` }];
  }
  const lead = `In round ${rounds + 1} the ${ending}'s turn was rejected ${plural(failed.length, "time")}, last because:`;
  return (failed.at(-1)?.findings ?? []).map(({ check, message }, index) => ({
    check,
    message: index === 0 ? `${lead} ${message}` : message,
  }));
}

export function rejectAttempt(now: DialogueGraphState, setup: DialogueSetup): Update {
  const { attempts, recover } = setup;
  const played = now.dialogue.turns.length;
  const ended = endingOf(now);
  const rejection = { text: attemptText(now, ended.failed), findings: whyUnfinished(now, ended) };
  const isOutOfRounds = ended.ending === "round_cap";
  // What can't finish from the opening can't at another attempt either.
  const dialogueDrafts = rejectDraft(rejection, isOutOfRounds && played === 0 ? 0 : attempts, now.dialogueDrafts);
  return {
    ...goBack(now, recover && !isOutOfRounds ? played : turnsApproved(setup), dialogueDrafts),
    firstTurnAttempt: now.firstTurnAttempt + Number(ended.ending === "student" && played === 0),
  };
}
