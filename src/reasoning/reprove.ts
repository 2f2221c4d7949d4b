import { isDeepStrictEqual } from "node:util";
import type { Finding } from "../core/records.ts";
import { agreeing, disagreement } from "./anchor.ts";
import type { AnswerRow } from "./answer-row.ts";
import type { SolutionContext } from "./checks.ts";
import { consultExpert, logicOpinion, NO_SYMBOLS } from "./experts.ts";
import { statedSymbolic, usablePremiseFormulas } from "./logic/theory.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import { goldOf, type Problem, premiseCount, withoutGold } from "./problem.ts";
import { formatAnswer, siValueOf } from "./solution.ts";

/** Whether the row was checked against the formulas that its level claims. */
function hasRightFormulas(problem: Problem, { task, verification }: AnswerRow): boolean {
  const { level, premises_fol, goals_fol } = verification;
  if (task === "logic" && level === "formalized") {
    const given = usablePremiseFormulas(problem);
    return given.length > 0 ? isDeepStrictEqual(given, premises_fol) : premises_fol.length === premiseCount(problem);
  }
  const wanted = task === "logic" && level === "proved" ? statedSymbolic(problem) : NO_SYMBOLS;
  return isDeepStrictEqual({ premises_fol, goals_fol }, wanted);
}

async function levelFault(
  problem: Problem,
  row: AnswerRow,
  confirmed: boolean,
  formulas: Formulas,
): Promise<string | null> {
  const { level } = row.verification;
  if (!hasRightFormulas(problem, row)) return "its formulas are not the problem's.";
  if (level === "unverified") return null;
  if (level === "recomputed") return confirmed ? null : "its working doesn't recompute to the answer.";
  const question = withoutGold(problem);
  const opinion = await (level === "proved"
    ? consultExpert(question, row.task, formulas)
    : logicOpinion(question, row.verification));
  if (opinion.kind === "abstention") return `the expert abstains. ${opinion.reason}`;
  return agreeing(opinion, problem, row.task) ? null : `the expert disagrees. ${disagreement(opinion, problem)}`;
}

/** Repeats, with no model, what a row of answers.jsonl claims beside its checks. Nothing is found when it holds. */
export async function reproveAnswer(row: AnswerRow, context: SolutionContext, formulas: Formulas): Promise<Finding[]> {
  const { problem } = context;
  const { verification } = row;
  const findings: Finding[] = [];
  const report = (check: string, message: string): number => findings.push({ check, message });
  const gold = goldOf(problem);
  if (row.answer !== gold.answer || row.unit !== gold.unit) {
    report("answer", `Its answer is ${formatAnswer(row)}, but gold is ${formatAnswer(gold)}.`);
  }
  const si = siValueOf(row, context.grounds);
  if (si !== row.si_value) report("si_value", `Its si_value is ${row.si_value}, but the answer gives ${si}.`);
  const { soundSteps, confirmed } = await context.audit(row);
  if (soundSteps !== verification.sound_steps) {
    report("sound_steps", `It claims ${verification.sound_steps} sound steps, but has ${soundSteps}.`);
  }
  const fault = await levelFault(problem, row, confirmed, formulas);
  if (fault) report("level", `It is marked ${verification.level}, but ${fault}`);
  return findings;
}
