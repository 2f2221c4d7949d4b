import { checksOf } from "../engine/task.ts";
import { BUILT_IN_CHECKS } from "../registry.ts";
import { PAPER_LEAST_STEPS } from "../tutoring/settings.ts";
import { dialogueTask, planTask, profileTask } from "../tutoring/tasks.ts";
import type { ConfigInput } from "./config.ts";

/** What the published method itself demands of a draft's form. */
const PUBLISHED_CHECKS = ["plan_shape", "profile_shape", "every_step_decided", "state_allows_progress"];

const OUR_CHECKS = [
  ...[planTask, profileTask, dialogueTask]
    .flatMap((task) => checksOf(task, BUILT_IN_CHECKS))
    .map(({ name }) => name)
    .filter((name) => !PUBLISHED_CHECKS.includes(name)),
  "explanation_stands_alone",
  "blind_solver",
  "explanation_verifier",
];

/** A config with the `paper` preset laid under it, so that whatever the user has stated still holds. */
export function overPaperPreset(stated: ConfigInput): ConfigInput {
  const { plan_steps: steps } = stated.tutoring ?? {};
  const min = Math.min(PAPER_LEAST_STEPS, steps?.max ?? PAPER_LEAST_STEPS);
  return {
    ...stated,
    tutoring: { max_stall: null, recover: false, ...stated.tutoring, plan_steps: { min, ...steps } },
    checks: { ...Object.fromEntries(OUR_CHECKS.map((name) => [name, "off" as const])), ...stated.checks },
    reasoning: { disputed_gold: "keep", depth: "counted", working_reward: null, ...stated.reasoning },
  };
}
