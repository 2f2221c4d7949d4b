import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { UserError } from "../../core/errors.ts";
import { compareText } from "../../core/hash.ts";
import { groupBy } from "../../core/splits.ts";
import type { OutputFile } from "../../corpus/guard.ts";
import { keepFileIfLost, previousFile } from "../../corpus/previous.ts";
import {
  hasFields,
  holdsOnly,
  isCaseRow,
  isProblemRow,
  isRejection,
  type RowTest,
  someRow,
} from "../../corpus/recognition.ts";
import { pendingPathOf, writeFailure } from "../../corpus/replacement.ts";
import { openSortedFile } from "../../corpus/sorted-file.ts";
import type { Catalog, CatalogEntry } from "../../inputs/catalog.ts";
import { PRIVATE_FILE, writePrivateFile } from "../../inputs/privacy/private-file.ts";
import { stateOfStore } from "../../store/inspection.ts";

/** The file that the user names, and those beside it. */
export interface ImportFiles {
  out: string;
  rejected: string;
  groups: string;
  /** Stored calls and executions, and the saved splits. */
  database: string;
}

const isImportedRow: RowTest = (row) => isCaseRow(row) || isProblemRow(row);

/** Throws a UserError unless `out` can name a JSONL file. */
export function filesBeside(out: string): ImportFiles {
  if (/(^|[\\/])$/.test(out) || (existsSync(out) && !statSync(out).isFile())) {
    throw new UserError(`--out must name a file, such as cases.jsonl, and "${out}" doesn't.`);
  }
  if (/\.(csv|tsv|xlsx?|parquet|gz)$/i.test(out)) {
    throw new UserError(`import writes plain JSONL, which "${out}" would hide. Give --out a name that ends in .jsonl.`);
  }
  const stem = out.replace(/\.jsonl$/i, "");
  return { out, rejected: `${stem}.rejected.jsonl`, groups: `${stem}.groups.jsonl`, database: `${stem}.db` };
}

export function importTargets({ out, rejected, groups }: ImportFiles): OutputFile[] {
  const target = (path: string, test: RowTest): OutputFile => ({ path, isOwn: () => holdsOnly(path, test) });
  return [
    target(out, isImportedRow),
    target(previousFile(out), isImportedRow),
    target(rejected, isRejection),
    target(groups, hasFields("id", "joined_by", "members")),
  ];
}

/** Whether a model wrote part of the output. A row may also have come with such a part, at no cost to this import. */
export async function hasModelFields({ out, database }: ImportFiles): Promise<boolean> {
  const isGenerated: RowTest = ({ origins }) =>
    Array.isArray(origins) && origins.some((origin) => origin?.value === "generated");
  return (await someRow(out, isGenerated)) && (await stateOfStore(database)) !== "unpaid";
}

type Rows = Iterable<{ id: string }> | AsyncIterable<{ id: string }>;

/** No file is replaced until all the new ones are whole on the disk, and `beforehand` has given its notes. */
async function replaceFiles(
  contents: [path: string, rows: Rows][],
  beforehand: () => Promise<string[]> = async () => [],
): Promise<string[]> {
  try {
    for (const [path, rows] of contents) {
      const file = openSortedFile(pendingPathOf(path));
      try {
        for await (const row of rows) file.add(row);
        file.finish();
      } finally {
        file.abandon();
      }
    }
    const notes = await beforehand();
    for (const [path] of contents) renameSync(pendingPathOf(path), path);
    return notes;
  } catch (error) {
    throw writeFailure(error);
  } finally {
    for (const [path] of contents) rmSync(pendingPathOf(path), { force: true });
  }
}

async function* inputRows(catalog: Catalog): AsyncGenerator<{ id: string; split: string }> {
  for (const { id, split } of catalog.cases)
    yield { ...(await catalog.loadCase(id)), ...catalog.metadataOf(id), split };
  for (const { id, split } of catalog.problems)
    yield { ...(await catalog.loadProblem(id)), ...catalog.metadataOf(id), split };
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

export function writePrivateRows({ privateRows }: Catalog, { out }: ImportFiles): string[] {
  try {
    return writePrivateFile(
      join(dirname(out), `.${basename(out).replace(/\.jsonl$/i, "")}${PRIVATE_FILE}`),
      privateRows,
    );
  } catch (error) {
    throw writeFailure(error);
  }
}

export async function writeRejects({ rejected }: Catalog, files: ImportFiles): Promise<void> {
  await replaceFiles([[files.rejected, rejected]]);
}

/** Writes the valid inputs, their groups and the rejects, and says what the earlier output lost. */
export function writeImport(catalog: Catalog, files: ImportFiles, keepsRewritten: boolean): Promise<string[]> {
  const { out } = files;
  const groups = [...groupRows("cases", catalog.cases, catalog), ...groupRows("problems", catalog.problems, catalog)];
  return replaceFiles(
    [
      [files.rejected, catalog.rejected],
      [files.groups, groups],
      [out, inputRows(catalog)],
    ],
    async () => ((await holdsOnly(out, isImportedRow)) ? keepFileIfLost(out, pendingPathOf(out), keepsRewritten) : []),
  );
}
