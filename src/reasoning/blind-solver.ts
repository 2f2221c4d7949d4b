import type { z } from "zod";
import { blindSolver } from "../../agents/blind-solver.ts";
import type { Writer } from "../engine/refine.ts";
import { parseAnswer } from "./answers/answer.ts";
import { obstacleIn } from "./obstacle.ts";
import { STEP_FORMAT } from "./physics/step.ts";
import { presentProblem } from "./present.ts";
import { goldOf, type Problem, type Question } from "./problem.ts";
import { chosenValue, type Solution, solutionFields } from "./solution.ts";

/**
 * It has one try, and so gets no feedback. It has no checks of its own: a solution that is to become the record goes
 * through the teacher's.
 */
export const blindSolverBinding: Writer<Solution, Question, z.infer<typeof blindSolver.output>> = {
  agent: blindSolver,
  isOptional: true,
  checks: [],
  fill: (question) => ({ step_format: STEP_FORMAT, problem: presentProblem(question) }),
  obstacleIn,
  draftOf: (answer) => solutionFields({ ...answer, premises: [] }),
};

/** Working ends in a value, so it could neither confirm nor dispute gold that is in words. */
export function isCalculated(problem: Problem): boolean {
  return parseAnswer(chosenValue(goldOf(problem), { task: "physics", options: problem.options })).kind === "values";
}
