import { isPass, passes, runProgram } from "../cases/execution.ts";
import type { Task } from "../engine/task.ts";
import type { Workspace } from "../sandbox/workspace.ts";
import type { DraftCase } from "./draft.ts";

const STEPS = 1_000_000;

/** Finds the submissions that pass, among a whole class's. Tests that the reference fails count against nobody. */
export const passingSubmissionsTask: Task<
  Workspace & Pick<DraftCase, "reference" | "tests"> & { programs: string[] },
  string[]
> = {
  kind: "passing-submissions",
  version: 1,
  runsPrograms: true,
  bindings: [],
  async run(_id, { programs, reference, tests, ...workspace }, context) {
    const sandbox = await context.sandbox();
    const evidence = { step_limits: tests.map(() => STEPS) };
    const results =
      reference === "" ? [] : (await runProgram({ ...workspace, tests, evidence }, reference, sandbox)).results;
    const usable = tests.filter((_, index) => !results[index] || isPass(results[index]));
    const suite = { ...workspace, tests: usable, evidence: { step_limits: usable.map(() => STEPS) } };
    const value: string[] = [];
    for (const program of usable.length > 0 ? programs : [])
      if (await passes(suite, program, sandbox)) value.push(program);
    return { status: "accepted", value };
  },
};
