import type { Finding } from "../core/records.ts";
import { siValue } from "./answers/answer.ts";
import type { Audit, Grounds } from "./grounds.ts";
import { auditLogic } from "./logic/audit.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import { formulaTable } from "./physics/formulas.ts";
import { parseStep } from "./physics/step.ts";
import { checkWorking } from "./physics/working.ts";
import { chosenValue, type Solution } from "./solution.ts";

/** No honest solution is longer, and each step costs calls to a solver. */
const MAX_STEPS = 32;

function auditPhysics(solution: Solution, grounds: Grounds, formulas: Formulas): Audit {
  const parsed = solution.trace.map(parseStep);
  const steps = parsed.filter((step) => step !== null);
  const value = chosenValue(solution, grounds);
  const findings: Finding[] = parsed.flatMap((step, index) => {
    const message = `Step ${index + 1} is not of the form "symbol = formula = substitution = result".`;
    return step ? [] : [{ check: "wrong_formula", message }];
  });
  if (solution.trace.length === 0 && siValue(value)) {
    findings.push({
      check: "wrong_formula",
      message: "The trace is empty. Show the calculation that gives the answer.",
    });
  }
  if (steps.length === 0) return { findings, soundSteps: 0, confirmed: false };
  const working = checkWorking(grounds.question, steps, value, formulaTable(formulas));
  return {
    findings: [...findings, ...working.findings.map(({ flag, message }) => ({ check: flag, message }))],
    soundSteps: working.soundSteps,
    confirmed: working.verified && findings.length === 0,
  };
}

/** What the task's expert finds in a solution's premises and trace. */
export async function audit(solution: Solution, grounds: Grounds, formulas: Formulas): Promise<Audit> {
  if (solution.trace.length > MAX_STEPS) {
    const message = `The trace has ${solution.trace.length} steps. Keep to those that are needed, ${MAX_STEPS} at most.`;
    return { findings: [{ check: "wrong_formula", message }], soundSteps: 0, confirmed: false };
  }
  return grounds.task === "logic" ? auditLogic(solution, grounds) : auditPhysics(solution, grounds, formulas);
}
