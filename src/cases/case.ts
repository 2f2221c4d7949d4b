import { memoize } from "es-toolkit/function";
import { z } from "zod";
import { Named } from "../core/records.ts";
import { Test, TestResult } from "../sandbox/sandbox.ts";
import { Workspace } from "../sandbox/workspace.ts";

/** A buggy program with all that is needed to tutor it. Code has "\n" line ends. */
export const Case = z.strictObject({
  id: z.string(),
  problem: z.string(),
  buggy_code: z.string(),
  correct_code: z.string(),
  ...Workspace.shape,
  tests: z.array(Test),
  /** Descriptions of the bugs, in prose. May be empty. */
  bugs: z.array(z.string()),
  source: z.string(),
  license: z.string(),
  /** Cases of one task share a group, and so a split. */
  group: z.string(),
  /** Field to "copied", "derived", "generated" or "executed". */
  origins: z.array(Named),
});
export type Case = z.infer<typeof Case>;

/** What running a program against a case's tests gave. */
export const Execution = z.strictObject({
  passed: z.boolean(),
  /** One for each of the case's tests, in order. */
  results: z.array(TestResult),
});
export type Execution = z.infer<typeof Execution>;

/** One of the smallest edits that turn the buggy program into the correct one. */
export const Edit = z.strictObject({
  /** Where `remove` starts in the buggy program: the line from 1, the column from 0, in code points. */
  line: z.int(),
  column: z.int(),
  remove: z.string(),
  insert: z.string(),
});
export type Edit = z.infer<typeof Edit>;

/** A fault that fails a test when it alone is left unfixed. */
export const Bug = z.strictObject({
  /** From 1. Syntax errors come first, then the order of the program. */
  id: z.int(),
  /** The first line of the buggy program that the fix touches. For a pure insertion, the line that it follows. */
  line: z.int(),
  edits: z.array(Edit),
  /** The whole lines that the fix touches, before and after it. `before` is empty when lines are only added. */
  before: z.string(),
  after: z.string(),
  /** The index in `tests` of the simplest test that shows the bug, and its result with this bug alone. */
  test: z.int(),
  result: TestResult,
});
export type Bug = z.infer<typeof Bug>;

export const Evidence = z.strictObject({
  /** The buggy program's own run. */
  failure: Execution,
  /** True when over half of the program changes. Then `bugs` is empty: no count is claimed. */
  rewrite: z.boolean(),
  bugs: z.array(Bug),
  /** The steps that each test may take. */
  step_limits: z.array(z.int()),
  /** Tests taken out of `tests`: the correct program fails them, or needs too many steps. */
  set_aside: z.array(z.strictObject({ test: Test, reason: z.string() })),
});
export type Evidence = z.infer<typeof Evidence>;

/** A case whose correct program passes every test, and whose buggy one fails at least one. */
export const AdmittedCase = Case.extend({ evidence: Evidence });
export type AdmittedCase = z.infer<typeof AdmittedCase>;

/** `unknown`: the other bugs' fixes no longer apply to this program, so execution can't tell. */
export const BugStatus = z.enum(["repaired", "present", "unknown"]);
export type BugStatus = z.infer<typeof BugStatus>;

/** What execution says of a student's program. */
export interface Assessment {
  execution: Execution;
  /** One for each of `evidence.bugs`, in order. All are repaired when the program passes. */
  bugs: BugStatus[];
}

/** Works a value out once for each case, and keeps it for as long as the case lives. */
export function perCase<Value>(make: (kase: AdmittedCase) => Value): (kase: AdmittedCase) => Value {
  return memoize(make, { cache: new WeakMap() as Map<AdmittedCase, Value> });
}
