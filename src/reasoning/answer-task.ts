import type { CallCounts, Task } from "../engine/task.ts";
import type { AnswerInput, VerifiedAnswer } from "./answer-outcome.ts";
import { blindSolverBinding, isCalculated } from "./blind-solver.ts";
import { physicsOpinion } from "./experts.ts";
import { explanationVerifierBinding } from "./explanation-verifier.ts";
import { formalizerBinding } from "./formalize.ts";
import { runAnswer } from "./graph.ts";
import { statedSymbolic, usablePremiseFormulas } from "./logic/theory.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import { type Problem, premiseCount } from "./problem.ts";
import { route } from "./router.ts";
import type { ReasoningSettings } from "./settings.ts";
import { TEACHERS } from "./teacher.ts";

/**
 * A blind solution that becomes the record saves the teacher's call. It is counted all the same, since a second try or
 * a revision costs as much, and how often each happens depends on the model.
 */
function expectedCalls({ problem, formulas, redo }: AnswerInput): CallCounts {
  const { task } = route(problem);
  const calls = { [TEACHERS[task].agent.name]: 1, [explanationVerifierBinding.agent.name]: 1 };
  if (redo) return calls;
  if (task === "logic") {
    const isStated = usablePremiseFormulas(problem).length > 0 && statedSymbolic(problem).goals_fol.length > 0;
    return { ...calls, [formalizerBinding.agent.name]: Number(!isStated && premiseCount(problem) > 0) };
  }
  const isOpen = isCalculated(problem) && physicsOpinion(problem, formulas).kind === "abstention";
  return { ...calls, [blindSolverBinding.agent.name]: Number(isOpen) };
}

export const answerTask: Task<AnswerInput, VerifiedAnswer> = {
  kind: "answer",
  version: 2,
  bindings: [formalizerBinding, blindSolverBinding, ...Object.values(TEACHERS), explanationVerifierBinding],
  runsOnWorkers: true,
  expect: (input) => ({ calls: expectedCalls(input), promptLength: JSON.stringify(input.problem).length }),
  run: (id, input, task) => runAnswer({ ...input, item: input.redo?.item ?? id, task }),
};

/** Holds only the settings that shape an answer, so that changing a weight makes none stale. */
export function answerInput(problem: Problem, settings: ReasoningSettings, formulas: Formulas): AnswerInput {
  const { attempts, disputed_gold, unverified } = settings;
  return { problem, settings: { attempts, disputed_gold, unverified }, formulas };
}
