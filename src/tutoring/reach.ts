import type { Step } from "./dialogue.ts";
import { type DialogueState, openSteps } from "./dialogue-state.ts";

/**
 * The open repair steps that the conversation has led to: the active step, one whose groundwork (the conceptual
 * steps just before it) is done, or one whose last piece of groundwork is active in a dialogue that is under way.
 */
export function reachedRepairs(dialogue: DialogueState): Step[] {
  const open = openSteps(dialogue);
  const [active] = open;
  let groundwork: Step[] = [];
  return dialogue.plan.steps.filter((step) => {
    if (step.kind === "conceptual") {
      groundwork.push(step);
      return false;
    }
    const before = groundwork;
    groundwork = [];
    if (!open.includes(step)) return false;
    if (step === active) return true;
    const missing = before.filter((earlier) => open.includes(earlier));
    if (missing.length === 0) return before.length > 0;
    return missing.length === 1 && missing[0] === active && dialogue.demonstrated.length > 0;
  });
}

/** The ids of the bugs that the student may repair now, or "all" where the plan singles out none. */
export function reachedBugs(dialogue: DialogueState): number[] | "all" {
  if (openSteps(dialogue).every(({ kind }) => kind !== "repair")) return "all";
  const reached = reachedRepairs(dialogue);
  if (reached.some(({ bugs }) => bugs.length === 0)) return "all";
  return reached.flatMap(({ bugs }) => bugs);
}
