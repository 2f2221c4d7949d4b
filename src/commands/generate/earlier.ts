import { join } from "node:path";
import type { Fields } from "../../core/row.ts";
import { dataFile, MANIFEST_FILE, REPORT_FILE } from "../../corpus/files.ts";
import { lossBetween, lossNotes } from "../../corpus/previous.ts";
import { readDocument, rowsAt } from "../../corpus/recognition.ts";
import { STAGING } from "../../corpus/replacement.ts";
import { heldIn, PARTIAL } from "./folder.ts";

/** What the folder's earlier export was made with, and what a new one would lose of it. */

const ITEMS = { dialogue: dataFile("dialogues"), answer: dataFile("answers") };

const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(Object) : []);

/** The roles that a model played. The report says so too, but only the manifest names them all. */
export function modelRolesIn(out: string): string[] {
  const roles = [out, join(out, PARTIAL)].flatMap((folder) => {
    if (heldIn(folder).accepted === 0) return [];
    const manifest = readDocument(join(folder, MANIFEST_FILE));
    const report = readDocument(join(folder, REPORT_FILE));
    const isModelWritten = !report || listOf(report.models).some(({ model }) => model !== "offline");
    if (!isModelWritten) return [];
    return manifest ? Object.keys(Object(manifest.models)) : report ? ["tutor"] : [];
  });
  return [...new Set(roles)];
}

export function pluginChecksIn(out: string): string[] {
  const checks = listOf(readDocument(join(out, MANIFEST_FILE))?.check_list);
  return [...new Set(checks.filter(({ plugin }) => plugin).map(({ name }) => String(name)))];
}

/** The inputs that the first of these exports tried, if it was made with this seed and a limit. */
export async function inputsTakenIn(folders: readonly string[], seed: number): Promise<Set<string>> {
  const ids = new Set<string>();
  const folder = folders.find((folder) => {
    const settings = Object(readDocument(join(folder, MANIFEST_FILE))?.settings);
    return settings.seed === seed && Number.isInteger(settings.limit);
  });
  if (folder === undefined) return ids;
  for (const kind of ["cases", "problems", "rejected"] as const) {
    for await (const row of rowsAt(join(folder, dataFile(kind)))) if (row) ids.add(String(row.id));
  }
  return ids;
}

/** What the export that is staged in `out` loses of the one that is there. */
export async function stagedLossNotes(out: string, withRewritten: boolean): Promise<string[]> {
  const notes: string[] = [];
  for (const [noun, file] of Object.entries(ITEMS)) {
    notes.push(...lossNotes(await lossBetween(join(out, file), join(out, STAGING, file), withRewritten), noun));
  }
  return notes;
}

/** The same before any work, for a run that is to have these items. */
export async function foreseenLossNotes(out: string, ids: ReadonlySet<string>): Promise<string[]> {
  const notes: string[] = [];
  for (const [noun, file] of Object.entries(ITEMS)) {
    const removed: string[] = [];
    for await (const row of rowsAt(join(out, file))) if (row && !ids.has(String(row.id))) removed.push(String(row.id));
    notes.push(...lossNotes({ removed, rewritten: [] }, noun));
  }
  return notes;
}
