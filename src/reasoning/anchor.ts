import type { Drafts } from "../engine/refine.ts";
import type { Level } from "./answer-row.ts";
import { consultExpert, logicOpinion, NO_SYMBOLS, type Opinion, unalignedReason } from "./experts.ts";
import { citableFormulas } from "./formalize.ts";
import { isAligned, type Symbolic } from "./logic/theory.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import { goldOf, type Problem, premiseCount, withoutGold } from "./problem.ts";
import type { TaskName } from "./router.ts";
import { equivalent, formatAnswer, type Solution } from "./solution.ts";

/** What is known of gold before a teacher writes around it. */
export type Anchor = { formalizerDrafts: number } & (
  | { kind: "confirmed"; level: Level; derivation: Solution; symbolic: Symbolic; notes: string[] }
  | { kind: "unconfirmed" | "disputed" | "inconsistent"; check: string; reason: string }
);

type Answered = Opinion & { kind: "answer" };

/** The expert's solution that agrees with gold, if one does. */
export function agreeing(opinion: Opinion, problem: Problem, task: TaskName): Solution | undefined {
  const solutions = opinion.kind === "answer" ? opinion.solutions : [];
  return solutions.find((solution) => equivalent(solution, goldOf(problem), { task, options: problem.options }));
}

/** Gold, the expert's answer and its proof, as one line for a person to judge. */
export function disagreement({ solutions, notes }: Answered, problem: Problem): string {
  const found = solutions.map((solution) => `${formatAnswer(solution)} (${solution.trace.join("; ")})`).join(" and ");
  return [`Gold is ${formatAnswer(goldOf(problem))}, but the expert finds ${found}.`, ...notes].join(" ");
}

function confirmed(opinion: Answered, derivation: Solution, level: Level, formalizerDrafts: number): Anchor {
  const others = opinion.solutions.filter((other) => other !== derivation);
  const notes = [...opinion.notes, ...others.map(({ answer }) => `Option ${answer} follows too.`)];
  return { kind: "confirmed", level, derivation, symbolic: opinion.symbolic, notes, formalizerDrafts };
}

/** A model's formulas can confirm gold. They can't overrule it, since the translation is as likely to be at fault. */
export async function anchorByFormulas(problem: Problem, { draft, rejected }: Drafts<Symbolic>): Promise<Anchor> {
  const question = withoutGold(problem);
  const accepted = draft && citableFormulas(draft, question);
  const formalizerDrafts = rejected.length + Number(accepted !== null);
  const unconfirmed = (reason: string): Anchor => ({
    kind: "unconfirmed",
    check: "unverified",
    reason,
    formalizerDrafts,
  });
  if (!accepted) {
    const faults = rejected.at(-1)?.findings.map(({ message }) => message) ?? [];
    return unconfirmed(["A model could not write usable formulas.", ...faults].join(" "));
  }
  const opinion = await logicOpinion(question, accepted);
  if (opinion.kind === "abstention") return unconfirmed(`With a model's formulas: ${opinion.reason}`);
  const derivation = agreeing(opinion, problem, "logic");
  if (!derivation) return unconfirmed(`With a model's formulas: ${disagreement(opinion, problem)}`);
  return confirmed(
    { ...opinion, notes: ["A model formalized it.", ...opinion.notes] },
    derivation,
    "formalized",
    formalizerDrafts,
  );
}

const NEEDS_FORMULAS = ["no_formulas", "unparsed_formula", "unaligned_formulas"];

/** Whether the expert could decide if a model wrote the problem's formulas. */
export function lacksFormulas(anchor: Anchor, problem: Problem): boolean {
  return anchor.kind === "unconfirmed" && NEEDS_FORMULAS.includes(anchor.check) && premiseCount(problem) > 0;
}

/** Sets gold against the expert, who hasn't seen it. */
export async function anchorGold(problem: Problem, task: TaskName, formulas: Formulas): Promise<Anchor> {
  const isCitable = task === "physics" || problem.premises_fol.length === 0 || isAligned(problem);
  const opinion: Opinion = isCitable
    ? await consultExpert(withoutGold(problem), task, formulas)
    : { kind: "abstention", check: "unaligned_formulas", reason: unalignedReason(problem) };
  if (opinion.kind === "abstention") {
    const kind = opinion.check === "inconsistent_premises" ? "inconsistent" : "unconfirmed";
    return { kind, check: opinion.check, reason: opinion.reason, formalizerDrafts: 0 };
  }
  const derivation = agreeing(opinion, problem, task);
  if (derivation) return confirmed(opinion, derivation, "proved", 0);
  return { kind: "disputed", check: "disputed_gold", reason: disagreement(opinion, problem), formalizerDrafts: 0 };
}

export function symbolicOf(anchor: Anchor): Symbolic {
  return anchor.kind === "confirmed" ? anchor.symbolic : NO_SYMBOLS;
}
