import type { Fields } from "../../../core/row.ts";
import { readRows } from "../../../core/rows.ts";
import { unfenced } from "../../../python/pasted-code.ts";
import { columnWords } from "../../privacy/columns.ts";
import type { ImportSettings } from "../../settings.ts";
import { asText, cellsOf, columnKey, has } from "../cells.ts";
import { trimCode } from "../files.ts";
import type { Found, Place } from "../found.ts";
import { metadataOf } from "../metadata.ts";
import { subjectOf } from "./names.ts";
import { recordOf, timeOrder } from "./platform-metadata.ts";
import type { Attempt } from "./submissions.ts";

const CODE = /^((student|buggy|submitted|source) )?(code|source|submission|answer|response|program)( text| code| 1)?$/;
const ASSIGNMENT = /^(assignment|homework|hw|lab|exercise|task|problem)( id| name)?$/;
const ATTEMPT = /^(attempt|try|version)( no| number)?$/;

export const isTable = (path: string): boolean => /\.(csv|tsv|jsonl?)$/i.test(path);

const columnLike = (fields: Fields, pattern: RegExp): string | undefined =>
  Object.keys(fields).find((column) => pattern.test(columnWords(column)));

/** By its heading and, since "answer" and "source" may hold anything, by a first value that looks like a program. */
function codeColumn(fields: Fields, mapped: string | undefined): string | undefined {
  return Object.keys(fields).find((column) =>
    mapped
      ? columnKey(column) === columnKey(mapped)
      : CODE.test(columnWords(column)) && /\w\(.*\)/.test(String(fields[column])),
  );
}

/** Whether a row's "hw3" stands for the folder "HW03_loops". */
export function namesAssignment(value: string, folder: string): boolean {
  const [given, own] = [subjectOf(value), subjectOf(folder)];
  return given !== "" && ` ${own} `.includes(` ${given} `);
}

/** The assignments that a course's table of submissions names. Empty for any other file, such as one of whole cases. */
export async function assignmentsNamedIn({ path }: Place): Promise<string[]> {
  const names = new Set<string>();
  for await (const row of readRows(path, (column) => CODE.test(columnWords(column)))) {
    if ("fault" in row) continue;
    const column = columnLike(row.fields, ASSIGNMENT);
    const isWhole = ["tests", "solution", "correct_code", "reference"].some((name) => has(cellsOf(row.fields), name));
    if (!column || isWhole || !columnLike(row.fields, CODE)) return [];
    names.add(String(row.fields[column]));
  }
  return [...names];
}

/**
 * A table with a row for each submission. Null if it is another kind of table. With `assignment`, the table is a whole
 * course's, and the other assignments' rows are left to them.
 */
export async function readSubmissionTable(
  file: Place,
  { columns, encoding }: ImportSettings,
  assignment: string | undefined,
): Promise<{ attempts: Attempt[]; faults: Found[] } | null> {
  const rows: { fields: Fields; name: string }[] = [];
  const faults: Found[] = [];
  const fault = (place: string, reason: string): number =>
    faults.push({ kind: "fault", id: "", place, check: "readable", reason });
  for await (const row of readRows(file.path, (column) => CODE.test(columnWords(column)), encoding)) {
    if ("fault" in row) fault(file.name + row.at, row.fault);
    else rows.push({ fields: row.fields, name: file.name + row.at });
  }
  const column = rows.map(({ fields }) => codeColumn(fields, columns.buggy_code)).find(Boolean);
  if (column === undefined) return null;
  const attempts: Attempt[] = [];
  for (const [index, { fields, name }] of rows.entries()) {
    const textIn = (pattern: RegExp): string => String(fields[columnLike(fields, pattern) ?? ""] ?? "");
    if (assignment !== undefined && !namesAssignment(textIn(ASSIGNMENT), assignment)) continue;
    const { [column]: given, ...others } = fields;
    const code = typeof given === "string" ? trimCode(unfenced(asText(given, column))) : "";
    if (code === "") {
      fault(name, `"${column}" holds no program, so there is nothing to debug.`);
      continue;
    }
    const record = recordOf(others, "");
    attempts.push({
      main: { path: "main.py", place: { ...file, name }, code, checks: "", prose: "" },
      modules: [],
      people: record.people,
      student: record.people.join() || name,
      order: [timeOrder(record), ...[textIn(ATTEMPT), String(index)].map((part) => part.padStart(9, "0"))].join(),
      metadata: metadataOf(fields, Object.keys(others)),
    });
  }
  return { attempts, faults };
}
