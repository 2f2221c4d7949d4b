import { isLosslessNumber } from "lossless-json";
import { isFields, parseExactly } from "../../core/json-rows.ts";
import type { Split } from "../../core/records.ts";
import type { Fields } from "../../core/row.ts";
import { unixLines } from "../../core/text.ts";
import { InputFault } from "./found.ts";
import { parsePrinted } from "./python-cells.ts";

/** A row's values by column, where "Buggy Code", "buggy-code" and "buggyCode" are one column. */
export type Cells = ReadonlyMap<string, unknown>;

const MOST_KEYS_KEPT = 1000;
const keys = new Map<string, string>();

/** Remembered, since every row asks for the same few dozen. */
export function columnKey(name: string): string {
  const key =
    keys.get(name) ??
    name
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, "");
  if (keys.size < MOST_KEYS_KEPT) keys.set(name, key);
  return key;
}

export function cellsOf(fields: Fields): Map<string, unknown> {
  return new Map(Object.entries(fields).map(([name, value]) => [columnKey(name), value]));
}

/** Remembers which columns were read, so that the others can be named. */
export class TrackedCells extends Map<string, unknown> {
  readonly #read = new Set<string>();

  override get(key: string): unknown {
    this.#read.add(key);
    return super.get(key);
  }

  wasRead(column: string): boolean {
    return this.#read.has(columnKey(column));
  }
}

export function isFilled(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return typeof value === "string" ? !/^\s*(\[\]\s*)?$/.test(value) : value !== undefined && value !== null;
}

export const hasAll = (cells: Cells, ...columns: string[]): boolean => columns.every((column) => has(cells, column));
export const has = (cells: Cells, column: string): boolean => cells.has(columnKey(column));
export const cell = (cells: Cells, column: string): unknown => cells.get(columnKey(column));

export function asText(value: unknown, what: string): string {
  if (value === undefined || value === null) return "";
  // Half of a surrogate pair can be written in JSON, but no reader of our files could load it.
  if (typeof value === "string") return unixLines(value).replace(/\p{Surrogate}/gu, "\ufffd");
  if (typeof value === "boolean" || isLosslessNumber(value)) return String(value);
  throw new InputFault(`"${what}" is ${Array.isArray(value) ? "a list" : "an object"}. Write it as text.`);
}

/** As written, unless it is all blank. */
export function text(cells: Cells, column: string): string {
  const value = asText(cell(cells, column), column);
  return value.trim() === "" ? "" : value;
}

export const trimmed = (cells: Cells, column: string): string => text(cells, column).trim();

/** A JSON list or object, also where a spreadsheet's cell holds it as text. Null if it is neither. */
export function asList(value: unknown): unknown[] | null {
  if (Array.isArray(value)) return value;
  if (isFields(value)) return [value];
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return null;
  for (const parse of [parseExactly, parsePrinted]) {
    try {
      return asList(parse(value.trim()));
    } catch {
      // Prose and code may start with a bracket too.
    }
  }
  return null;
}

/** The first of a list of texts, or the one text. */
export function firstOf(cells: Cells, column: string): string {
  const value = cell(cells, column);
  return asText((asList(value) ?? [value])[0], column);
}

/** A list of texts: a JSON list, or one a line. */
export function texts(cells: Cells, column: string): string[] {
  const items =
    asList(cell(cells, column)) ??
    text(cells, column)
      .split("\n")
      .filter((line) => line.trim() !== "");
  return items.map((item) => asText(item, column).trim());
}

const SPLIT_NAMES: [Split, RegExp][] = [
  ["train", /^train(ing)?(set)?$/],
  ["validation", /^(val|valid|validate|validation|dev|devel|development)(set)?$/],
  ["test", /^(test|testing|holdout|heldout)(set)?$/],
];

/** The split that the row already has. A name such as "eval" may mean either of two, and is refused. */
export function splitOf(cells: Cells): Split | undefined {
  const name = trimmed(cells, "split");
  const split = SPLIT_NAMES.find(([, names]) => names.test(columnKey(name)))?.[0];
  if (split || columnKey(name) === "") return split;
  throw new InputFault(`it is unclear which split "${name}" is. Write train, validation or test, or leave it empty.`);
}

/** A JSON value as a Python literal, with its numbers as they were written. */
export function pythonLiteral(value: unknown): string {
  if (value === null || value === undefined) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(pythonLiteral).join(", ")}]`;
  if (!isFields(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const entries = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${pythonLiteral(item)}`);
  return `{${entries.join(", ")}}`;
}
