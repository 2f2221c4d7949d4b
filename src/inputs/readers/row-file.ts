import { basename } from "node:path";
import { contentHash } from "../../core/hash.ts";
import type { Fields } from "../../core/row.ts";
import { ROW_FILE, readRows } from "../../core/rows.ts";
import { plural, shorten } from "../../core/text.ts";
import { unfenced } from "../../python/pasted-code.ts";
import { caseFromRow, isMarkedCorrect } from "./case-rows.ts";
import { type Cells, cell, cellsOf, has, text, trimmed } from "./cells.ts";
import { type Found, InputFault, orFault, type Place, type ReadOptions } from "./found.ts";
import { problemOf } from "./problem-rows.ts";
import { isKnownColumn, recognize } from "./row-layouts.ts";

/** Enough for some to lie near any student's program, and it bounds the memory that a large file takes. */
const MAX_POOL = 1000;

function taskKey(cells: Cells): string {
  return contentHash(trimmed(cells, "task") || [trimmed(cells, "problem"), trimmed(cells, "group")]);
}

/** A task's correct rows may come anywhere in the file, so they take a pass of their own. */
async function savePools({ path }: Place, { settings, savePool }: ReadOptions): Promise<Map<string, string>> {
  const pools = new Map<string, Set<string>>();
  for await (const row of readRows(path, (column) => isKnownColumn(column, settings.columns))) {
    if ("fault" in row) continue;
    await orFault("", "", () => {
      const cells = recognize(row.fields, settings.columns)?.items[0];
      if (!cells || !isMarkedCorrect(cells)) return [];
      const key = taskKey(cells);
      const pool = pools.get(key) ?? new Set();
      if (pool.size < MAX_POOL && text(cells, "buggy_code"))
        pools.set(key, pool.add(unfenced(text(cells, "buggy_code"))));
      return [];
    });
  }
  const addresses = new Map<string, string>();
  for (const [key, pool] of pools) addresses.set(key, await savePool([...pool].sort()));
  return addresses;
}

function unrecognized(fields: Fields): InputFault {
  const columns = shorten(Object.keys(fields).join(", "), 200) || "none";
  return new InputFault(
    `this is neither a case nor a problem (its columns: ${columns}). A case needs "buggy_code" and a problem ` +
      '"question". Name your own column with --map buggy_code=COLUMN, or "columns" in the config.',
  );
}

function idOf(fields: Fields): string {
  const id = cell(cellsOf(fields), "id");
  return typeof id === "object" && !/^[\d.-]+$/.test(String(id)) ? "" : String(id ?? "").trim();
}

/** Cases and problems from JSONL, JSON, CSV or TSV, in our layout or in a public set's. */
export async function* readRowFile(file: Place, reading: ReadOptions): AsyncGenerator<Found> {
  const { columns } = reading.settings;
  const source = basename(file.name).replace(ROW_FILE, "");
  let pools: Map<string, string> | undefined;
  let correctRows = 0;
  const unseen = new Set(Object.values(columns));

  async function readCase(cells: Cells, place: string): Promise<Found[]> {
    if (has(cells, "correct")) pools ??= await savePools(file, reading);
    const found = caseFromRow(cells, place);
    const draft = { ...found.draft, source: found.draft.source || source, pool: pools?.get(taskKey(cells)) ?? "" };
    if (!isMarkedCorrect(cells)) return [{ ...found, draft }];
    correctRows++;
    return [];
  }

  async function readRecord(fields: Fields, place: string): Promise<Found[]> {
    for (const column of unseen) if (has(cellsOf(fields), column)) unseen.delete(column);
    const record = recognize(fields, columns);
    if (!record) throw unrecognized(fields);
    if (record.kind === "case") return readCase(record.items[0] as Cells, place);
    return record.items
      .map((cells) => problemOf(cells, place))
      .map((found) => ({ ...found, problem: { ...found.problem, source: found.problem.source || source } }));
  }

  for await (const row of readRows(file.path, (column) => isKnownColumn(column, columns))) {
    const place = file.name + row.at;
    if ("fault" in row) yield { kind: "fault", id: "", place, check: "readable", reason: row.fault };
    else yield* await orFault(place, idOf(row.fields), () => readRecord(row.fields, place));
  }
  for (const column of unseen) yield { kind: "note", note: `${file.name} has no column "${column}" to map.` };
  if (correctRows > 0) {
    const note = `${file.name}: ${plural(correctRows, "row")} marked correct gave no case, but may help to repair others.`;
    yield { kind: "note", note };
  }
}
