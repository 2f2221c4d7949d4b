import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { findSources, readSource } from "../../src/inputs/readers/sources.ts";
import { ImportSettings } from "../../src/inputs/settings.ts";

/** A folder named "in" with these files, which goes when the test ends. */
export function folderOf(files: Record<string, string | Uint8Array>): string {
  const scratch = mkdtempSync(join(tmpdir(), "tutorforge-import-"));
  onTestFinished(() => rmSync(scratch, { recursive: true }));
  mkdirSync(join(scratch, "in"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(scratch, "in", name)), { recursive: true });
    writeFileSync(join(scratch, "in", name), content);
  }
  return join(scratch, "in");
}

export const fileOf = (name: string, content: string | Uint8Array): string => join(folderOf({ [name]: content }), name);
export const jsonl = (rows: unknown[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
export const csv = (rows: unknown[][], delimiter = ","): string =>
  rows.map((row) => `${row.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join(delimiter)}\n`).join("");

/** All that the readers find at a path. A pool's address is its programs, as JSON. */
export async function read(path: string, settings = {}) {
  const reading = { settings: ImportSettings.parse(settings), savePool: async (pool) => JSON.stringify(pool) };
  const all = [];
  for (const source of await findSources([path])) for await (const item of readSource(source, reading)) all.push(item);
  const of = (kind: string) => all.filter((item) => item.kind === kind);
  return {
    cases: of("case"),
    drafts: of("case").map(({ draft }) => draft),
    problems: of("problem").map(({ problem }) => problem),
    splits: of("problem").map(({ split }) => split),
    faults: of("fault").map(({ place, reason }) => `${place}: ${reason}`),
    notes: of("note").map(({ note }) => note),
  };
}

export const rowsOf = (path: string) =>
  readFileSync(path, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
