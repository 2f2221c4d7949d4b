import type { Fields } from "../../core/row.ts";
import { FIELDS, type ImportSettings } from "../settings.ts";
import { CASE_LAYOUTS, ownCase } from "./case-layouts.ts";
import { caseParts } from "./case-parts.ts";
import { type Cells, cell, cellsOf, columnKey, has, hasAll, isFilled, TrackedCells, trimmed } from "./cells.ts";
import { InputFault } from "./found.ts";
import type { Column, Columns, Layout } from "./layout.ts";
import { ownProblem, PROBLEM_LAYOUTS } from "./problem-layouts.ts";
import { problemParts } from "./problem-parts.ts";

const SHARED: Column[] = ["id", "source", "license", "group", "split"];
const COLUMNS: Record<Layout["kind"], Column[]> = {
  case: [
    ...SHARED,
    ...(["problem", "buggy_code", "correct_code", "reference", "correct", "tests", "setup", "bugs"] as const),
    ...(["task", "origins", "evidence"] as const),
  ],
  problem: [
    ...SHARED,
    ...(["question", "question_fol", "premises", "premises_fol", "options", "options_fol", "answer", "unit"] as const),
    ...(["gold_premises", "explanation", "questions", "answers", "idx"] as const),
  ],
};
const PUBLIC_LAYOUTS = [...CASE_LAYOUTS, ...PROBLEM_LAYOUTS];
const KNOWN = new Set(
  [...PUBLIC_LAYOUTS, ownCase, ownProblem]
    .flatMap(({ signature, columns }) => [...signature, ...Object.values(columns).flat(), ...FIELDS, "licence"])
    .map(columnKey),
);

type ColumnMap = ImportSettings["columns"];

function isMapped(name: string, map: ColumnMap): boolean {
  return Object.values(map).some((column) => columnKey(column) === columnKey(name));
}

export function isKnownColumn(name: string, map: ColumnMap): boolean {
  return KNOWN.has(columnKey(name)) || isMapped(name, map);
}

/** The names that a column may have in a layout. A "task" is a statement as often as an assignment's name. */
function namesOf(column: Column, layout: Layout): string[] {
  if (column === "license") return ["license", "licence"];
  return [...(column === "task" ? [] : [column]), ...(layout.columns[column] ?? [])];
}

/** Our name for each column that the row has, and the row's own. */
function locate(cells: Cells, layout: Layout, map: ColumnMap): Map<Column, string> {
  const mapped = Object.entries(map).filter(([, name]) => has(cells, name));
  return new Map(
    COLUMNS[layout.kind].flatMap((column) => {
      const chosen = mapped.find(([field]) => field === column)?.[1];
      const name =
        chosen ?? namesOf(column, layout).find((candidate) => has(cells, candidate) && !isMapped(candidate, map));
      return name === undefined ? [] : [[column, name] as const];
    }),
  );
}

function layoutOf(cells: Cells, map: ColumnMap): Layout | null {
  const layout = PUBLIC_LAYOUTS.find(({ signature }) => hasAll(cells, ...signature));
  if (layout) return layout;
  const [asCase, asProblem] = [locate(cells, ownCase, map), locate(cells, ownProblem, map)];
  const isProblem = asProblem.has("question") || asProblem.has("question_fol");
  // A problem may have a worked "solution" too, but it has no tests.
  const programs = ["buggy_code", "correct_code", isProblem ? "tests" : "reference"] as const;
  if (programs.some((column) => asCase.has(column))) return ownCase;
  return isProblem ? ownProblem : null;
}

/** In these sets, `source` says where the set's own authors took the row from. */
const HAS_OWN_SOURCES = new Set(["FOLIO", "SciBench", "McMiner"]);

/** What a row says of its own source and licence stands. */
function creditOf(cells: Cells, layout: Layout, stated: Cells): Columns {
  const credit = layout.credit?.(cells);
  if (!credit || trimmed(stated, "license") !== "") return {};
  return trimmed(stated, "source") === "" || HAS_OWN_SOURCES.has(credit.source) ? credit : {};
}

function renamed(cells: Cells, layout: Layout, map: ColumnMap): Columns {
  const located = [...locate(cells, layout, map)].map(([column, name]) => [column, cell(cells, name)] as const);
  const stated: Columns = Object.fromEntries(located);
  const chosen = located.filter(([column]) =>
    Object.entries(map).some(([to, name]) => to === column && has(cells, name)),
  );
  return {
    ...stated,
    ...layout.derive?.(cells),
    ...creditOf(cells, layout, cellsOf(stated)),
    ...Object.fromEntries(chosen),
  };
}

function refuseRepeats(fields: Fields, map: ColumnMap): void {
  const seen = new Map<string, string>();
  for (const name of Object.keys(fields).filter((column) => isKnownColumn(column, map))) {
    const first = seen.get(columnKey(name));
    if (first !== undefined) throw new InputFault(`"${first}" and "${name}" name one column. Rename or remove one.`);
    seen.set(columnKey(name), name);
  }
}

export interface RecognizedRecord {
  kind: Layout["kind"];
  /** With our names for their columns. */
  items: Cells[];
  /** Whether we wrote the row. Then it reads back as it stands. */
  isOurs: boolean;
  /** The columns that hold something and were not read. */
  unused: string[];
  /** Whether it is in a public set's layout, whose other columns are that set's own bookkeeping. */
  isPublic: boolean;
}

/** Null if the record is neither a case nor a problem. */
export function recognize(fields: Fields, map: ColumnMap): RecognizedRecord | null {
  const cells = new TrackedCells(cellsOf(fields));
  const layout = layoutOf(cells, map);
  if (!layout) return null;
  refuseRepeats(fields, map);
  const { kind } = layout;
  const isOurs = hasAll(
    cells,
    "group",
    "split",
    ...(kind === "case" ? ["origins", "evidence"] : ["gold_premises", "options_fol"]),
  );
  const named = renamed(cells, layout, map);
  const parts = isOurs
    ? {}
    : (kind === "case" ? caseParts : problemParts)(cellsOf(named), cells, (name) => isMapped(name, map));
  const item = cellsOf({ ...named, ...parts });
  const isUsed = (name: string): boolean => cells.wasRead(name) || (isOurs && name === "rules");
  const unused = Object.keys(fields).filter((name) => isFilled(fields[name]) && !isUsed(name));
  return { kind, items: layout.expand?.(item) ?? [item], isOurs, unused, isPublic: PUBLIC_LAYOUTS.includes(layout) };
}
