import { z } from "zod";
import { SPLITS } from "./split-names.ts";

/** Shapes that every kind of record shares. In a data file each field is always present, with one type. */

export const Split = z.enum(SPLITS);
export type Split = z.infer<typeof Split>;

/** One entry of a map. Maps are lists, since Arrow can't load a column whose keys vary. */
export const Named = z.strictObject({ name: z.string(), value: z.string() });
export type Named = z.infer<typeof Named>;

export function namedList(map: Record<string, string>): Named[] {
  return Object.entries(map).map(([name, value]) => ({ name, value }));
}

/**
 * The rules that a row was made under, where they aren't the first release's: the version of a task or a check, or the
 * hash of a shipped prompt. The field is in every row of a corpus, or in none.
 */
export const Rules = z.array(Named).optional();

/** An input's extra columns, such as its course. The field is in every row of a file, or in none. */
export const Metadata = z.array(Named).optional();

export const Message = z.strictObject({ role: z.enum(["system", "user", "assistant"]), content: z.string() });
export type Message = z.infer<typeof Message>;

/** What a check or a verifier found wrong. The same sentence goes to the model, the rejects and the viewer. */
export const Finding = z.strictObject({ check: z.string(), message: z.string() });
export type Finding = z.infer<typeof Finding>;

export const RejectedDraft = z.strictObject({
  /** The draft as JSON or, where it didn't parse, the model's raw text. */
  text: z.string(),
  /** Those that rejected it come first, then any from checks that only record. */
  findings: z.array(Finding),
});
export type RejectedDraft = z.infer<typeof RejectedDraft>;

export const Provenance = z.strictObject({
  /** Agent to model, or to "offline". */
  models: z.array(Named),
  /** Agent to the hash of its template. */
  prompts: z.array(Named),
  seed: z.int(),
  drafts: z.int(),
  checks: z.array(z.string()),
  /** The verifiers that it passed. Empty when there were none. */
  judges: z.array(z.string()),
});
export type Provenance = z.infer<typeof Provenance>;

/** A row of rejected.jsonl. */
export const Rejection = z.strictObject({
  id: z.string(),
  stage: z.string(),
  /** The name of the check that had the last word, for counting reasons. */
  check: z.string(),
  reason: z.string(),
  drafts: z.array(RejectedDraft),
  rules: Rules,
});
export type Rejection = z.infer<typeof Rejection>;
