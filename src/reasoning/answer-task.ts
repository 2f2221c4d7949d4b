import type { Task } from "../engine/task.ts";
import type { AnswerInput, VerifiedAnswer } from "./answer-outcome.ts";
import { formalizerBinding } from "./formalize.ts";
import { runAnswer } from "./graph.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import type { Problem } from "./problem.ts";
import { route } from "./router.ts";
import type { ReasoningSettings } from "./settings.ts";
import { TEACHERS } from "./teacher.ts";

export const answerTask: Task<AnswerInput, VerifiedAnswer> = {
  kind: "answer",
  version: 1,
  bindings: [formalizerBinding, ...Object.values(TEACHERS)],
  runsOnWorkers: true,
  expect({ problem }) {
    const { task } = route(problem);
    const formalizes = task === "logic" && problem.question_fol === "";
    const calls = { [TEACHERS[task].agent.name]: 1, [formalizerBinding.agent.name]: Number(formalizes) };
    return { calls, promptLength: JSON.stringify(problem).length };
  },
  run: (item, input, task) => runAnswer({ ...input, item, task }),
};

/** Holds only the settings that shape an answer, so that changing a weight makes none stale. */
export function answerInput(problem: Problem, settings: ReasoningSettings, formulas: Formulas): AnswerInput {
  const { attempts, disputed_gold, unverified } = settings;
  return { problem, settings: { attempts, disputed_gold, unverified }, formulas };
}
