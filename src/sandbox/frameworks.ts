import { importsOf } from "./compiler.ts";
import type { Test } from "./sandbox.ts";
import type { Workspace, WorkspaceFile } from "./workspace.ts";

/** The kinds of test that are named after the module that runs them. */
export const FRAMEWORKS: readonly Test["kind"][] = ["unittest", "pytest", "doctest"];

/** Whether the test is a function of a test file, of which its `input` is only a copy to read. */
export const isInFile = ({ kind }: Pick<Test, "kind">): boolean => kind === "unittest" || kind === "pytest";

export const testPathOf = ({ name = "" }: Test): string => name.split("::")[0] ?? "";

export function testFileOf(test: Test, { files = [] }: Pick<Workspace, "files">): WorkspaceFile | undefined {
  return test.name?.includes("::") ? files.find(({ name }) => name === testPathOf(test)) : undefined;
}

/** A test file is compiled once and sent as code. It has to lie on disk only if another file imports it. */
export function withoutTestFiles(files: readonly WorkspaceFile[], tests: readonly Test[]): WorkspaceFile[] {
  const paths = new Set(tests.filter(isInFile).map(testPathOf));
  if (paths.size === 0) return [...files];
  const imported = new Set(files.flatMap(({ name, content }) => (name.endsWith(".py") ? importsOf(content) : [])));
  return files.filter(({ name }) => !paths.has(name) || imported.has(name.replace(/(\/.*|\.py)$/, "")));
}
