import { readFileSync } from "node:fs";
import { Ajv2020, type ValidateFunction } from "ajv/dist/2020.js";
import { packagePath } from "../core/package.ts";
import type { DataKind } from "./files.ts";

let ajv: Ajv2020 | undefined;
const validators = new Map<DataKind, ValidateFunction>();

/** What the published JSON Schema finds wrong with a row, or null. */
export function schemaFault(kind: DataKind, row: unknown): string | null {
  ajv ??= new Ajv2020({ strict: false, validateSchema: false });
  const validate =
    validators.get(kind) ??
    ajv.compile(JSON.parse(readFileSync(packagePath("schemas", `${kind}.schema.json`), "utf8")));
  validators.set(kind, validate);
  return validate(row) ? null : ajv.errorsText(validate.errors, { dataVar: "row" });
}
