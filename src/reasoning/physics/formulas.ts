import { statSync } from "node:fs";
import { parse } from "yaml";
import { readTextFile } from "../../core/encoding.ts";
import { messageOf, UserError } from "../../core/errors.ts";
import { contentHash } from "../../core/hash.ts";
import { packagePath } from "../../core/package.ts";
import { Formulas, NO_FORMULAS } from "./formula-schema.ts";
import { compileTable, type FormulaTable } from "./table.ts";

const LARGEST_FILE = 1_000_000;

function readData(path: string): unknown {
  try {
    if (statSync(path).size > LARGEST_FILE) throw new RangeError("it is larger than 1 MB");
    return parse(readTextFile(path), { logLevel: "error" });
  } catch (error) {
    throw new UserError(`${path} can't be read as a YAML or JSON formula table: ${messageOf(error)}`);
  }
}

function readFile(path: string): Formulas {
  const parsed = Formulas.safeParse(readData(path));
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.slice(0, 5).map(({ path: place, message }) => {
    const entry = place.map((key) => (typeof key === "number" ? `entry ${key + 1}` : String(key))).join(" ");
    return `${path}: ${entry && `${entry}: `}${message}.`;
  });
  throw new UserError([...faults, "The format is in docs/physics.md."].join("\n"));
}

function joined(a: Formulas, b: Formulas): Formulas {
  return {
    situations: [...a.situations, ...b.situations],
    quantities: [...a.quantities, ...b.quantities],
    formulas: [...a.formulas, ...b.formulas],
    words: [...a.words, ...b.words],
  };
}

let builtIn: Formulas | undefined;
const tables = new Map<string, FormulaTable>();

/** The built-in table, extended by `extra`. */
export function formulaTable(extra: Formulas = NO_FORMULAS): FormulaTable {
  builtIn ??= readFile(packagePath("formulas", "physics.yaml"));
  const key = contentHash(extra);
  const table = tables.get(key) ?? compileTable(joined(builtIn, extra));
  // A worker outlives many runs, and needs only the tables of the current ones.
  if (tables.size >= 8) tables.clear();
  tables.set(key, table);
  return table;
}

/** Reads users' tables in order, checking each against the built-in one and those before it. */
export function readFormulas(paths: readonly string[]): Formulas {
  return paths.reduce((earlier, path) => {
    const all = joined(earlier, readFile(path));
    try {
      formulaTable(all);
    } catch (error) {
      throw error instanceof UserError ? new UserError(`${path}: ${error.message}`) : error;
    }
    return all;
  }, NO_FORMULAS);
}
