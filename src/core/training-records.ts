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

/** Where a field is a list of objects, the key whose values carry its weight. The rest of it is format. */
export type WeighedKeys = Readonly<Record<string, string>>;

type Piece = [isValue: boolean, text: string];

function piecesOf(value: unknown, weighedKey: string | undefined): Piece[] {
  if (weighedKey === undefined || !Array.isArray(value)) return [[true, JSON.stringify(value)]];
  const items = value.flatMap((item: object, place): Piece[] => [
    [false, place === 0 ? "{" : ",{"],
    ...Object.entries(item).flatMap(([key, inner], index): Piece[] => [
      [false, `${index === 0 ? "" : ","}${JSON.stringify(key)}:`],
      [key === weighedKey, JSON.stringify(inner)],
    ]),
    [false, "}"],
  ]);
  return [[false, "["], ...items, [false, "]"]];
}

/**
 * Writes an object as a JSON completion, cut into one segment for each value and one, named `format`, for the
 * punctuation and key before it. A field without a weight of its own weighs 1.
 */
export function segmentedCompletion(
  fields: Record<string, unknown>,
  weights: Readonly<Record<string, number>>,
  weighedKeys: WeighedKeys = {},
): Pick<SftRecord, "completion" | "segments"> {
  const segments: Segment[] = [];
  function add(field: string, text: string): void {
    const last = segments.at(-1);
    if (field === "format" && last?.field === field) last.text += text;
    else segments.push({ field, text, weight: weights[field] ?? 1 });
  }
  for (const [index, [name, value]] of Object.entries(fields).entries()) {
    add("format", `${index === 0 ? "{" : ","}${JSON.stringify(name)}:`);
    for (const [isValue, text] of piecesOf(value, weighedKeys[name])) add(isValue ? name : "format", text);
  }
  add("format", "}");
  return { completion: [{ role: "assistant", content: segments.map(({ text }) => text).join("") }], segments };
}
