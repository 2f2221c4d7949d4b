import { z } from "zod";
import { TutorforgeError } from "../core/errors.ts";

/** A column's type, as the YAML of a Hugging Face dataset card spells it. */
export type Shape = { dtype: string } | { struct: Feature[] } | { list: string | Feature[] | Shape };
export type Feature = { name: string } & Shape;

function shapeOf(schema: z.core.$ZodType): Shape {
  // Every Arrow column may hold nulls.
  if (schema instanceof z.ZodNullable || schema instanceof z.ZodOptional) return shapeOf(schema.unwrap());
  if (schema instanceof z.ZodString || schema instanceof z.ZodEnum) return { dtype: "string" };
  if (schema instanceof z.ZodBoolean) return { dtype: "bool" };
  if (schema instanceof z.ZodNumber) return { dtype: schema.format === "safeint" ? "int64" : "float64" };
  if (schema instanceof z.ZodObject) return { struct: columnTypesOf(schema) };
  if (schema instanceof z.ZodArray) {
    const item = shapeOf(schema.element);
    return { list: "dtype" in item ? item.dtype : "struct" in item ? item.struct : item };
  }
  throw new TutorforgeError(`A data file can't have a field of the type ${schema._zod.def.type}.`);
}

/** Stated types spare `datasets` from guessing them, which fails on a column that starts with nulls or empty lists. */
export function columnTypesOf(row: z.ZodObject): Feature[] {
  return Object.entries(row.shape).map(([name, schema]) => ({ name, ...shapeOf(schema) }));
}
