import { renameSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { compareText } from "../../core/hash.ts";
import type { PrivateRow } from "./findings.ts";

/** It is hidden, so that `verify`, a search for inputs and a dataset's loader all pass it by. */
export const PRIVATE_FILE = ".private.jsonl";

/** Writes which file each case came from, for its owner's eyes only, and gives a note that says so. */
export function writePrivateFile(path: string, rows: readonly PrivateRow[]): string[] {
  if (rows.length === 0) return [];
  const lines = rows.toSorted((a, b) => compareText(a.id, b.id)).map((row) => `${JSON.stringify(row)}\n`);
  try {
    writeFileSync(`${path}.part`, lines.join(""), { mode: 0o600 });
    renameSync(`${path}.part`, path);
  } finally {
    rmSync(`${path}.part`, { force: true });
  }
  return [`${basename(path)} says which file each case came from. Keep it to yourself: no export includes it.`];
}
