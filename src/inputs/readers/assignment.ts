import { basename } from "node:path";
import { contentHash } from "../../core/hash.ts";
import type { Test } from "../../sandbox/sandbox.ts";
import type { DraftCase } from "../draft.ts";
import { type PythonFile, testFilesOf } from "../test-files.ts";
import { type FolderContents, inside, list, pythonFiles, readText, trimCode } from "./files.ts";
import { draftOf, type Found, type FoundCase, InputFault, orFault, type Place, type ReadOptions } from "./found.ts";

const STATEMENTS = [/^(statement|problem|description|task|assignment|instructions?|question|prompt)\./i, /^readme\./i];
const PROSE = /\.(md|txt|rst)$/i;
const SOLUTION = /^((model|sample|reference|correct)[_ -]?)?(solution|answer)\.py$|^(reference|correct|model)\.py$/i;
const TESTS = /^(tests?(_.*)?|.*_tests?|asserts?)\.py$|^(tests?|asserts?)\.txt$/i;
const TEST_FOLDER = /^tests?$/i;
const SUBMISSION_FOLDER = /^(submissions?|students?|attempts?|answers|buggy|wrong)$/i;
const SETUP = "setup.py";
const NO_SUBMISSION = /^(conftest|__init__|setup)\.py$/;

function statementFile({ files }: FolderContents): string | undefined {
  return STATEMENTS.flatMap((pattern) => files.filter((file) => pattern.test(file) && PROSE.test(file)))[0];
}

/** A teacher's folder for one task: it has a solution, or a folder of submissions and a statement or tests. */
export function isAssignment(listing: FolderContents): boolean {
  const { files, folders } = listing;
  if (files.some((file) => SOLUTION.test(file))) return true;
  const hasTests = files.some((file) => TESTS.test(file)) || folders.some((name) => TEST_FOLDER.test(name));
  return folders.some((name) => SUBMISSION_FOLDER.test(name)) && (hasTests || statementFile(listing) !== undefined);
}

/** Pairs of NAME.in and NAME.out: a program's input, and what it should print. */
async function stdioTests(folder: Place): Promise<Test[]> {
  const tests: Test[] = [];
  const { files } = await list(folder);
  for (const file of files.filter((name) => name.endsWith(".in"))) {
    const output = file.replace(/in$/, "out");
    if (!files.includes(output)) throw new InputFault(`${file} has no ${output} beside it. Add the expected output.`);
    const [input, expected] = [await readText(inside(folder, file)), await readText(inside(folder, output))];
    tests.push({ kind: "stdio", input, expected });
  }
  return tests;
}

async function readPython(place: Place, name: string): Promise<PythonFile> {
  return { name, code: await readText(place) };
}

/** Tests lie beside the solution or in tests/. Other Python files in tests/ are modules that they may import. */
async function readTests(
  folder: Place,
  listing: FolderContents,
): Promise<Pick<FoundCase, "testFiles"> & { tests: Test[] }> {
  const testFolders = listing.folders.filter((name) => TEST_FOLDER.test(name)).map((name) => inside(folder, name));
  const [tests, files, modules] = [[] as Test[], [] as PythonFile[], [] as PythonFile[]];
  for (const place of [folder, ...testFolders]) {
    tests.push(...(await stdioTests(place)));
    for (const file of (await list(place)).files) {
      if (TESTS.test(file)) files.push(await readPython(inside(place, file), file));
      else if (file === "conftest.py" || (place !== folder && file.endsWith(".py"))) {
        modules.push(await readPython(inside(place, file), basename(file, ".py")));
      }
    }
  }
  return { tests, ...(files.length > 0 ? { testFiles: testFilesOf(files, modules) } : {}) };
}

async function submissionFiles(folder: Place, { files, folders }: FolderContents): Promise<Place[]> {
  const found = files.filter((file) => /\.py$/i.test(file) && !SOLUTION.test(file)).map((file) => inside(folder, file));
  for (const name of folders) if (!TEST_FOLDER.test(name)) found.push(...(await pythonFiles(inside(folder, name))));
  // A file in a folder of submissions is a student's, even if it is called test_1.py.
  const isOurs = ({ name }: Place): boolean =>
    name === `${folder.name}/${basename(name)}` && TESTS.test(basename(name));
  return found.filter((file) => !NO_SUBMISSION.test(basename(file.name)) && !isOurs(file));
}

export async function* readAssignment(
  folder: Place,
  listing: FolderContents,
  reading: ReadOptions,
): AsyncGenerator<Found> {
  const read = async (file: string | undefined): Promise<string> => (file ? readText(inside(folder, file)) : "");
  const task = basename(folder.name);
  const { tests, ...testFiles } = await readTests(folder, listing);
  const reference = trimCode(await read(listing.files.find((file) => SOLUTION.test(file))));
  const problem = (await read(statementFile(listing))).trim();
  const shared = { problem, setup: trimCode(await read(SETUP)), tests, reference, source: task };
  const foundCase = (fields: Partial<DraftCase> & { place: string }): FoundCase => {
    return { kind: "case", draft: draftOf({ ...shared, ...fields }), task, isPoolUnsorted: true, ...testFiles };
  };

  const submissions: { place: string; buggy_code: string }[] = [];
  for (const file of await submissionFiles(folder, listing)) {
    yield* await orFault(file.name, "", async () => {
      const buggy_code = trimCode(await readText(file));
      if (buggy_code === "") throw new InputFault("the file is empty, so there is nothing to debug.");
      submissions.push({ place: file.name, buggy_code });
      return [];
    });
  }
  if (submissions.length === 0 && reference) yield foundCase({ id: task, place: folder.name, correct_code: reference });
  const pool = await reading.savePool([...new Set(submissions.map(({ buggy_code }) => buggy_code))].sort());
  for (const submission of submissions) {
    // Files are often named after their students, so a case's id comes from the program.
    yield foundCase({ ...submission, id: `${task}-${contentHash(submission.buggy_code).slice(0, 8)}`, pool });
  }
}
