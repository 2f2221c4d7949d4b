import { existsSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { Stopped, UserError } from "../../core/errors.ts";
import { DATA_KINDS, filesOf, MANIFEST_FILE, REPORT_FILE } from "../../corpus/files.ts";
import { hasOwnReadme, README } from "../../corpus/readme.ts";
import { finishReplacement, removeFiles, removeIfEmpty, STAGING } from "../../corpus/replacement.ts";
import type { Report } from "../../corpus/report/report.ts";
import { DATABASE } from "../../engine/session.ts";

/** Where an unfinished run's export goes while the folder holds a better one. */
const PARTIAL = "partial";

const EXPORTED = [...DATA_KINDS.flatMap(filesOf).map(({ file }) => file), REPORT_FILE, MANIFEST_FILE];
const WRITTEN = [...EXPORTED, ...EXPORTED.map((file) => `${PARTIAL}/${file}`)];

/** Null when the file is missing or damaged. */
function readDocument(folder: string, file: string): Record<string, unknown> | null {
  try {
    return JSON.parse(readFileSync(join(folder, file), "utf8"));
  } catch {
    return null;
  }
}

/** Throws a UserError if a run in `out` would destroy or hide something of the user's. */
export function checkFolder(out: string, inputs: readonly string[], sources: readonly { path: string }[]): void {
  if (out === "") throw new UserError("--out is empty. Give it a folder, such as out/corpus.");
  if (!existsSync(out)) return;
  if (!statSync(out).isDirectory()) throw new UserError(`${out} is a file. Give --out a folder.`);
  const namedFiles = new Set(inputs.filter((input) => statSync(input).isFile()).map((input) => realpathSync(input)));
  const home = realpathSync(out);
  for (const path of sources.map((source) => realpathSync(source.path))) {
    if (path !== home && !path.startsWith(join(home, sep))) continue;
    // A search of folders passes over a run's folder, so an input in one is found only by its own name.
    if (WRITTEN.includes(relative(home, path).replaceAll(sep, "/")) || !namedFiles.has(path)) {
      throw new UserError(`${path} is an input, and lies where the run would be written. Give --out another folder.`);
    }
  }
  if (existsSync(join(out, DATABASE)) || readDocument(out, MANIFEST_FILE)?.tutorforge_version) return;
  const foreign = WRITTEN.find((file) => existsSync(join(out, file)));
  if (foreign) {
    throw new UserError(
      `${join(out, foreign)} is not from an earlier run, and would be lost. Move it, or give --out another folder.`,
    );
  }
}

/** Completes an export that a kill cut short, or drops it if it wasn't whole. */
export function recoverFolder(out: string): void {
  for (const folder of [out, join(out, PARTIAL)]) {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    finishReplacement(folder);
    rmSync(join(folder, STAGING), { recursive: true, force: true });
  }
}

type Progress = Pick<Report, "complete" | "accepted">;

function heldIn(folder: string): Progress {
  const report = readDocument(folder, REPORT_FILE);
  // Data files whose report is lost may well be a complete export.
  if (!report) return { complete: true, accepted: Number(existsSync(join(folder, MANIFEST_FILE))) };
  return { complete: report.complete === true, accepted: Number(report.accepted) || 0 };
}

/** Where a run's export goes. Null when it is unfinished and would only take the place of something better. */
export function destinationOf(out: string, { complete, accepted }: Progress, stop: Error | null): string | null {
  const held = heldIn(out);
  if (complete || held.accepted === 0 || (!held.complete && accepted >= held.accepted)) return out;
  const partial = join(out, PARTIAL);
  const isAsAsked = stop instanceof Stopped && stop.why === "budget";
  return accepted > 0 && (isAsAsked || accepted >= heldIn(partial).accepted) ? partial : null;
}

/** Removes the partial export, and nothing else that lies beside it. */
export function removePartial(out: string): void {
  const partial = join(out, PARTIAL);
  if (!existsSync(join(partial, MANIFEST_FILE))) return;
  removeFiles(partial, hasOwnReadme(partial) ? EXPORTED : [README, ...EXPORTED]);
  removeIfEmpty(partial);
}
