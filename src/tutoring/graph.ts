// The tutoring method: a plan and a profile for each case, and then a dialogue for each learner variant.

import { lazyGraph, node } from "../engine/langgraph.ts";
import { type Drafts, type Loop, NO_DRAFTS, verifyDraft, writeDraft } from "../engine/refine.ts";
import type { TaskContext } from "../engine/task.ts";
import { rejectAttempt, resumeFrom, sendBack, verifyDialogue } from "./attempts.ts";
import type { PlanContext, ProfileContext } from "./checks/plan-checks.ts";
import type { Plan, Profile } from "./dialogue.ts";
import { isFinished } from "./dialogue-state.ts";
import type { DialogueGraphState, DialogueSetup } from "./graph-state.ts";
import { drawStates, verifyStudent, verifyTutor, writeStudent, writeTutor } from "./nodes.ts";
import { plannerBinding, profilerBinding } from "./writers.ts";

type Preparation<Draft> = { drafts: Drafts<Draft> };
type PreparationSetup<Context> = { loop: Loop<Context>; task: TaskContext };

const statusOf = ({ drafts }: Preparation<unknown>): string => drafts.status;

export const planGraph = lazyGraph<Preparation<Plan>, PreparationSetup<PlanContext>>(
  ({ Annotation, StateGraph, START, END }) => {
    const step = (advance: typeof writeDraft) =>
      node<Preparation<Plan>, PreparationSetup<PlanContext>>(async ({ drafts }, { loop, task }) => ({
        drafts: await advance(plannerBinding, loop, drafts, task),
      }));
    const afterDraft = { regenerate: "planner", accepted: END, failed: END } as const;
    return new StateGraph(Annotation.Root({ drafts: Annotation<Drafts<Plan>> }))
      .addNode("planner", step(writeDraft))
      .addNode("plan_verifier", step(verifyDraft))
      .addEdge(START, "planner")
      .addConditionalEdges("planner", statusOf, { ...afterDraft, verify: "plan_verifier" })
      .addConditionalEdges("plan_verifier", statusOf, afterDraft)
      .compile();
  },
);

export const profileGraph = lazyGraph<Preparation<Profile>, PreparationSetup<ProfileContext>>(
  ({ Annotation, StateGraph, START, END }) => {
    const profiler = node<Preparation<Profile>, PreparationSetup<ProfileContext>>(
      async ({ drafts }, { loop, task }) => ({ drafts: await writeDraft(profilerBinding, loop, drafts, task) }),
    );
    return new StateGraph(Annotation.Root({ drafts: Annotation<Drafts<Profile>> }))
      .addNode("profiler", profiler)
      .addEdge(START, "profiler")
      .addConditionalEdges("profiler", statusOf, { regenerate: "profiler", accepted: END, failed: END })
      .compile();
  },
);

const afterDraw = ({ canGoOn }: DialogueGraphState): string => (canGoOn ? "play" : "out_of_rounds");
const afterStudentDraft = ({ studentDrafts }: DialogueGraphState): string => studentDrafts.status;
const afterAttempt = ({ dialogueDrafts }: DialogueGraphState): string => dialogueDrafts.status;

function afterTutorDraft({ tutorDrafts, dialogue }: DialogueGraphState): string {
  if (tutorDrafts.status !== "accepted") return tutorDrafts.status;
  return isFinished(dialogue) ? "finish" : "next_round";
}

/** Rounds of student and tutor until the dialogue is finished. An attempt that fails goes back to the turn at fault. */
export const dialogueGraph = lazyGraph<DialogueGraphState, DialogueSetup>(({ Annotation, StateGraph, START, END }) => {
  const state = Annotation.Root({
    dialogue: Annotation<DialogueGraphState["dialogue"]>,
    draws: Annotation<DialogueGraphState["draws"]>,
    studentDrafts: Annotation<DialogueGraphState["studentDrafts"]>,
    tutorDrafts: Annotation<DialogueGraphState["tutorDrafts"]>,
    dialogueDrafts: Annotation<DialogueGraphState["dialogueDrafts"]>,
    firstTurnAttempt: Annotation<number>,
    isFirstTurnFaulted: Annotation<boolean>,
    maxRounds: Annotation<number>,
    canGoOn: Annotation<boolean>,
  });
  const fromStudent = { regenerate: "student", accepted: "tutor", failed: "reject_attempt" } as const;
  const fromTutor = {
    regenerate: "tutor",
    next_round: "draw",
    finish: "dialogue_verifier",
    failed: "reject_attempt",
  } as const;
  return new StateGraph(state)
    .addNode("draw", node(drawStates))
    .addNode("student", node(writeStudent))
    .addNode("student_verifier", node(verifyStudent))
    .addNode("tutor", node(writeTutor))
    .addNode("tutor_verifier", node(verifyTutor))
    .addNode("dialogue_verifier", node(verifyDialogue))
    .addNode("reject_attempt", node(rejectAttempt))
    .addEdge(START, "draw")
    .addConditionalEdges("draw", afterDraw, { play: "student", out_of_rounds: "reject_attempt" })
    .addConditionalEdges("student", afterStudentDraft, { ...fromStudent, verify: "student_verifier" })
    .addConditionalEdges("student_verifier", afterStudentDraft, fromStudent)
    .addConditionalEdges("tutor", afterTutorDraft, { ...fromTutor, verify: "tutor_verifier" })
    .addConditionalEdges("tutor_verifier", afterTutorDraft, fromTutor)
    .addConditionalEdges("dialogue_verifier", afterAttempt, { regenerate: "draw", accepted: END, failed: END })
    .addConditionalEdges("reject_attempt", afterAttempt, { regenerate: "draw", failed: END })
    .compile();
});

export function runDialogue(
  dialogue: DialogueGraphState["dialogue"],
  maxRounds: number,
  setup: DialogueSetup,
): Promise<DialogueGraphState> {
  const first = { draws: [], firstTurnAttempt: 1, isFirstTurnFaulted: false, maxRounds, canGoOn: true };
  const start = setup.redo ? sendBack(dialogue, setup.redo) : resumeFrom(dialogue, dialogue.turns, NO_DRAFTS);
  return dialogueGraph.run({ ...first, ...start }, setup);
}
