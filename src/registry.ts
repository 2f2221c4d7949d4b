import { uniq, uniqBy } from "es-toolkit/array";
import { admitTask } from "./cases/admit.ts";
import { type AnyBinding, regeneration } from "./engine/agents.ts";
import type { RegisteredCheck } from "./engine/checks.ts";
import type { Prompted } from "./engine/prompts.ts";
import type { AnyTask } from "./engine/task.ts";
import { EVALUATION_TASKS } from "./evaluation/tasks.ts";
import { completeTask } from "./inputs/complete/complete.ts";
import { solutionTask } from "./inputs/complete/solution.ts";
import { faultyFileTask } from "./inputs/faulty-file.ts";
import { injectTask } from "./inputs/inject/inject.ts";
import { passingSubmissionsTask } from "./inputs/passing-submissions.ts";
import { convertTestsTask } from "./inputs/test-files.ts";
import { answerTask } from "./reasoning/answer-task.ts";
import { solveTask } from "./reasoning/solve-task.ts";
import { dialogueTask, planTask, profileTask } from "./tutoring/tasks.ts";

/** The one list. A task names its agents, and an agent its checks, so everything below follows from it. */
export const TASKS: readonly AnyTask[] = [
  planTask,
  profileTask,
  dialogueTask,
  answerTask,
  solveTask,
  completeTask,
  solutionTask,
  injectTask,
  admitTask,
  convertTestsTask,
  passingSubmissionsTask,
  faultyFileTask,
  ...EVALUATION_TASKS,
];

/** Each agent once, as the first task to name it binds it. */
export const BINDINGS: readonly AnyBinding[] = uniqBy(
  TASKS.flatMap(({ bindings }) => bindings),
  ({ agent }) => agent.name,
);

/** Every prompt that a user can replace. */
export const PROMPTS: readonly Prompted[] = [regeneration, ...BINDINGS.map(({ agent }) => agent)];

/** A config's plug-ins add theirs to these. */
export const BUILT_IN_CHECKS: readonly RegisteredCheck[] = BINDINGS.flatMap(({ agent, checks = [] }) =>
  checks.map((check) => ({ ...check, on: agent.name, plugin: false }) as RegisteredCheck),
);

/** What the config's `checks` can name: these checks, the verifiers and the optional agents. */
export function switchableNames(checks: readonly RegisteredCheck[]): string[] {
  const agents = BINDINGS.filter(({ isVerifier, isOptional }) => isVerifier || isOptional).map(({ agent }) => agent);
  return uniq([...checks, ...agents].map(({ name }) => name));
}
