import { workspaceOf } from "../cases/execution.ts";
import { contentHash } from "../core/hash.ts";
import { namedList } from "../core/records.ts";
import type { Runner } from "../engine/runner.ts";
import type { TaskStatus } from "../engine/task.ts";
import { solutionAuthor, solutionTask } from "./complete/solution.ts";
import { type DraftCase, loadPool, savePool } from "./draft.ts";
import { aboutFaultyFile, faultyFileTask, withFiles, withImports } from "./faulty-file.ts";
import { type Candidate, type Inputs, loadFound } from "./inputs.ts";
import { sameFileIn, withOwnFix } from "./own-fix.ts";
import { passingSubmissionsTask } from "./passing-submissions.ts";
import { draftOf, type FoundCase, type Project } from "./readers/found.ts";
import { among, convertTestsTask, withConverted } from "./test-files.ts";

export interface Preparer {
  /** A candidate's draft, after the part of reading that takes the sandbox. */
  prepare(candidate: Candidate): Promise<TaskStatus<DraftCase>>;
  /** A sentence for each test in a test file that couldn't be used. */
  readonly testsLeftOut: ReadonlySet<string>;
}

const hasOnlyAStatement = ({ problem, reference, correct_code, tests }: DraftCase): boolean =>
  problem.trim() !== "" && reference === "" && correct_code === "" && tests.length === 0;

export function createPreparer(runner: Runner, { candidates, privacy: { kept } }: Inputs): Preparer {
  const { store } = runner;
  const testsLeftOut = new Set<string>();
  const byId = new Map(candidates.map((candidate) => [candidate.id, candidate]));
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

  async function withFaultyFile(draft: DraftCase, project: Project): Promise<TaskStatus<DraftCase>> {
    const { buggy_code, reference, tests } = draft;
    const { corrections } = project;
    if (corrections.length === 0 || tests.length === 0) return { status: "accepted", value: draft };
    const input = { ...workspaceOf(draft), buggy_code, reference, tests, corrections };
    const fault = await shared(input, (id) => runner.settle(faultyFileTask, id, input));
    if (fault.status !== "accepted") return fault;
    return { ...fault, value: withImports(aboutFaultyFile(draft, project, fault.value)) };
  }

  async function withNextPassing(draft: DraftCase, laterAttempts: string[]): Promise<TaskStatus<DraftCase>> {
    const later = laterAttempts.flatMap((id) => byId.get(id) ?? []);
    const found = await Promise.all(later.map((candidate) => loadFound<FoundCase>(store, candidate)));
    // A program that passes is no case, whatever came after it.
    const programs = [draft.buggy_code, ...found.map((attempt) => sameFileIn(attempt.draft, draft))];
    const passing = await sortedPool({ ...draft, pool: await savePool(store, programs) });
    if (passing.status !== "accepted") return passing;
    const [next] = await loadPool(store, passing.value);
    return { ...passing, value: next === draft.buggy_code ? draft : withOwnFix(draft, next) };
  }

  /** Classmates' programs run among the teacher's files, so that one run serves the whole class. */
  async function withSortedPool(draft: DraftCase, project?: Project): Promise<TaskStatus<DraftCase>> {
    const pool = await sortedPool({ ...draft, files: withFiles(draft.files ?? [], project?.corrections ?? []) });
    return pool.status === "accepted" ? { ...pool, value: { ...draft, pool: pool.value } } : pool;
  }

  return {
    testsLeftOut,
    async prepare(candidate) {
      const { testFiles, isPoolUnsorted, project, laterAttempts, ...found } = await loadFound<FoundCase>(
        store,
        candidate,
      );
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
      let prepared: TaskStatus<DraftCase> = { status: "accepted", value: project ? withImports(draft) : draft };
      if (isPoolUnsorted && draft.pool !== "") prepared = await withSortedPool(prepared.value, project);
      if (project && prepared.status === "accepted") prepared = await withFaultyFile(prepared.value, project);
      // A case that an earlier release made stays as it was.
      if (laterAttempts && !kept.has(draft.id) && prepared.status === "accepted")
        return withNextPassing(prepared.value, laterAttempts);
      return prepared;
    },
  };
}
