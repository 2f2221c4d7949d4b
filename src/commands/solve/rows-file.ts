import { renameSync, rmSync } from "node:fs";
import { messageOf, UserError } from "../../core/errors.ts";
import type { OutputFile } from "../../corpus/guard.ts";
import { keepFileIfLost, previousFile } from "../../corpus/previous.ts";
import { hasFields, holdsOnly, rowsAt, someRow } from "../../corpus/recognition.ts";
import { pendingPathOf } from "../../corpus/replacement.ts";
import { openSortedFile } from "../../corpus/sorted-file.ts";
import type { SolvedRow } from "./decide.ts";

const isSolvedRow = hasFields("id", "decided_by", "symbolic_form", "route");
const partialFile = (out: string): string => `${out}.partial`;

export function solveTargets(out: string): OutputFile[] {
  return [out, partialFile(out), previousFile(out)].map((path) => ({
    path,
    isOwn: () => holdsOnly(path, isSolvedRow),
  }));
}

/** Only a model's responses are voted on. */
export function hasModelAnswers(out: string): Promise<boolean> {
  return someRow(out, ({ decided_by }) => decided_by === "vote");
}

async function finishedIn(path: string): Promise<number> {
  let finished = 0;
  for await (const row of rowsAt(path)) if (row && isSolvedRow(row) && row.decided_by !== "unfinished") finished++;
  return finished;
}

/**
 * Writes the rows, sorted, and says where, and what the earlier file lost. An earlier file is replaced only by a whole
 * one, and a run that a wrong key cut short doesn't replace a fuller one.
 */
export async function writeRows(
  out: string,
  rows: readonly SolvedRow[],
  keepsRewritten: boolean,
): Promise<{ out: string; notes: string[] }> {
  const [partial, draft] = [partialFile(out), pendingPathOf(out)];
  const finished = rows.filter(({ decided_by }) => decided_by !== "unfinished").length;
  try {
    const target = finished < rows.length && finished < (await finishedIn(out)) ? partial : out;
    const file = openSortedFile(draft);
    for (const row of rows) file.add(row);
    file.finish();
    const isReplacingOwn = target === out && (await holdsOnly(out, isSolvedRow));
    const notes = isReplacingOwn ? await keepFileIfLost(out, draft, keepsRewritten) : [];
    renameSync(draft, target);
    if (target === out) rmSync(partial, { force: true });
    return { out: target, notes };
  } catch (error) {
    throw new UserError(`Cannot write ${out}: ${messageOf(error)}. Give --out a file that can be written.`);
  }
}
