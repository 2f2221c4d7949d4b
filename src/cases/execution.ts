import { importsOf } from "../sandbox/compiler.ts";
import type { Sandbox, TestResult } from "../sandbox/sandbox.ts";
import type { Workspace } from "../sandbox/workspace.ts";
import type { AdmittedCase, Case, Execution } from "./case.ts";

/** As much of a case as running a program needs, which admission has before the rest. */
export type TestSuite = Workspace & Pick<Case, "tests"> & { evidence: Pick<AdmittedCase["evidence"], "step_limits"> };

/** These need `ctypes` or frames as they load. */
const NEED_RELAXED_GUARDS = new Set(["matplotlib", "pandas", "polars", "pyarrow", "scipy", "seaborn", "sklearn"]);

type Programs = Partial<Record<"buggy_code" | "correct_code" | "reference", string> & Pick<Case, "tests">>;

/**
 * What each of a case's programs runs among, with no key for what is empty, so that stored work keeps its address.
 * The case's own code says whether the guards are relaxed. A student's or a model's later program never does.
 */
export function workspaceOf(kase: Workspace & Programs): Workspace {
  const { setup, files = [], filename, main, tests = [] } = kase;
  const sources = [
    ...[setup, kase.correct_code || kase.reference || kase.buggy_code || ""],
    ...files.filter(({ name }) => name.endsWith(".py")).map(({ content }) => content),
    ...tests.filter(({ kind }) => kind !== "stdio").map(({ input }) => input),
  ];
  const isRelaxed = kase.relaxed_guards || sources.flatMap(importsOf).some((name) => NEED_RELAXED_GUARDS.has(name));
  return {
    setup,
    ...(files.length > 0 && { files }),
    ...(filename && { filename }),
    ...(main && { main }),
    ...(isRelaxed && { relaxed_guards: true }),
  };
}

export const isPass = ({ verdict }: TestResult): boolean => verdict === "pass";

export async function runProgram(kase: TestSuite, code: string, sandbox: Sandbox): Promise<Execution> {
  const { tests, evidence } = kase;
  const results = await sandbox.run({ code, ...workspaceOf(kase), tests, stepLimits: evidence.step_limits });
  return { passed: results.every(isPass), results };
}

/** Cheaper than `runProgram` where the other results don't matter. Undefined when every test passes. */
export async function firstFailure(kase: TestSuite, code: string, sandbox: Sandbox): Promise<TestResult | undefined> {
  const { tests, evidence } = kase;
  const results = await sandbox.run({
    code,
    ...workspaceOf(kase),
    tests,
    stepLimits: evidence.step_limits,
    stopAtFailure: true,
  });
  return results.find((result) => !isPass(result));
}

export async function passes(kase: TestSuite, code: string, sandbox: Sandbox): Promise<boolean> {
  return (await firstFailure(kase, code, sandbox)) === undefined;
}
