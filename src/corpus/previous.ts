import { constants, copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { contentHash } from "../core/hash.ts";
import { plural } from "../core/text.ts";
import type { OutputFile } from "./guard.ts";
import { rowsAt } from "./recognition.ts";
import { type Replacement, STAGING } from "./replacement.ts";

/** Where output is kept when what replaces it has less: a folder inside a folder, or an ending after a file's name. */
export const PREVIOUS = "previous";
export const previousFile = (path: string): string => `${path}.${PREVIOUS}`;

/** Tells our `previous/` from a person's folder of that name. */
const MARKER = `${PREVIOUS}/.tutorforge`;
const IDS_SHOWN = 5;

/** The ids of the earlier output's rows that the new one lacks, and of those that it has in another form. */
export interface Loss {
  removed: string[];
  rewritten: string[];
}

/** `rewritten` is filled only on request, since an ordinary regeneration rewrites rows on purpose. */
export async function lossBetween(earlier: string, next: string, withRewritten: boolean): Promise<Loss> {
  const loss: Loss = { removed: [], rewritten: [] };
  if (!existsSync(earlier)) return loss;
  const hashOf = (row: object): string => (withRewritten ? contentHash(row) : "");
  const coming = new Map<unknown, string>();
  for await (const row of rowsAt(next)) if (row) coming.set(row.id, hashOf(row));
  for await (const row of rowsAt(earlier)) {
    if (typeof row?.id !== "string") continue;
    if (!coming.has(row.id)) loss.removed.push(row.id);
    else if (coming.get(row.id) !== hashOf(row)) loss.rewritten.push(row.id);
  }
  return loss;
}

/** Says what a replacement loses, in rows that are each one `noun`. Nothing if it loses nothing. */
export function lossNotes(loss: Loss, noun: string): string[] {
  const verbs = { removes: loss.removed, rewrites: loss.rewritten };
  return Object.entries(verbs).flatMap(([verb, ids]) => {
    const shown = ids.slice(0, IDS_SHOWN).map((id) => JSON.stringify(id));
    const more = ids.length > shown.length ? ` and ${ids.length - shown.length} more` : "";
    const what = `${plural(ids.length, noun)} of the earlier output: ${shown.join(", ")}${more}`;
    return ids.length === 0 ? [] : [`This run ${verb} ${what}.`];
  });
}

export const keptNote = (place: string): string => `The replaced output is kept in ${place}.`;

function copy(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, to, constants.COPYFILE_FICLONE);
}

/** Copies a file of rows aside if the one at `next` would lose some of them, and says so. */
export async function keepFileIfLost(path: string, next: string, withRewritten: boolean): Promise<string[]> {
  const notes = lossNotes(await lossBetween(path, next, withRewritten), "row");
  if (notes.length === 0) return [];
  copy(path, previousFile(path));
  return [...notes, keptNote(previousFile(path))];
}

export function previousTargets(folder: string, files: readonly string[]): OutputFile[] {
  return files.map((file) => ({ path: join(folder, PREVIOUS, file), isOwn: () => existsSync(join(folder, MARKER)) }));
}

/** Stages copies of those `files` that the folder has, so that they are committed with what replaces them. */
export function stagePrevious(folder: string, files: readonly string[]): Replacement {
  const staging = join(folder, STAGING);
  const kept = (file: string): string => `${PREVIOUS}/${file}`;
  const present = files.filter((file) => existsSync(join(folder, file)));
  for (const file of present) copy(join(folder, file), join(staging, kept(file)));
  writeFileSync(join(staging, MARKER), "");
  return { files: [MARKER, ...present.map(kept)], stale: files.filter((file) => !present.includes(file)).map(kept) };
}
