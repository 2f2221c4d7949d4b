import type { Grounds } from "./grounds.ts";
import { deriveSolution } from "./logic/derive.ts";
import { solveLogic } from "./logic/expert.ts";
import { isAligned, type Symbolic, statedSymbolic } from "./logic/theory.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import { formulaTable } from "./physics/formulas.ts";
import { solvePhysics } from "./physics/solve.ts";
import { formatStep } from "./physics/step.ts";
import type { Question } from "./problem.ts";
import { fullText, type TaskName } from "./router.ts";
import { labelOf, type Solution } from "./solution.ts";

export const NO_SYMBOLS: Symbolic = { premises_fol: [], goals_fol: [] };

/** Several solutions mean that several options follow. `notes` say why the confidence is below 1. */
export type Opinion =
  | { kind: "answer"; solutions: Solution[]; confidence: number; symbolic: Symbolic; notes: string[] }
  | { kind: "abstention"; check: string; reason: string };

/** A proof is only as sure as the reading of its formulas. Neither of these reaches the default for overriding. */
const REPAIRED_CONFIDENCE = 0.95;
const UNALIGNED_CONFIDENCE = 0.9;

export function groundsOf(problem: Question, task: TaskName, { premises_fol, goals_fol }: Symbolic): Grounds {
  const question = task === "physics" ? fullText(problem) : problem.question;
  return { task, question, options: problem.options, premises_fol, goals_fol };
}

export function unalignedReason({ premises, premises_fol }: Question): string {
  return `There are ${premises.length} premises but ${premises_fol.length} formulas, so a proof can't cite premises by number.`;
}

/** What Z3 makes of a problem, from formulas that are one to a premise. */
export async function logicOpinion(problem: Question, symbolic: Symbolic): Promise<Opinion> {
  const outcome = await solveLogic(problem, symbolic);
  if (outcome.kind !== "settled") return { kind: "abstention", check: outcome.kind, reason: outcome.reason };
  const { theory, conclusions } = outcome;
  const solutions = await Promise.all(conclusions.map((conclusion) => deriveSolution(problem, theory, conclusion)));
  const confidence = theory.repairs.length > 0 ? REPAIRED_CONFIDENCE : 1;
  return { kind: "answer", solutions, confidence, symbolic, notes: theory.repairs };
}

async function unalignedOpinion(problem: Question): Promise<Opinion> {
  const symbolic = statedSymbolic(problem);
  const outcome = await solveLogic(problem, symbolic);
  if (outcome.kind !== "settled") return { kind: "abstention", check: outcome.kind, reason: outcome.reason };
  const solutions = outcome.conclusions.map(({ answer }) => {
    return { answer, unit: "", premises: [], explanation: `By the formulas, the answer is ${answer}.`, trace: [] };
  });
  return { kind: "answer", solutions, confidence: UNALIGNED_CONFIDENCE, symbolic, notes: [unalignedReason(problem)] };
}

export function physicsOpinion(problem: Question, formulas: Formulas): Opinion {
  const result = solvePhysics(fullText(problem), formulaTable(formulas));
  if (result.kind === "abstention") return { kind: "abstention", check: "physics_expert", reason: result.reason };
  const { answer, unit, explanation, steps, confidence } = result;
  const letter = labelOf(result, { task: "physics", options: problem.options });
  if (problem.options.length > 0 && letter === null) {
    return { kind: "abstention", check: "physics_expert", reason: `No one option equals ${answer} ${unit}.` };
  }
  const chosen = letter === null ? { answer, unit } : { answer: letter, unit: "" };
  const solution = { ...chosen, premises: [], explanation, trace: steps.map(formatStep) };
  return { kind: "answer", solutions: [solution], confidence, symbolic: NO_SYMBOLS, notes: [] };
}

/** What the task's expert makes of a problem as it stands, with no model and no gold. */
export async function consultExpert(problem: Question, task: TaskName, formulas: Formulas): Promise<Opinion> {
  if (task === "physics") return physicsOpinion(problem, formulas);
  return isAligned(problem) ? logicOpinion(problem, statedSymbolic(problem)) : unalignedOpinion(problem);
}
