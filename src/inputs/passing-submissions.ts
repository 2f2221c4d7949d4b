import { isPass, passes, runProgram } from "../cases/execution.ts";
import type { Task } from "../engine/task.ts";
import type { DraftCase } from "./draft.ts";

const STEPS = 1_000_000;

/** Finds the submissions that pass, among a whole class's. Tests that the reference fails count against nobody. */
export const passingSubmissionsTask: Task<
  Pick<DraftCase, "reference" | "setup" | "tests"> & { programs: string[] },
  string[]
> = {
  kind: "passing-submissions",
  version: 1,
  runsPrograms: true,
  bindings: [],
  async run(_id, { programs, reference, setup, tests }, context) {
    const sandbox = await context.sandbox();
    const evidence = { step_limits: tests.map(() => STEPS) };
    const results = reference === "" ? [] : (await runProgram({ setup, tests, evidence }, reference, sandbox)).results;
    const usable = tests.filter((_, index) => !results[index] || isPass(results[index]));
    const suite = { setup, tests: usable, evidence: { step_limits: usable.map(() => STEPS) } };
    const value: string[] = [];
    for (const program of usable.length > 0 ? programs : [])
      if (await passes(suite, program, sandbox)) value.push(program);
    return { status: "accepted", value };
  },
};
