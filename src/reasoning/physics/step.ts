import { z } from "zod";

/** One step of a physics working, as a model writes it and as the solver does. */
export const PhysicsStep = z.object({ formula: z.string(), substitution: z.string(), result: z.string() });
export type PhysicsStep = z.infer<typeof PhysicsStep>;

export const STEP_FORMAT =
  'Apply one formula a step: the formula with the unknown alone on the left ("Q = C * V"), its right side with ' +
  'numbers and units in place of the symbols ("(47 μF) * (12 V)"), and the result with its unit ("564 μC"). ' +
  "Use only + - * / ^, brackets, π, sqrt, abs, sin, cos, tan, asin, acos, atan, exp and ln. Take every number from " +
  "the question, an earlier step or a physical constant, and keep four significant digits. The last result is the answer.";

export function formatStep({ formula, substitution, result }: PhysicsStep): string {
  return `${formula} = ${substitution} = ${result}`;
}

/** Reads "Q = C * V = (47 μF) * (12 V) = 564 μC". Further equalities before the result are passed over. */
export function parseStep(line: string): PhysicsStep | null {
  const [unknown, formula, substitution, ...rest] = line.split(/[=≈]/).map((part) => part.trim());
  const result = rest.at(-1)?.replace(/\.$/, "");
  return unknown && formula && substitution && result
    ? { formula: `${unknown} = ${formula}`, substitution, result }
    : null;
}
