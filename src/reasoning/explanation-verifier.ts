import { explanationVerifier } from "../../agents/explanation-verifier.ts";
import type { Verifier } from "../engine/verifier.ts";
import type { SolutionContext } from "./checks.ts";
import { presentProblem } from "./present.ts";
import { withoutGold } from "./problem.ts";
import { formatAnswer, type Solution } from "./solution.ts";

/** It sees what a learner would, and not the source's notes. */
export const explanationVerifierBinding: Verifier<Solution, SolutionContext> = {
  agent: explanationVerifier,
  isVerifier: true,
  fill: ({ draft, context }) => ({
    problem: presentProblem(withoutGold(context.problem)),
    answer: formatAnswer(draft),
    trace: draft.trace.join("\n"),
    explanation: draft.explanation,
  }),
};
