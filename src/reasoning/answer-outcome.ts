import type { Provenance } from "../core/records.ts";
import { modeOf } from "../engine/checks.ts";
import type { Redo } from "../engine/redo.ts";
import type { Drafts } from "../engine/refine.ts";
import type { Outcome, TaskContext } from "../engine/task.ts";
import { provenanceOf, rejectedAfter, rejectedFor } from "../engine/task.ts";
import { type Anchor, isReproduced } from "./anchor.ts";
import type { AnswerRow, Level } from "./answer-row.ts";
import { brokenUnit } from "./answers/plain.ts";
import { blindSolverBinding } from "./blind-solver.ts";
import { explanationVerifierBinding } from "./explanation-verifier.ts";
import { formalizerBinding } from "./formalize.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import { goldOf, type Problem } from "./problem.ts";
import { route, type TaskName } from "./router.ts";
import type { ReasoningSettings } from "./settings.ts";
import type { Solution } from "./solution.ts";
import { goldFault, siValueOf } from "./solution.ts";
import type { TeacherContext } from "./teacher.ts";
import { keptSolution, TEACHERS } from "./teacher.ts";

export interface AnswerInput {
  problem: Problem;
  settings: Pick<ReasoningSettings, "attempts" | "disputed_gold" | "unverified">;
  formulas: Formulas;
  redo?: Redo<VerifiedAnswer>;
}

/** The split and the rules are added on export, so that moving a problem to another split costs no call. */
export type VerifiedAnswer = Omit<AnswerRow, "split" | "rules">;

/** Why a problem's gold can't be taught at all, or null. */
export function unusableGold(problem: Problem, task: TaskName): Outcome<never> | null {
  if (problem.answer === "") return rejectedFor("no_gold", "It has no answer. Add one, or use `solve` to answer it.");
  const fault = goldFault(problem, task);
  if (fault) return rejectedFor("unreadable_gold", fault);
  const broken = task === "physics" ? brokenUnit({ ...goldOf(problem), question: problem.question }) : null;
  return broken ? rejectedFor("broken_unit", broken) : null;
}

/** Why no teacher should be asked, or null. */
export function unteachable(
  anchor: Anchor,
  { settings }: AnswerInput,
  task: TaskName,
  { agents, modes }: TaskContext,
): Outcome<never> | null {
  if (anchor.kind === "confirmed") return null;
  const { check, reason } = anchor;
  if (anchor.kind === "inconsistent") return rejectedFor(check, reason);
  if (anchor.kind === "disputed" && settings.disputed_gold === "set_aside") {
    const { drafts } = anchor;
    const isOnlyRecorded = drafts.length > 0 && modeOf(modes, blindSolverBinding.agent.name) === "record";
    if (!isOnlyRecorded) return { status: "rejected", check, reason, drafts };
  }
  if (!agents.hasModel(TEACHERS[task]))
    return rejectedFor(check, `${reason} Without a model, only what an expert settles can be explained.`);
  // A physics teacher's working may yet be recomputed, but nothing more can confirm a logic answer.
  return task === "logic" && settings.unverified === "set_aside" ? rejectedFor("unverified", reason) : null;
}

/** An accepted solution, with the number of drafts that the blind tries before it took. */
type Work = Drafts<Solution> & { draft: Solution; blindDrafts: number };

/** `recomputed` is for working that checks, where no other working stands against gold. */
function levelOf(
  { anchor, grounds }: TeacherContext,
  { rejected }: Work,
  isChecked: boolean,
): { level: Level; notes: string[] } {
  const fromGold = grounds.task === "physics" && isChecked ? "recomputed" : "unverified";
  if (anchor.kind !== "confirmed") {
    return { level: anchor.kind === "unconfirmed" ? fromGold : "unverified", notes: [anchor.reason] };
  }
  if (anchor.level !== "reproduced" || rejected.length === 0) return { level: anchor.level, notes: anchor.notes };
  return { level: fromGold, notes: ["A blind solution reached gold but was refused, so the teacher wrote this one."] };
}

/** A reproduced answer has passed the teacher's checks, though no teacher wrote it. */
function provenanceFor(
  { anchor, grounds }: TeacherContext,
  work: Work,
  level: Level,
  context: TaskContext,
): Provenance {
  const { blindDrafts, rejected } = work;
  const blind = blindDrafts === 0 ? [] : [grounds.task === "logic" ? formalizerBinding : blindSolverBinding];
  const teacher = TEACHERS[grounds.task];
  const bindings = [...blind, ...(level === "reproduced" ? [] : [teacher]), explanationVerifierBinding];
  const drafts = blindDrafts + rejected.length + Number(!isReproduced(anchor));
  const { checks } = provenanceOf({ bindings: [...blind, teacher] }, context, drafts);
  return { ...provenanceOf({ bindings }, context, drafts), checks };
}

async function answerOf(teaching: TeacherContext, work: Work, context: TaskContext): Promise<VerifiedAnswer> {
  const { problem, grounds, audit } = teaching;
  const { task, premises_fol, goals_fol } = grounds;
  const solution = keptSolution(work.draft, problem);
  const { answer, unit, ...working } = solution;
  const { soundSteps, confirmed } = await audit(solution);
  const { level, notes } = levelOf(teaching, work, confirmed);
  return {
    id: problem.id,
    task,
    answer,
    unit,
    si_value: siValueOf(solution, grounds),
    ...working,
    verification: {
      level,
      route: route(problem).reason,
      notes,
      premises_fol,
      goals_fol,
      sound_steps: soundSteps,
      findings: work.recorded,
    },
    rejected_drafts: work.rejected,
    provenance: provenanceFor(teaching, work, level, context),
  };
}

/** What becomes of a solution that has passed its checks. */
export async function answerOutcome(
  teaching: TeacherContext,
  drafts: Work,
  settings: AnswerInput["settings"],
  context: TaskContext,
): Promise<Outcome<VerifiedAnswer>> {
  const value = await answerOf(teaching, drafts, context);
  const { level, notes } = value.verification;
  if (level !== "unverified" || settings.unverified === "keep") return { status: "accepted", value };
  const message = `${notes.join(" ")} The teacher's working doesn't make up for that.`;
  const last = { text: JSON.stringify(drafts.draft), findings: [{ check: "unverified", message }] };
  return rejectedAfter([...drafts.rejected, last]);
}
