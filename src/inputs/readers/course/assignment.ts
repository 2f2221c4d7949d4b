import { basename, posix } from "node:path";
import { compareText, contentHash } from "../../../core/hash.ts";
import { groupBy } from "../../../core/splits.ts";
import { plural } from "../../../core/text.ts";
import type { WorkspaceFile } from "../../../sandbox/workspace.ts";
import { type PythonFile, testFilesOf } from "../../test-files.ts";
import { type Entry, readText } from "../files.ts";
import { draftOf, type Found, type FoundCase, InputFault, orFault, type Place, type ReadOptions } from "../found.ts";
import { passedOverNote } from "./accounting.ts";
import { attemptOf } from "./attempts.ts";
import { pathsInUse } from "./data-files.ts";
import { type Materials, readMaterials } from "./materials.ts";
import { isArchive, isNotPython, isProgram, roleOfFolders, stemOf } from "./names.ts";
import { isMetadata, readMetadata, recordFinder, type SubmissionRecord, timeOrder } from "./platform-metadata.ts";
import { definitionsIn, doctestsIn, type ProgramFile, readProgramFile, sharedDefinitions } from "./programs.ts";
import { layoutOf } from "./project.ts";
import { isTable, readSubmissionTable } from "./submission-tables.ts";
import { type Attempt, groupSubmissions, type HandedIn } from "./submissions.ts";
import { listedTests } from "./test-lists.ts";

/** What is no student's in an assignment. */
export interface TeachersPart {
  folder: Place;
  materials: Materials;
  data: WorkspaceFile[];
}

const OWN_PATH = /(?<![.\w"'])__file__\b/g;

const isStudents = ({ path }: Entry): boolean => roleOfFolders(path) === "submissions";

/** A notebook's checking cells are tests too and, where there are no others, the solution's doctests. */
function testsOf({ testFiles, solution, starters, modules, stdio }: Materials): Pick<FoundCase, "testFiles"> {
  const isShared = ({ path }: ProgramFile): boolean => stemOf(path) === "conftest";
  const files: PythonFile[] = testFiles
    .filter((file) => !isShared(file))
    .map(({ path, code, checks }) => ({ name: posix.basename(path), code: code + checks }));
  const checked = [...solution, ...starters].find(({ checks }) => checks !== "");
  if (checked) files.push({ name: posix.basename(checked.place.name), code: checked.checks });
  const documented = [...solution, ...starters].find(({ code }) => doctestsIn(code) !== "");
  if (documented && files.length + stdio.length === 0)
    files.push({ name: documented.path, code: doctestsIn(documented.code) });
  const helpers = [...testFiles.filter(isShared), ...modules].map(({ path, code }) => ({ name: stemOf(path), code }));
  return files.length > 0 ? { testFiles: testFilesOf(files, helpers) } : {};
}

/** Reads what is no student's. `used` gets each file that has a part in it. */
export async function readTeachersPart(
  folder: Place,
  entries: Entry[],
  used: Set<string>,
  hasStudentsApart: boolean,
): Promise<TeachersPart> {
  const materials = await readMaterials(entries, hasStudentsApart);
  const { solution, modules, starters, testFiles, stdio, setup, problem, others } = materials;
  for (const entry of entries) if (!others.includes(entry)) used.add(entry.path);
  const sources = [...solution, ...modules, ...starters, ...testFiles].flatMap(({ code, checks }) => [code, checks]);
  const code = [setup, ...sources, ...stdio.map(({ input }) => input)].join("\n");
  const data = new Map<string, string>();
  for (const entry of others.filter(({ path }) => !isProgram(path))) {
    for (const name of pathsInUse(entry, code, problem)) {
      // Tests may compare with a file that isn't text, or only write one of that name. Those that need it will say so.
      const content = await readText(entry.place).catch(() => null);
      if (content === null || data.has(name)) continue;
      data.set(name, content);
      used.add(entry.path);
    }
  }
  for (const entry of others.filter(({ path }) => !used.has(path))) {
    const listed = await listedTests(entry);
    if (listed.length > 0) used.add(entry.path);
    stdio.push(...listed);
  }
  // Tests are run from the top folder, so one that looks for data from its own place is told where that was.
  for (const file of testFiles.filter(
    ({ path, code }) => data.size > 0 && path.includes("/") && code.search(OWN_PATH) >= 0,
  )) {
    file.code = file.code.replace(OWN_PATH, () => JSON.stringify(file.path));
    data.set(`${posix.dirname(file.path)}/.keep`, "");
  }
  return { folder, materials, data: [...data].map(([name, content]) => ({ name, content })) };
}

/** A case for each attempt. With none, the solution, for bugs to be injected into. */
export async function* casesOf(
  { folder, materials, data }: TeachersPart,
  attempts: readonly Attempt[],
  { savePool, settings }: ReadOptions,
): AsyncGenerator<Found> {
  const task = basename(folder.name);
  const { problem, setup, stdio: tests, solution } = materials;
  const reference = solution[0]?.code ?? "";
  const shared = { problem, setup, tests, reference, source: settings.source ?? task, license: settings.license ?? "" };
  const found = { kind: "case", task, isPoolUnsorted: true, ...testsOf(materials) } as const;
  if (attempts.length === 0 && reference) {
    const { project, ...layout } = layoutOf(materials, data);
    const draft = draftOf({ ...shared, ...layout, id: task, place: folder.name, correct_code: reference });
    yield { ...found, draft, ...(project && { project }) };
  }
  // Files are often named after their students, so a case's id comes from the program.
  const idOf = ({ main, modules }: Attempt): string =>
    `${task}-${contentHash([main, ...modules].map(({ code }) => code).join("")).slice(0, 8)}`;
  const pool = await savePool([...new Set(attempts.map(({ main }) => main.code))].sort());
  const byStudent = groupBy(attempts, ({ student }) => student);
  for (const attempt of attempts) {
    const { main, people, student, order, metadata = [] } = attempt;
    const { project, ...layout } = layoutOf(materials, data, attempt);
    const own = { id: idOf(attempt), place: main.place.name, buggy_code: main.code, people, pool };
    const later = (byStudent.get(student) ?? [])
      .filter((other) => compareText(other.order, order) > 0)
      .sort((a, b) => compareText(a.order, b.order));
    yield {
      ...found,
      draft: draftOf({ ...shared, ...layout, ...own }),
      ...(project && { project }),
      ...(metadata.length > 0 && { metadata }),
      ...(later.length > 0 && { laterAttempts: later.map(idOf) }),
    };
  }
}

/** Throws an InputFault for a file that a student handed in, and that can be no case. */
export async function readStudentFile(entry: Entry): Promise<ProgramFile> {
  if (isNotPython(entry.path))
    throw new InputFault(`it is a ${posix.extname(entry.path)} file, and only Python is supported.`);
  if (isArchive(entry.path)) throw new InputFault("it is an archive. Unpack it, and import again.");
  const program = await readProgramFile(entry);
  if (program.code === "" && stemOf(entry.path) !== "__init__")
    throw new InputFault("the file is empty, so there is nothing to debug.");
  return program;
}

function attemptsOf(submissions: readonly HandedIn[], records: readonly SubmissionRecord[]): Attempt[] {
  const recordFor = recordFinder(records);
  return submissions.map((submission) => {
    const { path } = submission.main;
    const [record, byPath] = [recordFor(path), attemptOf(path)];
    const order = (record ? timeOrder(record) : "") + byPath.order;
    const people = record?.people ?? [];
    return { ...submission, people, student: record?.people.join() ?? byPath.student, order };
  });
}

/** A folder for one task, in whatever way its teacher keeps it. `entries` are its files. */
export async function* readAssignment(folder: Place, entries: Entry[], reading: ReadOptions): AsyncGenerator<Found> {
  const used = new Set<string>();
  const teachers = entries.filter((entry) => !isStudents(entry));
  const hasFolder = entries.some((entry) => isStudents(entry) && isProgram(entry.path));
  const assignment = await readTeachersPart(folder, teachers, used, hasFolder);
  const { materials } = assignment;
  const wanted = definitionsIn(materials.solution[0]?.code ?? "");
  const strays = materials.others.filter(
    ({ path }) => isProgram(path) && roleOfFolders(path) === undefined && !/^(__init__|setup)$/.test(stemOf(path)),
  );

  const files: ProgramFile[] = [];
  const records: SubmissionRecord[] = [];
  const inTables: Attempt[] = [];
  for (const { path, place } of entries.filter((entry) => isTable(entry.path) && !used.has(entry.path))) {
    const isShared = path.startsWith("../");
    const table = await readSubmissionTable(place, reading.settings, isShared ? basename(folder.name) : undefined);
    if (!table) continue;
    used.add(path);
    inTables.push(...table.attempts);
    yield* table.faults;
  }
  for (const entry of entries.filter(({ path }) => !used.has(path))) {
    const { path, place } = entry;
    const isHandedIn = isStudents(entry) && (isProgram(path) || isNotPython(path) || isArchive(path));
    if (!isHandedIn && !strays.includes(entry) && !isMetadata(path)) continue;
    const faults = await orFault(place.name, "", async () => {
      if (isMetadata(path)) {
        const read = await readMetadata(entry);
        records.push(...read);
        if (read.length > 0) used.add(path);
        return [];
      }
      const program = await readStudentFile(entry);
      // Beside a folder of submissions, a program that has nothing of the task is one of the teacher's tools.
      const isTool =
        hasFolder && (wanted.length > 0 || !path.includes("/")) && !sharedDefinitions(program.code, wanted);
      if (isHandedIn || !isTool) files.push(program);
      return [];
    });
    if (faults.length > 0) used.add(path);
    yield* faults;
  }
  const submissions = groupSubmissions(files, materials);
  const handedIn = new Set(submissions.flatMap(({ main, modules }) => [main, ...modules]).map(({ place }) => place));
  yield* casesOf(assignment, [...attemptsOf(submissions, records), ...inTables], reading);

  const outside = submissions.filter(({ main }) => !isStudents(main)).length;
  const guesses = [...materials.guesses];
  if (outside > 0) guesses.push(`${plural(outside, "program")} in no folder of submissions counted as students' work`);
  if (guesses.length > 0) yield { kind: "note", note: `${folder.name}: ${guesses.join("; ")}.` };
  const rest = entries.filter(({ path, place }) => !used.has(path) && !handedIn.has(place)).map(({ path }) => path);
  if (rest.length > 0) yield { kind: "note", note: passedOverNote(folder.name, rest) };
}
