import { testSuiteOf } from "../../cases/admit.ts";
import type { Case } from "../../cases/case.ts";
import { tooDifferent } from "../../cases/size-limit.ts";
import type { Runner } from "../../engine/runner.ts";
import type { Outcome, Task, TaskStatus } from "../../engine/task.ts";
import type { Store } from "../../store/store.ts";
import { type DraftCase, loadPool } from "../draft.ts";
import type { CompletionJob } from "./author.ts";
import { bugAuthor, withDescriptions } from "./descriptions.ts";
import { caseOf, withOrigins } from "./fields.ts";
import { fixAuthor, withFix } from "./fix.ts";
import { indexSolutions, nearestSolutions, type SolutionIndex } from "./nearest.ts";
import { statementAuthor, withStatement } from "./statement.ts";
import { testAuthor, withTests } from "./tests.ts";

export interface CompletionContext {
  runner: Runner;
  /** Whether bug descriptions are worth work of their own: a pass over a case that lacks nothing else, or a model. */
  describe: boolean;
}

interface Input {
  case: Case;
  reference: string;
  /** The correct submissions that are most like this program. The whole pool would go stale with every addition. */
  nearest: string[];
  describe: boolean;
}

/** How many of the most similar correct submissions a repair may borrow from. */
const NEAREST = 20;

const isBlank = (text: string): boolean => text.trim() === "";

/** The program that says what is right. A submission must pass the tests to be that, where there are any. */
async function solutionOf({ case: kase, reference, nearest }: Input, { sandbox }: CompletionJob): Promise<string> {
  const given = [kase.correct_code, reference].find((code) => !isBlank(code));
  if (given) return given;
  for (const correct_code of nearest) {
    if (kase.tests.length === 0) return correct_code;
    if ((await testSuiteOf({ ...kase, correct_code }, sandbox)).set_aside.length === 0) return correct_code;
  }
  return "";
}

async function complete(input: Input, job: CompletionJob): Promise<Outcome<Case>> {
  const solution = await solutionOf(input, job);
  const oversized = tooDifferent(input.case.buggy_code, solution);
  if (oversized) return oversized;
  const donors = [...new Set([...input.nearest, solution])].filter(Boolean);
  const steps: [missing: boolean, fill: (kase: Case) => Promise<Outcome<Case>>][] = [
    [isBlank(input.case.problem), (kase) => withStatement(kase, solution, job)],
    [input.case.tests.length === 0, (kase) => withTests(kase, solution, job)],
    [isBlank(input.case.correct_code), (kase) => withFix(kase, solution, donors, job)],
  ];
  let kase = input.case;
  for (const [missing, fill] of steps) {
    if (!missing) continue;
    const outcome = await fill(kase);
    if (outcome.status === "rejected") return outcome;
    kase = outcome.value;
  }
  // A fix that is the reference itself is no more a person's than that is.
  const isWritten = kase.origins.some(({ name, value }) => name === "reference" && value === "generated");
  if (isWritten && kase.correct_code === input.reference) kase = withOrigins(kase, { correct_code: "generated" });
  return {
    status: "accepted",
    value: kase.bugs.length > 0 ? kase : await withDescriptions(kase, input.describe, job),
  };
}

export const completeTask: Task<Input, Case> = {
  kind: "complete",
  version: 2,
  runsPrograms: true,
  bindings: [statementAuthor, testAuthor, fixAuthor, bugAuthor],
  expect: ({ case: kase, reference, describe }) => ({
    calls: {
      [statementAuthor.agent.name]: Number(isBlank(kase.problem)),
      [testAuthor.agent.name]: Number(kase.tests.length === 0),
      [fixAuthor.agent.name]: Number(isBlank(kase.correct_code)),
      [bugAuthor.agent.name]: Number(describe && kase.bugs.length === 0),
    },
    promptLength: [kase.problem, kase.buggy_code, kase.correct_code || reference].join("").length,
  }),
  run: async (id, input, task) => complete(input, { id, task, sandbox: await task.sandbox() }),
};

const indexes = new WeakMap<Store, Map<string, Promise<SolutionIndex>>>();

/** Made once for all of a task's drafts. */
function indexOf(store: Store, pool: string): Promise<SolutionIndex> {
  const known = indexes.get(store) ?? new Map<string, Promise<SolutionIndex>>();
  const index = known.get(pool) ?? loadPool(store, pool).then(indexSolutions);
  indexes.set(store, known.set(pool, index));
  return index;
}

/** Fills in a buggy program's statement, tests, fix and bug descriptions: by derivation, or by a model if one is set. */
export async function completeCase(
  draft: DraftCase,
  { runner, describe }: CompletionContext,
): Promise<TaskStatus<Case>> {
  const kase = caseOf(draft);
  const unfixed = isBlank(kase.correct_code);
  const lacking = unfixed || isBlank(kase.problem) || kase.tests.length === 0 || (describe && kase.bugs.length === 0);
  if (!lacking) return { status: "accepted", value: kase };
  const nearest = unfixed ? nearestSolutions(await indexOf(runner.store, draft.pool), kase.buggy_code, NEAREST) : [];
  return runner.settle(completeTask, kase.id, { case: kase, reference: draft.reference, nearest, describe });
}
