import { sumBy } from "es-toolkit/math";
import type { AdmittedCase } from "../cases/case.ts";
import type { Finding, Provenance, RejectedDraft } from "../core/records.ts";
import type { Redo } from "../engine/redo.ts";
import type { Drafts } from "../engine/refine.ts";
import { NO_DRAFTS } from "../engine/refine.ts";
import type { AnyTask } from "../engine/task.ts";
import { type Outcome, provenanceOf, rejectedAfter, type Task, type TaskContext } from "../engine/task.ts";
import type { Plan, Profile, RejectedDialogue } from "./dialogue.ts";
import { openingState } from "./dialogue-state.ts";
import { keptTurns } from "./draws.ts";
import { dialogueExpectation, preparationExpectation } from "./expectation.ts";
import { planGraph, profileGraph, runDialogue } from "./graph.ts";
import type { Transcript } from "./graph-state.ts";
import type { Learner, Transitions } from "./learner.ts";
import type { Limits } from "./mix/predict.ts";
import { designOf, drawnMix, formerPlanSteps, type Range, stallLimit, type TutoringSettings } from "./settings.ts";
import type { Mix, OwnStates } from "./states.ts";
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
  states?: OwnStates;
  transitions?: Transitions;
  /** `max_stall` is here too where the user has set it, so that it reaches what the first release stored. */
  settings: { max_rounds: number; attempts: number; max_stall?: number };
  /** Without it, the method is the published one. */
  pacing?: { max_stall: number | null; recover: boolean };
  redo?: Redo<Accepted<Transcript>>;
}

type VariantInput = Omit<DialogueInput, "case" | "plan" | "profile" | "redo">;

export function variantInput(tutoring: TutoringSettings, variant: string): VariantInput {
  const { max_rounds, regenerations, max_stall, recover } = tutoring;
  return {
    mix: drawnMix(tutoring, variant),
    ...designOf(tutoring, variant),
    settings: { max_rounds, attempts: regenerations + 1, ...(max_stall && { max_stall }) },
    pacing: { max_stall: stallLimit(tutoring), recover },
  };
}

/** How a dialogue's states are drawn, and the limits on playing them. */
export function playOf({ mix, transitions = {}, settings, pacing }: VariantInput): { learner: Learner } & Limits {
  return {
    learner: { mix, transitions, maxStall: pacing?.max_stall ?? null },
    ...{ maxRounds: settings.max_rounds, attempts: settings.attempts, recover: pacing?.recover ?? false },
  };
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

function draftsIn({ turns, failed, draws }: RejectedDialogue): number {
  return (
    failed.length +
    sumBy(turns.slice(keptTurns(draws)), (turn) => 2 + turn.rejected_student.length + turn.rejected_tutor.length)
  );
}

export const DIALOGUE_BINDINGS = {
  everyRound: [studentBinding, studentVerifierBinding, tutorBinding, tutorVerifierBinding],
  once: [dialogueVerifierBinding],
};

export const dialogueTask: Task<DialogueInput, Accepted<Transcript>> = {
  kind: "dialogue",
  version: 2,
  runsPrograms: true,
  bindings: [...DIALOGUE_BINDINGS.everyRound, ...DIALOGUE_BINDINGS.once],
  runsOnWorkers: true,
  formerInput: () => ({ pacing: undefined }),
  expect({ plan, redo, ...input }) {
    const shown = new Set(redo?.earlier.value.turns.slice(0, redo.turn - 1).flatMap((turn) => turn.demonstrated));
    const steps = Math.max(1, plan.steps.length - shown.size);
    return dialogueExpectation(DIALOGUE_BINDINGS, input.case, { ...playOf(input), steps });
  },
  async run(id, { case: kase, plan, profile, states, redo, ...variant }, task) {
    const { learner, maxRounds, attempts, recover } = playOf(variant);
    const { dialogue, draws, dialogueDrafts } = await runDialogue(openingState(kase, plan, states), maxRounds, {
      ...{ task, sandbox: await task.sandbox(), item: redo?.item ?? id, profile, learner, recover, redo },
      attempts: attempts + (redo ? redo.earlier.rejected.length + 1 : 0),
      student: { writer: studentBinding, attempts },
      tutor: { writer: tutorBinding, attempts },
      verifier: dialogueVerifierBinding,
    });
    const earlier = dialogueDrafts.rejected.map(({ text }): RejectedDialogue => JSON.parse(text));
    const drafts = sumBy([...earlier, { turns: dialogue.turns, failed: [], draws }], draftsIn);
    return outcomeOf(dialogueTask, task, dialogueDrafts, drafts);
  },
};
