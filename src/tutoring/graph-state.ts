// What the dialogue graph's nodes read and write, and what they depend on.

import type { RejectedDraft } from "../core/records.ts";
import type { Redo } from "../engine/redo.ts";
import type { DraftKind, Drafts, Writer } from "../engine/refine.ts";
import type { TaskContext } from "../engine/task.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { StudentContext } from "./checks/student-checks.ts";
import type { TutorContext, TutorTurn } from "./checks/tutor-checks.ts";
import type { Draw, Profile, Turn } from "./dialogue.ts";
import type { DialogueState } from "./dialogue-state.ts";
import type { Learner } from "./learner.ts";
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

export type Update = Partial<DialogueGraphState>;

export const attemptNumber = ({ dialogueDrafts }: DialogueGraphState): number => dialogueDrafts.rejected.length + 1;
