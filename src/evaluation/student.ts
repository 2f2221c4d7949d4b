import type { Step } from "../tutoring/dialogue.ts";
import { type DialogueState, openSteps, repairStatus, replay } from "../tutoring/dialogue-state.ts";
import type { StudentSpec } from "../tutoring/graph-state.ts";
import { phaseOf } from "../tutoring/offline/focus.ts";
import { reachedBugs } from "../tutoring/reach.ts";
import { advances } from "../tutoring/states.ts";
import { studentBinding } from "../tutoring/writers.ts";
import { NO_PLAN } from "./deployed.ts";

/** After this many right answers to one step, the student moves on whether the tutor marks it or not. */
const ANSWERS_TO_MOVE_ON = 2;

const REPAIR_ONE =
  "Answer the tutor, and send your program with the change made. Mend only the fault that the conversation has " +
  "come to, and undo any wrong attempt.";

/** Where execution can speak of a repair, the student goes by it, and elsewhere by the tutor or by how often they have answered. */
function progressOf(dialogue: DialogueState, answered: ReadonlyMap<number, number>): number[] {
  const isDone = (step: Step): boolean => {
    const status = step.kind === "repair" && step.bugs.length > 0 ? repairStatus(step, dialogue.assessment) : "unknown";
    if (status !== "unknown") return status === "repaired";
    return dialogue.demonstrated.includes(step.id) || (answered.get(step.id) ?? 0) >= ANSWERS_TO_MOVE_ON;
  };
  return dialogue.plan.steps.filter(isDone).map(({ id }) => id);
}

/**
 * The lesson as the student goes by it. An unchecked tutor may never mark a step, or mark a repair that wasn't made.
 * A student who took its word would then be stuck, or fail for the tutor's fault.
 */
function viewOf(dialogue: DialogueState): DialogueState {
  // Every tutor gets the same first turn.
  if (dialogue.turns.length === 0) return { ...dialogue, plan: NO_PLAN };
  if (dialogue.assessment.execution.passed) return dialogue;
  const answered = new Map<number, number>();
  for (const { turn, before } of replay(dialogue.kase, dialogue)) {
    const [active] = openSteps({ plan: dialogue.plan, demonstrated: progressOf(before, answered) });
    if (active && advances(turn.state)) answered.set(active.id, (answered.get(active.id) ?? 0) + 1);
  }
  return { ...dialogue, demonstrated: progressOf(dialogue, answered) };
}

/** With no plan, or one that names no bugs, the conversation decides which fault is mended, and one goes at a time. */
export const matchedStudent: Omit<StudentSpec, "attempts"> = {
  view: viewOf,
  writer: {
    ...studentBinding,
    fill(context) {
      const { dialogue, state } = context;
      const isDue = advances(state) && !dialogue.assessment.execution.passed && phaseOf(dialogue) === "repair";
      const isUnnamed = reachedBugs(dialogue) === "all" && !dialogue.kase.evidence.rewrite;
      return { ...studentBinding.fill(context), ...(isDue && isUnnamed && { code_rule: REPAIR_ONE }) };
    },
  },
};
