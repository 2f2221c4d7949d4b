import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { messageOf, UserError } from "../../core/errors.ts";
import { openSortedFile } from "../../corpus/sorted-file.ts";
import type { SolvedRow } from "./decide.ts";

function finishedIn(path: string): number {
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  return lines.filter((line) => line.trim() !== "" && !line.includes('"decided_by":"unfinished"')).length;
}

/**
 * Writes the rows, sorted, and says where. An earlier file is replaced only by a whole one, and a run that a wrong key
 * cut short doesn't replace a fuller one.
 */
export function writeRows(out: string, rows: readonly SolvedRow[]): string {
  const [partial, staged] = [`${out}.partial`, `${out}.staged`];
  const finished = rows.filter(({ decided_by }) => decided_by !== "unfinished").length;
  try {
    const target = finished < rows.length && finished < finishedIn(out) ? partial : out;
    const file = openSortedFile(staged);
    for (const row of rows) file.add(row);
    file.finish();
    renameSync(staged, target);
    if (target === out) rmSync(partial, { force: true });
    return target;
  } catch (error) {
    throw new UserError(`Cannot write ${out}: ${messageOf(error)}. Give --out a file that can be written.`);
  }
}
