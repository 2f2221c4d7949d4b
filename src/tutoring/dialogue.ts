import { z } from "zod";
import { BugStatus, Execution } from "../cases/case.ts";
import { Claims } from "../cases/claims.ts";
import { Experiment } from "../cases/experiment.ts";
import { Finding, Provenance, RejectedDraft, Rules, Split } from "../core/records.ts";
import { State } from "./states.ts";

export const Step = z.strictObject({
  /** From 1, in order. */
  id: z.int(),
  kind: z.enum(["conceptual", "repair"]),
  objective: z.string(),
  /** The ids of the evidence's bugs that the step is about. A repair step with none needs every test to pass. */
  bugs: z.array(z.int()),
});
export type Step = z.infer<typeof Step>;

export const Plan = z.strictObject({ summary: z.string(), steps: z.array(Step) });
export type Plan = z.infer<typeof Plan>;

export const Profile = z.strictObject({ background: z.string(), misconceptions: z.array(z.string()) });
export type Profile = z.infer<typeof Profile>;

/** One round: what the student said and did, and what the tutor made of it. */
export const Turn = z.strictObject({
  /** The drawn state, which records teach. */
  state: State,
  student: z.string(),
  /** The student's whole new program, if there is one. */
  code: z.string().nullable(),
  execution: Execution.nullable(),
  /** What the student tried out, and its real output. A corpus that is all the first release's lacks the field. */
  experiment: Experiment.nullable().optional(),
  /** What execution says of each of the evidence's bugs in the latest program. */
  bugs: z.array(BugStatus),
  /** Steps that were demonstrated before, and whose bug this turn brought back. */
  reopened: z.array(z.int()),
  /** The state that the tutor read. */
  predicted_state: State,
  /** The steps that this turn demonstrated. */
  demonstrated: z.array(z.int()),
  /** Those of them that execution could neither confirm nor refute, so that the verifier decided. */
  decided_by_verifier: z.array(z.int()),
  tutor: z.string(),
  /** The edits and values that the verifier read in the reply, as they were run. Absent where `experiment` is. */
  claims: Claims.optional(),
  rejected_student: z.array(RejectedDraft),
  rejected_tutor: z.array(RejectedDraft),
  /** Findings of checks that only record. */
  recorded: z.array(Finding),
});
export type Turn = z.infer<typeof Turn>;

/** The states that were drawn for the rounds ahead. A later draw replaces it from its own round on. */
export const Draw = z.strictObject({
  attempt: z.int(),
  /** That of the first state. The last is the cap's. */
  round: z.int(),
  /** The advancing turns that the dialogue needed then. */
  needed: z.int(),
  /** Whether it took the place of a doomed draw. */
  redrawn: z.boolean(),
  states: z.array(State),
});
export type Draw = z.infer<typeof Draw>;

/** What a rejected attempt at a dialogue keeps as its text. `failed` holds the drafts of the turn that ended it. */
export interface RejectedDialogue {
  turns: readonly Turn[];
  failed: RejectedDraft[];
  /** This attempt's. The first release recorded none. */
  draws?: readonly Draw[];
}

export function dialogueId(caseId: string, variant: string): string {
  return `${caseId}/${variant}`;
}

/** A case's id may hold a slash, and a variant's name can't. */
export function splitDialogueId(id: string): { caseId: string; variant: string } {
  const cut = id.lastIndexOf("/");
  return { caseId: id.slice(0, cut), variant: id.slice(cut + 1) };
}

/** A row of dialogues.jsonl. */
export const Dialogue = z.strictObject({
  id: z.string(),
  case_id: z.string(),
  variant: z.string(),
  split: Split,
  plan: Plan,
  profile: Profile,
  turns: z.array(Turn),
  /** Which attempt at the dialogue this is, from 1. The states are drawn from it. */
  attempt: z.int(),
  /** Those of every attempt, in order. The first release recorded none. */
  draws: z.array(Draw).optional(),
  rejected_plans: z.array(RejectedDraft),
  rejected_dialogues: z.array(RejectedDraft),
  /** What checks that only record found in the plan, the profile or the whole dialogue. */
  recorded: z.array(Finding),
  provenance: Provenance,
  rules: Rules,
});
export type Dialogue = z.infer<typeof Dialogue>;
