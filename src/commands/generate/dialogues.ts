import type { AdmittedCase } from "../../cases/case.ts";
import type { Decisions } from "../../corpus/reviews/decisions.ts";
import type { Runner } from "../../engine/runner.ts";
import type { UpcomingTask } from "../../engine/task.ts";
import { dialogueId } from "../../tutoring/dialogue.ts";
import { dialogueExpectation, preparationExpectation } from "../../tutoring/expectation.ts";
import type { Transcript } from "../../tutoring/graph-state.ts";
import type { TutoringSettings } from "../../tutoring/settings.ts";
import {
  DIALOGUE_BINDINGS,
  type DialogueInput,
  dialogueTask,
  planInput,
  planTask,
  playOf,
  profileInput,
  profileTask,
  tutoredPart,
  variantInput,
} from "../../tutoring/tasks.ts";
import type { Item } from "./items.ts";
import { itemOf } from "./items.ts";
import { settleReviewed } from "./redos.ts";

/** A case's tasks before any has run. The case is null while a model has yet to complete it. */
export function upcomingTasks(
  id: string,
  kase: AdmittedCase | null,
  tutoring: TutoringSettings,
  variants: readonly string[] = Object.keys(tutoring.variants),
): UpcomingTask[] {
  const range = tutoring.plan_steps;
  // A plan usually has a step to notice the failure, and for each bug one to understand it and one to repair it.
  const steps = Math.min(range.max, Math.max(range.min, 1 + 2 * (kase?.evidence.bugs.length ?? 1)));
  return [
    ...[planTask, profileTask].map((task) => ({ task, id, expected: preparationExpectation(task.bindings, kase) })),
    ...variants.map((variant) => ({
      task: dialogueTask,
      id: dialogueId(id, variant),
      expected: dialogueExpectation(DIALOGUE_BINDINGS, kase, { steps, ...playOf(variantInput(tutoring, variant)) }),
    })),
  ];
}

/** A case's plan and profile, and then one dialogue for each of `variants`, which share them. */
export function makeDialogues(
  admitted: AdmittedCase,
  runner: Runner,
  settings: TutoringSettings,
  decisions: Decisions,
  report: (id: string, item: Item) => void,
  variants: readonly string[],
): Promise<void> {
  const kase = tutoredPart(admitted);
  const upcoming = upcomingTasks(kase.id, kase, settings, variants);
  return runner.holding(upcoming, async () => {
    const [plan, profile] = await Promise.all([
      runner.settle(planTask, kase.id, planInput(kase, settings)),
      runner.settle(profileTask, kase.id, profileInput(kase, settings)),
    ]);
    const statuses = [plan.status, profile.status];
    if (statuses.includes("unfinished") && !statuses.includes("rejected")) {
      await runner.foresee(upcoming.filter(({ task }) => task === dialogueTask));
    }
    const dialogues = variants.map(async (variant) => {
      const id = dialogueId(kase.id, variant);
      if (plan.status !== "accepted") return report(id, itemOf(plan, planTask, kase.id));
      if (profile.status !== "accepted") return report(id, itemOf(profile, profileTask, kase.id));
      const input: DialogueInput = {
        case: kase,
        plan: plan.value.value,
        profile: profile.value.value,
        ...variantInput(settings, variant),
      };
      const rowOf = ({ value }: { value: Transcript }) => ({ id, plan: input.plan, turns: value.turns });
      report(id, await settleReviewed(runner, decisions, { task: dialogueTask, id, input }, rowOf));
    });
    await Promise.all(dialogues);
  });
}
