import { z } from "zod";
import type { Workspace } from "./workspace.ts";

export const Test = z.strictObject({
  kind: z.enum(["statements", "call", "stdio", "unittest", "pytest", "doctest"]),
  /** Python statements, a Python expression, the standard input, a copy of the test function, or doctest examples. */
  input: z.string(),
  /** A Python literal for a call, the program's standard output for stdio, and else empty. */
  expected: z.string(),
  /** What unittest or pytest runs: "test_stats.py::Means::test_empty", whose file is among the case's `files`. */
  name: z.string().optional(),
});
export type Test = z.infer<typeof Test>;

export const Verdict = z.enum(["pass", "wrong", "error", "syntax", "timeout", "memory", "output"]);
export type Verdict = z.infer<typeof Verdict>;

export const TestResult = z.strictObject({
  verdict: Verdict,
  /** The value returned, the output printed or the left side of the failed assert, shortened. Else empty. */
  actual: z.string(),
  /** What went wrong, as a student would see it: "IndexError: list index out of range". Empty on a pass. */
  message: z.string(),
  /** The program's line that raised or doesn't parse, from 1. Otherwise 0. */
  line: z.int(),
  /** What any test but a `stdio` one printed, shortened. */
  printed: z.string(),
  steps: z.int(),
});
export type TestResult = z.infer<typeof TestResult>;

export interface Submission extends Workspace {
  code: string;
  tests: readonly Test[];
  /** The steps that each test may take. */
  stepLimits: readonly number[];
  /** The results then end with the first that isn't a pass. */
  stopAtFailure?: boolean;
}

/** Reaching a line once: the plain local variables just before it ran, as reprs. */
export type Visit = { name: string; value: string }[];

export interface Watch {
  /** How often the line was reached. */
  count: number;
  /** The first few visits, and the last. */
  visits: Visit[];
}

export interface Runtime {
  backend: "docker" | "embedded";
  /** Such as "3.14.0". */
  python: string;
}

/** Every method throws a SandboxError when the back end itself fails, and never for what the code does. */
export interface Sandbox {
  readonly runtime: Runtime;
  /** One result for each test. Every test starts from a fresh copy of the workspace and the program. */
  run(submission: Submission): Promise<TestResult[]>;
  /** Runs the submission's first test, and reports the variables each time the statement on `line` is reached. */
  watch(submission: Submission, line: number): Promise<Watch>;
  /** Calls `main(input)` of our own `sandbox/tools/<tool>.py`, for work that needs Python's parser. JSON in and out. */
  analyze<Output>(tool: string, input: unknown): Promise<Output>;
  close(): Promise<void>;
}
