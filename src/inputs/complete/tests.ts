import { testWriter } from "../../../agents/test-writer.ts";
import { testSuiteOf } from "../../cases/admit.ts";
import type { Case } from "../../cases/case.ts";
import { describeResult } from "../../cases/describe.ts";
import { passes, runProgram } from "../../cases/execution.ts";
import { withJudgeImports } from "../../cases/faithfulness.ts";
import { setupText } from "../../cases/files.ts";
import { shorten, unixLines } from "../../core/text.ts";
import type { Check } from "../../engine/checks.ts";
import type { Writer } from "../../engine/refine.ts";
import { type Outcome, rejectedAfter, rejectedFor } from "../../engine/task.ts";
import { definedName, flatten, outline } from "../../python/outline.ts";
import { tokenize } from "../../python/program.ts";
import type { Sandbox, Test, TestResult } from "../../sandbox/sandbox.ts";
import { askAuthor, type CompletionJob, orNone } from "./author.ts";
import { answered, asStated, type CorrectProgram, confirmed, examplesIn, readsInput } from "./examples.ts";
import { withOrigins } from "./fields.ts";

/** The case's `correct_code` is the task's solution, and its `tests` are the statement's examples. */
interface Context {
  kase: Case;
  sandbox: Sandbox;
}
/** The same, as far as making tests needs it. */
interface Making {
  kase: CorrectProgram & Pick<Case, "tests">;
  sandbox: Sandbox;
}
interface Inputs {
  inputs: string[];
}

export const LEAST_TESTS = 3;

const INPUT_KINDS = {
  call: `Each input is one Python expression that calls the solution with literal arguments, such as \`total([1, 2], "a")\` \
or \`Solution().total([1, 2])\`, with no \`assert\`, \`print\` or \`==\`. Its value must be plain: a number, a text, or a \
collection of those. For a function that changes its argument, write \`(lambda a: (f(a), a)[1])([2, 1])\`.`,
  stdio: "Each input is the whole text that the program reads from standard input, with \\n between its lines.",
};

const kindOf = (code: string): keyof typeof INPUT_KINDS => (readsInput(code) ? "stdio" : "call");

async function testFor(text: string, { kase, sandbox }: Making): Promise<Test | string> {
  const kind = kindOf(kase.correct_code);
  if (kind === "stdio") return answered({ kind, input: `${unixLines(text).replace(/\n$/, "")}\n` }, kase, sandbox);
  const names = flatten(outline(kase.correct_code)).map(definedName);
  const words = tokenize(text).map((token) => token.text);
  if (!words.some((word) => names.includes(word))) return "it calls no function of the solution";
  if (words.includes("==")) return "it holds a comparison, where only the call is wanted";
  return answered({ kind, input: text.trim() }, kase, sandbox);
}

/** The examples and the inputs that make tests, and a sentence for each input that makes none. */
export async function testsFrom({ inputs }: Inputs, context: Making): Promise<{ tests: Test[]; faults: string[] }> {
  const tests = [...context.kase.tests];
  const faults: string[] = [];
  for (const input of inputs) {
    const test = await testFor(input, context);
    if (typeof test === "string") faults.push(`The input \`${shorten(input, 100)}\` makes no test: ${test}.`);
    else if (!tests.some((other) => other.input === test.input)) tests.push(test);
  }
  return { tests, faults };
}

export function tooFewTests({ tests, faults }: { tests: Test[]; faults: string[] }): string[] {
  if (tests.length >= LEAST_TESTS) return [];
  return [`At least ${LEAST_TESTS} different inputs must run on the solution.`, ...faults.slice(0, 3)];
}

const enoughTests: Check<Inputs, Context> = {
  name: "tests_run",
  version: 2,
  run: async (draft, context) => tooFewTests(await testsFrom(draft, context)),
};

const showsTheBug: Check<Inputs, Context> = {
  name: "tests_show_bug",
  version: 1,
  async run(draft, context) {
    const { kase, sandbox } = context;
    const { suite } = await testSuiteOf({ ...kase, tests: (await testsFrom(draft, context)).tests }, sandbox);
    if (suite.tests.length === 0) return [];
    const { passed, results } = await runProgram(suite, kase.buggy_code, sandbox);
    if (!passed) return [];
    const last = describeResult(suite.tests.at(-1) as Test, results.at(-1) as TestResult);
    return [`The student's program gives the solution's result for every input: ${last}. Find one where they differ.`];
  },
};

export const testAuthor: Writer<Inputs, Context> = {
  agent: testWriter,
  checks: [enoughTests, showsTheBug],
  fill: ({ kase }) => ({
    problem: kase.problem,
    setup: orNone(setupText(kase)),
    correct_code: kase.correct_code,
    buggy_code: kase.buggy_code,
    input_kind: INPUT_KINDS[kindOf(kase.correct_code)],
  }),
};

/** Without a `solution`, the examples are taken at their word. */
export async function withExamples(kase: Case, solution: string, sandbox: Sandbox): Promise<Case> {
  // A solution's own doctests are examples too.
  const docstrings = solution.match(/("""|''').*?\1/gs)?.map((quoted) => quoted.slice(3, -3)) ?? [];
  const doctests = docstrings.filter((docstring) => docstring.includes(">>> ") && !kase.problem.includes(docstring));
  const text = [kase.problem, ...doctests].join("\n\n");
  const { examples, setup } = await examplesIn(text, solution || kase.buggy_code, kase.setup, sandbox);
  const tests: Test[] = [];
  for (const example of examples) {
    const test = solution
      ? await confirmed(example, { ...kase, setup, correct_code: solution }, sandbox)
      : asStated(example, setup);
    if (test) tests.push(test);
  }
  const imported = solution && tests.length < examples.length && withJudgeImports(kase, solution);
  const retried = imported && (await withExamples(imported, solution, sandbox));
  if (retried && retried.tests.length > tests.length) return retried;
  return withOrigins(
    { ...kase, setup, tests },
    { tests: "derived", ...(setup === kase.setup ? {} : { setup: "derived" }) },
  );
}

/** The statement's examples, and with a model more inputs. The expected values are never the model's. */
export async function withTests(draft: Case, solution: string, job: CompletionJob): Promise<Outcome<Case>> {
  const { sandbox } = job;
  const kase = await withExamples(draft, solution, sandbox);
  if (!solution) {
    if (kase.tests.length > 0) return { status: "accepted", value: kase };
    return rejectedFor(
      "has-tests",
      "it has no tests, no usable example, and no correct program to make them from. Add either, or give --model, and a model writes both.",
    );
  }
  const executed = { "tests.expected": "executed" } as const;
  const context = { kase: { ...kase, correct_code: solution }, sandbox };
  const written = await askAuthor(testAuthor, context, job);
  if (written?.draft) {
    const { tests } = await testsFrom(written.draft, context);
    return { status: "accepted", value: withOrigins({ ...kase, tests }, { tests: "generated", ...executed }) };
  }
  const { suite } = await testSuiteOf(context.kase, sandbox);
  if (suite.tests.length > 0 && !(await passes(suite, kase.buggy_code, sandbox))) {
    return { status: "accepted", value: withOrigins(kase, executed) };
  }
  if (written) return rejectedAfter(written.rejected);
  const lack = kase.tests.length > 0 ? "that shows the bug" : "that the correct program bears out";
  const reason = `it has no tests, and its statement has no example ${lack}. Add tests, or give --model, and a model writes them.`;
  return rejectedFor("has-tests", reason);
}
