import { z } from "zod";
import { Message } from "./records.ts";

export const Segment = z.strictObject({ field: z.string(), text: z.string(), weight: z.number() });
export type Segment = z.infer<typeof Segment>;

const common = {
  id: z.string(),
  task: z.string(),
  /** The dialogue, case or problem that the record follows from. */
  source_id: z.string(),
  group: z.string(),
  /** How far the record was verified: the names of the checks and verifiers that passed it. */
  verified_by: z.array(z.string()),
  prompt: z.array(Message),
};

export const SftRecord = z.strictObject({
  ...common,
  completion: z.array(Message).length(1),
  /** Their texts join to exactly the completion. */
  segments: z.array(Segment),
});
export type SftRecord = z.infer<typeof SftRecord>;

export const PreferenceRecord = z.strictObject({
  ...common,
  chosen: z.array(Message).length(1),
  rejected: z.array(Message).length(1),
  /** What was wrong with the rejected completion. */
  reason: z.string(),
});
export type PreferenceRecord = z.infer<typeof PreferenceRecord>;

/**
 * Writes an object as a JSON completion, cut into one segment for each value and one, named `format`, for the
 * punctuation and key before it. A field without a weight of its own weighs 1.
 */
export function segmentedCompletion(
  fields: Record<string, unknown>,
  weights: Readonly<Record<string, number>>,
): Pick<SftRecord, "completion" | "segments"> {
  const segment = (field: string, text: string): Segment => ({ field, text, weight: weights[field] ?? 1 });
  const segments = Object.entries(fields).flatMap(([name, value], index) => [
    segment("format", `${index === 0 ? "{" : ","}${JSON.stringify(name)}:`),
    segment(name, JSON.stringify(value)),
  ]);
  segments.push(segment("format", "}"));
  return { completion: [{ role: "assistant", content: segments.map(({ text }) => text).join("") }], segments };
}
