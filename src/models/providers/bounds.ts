import { isPlainObject } from "es-toolkit/predicate";

const BOUNDS = [
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "multipleOf",
  "minLength",
  "maxLength",
  "pattern",
  "minItems",
  "maxItems",
  "uniqueItems",
];

export const NAMES_A_BOUND = new RegExp(`\\b(${BOUNDS.join("|")})\\b`);

/** Claude refuses a schema with bounds. They move to the descriptions, and the answer is still checked against them. */
export function withoutBounds<Schema>(schema: Schema): Schema {
  if (Array.isArray(schema)) return schema.map(withoutBounds) as Schema;
  if (!isPlainObject(schema)) return schema;
  // A property that is merely named like a bound has a schema for its value.
  const isBound = ([key, value]: [string, unknown]): boolean =>
    BOUNDS.includes(key) && typeof value !== "object" && !(key === "minItems" && Number(value) <= 1);
  const entries = Object.entries(schema);
  const kept = entries.filter((entry) => !isBound(entry)).map(([key, value]) => [key, withoutBounds(value)]);
  const moved = entries.filter(isBound).map(([key, value]) => `${key}: ${value}`);
  if (moved.length > 0) kept.push(["description", `${schema.description ?? ""} (${moved.join(", ")})`.trim()]);
  return Object.fromEntries(kept);
}
