import { admitCase, failsMostTests, refusal, testSuiteOf } from "../../cases/admit.ts";
import type { Case } from "../../cases/case.ts";
import { contentHash } from "../../core/hash.ts";
import type { RandomKey } from "../../core/random.ts";
import type { Runner } from "../../engine/runner.ts";
import type { Outcome, Task, TaskStatus } from "../../engine/task.ts";
import { rejectedFor } from "../../engine/task.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { CompletionJob } from "../complete/author.ts";
import { caseOf, withOrigins } from "../complete/fields.ts";
import { type FailureFinder, failureFinder } from "../complete/first-failure.ts";
import { statementAuthor, withStatement } from "../complete/statement.ts";
import { withExamples } from "../complete/tests.ts";
import type { DraftCase } from "../draft.ts";
import { combinations, type Mutation, mutate, mutationsOf } from "./mutations.ts";

/** The shares of cases with three bugs and with two. The rest have one. */
const SHARES = { three: 0.2, two: 0.36 };
/** Even for a single case, so that it isn't always the first mistake that fits. */
const LEAST_MISTAKES = 6;
const DRAWS_PER_CASE = 8;
const MAX_LINES = 400;

interface Injection {
  program: Case;
  sandbox: Sandbox;
  findFailure: FailureFinder;
}

/** The first `wanted` mistakes that fail a test alone. */
async function exposed(
  mutations: readonly Mutation[],
  wanted: number,
  { program, findFailure }: Injection,
): Promise<Mutation[]> {
  const found: Mutation[] = [];
  for (const mutation of mutations) {
    if (found.length === wanted) break;
    if (await findFailure(mutate(program.correct_code, [mutation]))) found.push(mutation);
  }
  return found;
}

/** All but the empty one. */
function subsetsOf<Item>(items: readonly Item[]): Item[][] {
  return Array.from({ length: 2 ** items.length - 1 }, (_, mask) => items.filter((_, bit) => ((mask + 1) >> bit) & 1));
}

/** The case with these bugs, unless they hide or cancel each other, or its evidence would count them otherwise. */
async function mutant(bugs: readonly Mutation[], { program, sandbox, findFailure }: Injection): Promise<Case | null> {
  const failure = (left: readonly Mutation[]): ReturnType<FailureFinder> =>
    findFailure(mutate(program.correct_code, left));
  const unparsed: Mutation[] = [];
  for (const bug of bugs) if ((await failure([bug]))?.verdict === "syntax") unparsed.push(bug);
  for (const left of subsetsOf(bugs)) {
    const result = await failure(left);
    if (!result || (result.verdict === "syntax" && !left.some((bug) => unparsed.includes(bug)))) return null;
  }
  // As in the evidence, a syntax error comes first.
  const ordered = [...new Set([...unparsed, ...bugs])];
  const buggy_code = mutate(program.correct_code, bugs);
  const kase = withOrigins(
    {
      ...program,
      id: `${program.id}/${ordered.map(({ kind }) => kind).join("+")}/${contentHash(buggy_code).slice(0, 6)}`,
      buggy_code,
      bugs: ordered.map(({ description }) => description),
    },
    { buggy_code: "derived", bugs: "derived" },
  );
  const admission = await admitCase(kase, sandbox);
  return "admitted" in admission && admission.admitted.evidence.bugs.length === bugs.length ? kase : null;
}

/** Takes each size's share, and then makes up any shortfall with the sizes that have more to give. */
async function mutants(
  mistakes: readonly Mutation[],
  count: number,
  key: RandomKey,
  injection: Injection,
): Promise<Case[]> {
  const cases = new Map<string, Case>();
  const take = async (candidates: Iterator<Mutation[]>, share: number): Promise<void> => {
    for (const goal = Math.min(count, cases.size + share); cases.size < goal; ) {
      const { done, value } = candidates.next();
      if (done) return;
      const kase = await mutant(value, injection);
      if (kase) cases.set(kase.buggy_code, kase);
    }
  };
  const ones = mistakes.map((mistake) => [mistake]).values();
  const twos = combinations(mistakes, 2, count * DRAWS_PER_CASE, key);
  const threes = combinations(mistakes, 3, count * DRAWS_PER_CASE, key);
  const [two, three] = [Math.floor(count * SHARES.two), Math.floor(count * SHARES.three)];
  await take(ones, count - two - three);
  await take(twos, two);
  await take(threes, three);
  for (const candidates of [ones, twos, threes]) await take(candidates, count);
  return [...cases.values()];
}

/** A mutant needs a statement and tests like any case, and they are made once for all of a program's. */
async function completed(program: Case, job: CompletionJob): Promise<Outcome<Case>> {
  const { problem, correct_code, tests } = program;
  const stated: Outcome<Case> = problem.trim()
    ? { status: "accepted", value: program }
    : await withStatement(program, correct_code, job);
  if (stated.status === "rejected" || tests.length > 0) return stated;
  const value = await withExamples(stated.value, correct_code, job.sandbox);
  if (value.tests.length > 0) return { status: "accepted", value };
  return rejectedFor(
    "has-tests",
    "it has no tests, and its statement has no example that the program bears out. Add some.",
  );
}

async function inject(program: Case, count: number, seed: number, sandbox: Sandbox): Promise<Outcome<Case[]>> {
  if (program.correct_code.split("\n").length > MAX_LINES) {
    return rejectedFor("injectable", `the program has over ${MAX_LINES} lines, too many to inject bugs into.`);
  }
  const { suite, set_aside } = await testSuiteOf(program, sandbox);
  if (failsMostTests(suite.tests.length, set_aside)) {
    const { check, reason } = await refusal(program, set_aside, sandbox);
    return rejectedFor(check, reason);
  }
  const injection = { program, sandbox, findFailure: failureFinder(suite, sandbox) };
  const key = [seed, program.id, "inject"];
  const mistakes = await exposed(
    await mutationsOf(program.correct_code, key, sandbox),
    Math.max(count, LEAST_MISTAKES),
    injection,
  );
  const cases = await mutants(mistakes, count, key, injection);
  if (cases.length > 0) return { status: "accepted", value: cases };
  return rejectedFor("injectable", "no known mistake both fits the program and fails one of its tests. Add tests.");
}

export const injectTask: Task<{ program: Case; count: number; seed: number }, Case[]> = {
  kind: "inject",
  version: 1,
  runsPrograms: true,
  bindings: [statementAuthor],
  async run(id, { program, count, seed }, task) {
    const sandbox = await task.sandbox();
    const whole = await completed(program, { id, task, sandbox });
    return whole.status === "accepted" ? inject(whole.value, count, seed, sandbox) : whole;
  },
};

/** Up to `count` cases, each the program's `correct_code` with one to three of a novice's mistakes. */
export function injectCases(
  draft: DraftCase,
  count: number,
  { runner }: { runner: Runner },
): Promise<TaskStatus<Case[]>> {
  const program = { ...caseOf(draft), buggy_code: "", bugs: [], group: draft.group || draft.id };
  return runner.settle(injectTask, draft.id, { program, count, seed: runner.context.agents.seed });
}
