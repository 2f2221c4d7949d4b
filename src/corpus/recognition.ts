import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "es-toolkit/util";
import type { Fields } from "../core/row.ts";
import { MANIFEST_FILE, REPORT_FILE } from "./files.ts";
import { openJsonlFile } from "./jsonl-file.ts";

/** Our output carries no marker, so it is known by what it holds. Nothing here fails on a damaged file. */

export type RowTest = (row: Fields) => boolean;

/** Null unless the text is JSON. A value that is no object has no fields. */
export function fieldsIn(text: string): Fields | null {
  const [error, value] = attempt(() => JSON.parse(text));
  return error ? null : Object(value);
}

/** Null when the file is missing or damaged. */
export function readDocument(path: string): Fields | null {
  const [, text] = attempt(() => readFileSync(path, "utf8").trim());
  return fieldsIn(text ?? "");
}

/** Name only fields that every release has written. */
export function hasFields(...names: string[]): RowTest {
  return (row) => names.every((name) => name in row);
}

/** Each line's fields, or null for one that isn't JSON. A file that isn't there has none. */
export async function* rowsAt(path: string): AsyncGenerator<Fields | null> {
  if (!existsSync(path)) return;
  const file = openJsonlFile(path);
  try {
    for await (const { text } of file.lines()) yield fieldsIn(text);
  } finally {
    file.close();
  }
}

export async function someRow(path: string, test: RowTest): Promise<boolean> {
  for await (const row of rowsAt(path)) if (row && test(row)) return true;
  return false;
}

/** Whether the file opens with a row that passes, and has none that fails. A later line may be damaged. */
export async function holdsOnly(path: string, test: RowTest): Promise<boolean> {
  let hasRow = false;
  for await (const row of rowsAt(path)) {
    if (row ? !test(row) : !hasRow) return false;
    hasRow = true;
  }
  return true;
}

export const isManifest = hasFields("tutorforge_version");
export const isRunReport = hasFields("complete", "accepted", "files");
export const isEvaluationReport: RowTest = ({ kind }) => kind === "evaluation";
export const isRejection = hasFields("id", "stage", "check", "reason", "drafts");
export const isCaseRow = hasFields("id", "buggy_code", "evidence", "origins", "group", "split");
export const isProblemRow = hasFields("id", "question_fol", "options_fol", "gold_premises", "group", "split");

/** The command whose folder this is, as far as its documents say. A job has a copy of its corpus's manifest. */
export function writerOf(folder: string): "generate" | "evaluate" | "train" | null {
  const holds = (file: string, test: RowTest): boolean => test(readDocument(join(folder, file)) ?? {});
  if (holds(REPORT_FILE, isEvaluationReport)) return "evaluate";
  if (holds(REPORT_FILE, isRunReport)) return "generate";
  if (holds("job.json", hasFields("format", "stage", "inputs", "corpus"))) return "train";
  return holds(MANIFEST_FILE, isManifest) ? "generate" : null;
}
