import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { Stopped } from "../../core/errors.ts";
import { EXPORT_FILES, MANIFEST_FILE, REPORT_FILE, REVIEWS_FILE } from "../../corpus/files.ts";
import { hasOwnReadme, README } from "../../corpus/readme.ts";
import { readDocument } from "../../corpus/recognition.ts";
import { finishReplacement, removeFiles, removeIfEmpty, STAGING } from "../../corpus/replacement.ts";
import type { Report } from "../../corpus/report/report.ts";

/** Where an unfinished or empty export goes while the folder holds a better one. */
export const PARTIAL = "partial";

/** Completes an export that a kill cut short, or drops it if it wasn't whole. */
export function recoverFolder(out: string): void {
  for (const folder of [out, join(out, PARTIAL)]) {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    finishReplacement(folder);
    rmSync(join(folder, STAGING), { recursive: true, force: true });
  }
}

type Progress = Pick<Report, "complete" | "accepted">;

export function heldIn(folder: string): Progress {
  const report = readDocument(join(folder, REPORT_FILE));
  // Data files whose report is lost may well be a complete export.
  if (!report) return { complete: true, accepted: Number(existsSync(join(folder, MANIFEST_FILE))) };
  return { complete: report.complete === true, accepted: Number(report.accepted) || 0 };
}

/** Where a run's export goes. Null when it is unfinished or empty, and would only take the place of something better. */
export function destinationOf(out: string, { complete, accepted }: Progress, stop: Error | null): string | null {
  const held = heldIn(out);
  if ((complete && accepted > 0) || held.accepted === 0 || (!held.complete && accepted >= held.accepted)) return out;
  const partial = join(out, PARTIAL);
  // An empty export is still worth its rejected.jsonl.
  if (complete) return heldIn(partial).accepted === 0 ? partial : null;
  const isAsAsked = stop instanceof Stopped && stop.why === "budget";
  return accepted > 0 && (isAsAsked || accepted >= heldIn(partial).accepted) ? partial : null;
}

/** Removes the partial export, whose reviews `out` has adopted, and nothing else that lies beside it. */
export function removePartial(out: string): void {
  const partial = join(out, PARTIAL);
  if (!existsSync(join(partial, MANIFEST_FILE))) return;
  removeFiles(partial, [...(hasOwnReadme(partial) ? [] : [README]), ...EXPORT_FILES, REVIEWS_FILE]);
  removeIfEmpty(partial);
}
