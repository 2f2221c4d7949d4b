import { isPass, type TestSuite, workspaceOf } from "../../cases/execution.ts";
import type { Sandbox, TestResult } from "../../sandbox/sandbox.ts";

/** A program's first failure. Undefined when it passes every test. */
export type FailureFinder = (code: string) => Promise<TestResult | undefined>;

/**
 * For trying many variants of one program, most of which fail. The cheapest tests start, and a test that catches one
 * variant goes first for the next, so a failure mostly costs one test. Call it one at a time.
 */
export function failureFinder(suite: TestSuite, sandbox: Sandbox): FailureFinder {
  const { tests, evidence } = suite;
  const order = tests
    .map((test, index) => ({ test, limit: evidence.step_limits[index] as number }))
    .sort((a, b) => a.limit - b.limit);
  const failures = new Map<string, TestResult | undefined>();
  return async (code) => {
    if (failures.has(code)) return failures.get(code);
    const [tests, stepLimits] = [order.map(({ test }) => test), order.map(({ limit }) => limit)];
    const results = await sandbox.run({ code, ...workspaceOf(suite), tests, stepLimits, stopAtFailure: true });
    const failed = results.findIndex((result) => !isPass(result));
    if (failed > 0) order.unshift(...order.splice(failed, 1));
    failures.set(code, results[failed]);
    return results[failed];
  };
}
