// What a blind try shows of gold. For logic that is a formalization, and for anything else a solution.

import type { Drafts } from "../engine/refine.ts";
import { agreeing, contradicts, disagreement, reaches, refutes, withWorking } from "./against-gold.ts";
import { type Anchor, confirmedBy, type Objection } from "./anchor.ts";
import type { SolutionContext } from "./checks.ts";
import { logicOpinion, NO_SYMBOLS } from "./experts.ts";
import { citableFormulas } from "./formalize.ts";
import type { Symbolic } from "./logic/theory.ts";
import { goldOf, type Problem, withoutGold } from "./problem.ts";
import { formatAnswer, type Kind, type Solution } from "./solution.ts";
import { keptSolution } from "./teacher.ts";

function unconfirmed(reason: string): Anchor {
  return { kind: "unconfirmed", check: "unverified", reason };
}

function contested(objection: Objection, reason: string): Anchor {
  return { kind: "contested", check: "unverified", reason, objection };
}

function lastFaults({ rejected }: Drafts<unknown>): string[] {
  return rejected.at(-1)?.findings.map(({ message }) => message) ?? [];
}

export async function anchorByFormulas(problem: Problem, drafts: Drafts<Symbolic>): Promise<Anchor> {
  const question = withoutGold(problem);
  const symbolic = drafts.draft && citableFormulas(drafts.draft, question);
  if (!symbolic) return unconfirmed(["A model could not write usable formulas.", ...lastFaults(drafts)].join(" "));
  const opinion = await logicOpinion(question, symbolic);
  if (opinion.kind === "abstention") return unconfirmed(`With a model's formulas: ${opinion.reason}`);
  const derivation = agreeing(opinion, problem, "logic");
  const notes = ["A model formalized it.", ...opinion.notes];
  if (derivation) return confirmedBy({ ...opinion, notes }, derivation, "formalized");
  const reason = `With a model's formulas: ${disagreement(opinion, problem)}`;
  return refutes(opinion, problem, "logic")
    ? contested({ solutions: opinion.solutions, text: JSON.stringify(symbolic) }, reason)
    : unconfirmed(reason);
}

export async function anchorBySolution(
  { problem, grounds, audit }: SolutionContext,
  drafts: Drafts<Solution>,
): Promise<Anchor> {
  const { draft } = drafts;
  if (!draft) return unconfirmed(["The blind try gave no solution.", ...lastFaults(drafts)].join(" "));
  const gold = goldOf(problem);
  const isGold = reaches(draft, gold, grounds);
  // The record would have gold's own rounding and unit, so that is where the working must arrive.
  const solution = isGold ? keptSolution(draft, problem) : draft;
  const { confirmed, findings } = await audit(solution);
  const reached = `A blind solution reached ${formatAnswer(draft) || "no answer"}`;
  if (!confirmed) {
    const fault = findings[0] ? `doesn't check. ${findings[0].message}` : "can't be checked.";
    const isDoubted = findings.length === 0 && draft.trace.length > 0 && contradicts(draft, gold, grounds);
    return {
      kind: isDoubted ? "doubted" : "unconfirmed",
      check: "unverified",
      reason: `${reached}, but its working ${fault}`,
    };
  }
  if (isGold) return { kind: "confirmed", level: "reproduced", derivation: solution, symbolic: NO_SYMBOLS, notes: [] };
  if (!contradicts(draft, gold, grounds)) return unconfirmed(`${reached}, which neither confirms nor disputes gold.`);
  const reason = `Gold is ${formatAnswer(gold)}, but a blind solution finds ${withWorking([draft])}.`;
  return contested({ solutions: [draft], text: JSON.stringify(draft) }, reason);
}

/** A second try can uphold an objection or answer it. It can't confirm gold, since enough tries would reach anything. */
export function afterSecondTry(first: Anchor & { kind: "contested" }, second: Anchor, kind: Kind): Anchor {
  if (second.kind === "confirmed") return unconfirmed(`${first.reason} A second blind try reached gold.`);
  const isUpheld =
    second.kind === "contested" &&
    first.objection.solutions.some((one) =>
      second.objection.solutions.some((other) => !contradicts(one, other, kind) && !contradicts(other, one, kind)),
    );
  if (!isUpheld)
    return { ...first, reason: `${first.reason} A second blind try didn't bear that out. ${second.reason}` };
  const check = "disputed_gold";
  const drafts = [first, second].map(({ objection, reason }) => ({
    text: objection.text,
    findings: [{ check, message: reason }],
  }));
  const reason = `${first.reason} A second, separate try agrees: ${withWorking(second.objection.solutions)}.`;
  return { kind: "disputed", check, reason, drafts };
}
