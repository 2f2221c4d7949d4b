import { z } from "zod";

/** One step of a physics working, as a model writes it and as the solver does. */
export const PhysicsStep = z.object({ formula: z.string(), substitution: z.string(), result: z.string() });
export type PhysicsStep = z.infer<typeof PhysicsStep>;

export const STEP_FORMAT = [
  'Write each step as "name = formula = substitution = result": the unknown alone on the left, the formula in symbols,',
  "the same with numbers and units in place of the symbols, and the result with its unit, as in",
  '"Q = C * V = (47 μF) * (12 V) = 564 μC" or "cost = price * count = 2.50 * 12 = 30". A ratio is a step like any',
  'other: "W2/W1 = (U2/U1)^2 = (2)^2 = 4". Solve an equation for its unknown before you write the step. Use only',
  "+ - * / ^, brackets, π, sqrt, abs, sin, cos, tan, asin, acos, atan, exp, ln, log10, floor and ceil.",
  "Every number that you put in must be in the question, or be an earlier result, a unit conversion or a physical",
  "constant, so do no arithmetic in your head. Write a formula's own coefficients in the formula too. Give any other",
  'value that you know, such as a property of a material, a step of its own first: "c_iron = 449 J/(kg*K) (standard',
  'value)". Keep four significant digits, and all the digits of money and counts. The last result is the answer.',
].join(" ");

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
