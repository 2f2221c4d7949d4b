// The paper's reward, as the first release had it. Corpora and jobs were made under it, so its numbers may not change.

import { parseLiterally } from "./answers/answer.ts";
import { MAX_STEPS } from "./audit.ts";
import type { Audit, Grounds } from "./grounds.ts";
import { auditLogic } from "./logic/audit.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import { formulaTable } from "./physics/formulas.ts";
import { parseStep } from "./physics/step.ts";
import { checkByTable } from "./physics/table-steps/working.ts";
import { answerParts, type Gold, type RewardParts, scoreSolution } from "./scores.ts";
import type { ReasoningSettings } from "./settings.ts";
import { chosenValue, type Kind, type Solution } from "./solution.ts";

/** What the first release made of a working. */
async function countSteps(
  solution: Solution,
  grounds: Grounds & Kind,
  formulas: Formulas,
): Promise<Omit<Audit, "findings">> {
  if (solution.trace.length > MAX_STEPS) return { soundSteps: 0, confirmed: false };
  if (grounds.task === "logic") return auditLogic(solution, grounds);
  const steps = solution.trace.flatMap((line) => parseStep(line) ?? []);
  const { soundSteps } = checkByTable(grounds.question, steps, chosenValue(solution, grounds), formulaTable(formulas));
  return { soundSteps, confirmed: false };
}

/** The parts of a reward whose P3 pays for depth. */
export async function paperParts(
  solution: Solution,
  record: Grounds & Gold,
  depth: ReasoningSettings["depth"],
  formulas: Formulas,
): Promise<Omit<RewardParts, "format">> {
  const literal = { ...record, parse: parseLiterally };
  const counted = await countSteps(solution, literal, formulas);
  const { p3, p3_counted } = scoreSolution(solution, literal, literal, counted);
  return { ...answerParts(solution, literal, counted.confirmed), p3: depth === "checked" ? p3 : p3_counted };
}
