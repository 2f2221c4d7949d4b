import { memoize } from "es-toolkit/function";
import type { AdmittedCase } from "../cases/case.ts";
import type { AnyBinding } from "../engine/agents.ts";
import type { Expectation } from "../engine/task.ts";
import { wholeCase } from "./case-text.ts";
import type { Learner } from "./learner.ts";
import { paceOfSteps } from "./mix/pace.ts";
import { type Limits, predict } from "./mix/predict.ts";

/** In characters: a case that hasn't been read yet, a plan with a profile and results, and one round of history. */
const USUAL_CASE = 1500;
const USUAL_SCENE = 1200;
const USUAL_ROUND = 450;

function lengthOf(kase: AdmittedCase | null): number {
  return kase ? Object.values(wholeCase(kase)).join("").length : USUAL_CASE;
}

function each(bindings: readonly AnyBinding[], calls: number): Expectation["calls"] {
  return Object.fromEntries(bindings.map(({ agent }) => [agent.name, calls]));
}

/** One draft, and one ruling on it. */
export function preparationExpectation(bindings: readonly AnyBinding[], kase: AdmittedCase | null): Expectation {
  return { calls: each(bindings, 1), promptLength: lengthOf(kase) };
}

export interface DialogueShape extends Limits {
  steps: number;
  learner: Learner;
}

/** A run has few shapes, and many dialogues of each. */
const predictionFor = memoize(
  ({ learner, steps, ...limits }: DialogueShape) => predict(learner, paceOfSteps(steps), limits),
  { getCacheKey: (shape) => JSON.stringify(shape) },
);

export function dialogueExpectation(
  bindings: { everyRound: readonly AnyBinding[]; once: readonly AnyBinding[] },
  kase: AdmittedCase | null,
  shape: DialogueShape,
): Expectation {
  const predicted = predictionFor(shape);
  const rounds = predicted.attempts === 0 ? 0 : predicted.rounds_played / predicted.attempts;
  return {
    calls: { ...each(bindings.everyRound, predicted.rounds_played), ...each(bindings.once, 1) },
    promptLength: lengthOf(kase) + USUAL_SCENE + (USUAL_ROUND * rounds) / 2,
  };
}
