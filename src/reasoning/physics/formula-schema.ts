import { z } from "zod";

const texts = z.array(z.string().trim().min(1)).default([]);
const scope = {
  when: texts.describe("Situations that must all hold."),
  unless: texts.describe("Situations of which none may hold."),
};

/** A formula table as its file has it. It is plain data, so that it can travel in a task and in a manifest. */
export const Formulas = z.strictObject({
  situations: z
    .array(
      z.strictObject({
        name: z.string().min(1),
        words: texts.describe("Any of these phrases in a question sets the situation."),
        units: texts.describe("So does a number in any of these units."),
        doubt: z.string().default("").describe("If given, the solver abstains in this situation, with this reason."),
        ...scope,
      }),
    )
    .default([]),
  quantities: z
    .array(
      z.strictObject({
        symbol: z.string().regex(/^\p{L}[\p{L}\d_]*$/u, "Expected a letter, then letters, digits or underscores"),
        name: z.string().trim().min(1),
        unit: z.string().default("").describe("Its SI unit. Empty for a pure number."),
        words: texts.describe("What else a question may call it."),
        marks: texts.describe("Phrases that single it out among quantities of its unit, such as 'peak'."),
        aliases: texts.describe("Other symbols that a question may use."),
        usual: z.boolean().default(false).describe("A number in this unit may be it without being named."),
        signed: z.boolean().default(false).describe("It can be negative."),
        value: z.number().nullable().default(null).describe("Its value when the question gives none."),
        ...scope,
      }),
    )
    .default([]),
  formulas: z
    .array(
      z.strictObject({
        name: z.string().trim().min(1),
        equation: z.string(),
        assumes: z.string().default("").describe("What it takes for granted. This lowers the confidence."),
        ...scope,
      }),
    )
    .default([]),
  words: texts.describe("Phrases that change nothing in a question."),
});
export type Formulas = z.infer<typeof Formulas>;

export const NO_FORMULAS: Formulas = { situations: [], quantities: [], formulas: [], words: [] };
