import { sumBy } from "es-toolkit/math";
import type { AdmittedCase } from "../cases/case.ts";
import type { Finding, Provenance, RejectedDraft } from "../core/records.ts";
import type { Drafts } from "../engine/refine.ts";
import { NO_DRAFTS } from "../engine/refine.ts";
import type { AnyTask } from "../engine/task.ts";
import { type Outcome, provenanceOf, rejectedAfter, type Task, type TaskContext } from "../engine/task.ts";
import type { Plan, Profile, RejectedDialogue, Turn } from "./dialogue.ts";
import { openingState } from "./dialogue-state.ts";
import { dialogueExpectation, preparationExpectation } from "./expectation.ts";
import { planGraph, profileGraph, runDialogue } from "./graph.ts";
import { formerPlanSteps, type Range, type TutoringSettings } from "./settings.ts";
import type { Mix } from "./states.ts";
import {
  dialogueVerifierBinding,
  planVerifierBinding,
  studentVerifierBinding,
  tutorVerifierBinding,
} from "./verifiers.ts";
import { plannerBinding, profilerBinding, studentBinding, tutorBinding } from "./writers.ts";

/** What a loop accepted, with the drafts before it and who wrote them. */
export interface Accepted<Value> {
  value: Value;
  rejected: RejectedDraft[];
  recorded: Finding[];
  provenance: Provenance;
}

export interface PreparationInput {
  case: AdmittedCase;
  settings: { range: Range; attempts: number };
}

export interface DialogueInput {
  case: AdmittedCase;
  plan: Plan;
  profile: Profile;
  mix: Mix;
  settings: { max_rounds: number; attempts: number };
}

/** The case without what says where it came from, so that regrouping or relabelling it makes nothing stale. */
export function tutoredPart(kase: AdmittedCase): AdmittedCase {
  return { ...kase, source: "", license: "", group: "", origins: [] };
}

function outcomeOf<Value>(
  task: Pick<AnyTask, "bindings">,
  context: TaskContext,
  { draft, rejected, recorded }: Drafts<Value>,
  drafts = rejected.length + 1,
): Outcome<Accepted<Value>> {
  if (draft === null) return rejectedAfter(rejected);
  const provenance = provenanceOf(task, context, drafts);
  return { status: "accepted", value: { value: draft, rejected, recorded, provenance } };
}

export function planInput(kase: AdmittedCase, { plan_steps, regenerations }: TutoringSettings): PreparationInput {
  return { case: kase, settings: { range: plan_steps, attempts: regenerations + 1 } };
}

export function profileInput(
  kase: AdmittedCase,
  { misconceptions, regenerations }: TutoringSettings,
): PreparationInput {
  return { case: kase, settings: { range: misconceptions, attempts: regenerations + 1 } };
}

export const planTask: Task<PreparationInput, Accepted<Plan>> = {
  kind: "plan",
  version: 2,
  runsPrograms: true,
  bindings: [plannerBinding, planVerifierBinding],
  runsOnWorkers: true,
  formerInput: ({ settings }) => ({ settings: { ...settings, range: formerPlanSteps(settings.range) } }),
  expect: (input) => preparationExpectation(planTask.bindings, input.case),
  async run(item, { case: kase, settings: { range, attempts } }, task) {
    const loop = { item, place: "plan", attempts, context: { kase, range, sandbox: await task.sandbox() } };
    const { drafts } = await planGraph.run({ drafts: NO_DRAFTS }, { loop, task });
    return outcomeOf(planTask, task, drafts);
  },
};

export const profileTask: Task<PreparationInput, Accepted<Profile>> = {
  kind: "profile",
  version: 1,
  bindings: [profilerBinding],
  runsOnWorkers: true,
  expect: (input) => preparationExpectation(profileTask.bindings, input.case),
  async run(item, { case: kase, settings: { range, attempts } }, task) {
    const loop = { item, place: "profile", attempts, context: { kase, range } };
    const { drafts } = await profileGraph.run({ drafts: NO_DRAFTS }, { loop, task });
    return outcomeOf(profileTask, task, drafts);
  },
};

function draftsIn({ turns, failed }: RejectedDialogue): number {
  return failed.length + sumBy(turns, (turn) => 2 + turn.rejected_student.length + turn.rejected_tutor.length);
}

export const DIALOGUE_BINDINGS = {
  everyRound: [studentBinding, studentVerifierBinding, tutorBinding, tutorVerifierBinding],
  once: [dialogueVerifierBinding],
};

export const dialogueTask: Task<DialogueInput, Accepted<{ turns: readonly Turn[] }>> = {
  kind: "dialogue",
  version: 2,
  runsPrograms: true,
  bindings: [...DIALOGUE_BINDINGS.everyRound, ...DIALOGUE_BINDINGS.once],
  runsOnWorkers: true,
  expect: ({ plan, ...input }) =>
    dialogueExpectation(DIALOGUE_BINDINGS, input.case, { ...input, steps: plan.steps.length }),
  async run(item, { case: kase, plan, profile, mix, settings: { max_rounds, attempts } }, task) {
    const { dialogue, dialogueDrafts } = await runDialogue(openingState(kase, plan), max_rounds, {
      ...{ task, sandbox: await task.sandbox(), item, profile, mix, attempts },
      student: { writer: studentBinding, attempts },
      tutor: { writer: tutorBinding, attempts },
      verifier: dialogueVerifierBinding,
    });
    const earlier = dialogueDrafts.rejected.map(({ text }): RejectedDialogue => JSON.parse(text));
    const drafts = sumBy([...earlier, { turns: dialogue.turns, failed: [] }], draftsIn);
    return outcomeOf(dialogueTask, task, dialogueDrafts, drafts);
  },
};
