// A solution and tests for a task that has only its statement. Nothing can confirm either, so attempts confirm each other.

import { minBy, uniq, uniqBy } from "es-toolkit/array";
import { solutionWriter } from "../../../agents/solution-writer.ts";
import { describeTest } from "../../cases/describe.ts";
import type { RejectedDraft } from "../../core/records.ts";
import { plural, shorten } from "../../core/text.ts";
import type { Check } from "../../engine/checks.ts";
import type { Writer } from "../../engine/refine.ts";
import { rejectedAfter, rejectedFor, type Task } from "../../engine/task.ts";
import { unfenced } from "../../python/pasted-code.ts";
import type { Sandbox, Test } from "../../sandbox/sandbox.ts";
import type { Workspace } from "../../sandbox/workspace.ts";
import { askAuthor, orNone } from "./author.ts";
import { type CorrectProgram, confirmed, examplesIn, holds, statesValue } from "./examples.ts";
import { LEAST_TESTS, testsFrom, tooFewTests } from "./tests.ts";

/** It holds no submission, so a task is solved once however many come in. */
type Assignment = Workspace & { problem: string };

interface Context {
  assignment: Assignment;
  sandbox: Sandbox;
}

interface Attempt {
  code: string;
  inputs: string[];
}

export interface AgreedSolution {
  reference: string;
  setup: string;
  tests: Test[];
  /** What it rests on, for a case's `origins`. */
  agreement: string;
}

const AGREEING = 3;
const MOST_ATTEMPTS = 5;
/** A few disputed inputs are ones that the statement leaves open. More mean that it was read in different ways. */
const MOST_DISPUTED = 0.25;
const FILE_EXCERPT = 1000;

/** An attempt as a correct program, with the statement's examples that it bears out and those that it contradicts. */
async function tried({ code }: Attempt, { assignment, sandbox }: Context) {
  const correct_code = `${unfenced(code).trimEnd()}\n`;
  const { examples, setup } = await examplesIn(assignment.problem, correct_code, assignment.setup, sandbox);
  const program = { ...assignment, setup, correct_code };
  const [tests, contradicted] = [[] as Test[], [] as Test[]];
  for (const example of examples.filter(([first]) => first && statesValue(first))) {
    const test = await confirmed(example, program, sandbox);
    if (test) tests.push(test);
    else contradicted.push(example[0] as Test);
  }
  return { kase: { ...program, tests }, contradicted };
}

const fitsExamples: Check<Attempt, Context> = {
  name: "solution_fits_examples",
  version: 1,
  async run(attempt, context) {
    const { contradicted } = await tried(attempt, context);
    return contradicted.map((test) => `The solution doesn't give what the statement says for ${describeTest(test)}.`);
  },
};

const runsItsInputs: Check<Attempt, Context> = {
  name: "solution_runs",
  version: 1,
  async run(attempt, context) {
    const { kase } = await tried(attempt, context);
    return tooFewTests(await testsFrom(attempt, { kase, sandbox: context.sandbox }));
  },
};

export const solutionAuthor: Writer<Attempt, Context> = {
  agent: solutionWriter,
  checks: [fitsExamples, runsItsInputs],
  fill: ({ assignment: { problem, setup, files = [] } }) => ({
    problem,
    setup: orNone(setup),
    files: orNone(files.map(({ name, content }) => `${name}:\n${shorten(content, FILE_EXCERPT)}`).join("\n\n")),
  }),
};

interface Solved {
  program: CorrectProgram;
  examples: Test[];
  /** The examples, and the attempt's own inputs with its results. */
  tests: Test[];
}

interface Comparison {
  /** The tests that every attempt passes, whichever proposed them, and the others. */
  agreed: Test[];
  disputed: Test[];
  /** The attempt that is most often with the majority. */
  typical: Solved;
}

async function compared(attempts: readonly Solved[], sandbox: Sandbox): Promise<Comparison> {
  const [agreed, disputed, outvoted] = [[] as Test[], [] as Test[], [] as Solved[]];
  const proposed = attempts.flatMap(({ tests }) => tests);
  for (const test of uniqBy(proposed, ({ input }) => input)) {
    const verdicts = await Promise.all(attempts.map(({ program }) => holds(test, program, sandbox)));
    const majority = verdicts.filter(Boolean).length > attempts.length / 2;
    outvoted.push(...attempts.filter((_, index) => verdicts[index] !== majority));
    (verdicts.every(Boolean) ? agreed : disputed).push(test);
  }
  const typical = minBy(attempts, (attempt) => outvoted.filter((one) => one === attempt).length) as Solved;
  return { agreed, disputed, typical };
}

/** Every way to choose `count` items, in order. */
function choices<Item>(items: readonly Item[], count: number): Item[][] {
  if (count === 0) return [[]];
  return items.flatMap((item, index) => choices(items.slice(index + 1), count - 1).map((rest) => [item, ...rest]));
}

async function agreedBy(attempts: readonly Solved[], sandbox: Sandbox): Promise<AgreedSolution | { disputed: Test[] }> {
  const { agreed, disputed, typical } = await compared(attempts, sandbox);
  const inputs = agreed.length + disputed.length;
  if (agreed.length < LEAST_TESTS || disputed.length > MOST_DISPUTED * inputs) return { disputed };
  const { program, examples } = typical;
  const stated =
    examples.length > 0
      ? `with ${plural(examples.length, "example")} in the statement`
      : "the statement has no example";
  const agreement = `${attempts.length} independent attempts agree on ${agreed.length} of ${inputs} inputs, and ${stated}`;
  return { reference: program.correct_code, setup: program.setup, tests: agreed, agreement };
}

export const solutionTask: Task<Assignment, AgreedSolution> = {
  kind: "solution",
  version: 1,
  runsPrograms: true,
  bindings: [solutionAuthor],
  expect: ({ problem }) => ({ calls: { [solutionWriter.name]: AGREEING }, promptLength: problem.length }),
  async run(id, assignment, task) {
    const sandbox = await task.sandbox();
    const context = { assignment, sandbox };
    const solved: Solved[] = [];
    const disputes: Test[] = [];
    let rejected: RejectedDraft[] = [];
    for (let number = 1; number <= MOST_ATTEMPTS; number++) {
      if (solved.length + MOST_ATTEMPTS - number + 1 < AGREEING) return rejectedAfter(rejected);
      // No attempt sees another, or a student's program.
      const written = await askAuthor(solutionAuthor, context, { id: `${id}/${number}`, task, sandbox });
      if (!written?.draft) {
        rejected = written?.rejected ?? [];
        continue;
      }
      const { kase } = await tried(written.draft, context);
      const { tests } = await testsFrom(written.draft, { kase, sandbox });
      const latest = { program: kase, examples: kase.tests, tests };
      for (const others of choices(solved, AGREEING - 1)) {
        const value = await agreedBy([...others, latest], sandbox);
        if ("reference" in value) return { status: "accepted", value };
        disputes.push(...value.disputed);
      }
      solved.push(latest);
    }
    if (solved.length < AGREEING) return rejectedAfter(rejected);
    const shown = uniq(disputes.map(describeTest)).slice(0, 3).join(", ");
    return rejectedFor(
      "solutions-agree",
      `it has no solution, and a model's attempts at one disagree, as on ${shown}. Say in the statement what should happen there, or add a solution.`,
    );
  },
};
