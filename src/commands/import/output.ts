import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../../core/errors.ts";
import { compareText } from "../../core/hash.ts";
import { groupBy } from "../../core/splits.ts";
import { writeFailure } from "../../corpus/replacement.ts";
import { openSortedFile } from "../../corpus/sorted-file.ts";
import type { Catalog, CatalogEntry } from "../../inputs/catalog.ts";
import type { Source } from "../../inputs/readers/sources.ts";

/** The file that the user names, and those beside it. */
export interface ImportFiles {
  out: string;
  rejected: string;
  groups: string;
  /** Stored calls and executions, and the saved splits. */
  database: string;
}

/** Throws a UserError if writing `out` would destroy something of the user's. */
export function filesBeside(out: string, inputs: readonly string[], sources: readonly Source[]): ImportFiles {
  const stem = out.replace(/\.jsonl$/i, "");
  const files = { out, rejected: `${stem}.rejected.jsonl`, groups: `${stem}.groups.jsonl`, database: `${stem}.db` };
  if (/(^|[\\/])$/.test(out) || (existsSync(out) && !statSync(out).isFile())) {
    throw new UserError(`--out must name a file, such as cases.jsonl, and "${out}" doesn't.`);
  }
  if (/\.(csv|tsv|xlsx?|parquet|gz)$/i.test(out)) {
    throw new UserError(`import writes plain JSONL, which "${out}" would hide. Give --out a name that ends in .jsonl.`);
  }
  const isNamed = inputs.some((input) => resolve(input) === resolve(out));
  if (isNamed || (sources.some(({ path }) => path === resolve(out)) && !existsSync(files.database))) {
    throw new UserError(`${out} is one of the inputs, and its rejected rows would be lost. Give --out another file.`);
  }
  return files;
}

type Rows = Iterable<{ id: string }> | AsyncIterable<{ id: string }>;

/** No file is replaced until all the new ones are whole on the disk. */
async function replaceFiles(contents: [path: string, rows: Rows][]): Promise<void> {
  try {
    for (const [path, rows] of contents) {
      const file = openSortedFile(`${path}.partial`);
      try {
        for await (const row of rows) file.add(row);
        file.finish();
      } finally {
        file.abandon();
      }
    }
    for (const [path] of contents) renameSync(`${path}.partial`, path);
  } catch (error) {
    throw writeFailure(error);
  } finally {
    for (const [path] of contents) rmSync(`${path}.partial`, { force: true });
  }
}

async function* inputRows(catalog: Catalog): AsyncGenerator<{ id: string; split: string }> {
  for (const { id, split } of catalog.cases) yield { ...(await catalog.loadCase(id)), split };
  for (const { id, split } of catalog.problems) yield { ...(await catalog.loadProblem(id)), split };
}

function groupRows(kind: string, entries: readonly CatalogEntry[], { traceOf }: Catalog): { id: string }[] {
  const sorted = entries.toSorted((a, b) => compareText(a.id, b.id));
  return [...groupBy(sorted, ({ group }) => group)].map(([id, members]) => ({
    id,
    kind,
    split: (members[0] as CatalogEntry).split,
    size: members.length,
    joined_by: traceOf((members[0] as CatalogEntry).id).reasons,
    members: members.map((member) => ({ id: member.id, place: traceOf(member.id).place })),
  }));
}

/** Writes the rejects and, unless `keepsOutput`, the valid inputs and their groups. */
export async function writeImport(catalog: Catalog, files: ImportFiles, keepsOutput: boolean): Promise<void> {
  const groups = [...groupRows("cases", catalog.cases, catalog), ...groupRows("problems", catalog.problems, catalog)];
  const rejects: [string, Rows] = [files.rejected, catalog.rejected];
  await replaceFiles(keepsOutput ? [rejects] : [rejects, [files.groups, groups], [files.out, inputRows(catalog)]]);
}
