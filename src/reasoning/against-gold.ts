// How an answer that was reached without gold bears on it.

import { type Answer, siValue } from "./answers/answer.ts";
import { closeness, sameDimension } from "./answers/equivalence.ts";
import type { Opinion } from "./experts.ts";
import { isNoneOption } from "./logic/theory.ts";
import { parseStep } from "./physics/step.ts";
import { goldOf, logicLabel, type Problem } from "./problem.ts";
import type { TaskName } from "./router.ts";
import { chosenValue, equivalent, formatAnswer, type Kind, labelOf, type Solution } from "./solution.ts";

/** Two values within 2%, as `closeness` has it. Rounding on the way, or 10 for g, moves a result that far. */
const NEAR = 0.98 ** 2;

/** "Uncertain" and "none of these" say only that no proof was found, and that is often a gap in the formulas. */
export function isUnproved(answer: Answer, kind: Kind): boolean {
  const { answer: text } = chosenValue(answer, kind);
  return kind.task === "logic" && (logicLabel(text, []) === "uncertain" || isNoneOption(text));
}

/** An answer may be rounded away from gold where its last step isn't. */
export function reaches(solution: Solution, gold: Answer, kind: Kind): boolean {
  if (equivalent(solution, gold, kind)) return true;
  const result = kind.task === "physics" ? parseStep(solution.trace.at(-1) ?? "")?.result : undefined;
  const unrounded = { answer: result ?? "", unit: "" };
  return result !== undefined && [solution, gold].every((answer) => equivalent(unrounded, answer, kind));
}

/** Whether an answer differs from gold by more than a lack of proof, rounding or a unit's spelling can explain. */
export function contradicts(solution: Solution, gold: Answer, kind: Kind): boolean {
  if (reaches(solution, gold, kind) || isUnproved(solution, kind)) return false;
  if (labelOf(gold, kind) !== null) return labelOf(solution, kind) !== null;
  const both = [solution, gold];
  const hasUnknownUnit = both.every(({ unit }) => unit !== "") && both.some((answer) => siValue(answer) === null);
  if (hasUnknownUnit && !sameDimension(solution, gold)) return false;
  const areCounts = gold.unit === "" && both.every(({ answer }) => /^\d+$/.test(answer));
  return areCounts || closeness(solution, gold) < NEAR;
}

function solutionsOf(opinion: Opinion): Solution[] {
  return opinion.kind === "answer" ? opinion.solutions : [];
}

/** The expert's solution that agrees with gold, if one does. */
export function agreeing(opinion: Opinion, problem: Problem, task: TaskName): Solution | undefined {
  return solutionsOf(opinion).find((found) => reaches(found, goldOf(problem), { task, options: problem.options }));
}

export function refutes(opinion: Opinion, problem: Problem, task: TaskName): boolean {
  const [solutions, kind] = [solutionsOf(opinion), { task, options: problem.options }];
  return solutions.length > 0 && solutions.every((found) => contradicts(found, goldOf(problem), kind));
}

export function withWorking(solutions: readonly Solution[]): string {
  return solutions.map((solution) => `${formatAnswer(solution)} (${solution.trace.join("; ")})`).join(" and ");
}

/** Gold, the expert's answer and its proof, as one line for a person to judge. */
export function disagreement({ solutions, notes }: Opinion & { kind: "answer" }, problem: Problem): string {
  const line = `Gold is ${formatAnswer(goldOf(problem))}, but the expert finds ${withWorking(solutions)}.`;
  return [line, ...notes].join(" ");
}
