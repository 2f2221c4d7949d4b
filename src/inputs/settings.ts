import { z } from "zod";
import { isEncoding } from "../core/encoding.ts";

function ratios(train: number, validation: number, test: number, description: string) {
  const share = (value: number): z.ZodDefault<z.ZodNumber> => z.number().min(0).default(value);
  return z
    .strictObject({ train: share(train), validation: share(validation), test: share(test) })
    .refine((shares) => shares.train + shares.validation + shares.test > 0, "At least one share must be above zero.")
    .prefault({})
    .describe(description);
}

/** The fields that a column of the user's can be mapped to. */
export const FIELDS = [
  "id",
  "problem",
  "buggy_code",
  "correct_code",
  "reference",
  "correct",
  "tests",
  "setup",
  "bugs",
  "question",
  "question_fol",
  "premises",
  "premises_fol",
  "options",
  "options_fol",
  "answer",
  "unit",
  "gold_premises",
  "explanation",
  "source",
  "license",
  "group",
  "split",
] as const;
export type Field = (typeof FIELDS)[number];

export const ImportSettings = z.strictObject({
  columns: z
    .partialRecord(z.enum(FIELDS), z.string().min(1))
    .default({})
    .describe("Your own column for each field whose name differs, such as buggy_code: Student answer."),
  encoding: z
    .string()
    .min(1)
    .refine(isEncoding, "No encoding has this name. Write one such as windows-1252, windows-1251, gbk or shift_jis")
    .optional()
    .describe('The encoding of input files that are neither UTF-8 nor marked, such as "gbk" or "windows-1251".'),
  source: z.string().trim().min(1).optional().describe("The source of the inputs that name none, such as a course."),
  license: z.string().trim().min(1).optional().describe("The licence of the inputs that name none."),
  inject: z.int().min(0).default(0).describe("How many buggy cases to make, at most, from each correct program."),
  case_splits: ratios(0.8, 0.1, 0.1, "The share of cases in each split. Whole groups go to a split."),
  problem_splits: ratios(0.8, 0, 0.2, "The share of problems in each split. Whole groups go to a split."),
  embedding_similarity: z
    .number()
    .min(0.5)
    .max(1)
    .default(0.85)
    .describe("With an embedding model, statements whose cosine reaches this belong to one task."),
});
export type ImportSettings = z.infer<typeof ImportSettings>;
