import { basename } from "node:path";
import { pick } from "es-toolkit/object";
import { contentHash } from "../../core/hash.ts";
import type { Fields, Row } from "../../core/row.ts";
import { ROW_FILE, readRows } from "../../core/rows.ts";
import { plural, shorten } from "../../core/text.ts";
import { unfenced } from "../../python/pasted-code.ts";
import type { Workspace } from "../../sandbox/workspace.ts";
import { studentInRow } from "../privacy/roster.ts";
import { caseFromRow, isMarkedCorrect, refuseOtherLanguage, workspaceIn } from "./case-rows.ts";
import { type Cells, cell, cellsOf, has, text, trimmed } from "./cells.ts";
import { decimalMarksIn, isDoubtful, withDecimalPoints } from "./decimal-commas.ts";
import {
  type Found,
  type FoundCase,
  type FoundProblem,
  InputFault,
  orFault,
  type Place,
  type ReadOptions,
} from "./found.ts";
import type { Credit } from "./layout.ts";
import { metadataOf } from "./metadata.ts";
import { problemOf } from "./problem-rows.ts";
import { isKnownColumn, type RecognizedRecord, recognize } from "./row-layouts.ts";

/** Enough for some to lie near any student's program, and it bounds the memory that a large file takes. */
const MAX_POOL = 1000;
const MOST_COLUMNS_NAMED = 100;

function taskKey(cells: Cells): string {
  return contentHash(trimmed(cells, "task") || [trimmed(cells, "problem"), trimmed(cells, "group")]);
}

function rowsOf({ path }: Place, { settings }: ReadOptions): AsyncIterable<Row> {
  return readRows(path, (column) => isKnownColumn(column, settings.columns), settings.encoding);
}

/** A pass of its own over the file, for what any of its rows may hold. The main pass reports the faults. */
async function scan(file: Place, reading: ReadOptions, visit: (record: RecognizedRecord) => void): Promise<void> {
  for await (const row of rowsOf(file, reading)) {
    if ("fault" in row) continue;
    await orFault("", "", () => {
      const record = recognize(row.fields, reading.settings.columns);
      if (record) visit(record);
      return [];
    });
  }
}

async function decimalMarks(file: Place, reading: ReadOptions): Promise<Set<"," | ".">> {
  const marks = new Set<"," | ".">();
  await scan(file, reading, ({ items }) => {
    for (const mark of items.flatMap((cells) => decimalMarksIn(trimmed(cells, "answer")))) marks.add(mark);
  });
  return marks;
}

async function savePools(file: Place, reading: ReadOptions): Promise<Map<string, string>> {
  const pools = new Map<string, Set<string>>();
  await scan(file, reading, ({ items: [cells] }) => {
    if (!cells || !isMarkedCorrect(cells)) return;
    const key = taskKey(cells);
    const pool = pools.get(key) ?? new Set();
    if (pool.size < MAX_POOL && text(cells, "buggy_code"))
      pools.set(key, pool.add(unfenced(text(cells, "buggy_code"))));
  });
  const addresses = new Map<string, string>();
  for (const [key, pool] of pools) addresses.set(key, await reading.savePool([...pool].sort()));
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
  const { columns, license = "" } = reading.settings;
  const source = reading.settings.source ?? basename(file.name).replace(ROW_FILE, "");
  let pools: Map<string, string> | undefined;
  let marks: Set<"," | "."> | undefined;
  let correctRows = 0;
  const [unused, kept] = [new Set<string>(), new Set<string>()];
  const labelsOf = (item: Credit): Credit => ({ source: item.source || source, license: item.license || license });
  /** The first answer that was read in each way. */
  const commas = new Map<string, string>();
  const unseen = new Set(Object.values(columns));

  async function readCase(
    cells: Cells,
    place: string,
    more: Pick<FoundCase, "metadata">,
    others: Fields,
    workspace: Omit<Workspace, "setup">,
  ): Promise<Found[]> {
    refuseOtherLanguage(cellsOf(others));
    if (has(cells, "correct")) pools ??= await savePools(file, reading);
    const found = caseFromRow(cells, place);
    const draft = {
      ...found.draft,
      ...workspace,
      ...studentInRow(others),
      ...labelsOf(found.draft),
      pool: pools?.get(taskKey(cells)) ?? "",
    };
    if (!isMarkedCorrect(cells)) return [{ ...found, ...more, draft }];
    correctRows++;
    return [];
  }

  async function readCommas(found: FoundProblem, delimiter: string | undefined): Promise<FoundProblem> {
    const { answer: written, options } = found.problem;
    if (options.length > 0) return found;
    if (isDoubtful(written)) marks ??= await decimalMarks(file, reading);
    const answer = withDecimalPoints(written, marks ?? new Set(), delimiter === ";");
    const how = answer === written ? "parting thousands" : "decimal marks";
    if (!commas.has(how) && (answer !== written || (written.includes(",") && isDoubtful(written)))) {
      commas.set(how, written);
    }
    return { ...found, problem: { ...found.problem, answer } };
  }

  async function readRecord({ fields, delimiter }: Extract<Row, { fields: Fields }>, place: string): Promise<Found[]> {
    for (const column of unseen) if (has(cellsOf(fields), column)) unseen.delete(column);
    const record = recognize(fields, columns);
    if (!record) throw unrecognized(fields);
    const workspace = record.kind === "case" ? workspaceIn(fields) : {};
    const others = record.unused.filter((column) => !(column in workspace));
    const metadata = record.isPublic ? [] : metadataOf(fields, others);
    const more = metadata.length > 0 ? { metadata } : {};
    for (const column of others) if (unused.size < MOST_COLUMNS_NAMED && column !== "metadata") unused.add(column);
    for (const { name } of metadata) if (kept.size < MOST_COLUMNS_NAMED) kept.add(name);
    if (record.kind === "case") return readCase(record.items[0] as Cells, place, more, pick(fields, others), workspace);
    const problems: Found[] = [];
    for (const cells of record.items) {
      const read = problemOf(cells, place);
      const found = record.isOurs ? read : await readCommas(read, delimiter);
      problems.push({ ...found, ...more, problem: { ...found.problem, ...labelsOf(found.problem) } });
    }
    return problems;
  }

  for await (const row of rowsOf(file, reading)) {
    const place = file.name + row.at;
    if ("fault" in row) yield { kind: "fault", id: "", place, check: "readable", reason: row.fault };
    else yield* await orFault(place, idOf(row.fields), () => readRecord(row, place));
  }
  for (const column of unseen) yield { kind: "note", note: `${file.name} has no column "${column}" to map.` };
  const quoted = (names: string[]): string => names.map((name) => JSON.stringify(shorten(name, 40))).join(", ");
  const dropped = [...unused].filter((name) => !kept.has(name.trim()));
  const columnNotes = [
    ...(dropped.length > 0 ? [`columns not used: ${quoted(dropped)}`] : []),
    ...(kept.size > 0 ? [`columns kept as metadata: ${quoted([...kept])}`] : []),
  ];
  if (columnNotes.length > 0)
    yield { kind: "note", note: `${file.name}: ${columnNotes.join("; ")}. To use one, give --map FIELD=COLUMN.` };
  for (const [how, example] of commas) {
    yield {
      kind: "note",
      note: `${file.name}: commas in answers such as "${shorten(example, 40)}" were read as ${how}.`,
    };
  }
  if (correctRows > 0) {
    const note = `${file.name}: ${plural(correctRows, "row")} marked correct gave no case, but may help to repair others.`;
    yield { kind: "note", note };
  }
}
