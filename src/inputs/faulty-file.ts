import { isPass, passes, runProgram, workspaceOf } from "../cases/execution.ts";
import type { Task } from "../engine/task.ts";
import type { Test } from "../sandbox/sandbox.ts";
import type { Workspace, WorkspaceFile } from "../sandbox/workspace.ts";
import type { DraftCase } from "./draft.ts";
import { definitionsIn } from "./readers/course/programs.ts";
import type { Project } from "./readers/found.ts";

interface Fault {
  /** Empty for the main file. */
  file: string;
  /** The other files that hold a fault too. The teacher's take their place, so that one file is left to mend. */
  replaced: string[];
}

const STEPS = 1_000_000;

export function withFiles(files: readonly WorkspaceFile[], newer: readonly WorkspaceFile[]): WorkspaceFile[] {
  return files.map((file) => newer.find(({ name }) => name === file.name) ?? file);
}

type Input = Workspace & Pick<DraftCase, "buggy_code" | "reference" | "tests"> & Pick<Project, "corrections">;

/** Starts from the teacher's files, and puts each of the student's back for as long as the tests still pass. */
export const faultyFileTask: Task<Input, Fault> = {
  kind: "faulty-file",
  version: 1,
  runsPrograms: true,
  bindings: [],
  async run(_id, { buggy_code, reference, corrections, tests, ...workspace }, context) {
    const sandbox = await context.sandbox();
    const teachers = [...corrections, { name: "", content: reference || buggy_code }];
    const suiteWith = (files: readonly WorkspaceFile[], tests: Test[]): Parameters<typeof passes>[0] => ({
      ...{ ...workspace, files: withFiles(workspace.files ?? [], files) },
      ...{ tests, evidence: { step_limits: tests.map(() => STEPS) } },
    });
    const mainOf = (files: readonly WorkspaceFile[]): string => files.find(({ name }) => !name)?.content ?? buggy_code;
    const { results } = await runProgram(suiteWith(teachers, tests), mainOf(teachers), sandbox);
    const usable = tests.filter((_, index) => results[index] && isPass(results[index]));
    let needed = teachers;
    // The main file goes first: the teacher's may pass without using a student's module at all.
    for (const file of teachers.toReversed()) {
      const fewer = needed.filter((other) => other !== file);
      if (await passes(suiteWith(fewer, usable), mainOf(fewer), sandbox)) needed = fewer;
    }
    const names = needed.map(({ name }) => name);
    return { status: "accepted", value: { file: names.at(-1) ?? "", replaced: names.slice(0, -1) } };
  },
};

/** The draft whose program is the file that holds the fault. */
export function aboutFaultyFile(
  draft: DraftCase,
  { corrections, ...project }: Project,
  { file, replaced }: Fault,
): DraftCase {
  const files = withFiles(
    draft.files ?? [],
    corrections.filter(({ name }) => replaced.includes(name)),
  );
  const origins = [...draft.origins, ...replaced.map((name) => ({ name: `files.${name}`, value: "reference" }))];
  const contentIn = (list: readonly WorkspaceFile[]): string => list.find(({ name }) => name === file)?.content ?? "";
  const main = draft.filename ?? project.main;
  if (file === "") return { ...draft, files, origins };
  return {
    ...{ ...draft, origins, filename: file, pool: "" },
    ...{ buggy_code: contentIn(files), reference: contentIn(corrections) },
    files: [{ name: main, content: draft.buggy_code }, ...files.filter(({ name }) => name !== file)],
    ...(draft.tests.some(({ kind }) => kind === "stdio") && { main }),
  };
}

const boundIn = (code: string): string[] => [...definitionsIn(code), ...(code.match(/^\w+(?= *=[^=])/gm) ?? [])];

/** A test sees the program's names. It imports those that it needs from the other files. */
export function withImports(draft: DraftCase): DraftCase {
  const { files = [], setup } = workspaceOf(draft);
  const atHand = boundIn(`${setup}\n${draft.reference || draft.buggy_code}`);
  const modules = files.filter(({ name }) => name.endsWith(".py"));
  const tests = draft.tests.map((test): Test => {
    if (test.kind !== "call" && test.kind !== "statements") return test;
    const imported = (test.input.match(/^\s*(from|import) .*/gm) ?? []).join(" ").match(/\w+/g) ?? [];
    const read = new Set(`${test.input} ${test.expected}`.match(/(?<![.\w'"])\w+/g));
    for (const name of [...atHand, ...imported, ...boundIn(test.input)]) read.delete(name);
    const imports = modules.flatMap(({ name, content }) => {
      const names = boundIn(content).filter((bound) => read.delete(bound));
      const module = name.replace(/(\/__init__)?\.py$/, "").replaceAll("/", ".");
      return names.length > 0 ? [`from ${module} import ${names.join(", ")}`] : [];
    });
    if (imports.length === 0) return test;
    const body = test.kind === "call" ? `assert ${test.input} == ${test.expected}` : test.input;
    return { kind: "statements", input: [...imports, body].join("\n"), expected: "" };
  });
  return { ...draft, tests };
}
