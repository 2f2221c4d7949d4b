import type { RejectedDraft } from "../core/records.ts";
import { agreeing, disagreement, refutes } from "./against-gold.ts";
import type { Level } from "./answer-row.ts";
import { consultExpert, NO_SYMBOLS, type Opinion, unalignedReason } from "./experts.ts";
import { isAligned, type Symbolic } from "./logic/theory.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import { type Problem, premiseCount, withoutGold } from "./problem.ts";
import type { TaskName } from "./router.ts";
import type { Solution } from "./solution.ts";

/** Checked work, done without gold, that reaches another answer. `text` is the solution or the formulas, as JSON. */
export interface Objection {
  solutions: Solution[];
  text: string;
}

/**
 * What is known of gold before a teacher writes around it. Working against it that can't be checked leaves it in doubt,
 * one objection contests it, and two that agree dispute it.
 */
export type Anchor =
  | { kind: "confirmed"; level: Level; derivation: Solution; symbolic: Symbolic; notes: string[] }
  | ({ check: string; reason: string } & (
      | { kind: "unconfirmed" | "doubted" | "inconsistent" }
      | { kind: "contested"; objection: Objection }
      | { kind: "disputed"; drafts: RejectedDraft[] }
    ));

export function confirmedBy(opinion: Opinion & { kind: "answer" }, derivation: Solution, level: Level): Anchor {
  const others = opinion.solutions.filter((other) => other !== derivation);
  const notes = [...opinion.notes, ...others.map(({ answer }) => `Option ${answer} follows too.`)];
  return { kind: "confirmed", level, derivation, symbolic: opinion.symbolic, notes };
}

const NEEDS_FORMULAS = ["no_formulas", "unparsed_formula", "unaligned_formulas"];

/** Whether the expert could decide if a model wrote the problem's formulas. */
export function lacksFormulas(anchor: Anchor, problem: Problem): boolean {
  return anchor.kind === "unconfirmed" && NEEDS_FORMULAS.includes(anchor.check) && premiseCount(problem) > 0;
}

/** Where an expert's answer isn't gold, and yet doesn't refute it. */
export const INCONCLUSIVE = {
  logic: {
    check: "cannot_prove",
    why: "The formulas may lack something that the words say, so that disputes nothing.",
  },
  physics: { check: "near_gold", why: "Rounding or a unit's spelling may explain that, so it disputes nothing." },
} as const;

/** Sets gold against the expert, who hasn't seen it. */
export async function anchorGold(problem: Problem, task: TaskName, formulas: Formulas): Promise<Anchor> {
  const isCitable = task === "physics" || problem.premises_fol.length === 0 || isAligned(problem);
  const opinion: Opinion = isCitable
    ? await consultExpert(withoutGold(problem), task, formulas)
    : { kind: "abstention", check: "unaligned_formulas", reason: unalignedReason(problem) };
  if (opinion.kind === "abstention") {
    const kind = opinion.check === "inconsistent_premises" ? "inconsistent" : "unconfirmed";
    return { kind, check: opinion.check, reason: opinion.reason };
  }
  const derivation = agreeing(opinion, problem, task);
  if (derivation) return confirmedBy(opinion, derivation, "proved");
  const reason = disagreement(opinion, problem);
  if (refutes(opinion, problem, task)) return { kind: "disputed", check: "disputed_gold", reason, drafts: [] };
  const { check, why } = INCONCLUSIVE[task];
  return { kind: "unconfirmed", check, reason: `${reason} ${why}` };
}

export function isReproduced(anchor: Anchor): boolean {
  return anchor.kind === "confirmed" && anchor.level === "reproduced";
}

export function symbolicOf(anchor: Anchor): Symbolic {
  return anchor.kind === "confirmed" ? anchor.symbolic : NO_SYMBOLS;
}
