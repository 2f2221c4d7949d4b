import { workspaceOf } from "../cases/execution.ts";
import { contentHash } from "../core/hash.ts";
import { namedList } from "../core/records.ts";
import type { Runner } from "../engine/runner.ts";
import type { TaskStatus } from "../engine/task.ts";
import { solutionAuthor, solutionTask } from "./complete/solution.ts";
import { type DraftCase, loadPool, savePool } from "./draft.ts";
import { type Candidate, loadFound } from "./inputs.ts";
import { passingSubmissionsTask } from "./passing-submissions.ts";
import { draftOf, type FoundCase } from "./readers/found.ts";
import { among, convertTestsTask, withConverted } from "./test-files.ts";

export interface Preparer {
  /** A candidate's draft, after the part of reading that takes the sandbox. */
  prepare(candidate: Candidate): Promise<TaskStatus<DraftCase>>;
  /** A sentence for each test in a test file that couldn't be used. */
  readonly testsLeftOut: ReadonlySet<string>;
}

const hasOnlyAStatement = ({ problem, reference, correct_code, tests }: DraftCase): boolean =>
  problem.trim() !== "" && reference === "" && correct_code === "" && tests.length === 0;

/** `kept` are the ids of the cases that stay as an earlier release made them. */
export function createPreparer(runner: Runner, kept: ReadonlySet<string>): Preparer {
  const { store } = runner;
  const testsLeftOut = new Set<string>();
  const inHand = new Map<string, Promise<unknown>>();

  /** All of a task's submissions ask for the same work at the same moment, and it is done once. */
  function shared<Result>(input: object, work: (id: string) => Promise<Result>): Promise<Result> {
    const id = contentHash(input);
    if (!inHand.has(id))
      inHand.set(
        id,
        work(id).finally(() => inHand.delete(id)),
      );
    return inHand.get(id) as Promise<Result>;
  }

  function sortedPool(draft: DraftCase): Promise<TaskStatus<string>> {
    const { pool, reference, tests } = draft;
    const { setup, ...others } = workspaceOf(draft);
    return shared([pool, reference, setup, tests, ...Object.entries(others)], async (id) => {
      const programs = await loadPool(store, pool);
      const passing = await runner.settle(passingSubmissionsTask, id, { programs, reference, setup, tests, ...others });
      return passing.status === "accepted" ? { ...passing, value: await savePool(store, passing.value) } : passing;
    });
  }

  async function solved(draft: DraftCase): Promise<TaskStatus<DraftCase>> {
    // A student's own modules are no part of the task.
    const files = (draft.files ?? []).filter(
      ({ name }) => !name.endsWith(".py") || draft.problem.includes(name.slice(0, -3)),
    );
    const assignment = { problem: draft.problem, ...workspaceOf({ setup: draft.setup, files }) };
    const agreed = await shared(assignment, (id) => runner.settle(solutionTask, id, assignment));
    if (agreed.status !== "accepted") return agreed;
    const { agreement, ...written } = agreed.value;
    const origins = namedList({
      reference: "generated",
      "reference.agreement": agreement,
      tests: "generated",
      "tests.expected": "executed",
    });
    return { status: "accepted", value: { ...draft, ...written, origins: [...draft.origins, ...origins] } };
  }

  return {
    testsLeftOut,
    async prepare(candidate) {
      const { testFiles, isPoolUnsorted, ...found } = await loadFound<FoundCase>(store, candidate);
      // The group is set when a case is loaded, so that a change of groups repeats no work.
      let draft = { ...found.draft, id: candidate.id, place: candidate.place, group: "" };
      if (testFiles) {
        const input = among(testFiles, draft);
        const converted = await shared(input, (id) => runner.settle(convertTestsTask, id, input));
        if (converted.status !== "accepted") return converted;
        for (const sentence of converted.value.left_out) testsLeftOut.add(sentence);
        draft = draftOf(withConverted(draft, converted.value));
      }
      const hasDonors = draft.pool !== "" && !isPoolUnsorted;
      if (
        hasOnlyAStatement(draft) &&
        !hasDonors &&
        !kept.has(draft.id) &&
        runner.context.agents.hasModel(solutionAuthor)
      ) {
        const written = await solved(draft);
        if (written.status !== "accepted") return written;
        draft = written.value;
      }
      if (!isPoolUnsorted || draft.pool === "") return { status: "accepted", value: draft };
      const pool = await sortedPool(draft);
      return pool.status === "accepted" ? { ...pool, value: { ...draft, pool: pool.value } } : pool;
    },
  };
}
