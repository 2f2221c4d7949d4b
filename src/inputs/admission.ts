import { admitTask } from "../cases/admit.ts";
import type { Runner } from "../engine/runner.ts";
import type { TaskStatus } from "../engine/task.ts";
import { rejectedFor } from "../engine/task.ts";
import { completeCase } from "./complete/complete.ts";
import type { DraftCase } from "./draft.ts";
import { injectCases } from "./inject/inject.ts";
import { type Candidate, caseKey, type Inputs, loadFound } from "./inputs.ts";
import { createPreparer } from "./preparation.ts";
import { BY_A_STUDENT } from "./privacy/filter.ts";
import type { FoundCase } from "./readers/found.ts";

export interface ValidInput {
  key: string;
  from: Candidate;
  isInjected: boolean;
  setAside: string[];
}

/** What became of one input, or of one case made from it, and at which stage. */
export type InputStatus = TaskStatus<ValidInput> & { id: string; place: string; stage: string };

export interface Admitter {
  /** Of inputs that are duplicates, the first valid one is kept. The rest cost nothing. */
  firstValid(duplicates: readonly Candidate[]): Promise<InputStatus[]>;
  /** `isKnown` tells the cases that the inputs already have. */
  inject(program: Candidate, count: number, isKnown: (key: string) => boolean): Promise<InputStatus[]>;
  /** A sentence for each test in a test file that couldn't be used. */
  readonly testsLeftOut: ReadonlySet<string>;
}

function at(
  { id, place }: Pick<Candidate, "id" | "place">,
  stage: string,
  status: TaskStatus<ValidInput>,
): InputStatus {
  return { ...status, id, place, stage };
}

const PASSING_SUBMISSION =
  "the submission passes every test, so it has nothing to debug. It may help to repair others.";

const refused = (from: Candidate, check: string, reason: string): InputStatus =>
  at(from, "input", rejectedFor(check, reason));

/** `describe` has missing bug descriptions written too. */
export function createAdmitter(runner: Runner, describe: boolean, inputs: Inputs): Admitter {
  const { prepare, testsLeftOut } = createPreparer(runner, inputs);

  async function admit(draft: DraftCase, from: Candidate, key: string): Promise<InputStatus> {
    const completed = await completeCase(draft, { runner, describe });
    if (completed.status !== "accepted") return at(draft, "complete", completed);
    const settled = await runner.settle(admitTask, draft.id, { case: completed.value });
    if (settled.status !== "accepted") return at(draft, "evidence", settled);
    const setAside = settled.value.evidence.set_aside.map(({ reason }) => reason);
    return at(draft, "evidence", {
      status: "accepted",
      value: { key, from, isInjected: draft.id !== from.id, setAside },
    });
  }

  async function validate(candidate: Candidate): Promise<InputStatus> {
    const { kind, key } = candidate;
    if (kind === "problem") {
      return at(candidate, "input", {
        status: "accepted",
        value: { key, from: candidate, isInjected: false, setAside: [] },
      });
    }
    if (kind === "program") {
      return refused(
        candidate,
        "has-buggy-code",
        'it has no buggy program. Add "buggy_code", or make some with import --inject N.',
      );
    }
    const draft = await prepare(candidate);
    if (draft.status !== "accepted") return at(candidate, "input", draft);
    const result = await admit(draft.value, candidate, key);
    if (result.status !== "rejected" || result.check !== "buggy-code-fails") return result;
    // Nobody said that a file among a whole class's submissions has a bug.
    const { isPoolUnsorted } = await loadFound<FoundCase>(runner.store, candidate);
    return isPoolUnsorted ? { ...result, reason: PASSING_SUBMISSION } : result;
  }

  return {
    testsLeftOut,
    async firstValid(duplicates) {
      const results: InputStatus[] = [];
      let kept: Candidate | undefined;
      for (const candidate of duplicates) {
        const result = kept
          ? refused(candidate, "duplicate", `it repeats "${kept.id}" (${kept.place}), which was kept.`)
          : await validate(candidate);
        results.push(result);
        if (result.status === "accepted") kept = candidate;
        else if (result.status !== "rejected") break;
      }
      return results;
    },
    async inject(candidate, count, isKnown) {
      const draft = await prepare(candidate);
      if (draft.status !== "accepted") return candidate.kind === "program" ? [at(candidate, "input", draft)] : [];
      // An injected bug is no student's.
      const origins = draft.value.origins.filter(({ name }) => name !== BY_A_STUDENT.name);
      const program = { ...draft.value, origins, correct_code: draft.value.reference || draft.value.correct_code };
      const made = await injectCases(program, count, { runner });
      const id = candidate.kind === "program" ? candidate.id : `${candidate.id}/injected`;
      if (made.status !== "accepted") return [at({ ...candidate, id }, "inject", made)];
      const results: InputStatus[] = [];
      for (const kase of made.value) {
        const key = caseKey(kase);
        if (!isKnown(key)) results.push(await admit({ ...program, ...kase, group: "" }, candidate, key));
      }
      return results;
    },
  };
}
