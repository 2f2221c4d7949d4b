import type { Task } from "../engine/task.ts";
import { rejectedFor } from "../engine/task.ts";
import { asserted } from "../python/pasted-code.ts";
import type { Test } from "../sandbox/sandbox.ts";
import type { Workspace } from "../sandbox/workspace.ts";

export interface PythonFile {
  name: string;
  code: string;
}

/** Asserts, doctests, pytest or unittest files, and the modules beside them that they may import. */
export interface TestFiles {
  files: PythonFile[];
  modules: PythonFile[];
  /** The program's module and the case's other modules, where the case names them. */
  program?: string;
  libraries?: string[];
}

export function testFilesOf(files: PythonFile[], modules: PythonFile[] = []): TestFiles {
  return { files, modules };
}

const moduleOf = (path: string): string => path.replace(/\.py$/, "").replaceAll("/", ".");

/** Says which of the tests' imports are the case's own files, so that they aren't taken for the program. */
export function among(testFiles: TestFiles, { filename, files = [] }: Workspace): TestFiles {
  const libraries = files
    .filter(({ name }) => name.endsWith(".py"))
    .map(({ name }) => name.replace(/(\/.*|\.py)$/, ""));
  return { ...testFiles, ...(filename && { program: moduleOf(filename) }), ...(libraries.length > 0 && { libraries }) };
}

/** It has parts of a workspace when a framework runs some of the tests. */
export interface ConvertedTests extends Pick<Workspace, "files" | "filename"> {
  tests: Test[];
  /** The imported modules' code. */
  setup: string;
  /** A sentence for each test that couldn't be converted. */
  left_out: string[];
}

/** A draft with the converted tests after its own. */
export function withConverted<Draft extends Workspace & { tests: Test[] }>(
  draft: Draft,
  converted: ConvertedTests,
): Draft {
  const filename = draft.filename ?? converted.filename;
  const own = draft.files ?? [];
  const added = (converted.files ?? []).filter(
    ({ name }) => name !== filename && own.every((file) => file.name !== name),
  );
  return {
    ...draft,
    tests: [...draft.tests, ...converted.tests],
    setup: [draft.setup, converted.setup].filter((code) => code !== "").join("\n"),
    ...(added.length > 0 && { files: [...own, ...added] }),
    ...(filename && { filename }),
  };
}

/** Turns test files into separate tests, each of which runs alone. The files are parsed, never run. */
export const convertTestsTask: Task<TestFiles, ConvertedTests> = {
  kind: "test-files",
  version: 2,
  bindings: [],
  async run(_id, input, context) {
    const sandbox = await context.sandbox();
    const files = input.files.map(({ name, code }) => ({ name, code: asserted(code) }));
    const value = await sandbox.analyze<ConvertedTests | { error: string }>("separate_tests", { ...input, files });
    if ("error" in value) return rejectedFor("readable", value.error);
    return { status: "accepted", value };
  },
};
