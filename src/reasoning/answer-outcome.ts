import type { Drafts } from "../engine/refine.ts";
import type { Outcome, TaskContext } from "../engine/task.ts";
import { provenanceOf, rejectedAfter, rejectedFor } from "../engine/task.ts";
import type { Anchor } from "./anchor.ts";
import type { AnswerRow } from "./answer-row.ts";
import { formalizerBinding } from "./formalize.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import type { Problem } from "./problem.ts";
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
}

/** The split and the rules are added on export, so that moving a problem to another split costs no call. */
export type VerifiedAnswer = Omit<AnswerRow, "split" | "rules">;

/** Why a problem's gold can't be taught at all, or null. */
export function unusableGold(problem: Problem, task: TaskName): Outcome<never> | null {
  if (problem.answer === "") return rejectedFor("no_gold", "It has no answer. Add one, or use `solve` to answer it.");
  const fault = goldFault(problem, task);
  return fault ? rejectedFor("unreadable_gold", fault) : null;
}

/** Why no teacher should be asked, or null. */
export function unteachable(
  anchor: Anchor,
  { settings }: AnswerInput,
  task: TaskName,
  hasModel: boolean,
): Outcome<never> | null {
  if (anchor.kind === "confirmed") return null;
  const { kind, check, reason } = anchor;
  if (kind === "inconsistent" || (kind === "disputed" && settings.disputed_gold === "set_aside"))
    return rejectedFor(check, reason);
  if (!hasModel) return rejectedFor(check, `${reason} Without a model, only what an expert settles can be explained.`);
  // A physics teacher's working may yet be recomputed, but nothing more can confirm a logic answer.
  return task === "logic" && settings.unverified === "set_aside" ? rejectedFor("unverified", reason) : null;
}

async function answerOf(
  { problem, grounds, anchor, audit }: TeacherContext,
  { draft, rejected, recorded }: Drafts<Solution> & { draft: Solution },
  context: TaskContext,
): Promise<VerifiedAnswer> {
  const { task, premises_fol, goals_fol } = grounds;
  const solution = keptSolution(draft, problem);
  const { answer, unit, ...working } = solution;
  const { soundSteps, confirmed } = await audit(solution);
  const isRecomputed = task === "physics" && anchor.kind === "unconfirmed" && confirmed;
  const bindings = [...(anchor.formalizerDrafts > 0 ? [formalizerBinding] : []), TEACHERS[task]];
  return {
    id: problem.id,
    task,
    answer,
    unit,
    si_value: siValueOf(solution, grounds),
    ...working,
    verification: {
      level: anchor.kind === "confirmed" ? anchor.level : isRecomputed ? "recomputed" : "unverified",
      route: route(problem).reason,
      notes: anchor.kind === "confirmed" ? anchor.notes : [anchor.reason],
      premises_fol,
      goals_fol,
      sound_steps: soundSteps,
      findings: recorded,
    },
    rejected_drafts: rejected,
    provenance: provenanceOf({ bindings }, context, anchor.formalizerDrafts + rejected.length + 1),
  };
}

/** What becomes of a solution that has passed its checks. */
export async function answerOutcome(
  teaching: TeacherContext,
  drafts: Drafts<Solution> & { draft: Solution },
  settings: AnswerInput["settings"],
  context: TaskContext,
): Promise<Outcome<VerifiedAnswer>> {
  const value = await answerOf(teaching, drafts, context);
  const { level, notes } = value.verification;
  if (level !== "unverified" || settings.unverified === "keep") return { status: "accepted", value };
  const message = `${notes.join(" ")} The teacher's working could not be recomputed either.`;
  const last = { text: JSON.stringify(drafts.draft), findings: [{ check: "unverified", message }] };
  return rejectedAfter([...drafts.rejected, last]);
}
