import type { AdmittedCase } from "../cases/case.ts";
import type { AnyBinding } from "../engine/agents.ts";
import type { Expectation } from "../engine/task.ts";
import { wholeCase } from "./case-text.ts";
import { paceOfSteps } from "./mix/pace.ts";
import { predict } from "./mix/predict.ts";
import type { Mix } from "./states.ts";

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

export interface DialogueShape {
  steps: number;
  mix: Mix;
  settings: { max_rounds: number; attempts: number };
}

export function dialogueExpectation(
  bindings: { everyRound: readonly AnyBinding[]; once: readonly AnyBinding[] },
  kase: AdmittedCase | null,
  shape: DialogueShape,
): Expectation {
  const { max_rounds: maxRounds, attempts } = shape.settings;
  const predicted = predict(shape.mix, paceOfSteps(shape.steps), { maxRounds, attempts });
  const rounds = predicted.rounds_played / predicted.attempts;
  return {
    calls: { ...each(bindings.everyRound, predicted.rounds_played), ...each(bindings.once, 1) },
    promptLength: lengthOf(kase) + USUAL_SCENE + (USUAL_ROUND * rounds) / 2,
  };
}
