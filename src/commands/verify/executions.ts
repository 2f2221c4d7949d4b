import type { AdmittedCase, Execution } from "../../cases/case.ts";
import { type Experiment, runExperiment } from "../../cases/experiment.ts";
import { contentHash } from "../../core/hash.ts";
import { plural } from "../../core/text.ts";
import type { Sandbox, TestResult } from "../../sandbox/sandbox.ts";
import { describeDifference, firstDifference } from "./difference.ts";
import { type RowFindings, within } from "./report.ts";

/** Where one case's programs are run again. */
export interface Rerunner {
  /** Runs each submission once, since a case's dialogues share many. */
  sandbox: Sandbox;
  /** Runs it afresh. Null when the runtime is not the run's own, so that only verdicts can be compared. */
  exact: Sandbox | null;
}

export function rerunnerOn(sandbox: Sandbox, isSameRuntime: boolean): Rerunner {
  const results = new Map<string, Promise<TestResult[]>>();
  const run: Sandbox["run"] = (submission) => {
    const key = contentHash(submission);
    const result = results.get(key) ?? sandbox.run(submission);
    results.set(key, result);
    return result;
  };
  return { sandbox: { ...sandbox, run }, exact: isSameRuntime ? sandbox : null };
}

/** A test that was stopped at a limit got as far as the machine let it. */
const RAN_TO_ITS_END: readonly TestResult["verdict"][] = ["pass", "wrong", "error", "syntax"];

const valuesOf = ({ actual, line, printed }: TestResult): object => ({ actual, line, printed });

/** `again` gives the result of one more run, which tells an edited value from one that changes by itself. */
export async function compareResult(
  stored: TestResult,
  fresh: TestResult,
  again: (() => Promise<TestResult | undefined>) | null,
  findings: RowFindings,
): Promise<void> {
  if (stored.verdict !== fresh.verdict) {
    return findings.disagree(
      "execution",
      `it is stored as "${stored.verdict}", but running it gives "${fresh.verdict}".`,
    );
  }
  if (again === null || !RAN_TO_ITS_END.includes(fresh.verdict)) return;
  const value = firstDifference(valuesOf(stored), valuesOf(fresh));
  const difference = value ?? firstDifference(stored.message, fresh.message, "message");
  if (difference === null) return;
  const message = describeDifference(difference, "running it");
  if (value === null) return findings.remark("execution", message);
  const second = await again();
  if (second && firstDifference(valuesOf(second), valuesOf(fresh)) === null) findings.disagree("execution", message);
  else findings.remark("execution", `${message} It changes from run to run.`);
}

export async function compareExecution(
  stored: Execution,
  fresh: Execution,
  again: (() => Promise<Execution>) | null,
  findings: RowFindings,
): Promise<void> {
  if (stored.passed !== fresh.passed) {
    const [claim, truth] = stored.passed ? ["passing", "fails"] : ["failing", "passes"];
    findings.disagree("execution", `the program is stored as ${claim}, but it ${truth}.`);
  }
  if (stored.results.length !== fresh.results.length) {
    const counts = `${plural(stored.results.length, "result")} for ${plural(fresh.results.length, "test")}`;
    return findings.disagree("execution", `it has ${counts}.`);
  }
  let second: Promise<Execution> | undefined;
  for (const [index, result] of stored.results.entries()) {
    const resultAgain = async (run: () => Promise<Execution>): Promise<TestResult | undefined> => {
      second ??= run();
      return (await second).results[index];
    };
    const ofTest = within(findings, `test ${index + 1}`);
    await compareResult(result, fresh.results[index] as TestResult, again && (() => resultAgain(again)), ofTest);
  }
}

/** Another Python may print a value or word an error otherwise, so there only whether it fails must agree. */
export async function compareExperiment(
  stored: Experiment,
  { kase, code }: { kase: AdmittedCase; code: string },
  { sandbox, exact }: Rerunner,
  findings: RowFindings,
): Promise<void> {
  const fresh = await runExperiment(kase, code, stored, sandbox);
  const difference = firstDifference({ output: stored.output, error: stored.error }, fresh, "experiment");
  if (difference === null) return;
  const message = describeDifference(difference, "running it");
  if (exact === null && Boolean(stored.error) === Boolean(fresh.error)) return findings.remark("experiment", message);
  const isSteady = firstDifference(await runExperiment(kase, code, stored, exact ?? sandbox), fresh) === null;
  if (isSteady) findings.disagree("experiment", message);
  else findings.remark("experiment", `${message} It changes from run to run.`);
}
