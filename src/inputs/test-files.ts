import type { Task } from "../engine/task.ts";
import { rejectedFor } from "../engine/task.ts";
import type { Test } from "../sandbox/sandbox.ts";

export interface PythonFile {
  name: string;
  code: string;
}

/** Asserts, pytest or unittest files, and the modules beside them that they may import. */
export interface TestFiles {
  files: PythonFile[];
  modules: PythonFile[];
}

export function testFilesOf(files: PythonFile[], modules: PythonFile[] = []): TestFiles {
  return { files, modules };
}

export interface ConvertedTests {
  tests: Test[];
  /** The imported modules' code. */
  setup: string;
  /** A sentence for each test that couldn't be converted. */
  left_out: string[];
}

/** Turns test files into separate tests, each of which runs alone. The files are parsed, never run. */
export const convertTestsTask: Task<TestFiles, ConvertedTests> = {
  kind: "test-files",
  version: 1,
  bindings: [],
  async run(_id, input, context) {
    const sandbox = await context.sandbox();
    const value = await sandbox.analyze<ConvertedTests | { error: string }>("separate_tests", input);
    if ("error" in value) return rejectedFor("readable", value.error);
    return { status: "accepted", value };
  },
};
