import { shorten } from "../core/text.ts";
import { type Data, sameData, sameOutput } from "./compare.ts";
import { type Compiled, type Compiler, importsOf, type SourceUnit } from "./compiler.ts";
import { FRAMEWORKS, isInFile, testFileOf, testPathOf, withoutTestFiles } from "./frameworks.ts";
import type { Pool } from "./pool.ts";
import type { Submission, Test, TestResult, Watch } from "./sandbox.ts";
import type { SandboxSettings } from "./settings.ts";
import type { End } from "./worker.ts";
import { workspaceFault } from "./workspace.ts";

export interface Backend {
  pool: Pool;
  compile: Compiler;
  settings: SandboxSettings;
}

/** What sandbox/runner/testing.py says of a test. For a call or stdio test, "pass" means only that it finished. */
interface Report extends Partial<TestResult> {
  value?: Data;
  /** What was printed, and the same without the prompts of `input`. */
  outputs?: string[];
  /** The last of them, scrubbed as `actual` is. */
  unprompted?: string;
  watch?: Watch;
}

interface Prepared {
  test: Test;
  expected: Compiled;
  /** Why the test can't be run at all. */
  fault: string | undefined;
  /** All that the tested process learns of the test. */
  request: {
    kind: Test["kind"];
    name: string;
    code: string;
    names: string[];
    examples: string;
    stdin: string;
    steps: number;
    cap: number;
  };
  /** The compiled file of a unittest or pytest test. */
  file: Compiled | undefined;
}

const OUTPUT_BYTES = 256 * 1024;
const MOST_STEPS = 2 ** 31 - 2;
/** Far more than a step takes, so that a loop meets the step limit before the clock. */
const SECONDS_PER_STEP = 5e-6;
const NO_TEST_FILE = 'The test\'s "name" must be FILE::TEST or FILE::CLASS::TEST, with FILE among the case\'s "files"';
const MESSAGES: Partial<Record<TestResult["verdict"], string>> = {
  memory: "MemoryError: the program used too much memory",
  output: "The program printed too much",
};

function sourceOf(test: Test, submission: Submission): SourceUnit {
  const { kind, input } = test;
  if (kind === "call" || kind === "statements") return { kind, text: input };
  if (kind === "stdio" || kind === "doctest") return { kind: "statements", text: "" };
  return { kind: "file", text: testFileOf(test, submission)?.content ?? "" };
}

async function prepare({ compile }: Backend, submission: Submission): Promise<{ setup: string; tests: Prepared[] }> {
  const pieces = submission.tests.flatMap((test): SourceUnit[] => [
    sourceOf(test, submission),
    { kind: "literal", text: test.kind === "call" ? test.expected : "None" },
  ]);
  const [setup = {}, ...compiled] = await compile([{ kind: "setup", text: submission.setup }, ...pieces]);
  const unusable = workspaceFault(submission);
  const tests = submission.tests.map((test, index): Prepared => {
    const [check = {}, expected = {}] = compiled.slice(2 * index, 2 * index + 2);
    const steps = submission.stepLimits[index];
    if (steps === undefined || !(steps >= 0)) throw new RangeError(`Test ${index + 1} has no step limit.`);
    const hasFile = isInFile(test);
    const fault =
      (unusable && `The files can't be used: ${unusable}`) ??
      (hasFile && !testFileOf(test, submission) ? NO_TEST_FILE : undefined) ??
      (setup.error && `The setup can't be read: ${setup.error}`) ??
      (check.error && `The test can't be read: ${check.error}`) ??
      (expected.error && `The expected value can't be read: ${expected.error}`);
    const request = {
      kind: test.kind,
      name: hasFile ? (test.name ?? "") : "",
      code: test.kind === "call" || test.kind === "statements" ? (check.code ?? "") : "",
      examples: test.kind === "doctest" ? test.input : "",
      names: [...(setup.names ?? []), ...(check.names ?? [])],
      stdin: test.kind === "stdio" ? test.input : "",
      steps: Math.floor(Math.min(steps, MOST_STEPS)),
      cap: OUTPUT_BYTES * Math.ceil((1 + 2 * Buffer.byteLength(test.expected)) / OUTPUT_BYTES),
    };
    return { test, expected, fault, request, file: hasFile ? check : undefined };
  });
  return { setup: submission.setup ? (setup.code ?? "") : "", tests };
}

/** For a test whose process ended before it could report. */
function reportOfEnd(end: End): Report {
  if (end === "clock") return { verdict: "timeout", message: "Timed out: still running when the clock ran out" };
  if (end === "stack") return { verdict: "error", message: "RecursionError: maximum recursion depth exceeded" };
  return { verdict: "error", message: "The program ended its own process before the test had finished" };
}

function mismatch(report: Report, { test, expected }: Prepared): string | undefined {
  if (test.kind === "call" && (report.value === undefined || !sameData(report.value, expected.value ?? null))) {
    return `expected ${expected.shown}, got ${report.actual}`;
  }
  if (test.kind === "stdio" && !report.outputs?.some((output) => sameOutput(output, test.expected))) {
    const quote = (text: string): string => JSON.stringify(shorten(text.trimEnd(), 400));
    return `expected the output ${quote(test.expected)}, got ${quote(report.actual ?? "")}`;
  }
  return undefined;
}

/** Prompts are left out where the test seems to leave them out, or they would be taken for the fault. */
function shownOutput({ actual = "", unprompted }: Report, { expected }: Test): string {
  const gap = (output: string): number => Math.abs(output.trimEnd().length - expected.trimEnd().length);
  return unprompted !== undefined && gap(unprompted) < gap(actual) ? unprompted : actual;
}

function resultOf(report: Report, prepared: Prepared): TestResult {
  const { verdict = "error", line = 0, printed = "", steps = 0 } = report;
  const actual = shownOutput(report, prepared.test);
  const wrong = verdict === "pass" ? mismatch({ ...report, actual }, prepared) : undefined;
  const message = wrong ?? report.message ?? MESSAGES[verdict] ?? "";
  // How far a program got before memory ran out depends on the back end.
  return {
    verdict: wrong ? "wrong" : verdict,
    actual,
    message,
    line,
    printed,
    steps: verdict === "memory" ? 0 : steps,
  };
}

/** Runs some of `tests`, from the first, in one fresh process. There is always at least one report. */
async function runSome(
  backend: Backend,
  submission: Submission,
  setup: string,
  tests: Prepared[],
  watch = [0, 0],
): Promise<Report[]> {
  if (tests[0]?.fault) return [{ verdict: "error", message: tests[0].fault }];
  // pytest needs frames. Its tests run one to a process, so the guards stay whole for every other test.
  const isPytest = tests[0]?.test.kind === "pytest";
  const apart = isPytest ? 1 : tests.findIndex(({ fault, test }) => fault || test.kind === "pytest");
  const batch = tests.slice(0, apart < 0 ? undefined : apart);
  const requests = batch.map((test) => test.request);
  const testFiles = batch.flatMap(({ test, file }) => (file ? [[testPathOf(test), file] as const] : []));
  const frameworks = batch.map(({ test }) => test.kind).filter((kind) => FRAMEWORKS.includes(kind));
  const sources = tests.filter(({ test }) => test.kind !== "stdio").map(({ test }) => test.input);
  const { files = [], filename = "", main = "", relaxed_guards = false } = submission;
  const helpers = files.filter(({ name }) => name.endsWith(".py")).map(({ content }) => content);
  const { events, end } = await backend.pool.perform({
    job: "run",
    code: submission.code,
    setup,
    files: Object.fromEntries(withoutTestFiles(files, submission.tests).map(({ name, content }) => [name, content])),
    filename,
    main,
    relaxed_guards: relaxed_guards || isPytest,
    test_files: Object.fromEntries(testFiles),
    tests: requests,
    modules: [
      ...new Set([...frameworks, ...[submission.setup, submission.code, ...helpers, ...sources].flatMap(importsOf)]),
    ],
    stop_at_failure: submission.stopAtFailure ?? false,
    watched_line: watch[0],
    last_visit: watch[1],
    seconds:
      backend.settings.clock_seconds +
      SECONDS_PER_STEP * requests.reduce((most, { steps }) => Math.max(most, steps), 0),
  });
  const reports = events.slice(0, requests.length) as Report[];
  // A process may leave of its own accord after a report. Then the next test is tried first in a new one.
  const blamed = reports.length === 0 || (reports.length < requests.length && end === "clock");
  return blamed ? [...reports, reportOfEnd(end)] : reports;
}

export async function runSubmission(backend: Backend, submission: Submission): Promise<TestResult[]> {
  const { setup, tests } = await prepare(backend, submission);
  const results: TestResult[] = [];
  while (results.length < tests.length) {
    for (const report of await runSome(backend, submission, setup, tests.slice(results.length))) {
      const result = resultOf(report, tests[results.length] as Prepared);
      results.push(result);
      if (submission.stopAtFailure && result.verdict !== "pass") return results;
    }
  }
  return results;
}

export async function watchLine(backend: Backend, submission: Submission, line: number): Promise<Watch> {
  const { setup, tests } = await prepare(backend, { ...submission, tests: submission.tests.slice(0, 1) });
  const look = async (lastVisit: number): Promise<Watch> =>
    (await runSome(backend, submission, setup, tests, [line, lastVisit]))[0]?.watch ?? { count: 0, visits: [] };
  // Showing the variables at every visit, in case it is the last, would cost far more than running twice.
  const first = await look(0);
  return first.count > first.visits.length ? look(first.count) : first;
}
