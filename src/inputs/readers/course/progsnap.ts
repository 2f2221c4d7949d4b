import { compareText } from "../../../core/hash.ts";
import { readRows } from "../../../core/rows.ts";
import { groupBy } from "../../../core/splits.ts";
import { plural } from "../../../core/text.ts";
import { type Cells, cellsOf, columnKey, text, trimmed } from "../cells.ts";
import { type Entry, entriesIn, type FolderContents, inside, list, trimCode } from "../files.ts";
import { type Found, InputFault, orFault, type Place, type ReadOptions } from "../found.ts";
import { passedOverNote } from "./accounting.ts";
import { casesOf, readStudentFile, readTeachersPart, type TeachersPart } from "./assignment.ts";
import { isNotPython, isProgram } from "./names.ts";
import type { ProgramFile } from "./programs.ts";
import { type Attempt, groupSubmissions } from "./submissions.ts";

const MAIN_TABLE = "MainTable.csv";
const STATEMENT_COLUMNS = ["Statement", "Description", "Prompt", "Requirement", "Instructions", "ProblemText"];
const JAVA_OR_C = /^\s*(public|private|protected) [\w<>[\] ]+(\(.*\))?\s*\{|^#include\b/m;

export const isProgSnap = ({ files }: FolderContents): boolean => files.includes(MAIN_TABLE);

async function* rowsIn({ path, name, encoding }: Place): AsyncGenerator<Cells> {
  for await (const row of readRows(path, (column) => /id$/i.test(column), encoding)) {
    if ("fault" in row) throw new InputFault(`${name}${row.at}: ${row.fault}`);
    yield cellsOf(row.fields);
  }
}

interface Event {
  problem: string;
  student: string;
  state: string;
  order: string;
  /** Only where the main table holds it. */
  code: string;
}

/** pandas writes a column of whole numbers that has gaps as 1.0, 2.0. */
const stateOf = (row: Cells): string => trimmed(row, "CodeStateID").replace(/^(\d+)\.0$/, "$1");
const problemOf = (row: Cells): string => trimmed(row, "ProblemID") || trimmed(row, "AssignmentID");

/** The events at which a student took a program to be ready: each submission or, in a set that has none, each run. */
async function readEvents(folder: Place): Promise<{ events: Event[]; total: number }> {
  const [submitted, run] = [[] as Event[], [] as Event[]];
  let total = 0;
  for await (const row of rowsIn(inside(folder, MAIN_TABLE))) {
    total++;
    const type = columnKey(trimmed(row, "EventType"));
    const events = type === "submit" ? submitted : type.startsWith("run") ? run : null;
    events?.push({
      problem: problemOf(row) || "problem",
      student: trimmed(row, "SubjectID"),
      state: stateOf(row),
      order: [trimmed(row, "Order"), trimmed(row, "ServerTimestamp"), events.length]
        .map((part) => String(part).padStart(14, "0"))
        .join(),
      code: text(row, "Code"),
    });
  }
  if (submitted.length + run.length > 0) return { events: submitted.length > 0 ? submitted : run, total };
  throw new InputFault(`it is ProgSnap2, but ${MAIN_TABLE} has no row whose EventType is Submit or Run.Program.`);
}

/** The programs of the wanted states, where a table holds them. */
async function readCodeTable(folder: Place, wanted: ReadonlySet<string>): Promise<Map<string, string>> {
  const codes = new Map<string, string>();
  for (const place of [inside(folder, "CodeStates"), folder, inside(folder, "LinkTables")]) {
    for (const file of (await list(place)).files.filter((name) => /^CodeStates?\.csv$/i.test(name))) {
      for await (const row of rowsIn(inside(place, file))) {
        const state = stateOf(row) || trimmed(row, "ID");
        if (wanted.has(state)) codes.set(state, text(row, "Code"));
      }
    }
  }
  return codes;
}

async function readStatements(folder: Place): Promise<Map<string, string>> {
  const statements = new Map<string, string>();
  for (const { path, place } of await entriesIn(inside(folder, "LinkTables"))) {
    if (!/(problem|assignment).*\.csv$/i.test(path)) continue;
    for await (const row of rowsIn(place)) {
      const statement = STATEMENT_COLUMNS.map((column) => trimmed(row, column)).find(Boolean);
      if (statement) statements.set(problemOf(row), statement);
    }
  }
  return statements;
}

/** A problem's files lie in a folder that has its id as a name, or are named after it. */
function filesOfProblem(problem: string, resources: readonly Entry[]): Entry[] {
  const isOwn = (name: string): boolean => columnKey(name.replace(/\.\w+$/, "")) === columnKey(problem);
  return resources.flatMap(({ path, place }) => {
    const parts = path.split("/");
    const own = parts.findIndex(isOwn);
    if (own < 0) return [];
    const name = /\.(md|txt|html?)$/i.test(path) ? path.replace(/.*\./, "statement.") : (parts[own] as string);
    return [{ path: parts.slice(own + 1).join("/") || name, place }];
  });
}

async function filesOfState(folder: Place, { state }: Event, code: string | undefined): Promise<ProgramFile[]> {
  const place = inside(folder, "CodeStates", state);
  if (code) {
    if (JAVA_OR_C.test(code)) throw new InputFault("the program is in another language, and only Python is supported.");
    return [{ path: "main.py", place, code: trimCode(code), checks: "", prose: "" }];
  }
  const entries = /^\.*$|(^|[\\/])\.\.([\\/]|$)/.test(state) ? [] : await entriesIn(place, "state/");
  const programs = entries.filter(({ path }) => isProgram(path));
  const files = programs.length > 0 ? programs : entries.filter(({ path }) => isNotPython(path));
  if (files.length > 0) return Promise.all(files.map(readStudentFile));
  throw new InputFault(
    "CodeStates holds no program for this state. Export the code as a table or as folders: a Git repository isn't read.",
  );
}

function lacksNote({ materials, folder }: TeachersPart): string {
  const { problem, solution, testFiles, stdio } = materials;
  const parts = { statement: problem.length, tests: testFiles.length + stdio.length, solution: solution.length };
  const lacking = Object.entries(parts).flatMap(([part, size]) => (size === 0 ? [part] : []));
  return lacking.length === 0 ? "" : `${folder.name.split("/").at(-1)} (no ${lacking.join(", no ")})`;
}

/** A ProgSnap2 data set. The format records what students did, and has no fixed place for what they were asked. */
export async function* readProgSnap(folder: Place, reading: ReadOptions): AsyncGenerator<Found> {
  const { events, total } = await readEvents(folder);
  const codes = await readCodeTable(folder, new Set(events.map(({ state }) => state)));
  const statements = await readStatements(folder);
  const resources: Entry[] = [];
  for (const name of (await list(folder)).folders.filter((one) => !/^(CodeStates|LinkTables)$/.test(one)))
    resources.push(...(await entriesIn(inside(folder, name), `${name}/`)));
  const unread = new Map(resources.map(({ path, place }) => [place, path]));
  const lacks: string[] = [];
  const problems = groupBy(events, ({ problem }) => problem);
  for (const [problem, own] of [...problems].sort(([a], [b]) => compareText(a, b))) {
    const [entries, used] = [filesOfProblem(problem, resources), new Set<string>()];
    const assignment = await readTeachersPart(inside(folder, problem), entries, used, true);
    for (const { path, place } of entries) if (used.has(path)) unread.delete(place);
    const { materials } = assignment;
    materials.problem ||= statements.get(problem) ?? "";
    lacks.push(lacksNote(assignment));
    const attempts: Attempt[] = [];
    for (const [event] of groupBy(own, ({ student, state, code }) => [student, state, code].join()).values()) {
      const { student, state, order, code } = event as Event;
      yield* await orFault(inside(folder, "CodeStates", state).name, "", async () => {
        const files = await filesOfState(folder, event as Event, code || codes.get(state));
        const [submission] = groupSubmissions(files, materials);
        if (!submission) throw new InputFault("it holds only files that the teacher gave out.");
        attempts.push({ ...submission, people: [student], student: student || state, order });
        return [];
      });
    }
    yield* casesOf(assignment, attempts, reading);
  }
  const lacking = lacks.filter(Boolean);
  const summary = `${folder.name} is ProgSnap2, with ${plural(events.length, "submission")} to ${plural(problems.size, "problem")} among its ${plural(total, "event")}.`;
  const remedy =
    ` It lacks part of ${plural(lacking.length, "problem")}, such as ${lacking[0]}. Put statement.md, tests and ` +
    "solution.py in Resources/PROBLEM_ID/. With a statement alone, --model writes the rest.";
  yield { kind: "note", note: summary + (lacking.length > 0 ? remedy : "") };
  if (unread.size > 0) yield { kind: "note", note: passedOverNote(folder.name, [...unread.values()]) };
}
