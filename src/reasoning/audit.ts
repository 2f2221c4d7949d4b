import type { Finding } from "../core/records.ts";
import { siValue } from "./answers/answer.ts";
import { agree, sameDimension } from "./answers/equivalence.ts";
import type { Audit, Grounds } from "./grounds.ts";
import { auditLogic } from "./logic/audit.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import { formulaTable } from "./physics/formulas.ts";
import { solvePhysics } from "./physics/solve.ts";
import { parseStep } from "./physics/step.ts";
import { checkByTable } from "./physics/table-steps/working.ts";
import { checkWorking } from "./physics/working/working.ts";
import { chosenValue, type Solution } from "./solution.ts";

/** No honest solution is longer, and each step costs calls to a solver. */
export const MAX_STEPS = 32;

export interface WorkingAudit extends Audit {
  /** The working would be confirmed, but for a property of a material that was recalled and can't be looked up. */
  restsOnRecall: boolean;
}

/** What a solution's premises and trace show by themselves. */
export async function auditWorking(solution: Solution, grounds: Grounds, formulas: Formulas): Promise<WorkingAudit> {
  if (solution.trace.length > MAX_STEPS) {
    const message = `The trace has ${solution.trace.length} steps. Keep to those that are needed, ${MAX_STEPS} at most.`;
    return { findings: [{ check: "wrong_formula", message }], soundSteps: 0, confirmed: false, restsOnRecall: false };
  }
  if (grounds.task === "logic") {
    const { findings, soundSteps, confirmed } = await auditLogic(solution, grounds);
    return { findings, soundSteps, confirmed: confirmed && findings.length === 0, restsOnRecall: false };
  }
  const answer = chosenValue(solution, grounds);
  const table = formulaTable(formulas);
  const { findings, soundSteps, support } = checkWorking(grounds.question, solution.trace, answer, table);
  // An answer that a law merely copies from the question, as Z = R at resonance, has no arithmetic to follow.
  const isByLaw = (): boolean => {
    const steps = solution.trace.map(parseStep);
    return steps.every((step) => step !== null) && checkByTable(grounds.question, steps, answer, table).verified;
  };
  return {
    findings: findings.map(({ flag, message }) => ({ check: flag, message })),
    soundSteps,
    confirmed: support === "checked" || (findings.length === 0 && isByLaw()),
    restsOnRecall: support === "recalled",
  };
}

/** Every step may check, and a formula still be wrong. That can be told only where the solver is sure of the answer. */
function solverFinding(solution: Solution, grounds: Grounds, formulas: Formulas): Finding | null {
  const answer = chosenValue(solution, grounds);
  const solved = solvePhysics(grounds.question, formulaTable(formulas));
  const value = siValue(answer);
  if (solved.kind !== "answer" || solved.confidence < 0.99 || solved.si_value === null || value === null) return null;
  const [a, b] = [Math.abs(value), Math.abs(solved.si_value)];
  const hasUnit = !sameDimension(answer, { answer: "1", unit: "" });
  // Wide enough for g = 10, and for a sign that only tells a direction.
  if (!hasUnit || (agree({ a, b, rounding: b }) && sameDimension(answer, solved))) return null;
  return { check: "wrong_formula", message: "These formulas don't lead to what the question asks for." };
}

/** What the task's expert finds in a solution's premises and trace. */
export async function audit(solution: Solution, grounds: Grounds, formulas: Formulas): Promise<Audit> {
  const { findings, soundSteps, confirmed } = await auditWorking(solution, grounds, formulas);
  const astray = confirmed && grounds.task === "physics" ? solverFinding(solution, grounds, formulas) : null;
  return astray ? { findings: [astray], soundSteps: 0, confirmed: false } : { findings, soundSteps, confirmed };
}
