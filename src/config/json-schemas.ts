import { z } from "zod";
import { DATA_FILES, DATA_KINDS } from "../corpus/files.ts";
import { Manifest } from "../corpus/manifest.ts";
import { Config } from "./config.ts";

/** What the folder `schemas` holds, by file name. */
export function jsonSchemas(): Record<string, string> {
  const schemas = [
    ...DATA_KINDS.map((kind) => [kind, z.toJSONSchema(DATA_FILES[kind].row)] as const),
    ["manifest", z.toJSONSchema(Manifest)] as const,
    ["config", z.toJSONSchema(Config, { io: "input" })] as const,
  ];
  return Object.fromEntries(
    schemas.map(([name, schema]) => [`${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`]),
  );
}
