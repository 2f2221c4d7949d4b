import { z } from "zod";
import { definesName } from "../python/prints.ts";
import { callOf } from "../python/test-calls.ts";
import { FRAMEWORKS } from "../sandbox/frameworks.ts";
import type { Sandbox, Test, TestResult } from "../sandbox/sandbox.ts";
import type { TestSuite } from "./execution.ts";
import { workspaceOf } from "./execution.ts";

/** Something that a student ran to see what happens, and what did. It leaves their program as it was. */
export const Experiment = z.strictObject({
  /** A copy of their program with prints added. Null where it is their latest program itself. */
  program: z.string().nullable(),
  /** The Python that was typed after it, as at the prompt. Empty where the program alone was run. */
  source: z.string(),
  /** The standard input of a program that reads one. */
  stdin: z.string(),
  /** What was printed, with the value of each expression, shortened. */
  output: z.string(),
  /** What stopped it, or empty. */
  error: z.string(),
});
export type Experiment = z.infer<typeof Experiment>;

type Shown = Pick<Experiment, "output" | "error">;

interface Echo {
  code: string;
  builtins: string[];
  error: string;
}

function shownBy({ verdict, actual, printed, message, line }: TestResult, test: Test, program: string): Shown {
  const output = (test.kind === "stdio" ? actual : printed).trimEnd();
  // With nothing expected of it, a program that prints is "wrong". That is no error.
  if (verdict === "pass" || (verdict === "wrong" && test.kind === "stdio")) return { output, error: "" };
  const isInProgram = line > 0 && line <= program.trimEnd().split("\n").length;
  return { output, error: isInProgram && program !== "" ? `${message} (line ${line})` : message };
}

/** What a student types to try a test, unless it is a `stdio` one. */
export function sourceFor(test: Test): string {
  return test.name ?? callOf(test)?.call ?? test.input;
}

/** Runs an experiment. `latest` is the student's program, which is loaded only if the source needs it. */
export async function runExperiment(
  kase: TestSuite,
  latest: string,
  { program, source, stdin }: Omit<Experiment, keyof Shown>,
  sandbox: Sandbox,
): Promise<Shown> {
  // A framework's test has no call to type, so it is asked for by its name, or by its examples.
  const index = kase.tests.findIndex(
    (test) => FRAMEWORKS.includes(test.kind) && (test.name ?? test.input.trim()) === source,
  );
  if (index >= 0) {
    const [code, test] = [program ?? latest, kase.tests[index] as Test];
    const stepLimits = kase.evidence.step_limits.slice(index, index + 1);
    const [result] = await sandbox.run({ ...workspaceOf(kase), code, tests: [test], stepLimits });
    return shownBy(result as TestResult, test, code);
  }
  const echo = await sandbox.analyze<Echo>("echo", source);
  if (echo.error) return { output: "", error: echo.error };
  const stepLimits = [kase.evidence.step_limits.reduce((most, steps) => Math.max(most, steps), 0)];
  async function runAfter(loaded: string): Promise<Shown> {
    const readsInput = kase.tests.some(({ kind }) => kind === "stdio");
    const test: Test = {
      kind: readsInput ? "stdio" : "statements",
      input: readsInput ? stdin : echo.code,
      expected: "",
    };
    const code = readsInput ? `${loaded.trimEnd()}\n${echo.code}\n` : loaded;
    const [result] = await sandbox.run({ code, ...workspaceOf(kase), tests: [test], stepLimits });
    return shownBy(result as TestResult, test, loaded);
  }
  if (program !== null || source === "" || echo.builtins.some((name) => definesName(latest, name))) {
    return runAfter(program ?? latest);
  }
  // `7 // 2` must have its answer even beside a program that doesn't parse, crashes or prints.
  const alone = await runAfter("");
  return /^(NameError|UnboundLocalError)\b/.test(alone.error) ? runAfter(latest) : alone;
}
