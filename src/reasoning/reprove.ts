import { isDeepStrictEqual } from "node:util";
import type { Finding } from "../core/records.ts";
import { agreeing, disagreement } from "./against-gold.ts";
import { type Anchor, anchorGold, INCONCLUSIVE } from "./anchor.ts";
import { type AnswerRow, isFirstRules } from "./answer-row.ts";
import { parseLiterally } from "./answers/answer.ts";
import { blindSolverBinding } from "./blind-solver.ts";
import type { SolutionContext } from "./checks.ts";
import { logicOpinion, NO_SYMBOLS } from "./experts.ts";
import { statedSymbolic, usablePremiseFormulas } from "./logic/theory.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import { formulaTable } from "./physics/formulas.ts";
import { parseStep } from "./physics/step.ts";
import { checkByTable } from "./physics/table-steps/working.ts";
import { goldOf, type Problem, premiseCount, withoutGold } from "./problem.ts";
import type { ReasoningSettings } from "./settings.ts";
import { chosenValue, equivalent, formatAnswer, siValueOf } from "./solution.ts";
import { TEACHERS, targetOf } from "./teacher.ts";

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

/** What a corpus was made under. */
export interface AnswerRules {
  formulas: Formulas;
  settings: Pick<ReasoningSettings, "disputed_gold" | "unverified">;
}

/** What is wrong with a level, given what the expert makes of the problem as it stands. */
function expertFault(
  anchor: Anchor,
  row: AnswerRow,
  context: SolutionContext,
  { settings }: AnswerRules,
): string | null {
  const { level } = row.verification;
  const isOld = isFirstRules(row);
  if (anchor.kind === "confirmed") {
    // The first release disputed an answer that only its last step brings to gold.
    const wasDisputed = isOld && !equivalent(anchor.derivation, goldOf(context.problem), context.grounds);
    const wasKept = wasDisputed && level === "unverified" && settings.disputed_gold === "keep";
    return level === "proved" || wasKept ? null : "the expert proves it.";
  }
  // It also disputed whatever else an expert answered.
  const isDisputed = anchor.kind === "disputed" || (isOld && anchor.check === INCONCLUSIVE[row.task].check);
  if (isDisputed && (level !== "unverified" || settings.disputed_gold === "set_aside")) {
    return `the expert disagrees. ${anchor.reason}`;
  }
  if (anchor.kind === "inconsistent") return `it should have been set aside. ${anchor.reason}`;
  return level === "proved" ? `the expert doesn't confirm it. ${anchor.reason}` : null;
}

async function formalizedFault(problem: Problem, row: AnswerRow): Promise<string | null> {
  const opinion = await logicOpinion(withoutGold(problem), row.verification);
  if (opinion.kind === "abstention") return `the expert abstains. ${opinion.reason}`;
  return agreeing(opinion, problem, row.task) ? null : `the expert disagrees. ${disagreement(opinion, problem)}`;
}

/** That the model hadn't seen gold can't be shown again, but the row must at least say so throughout. */
function isBlindSolution(row: AnswerRow): boolean {
  const authors = row.provenance.models.map(({ name }) => name);
  const isTaught = authors.includes(TEACHERS[row.task].agent.name) || row.rejected_drafts.length > 0;
  return !isFirstRules(row) && !isTaught && authors.includes(blindSolverBinding.agent.name);
}

/** The first release checked working against its table of formulas, and its rows claim no more than that. */
function wasRecomputed(row: AnswerRow, { grounds }: SolutionContext, formulas: Formulas): boolean {
  if (!isFirstRules(row) || row.task !== "physics") return false;
  const steps = row.trace.flatMap((line) => parseStep(line) ?? []);
  return checkByTable(grounds.question, steps, chosenValue(row, grounds), formulaTable(formulas)).verified;
}

async function levelFault(row: AnswerRow, context: SolutionContext, rules: AnswerRules): Promise<string | null> {
  const { problem } = context;
  const { level } = row.verification;
  if (!hasRightFormulas(problem, row)) return "its formulas are not the problem's.";
  const fault = expertFault(await anchorGold(problem, row.task, rules.formulas), row, context, rules);
  if (fault || level === "proved") return fault;
  if (level === "formalized") return formalizedFault(problem, row);
  if (level === "unverified") return rules.settings.unverified === "keep" ? null : "the run set such answers aside.";
  if (level === "reproduced" && !isBlindSolution(row)) return "its provenance is not that of a blind solution.";
  const isChecked = (await context.audit(row)).confirmed || wasRecomputed(row, context, rules.formulas);
  return isChecked ? null : "its working doesn't recompute to the answer.";
}

/** Repeats, with no model, what a row of answers.jsonl claims beside its checks. Nothing is found when it holds. */
export async function reproveAnswer(row: AnswerRow, context: SolutionContext, rules: AnswerRules): Promise<Finding[]> {
  const { problem } = context;
  const { verification } = row;
  const findings: Finding[] = [];
  const report = (check: string, message: string): number => findings.push({ check, message });
  const gold = isFirstRules(row) ? goldOf(problem) : targetOf(problem);
  if (row.answer !== gold.answer || row.unit !== gold.unit) {
    report("answer", `Its answer is ${formatAnswer(row)}, but gold is ${formatAnswer(gold)}.`);
  }
  const si = siValueOf(row, isFirstRules(row) ? { ...context.grounds, parse: parseLiterally } : context.grounds);
  if (si !== row.si_value) report("si_value", `Its si_value is ${row.si_value}, but the answer gives ${si}.`);
  const { soundSteps } = await context.audit(row);
  if (soundSteps !== verification.sound_steps) {
    report("sound_steps", `It claims ${verification.sound_steps} sound steps, but has ${soundSteps}.`);
  }
  const fault = await levelFault(row, context, rules);
  if (fault) report("level", `It is marked ${verification.level}, but ${fault}`);
  return findings;
}
