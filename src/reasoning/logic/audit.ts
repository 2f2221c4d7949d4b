import type { Finding } from "../../core/records.ts";
import type { Audit } from "../grounds.ts";
import type { Solution } from "../solution.ts";
import { citePremises } from "./expert.ts";
import { type Formula, formatFormula } from "./formula.ts";
import { allNumbers, minimalProof } from "./prove.ts";
import {
  advancesProof,
  areEquivalent,
  isValidStep,
  type LogicStep,
  openClaims,
  type Proof,
  parseLogicStep,
} from "./steps.ts";
import { claimOf, readTheory, type Symbolic, type Theory } from "./theory.ts";
import { type Ask, withZ3 } from "./z3.ts";

const unsupported = (message: string): Finding => ({ check: "unsupported_premise", message });
const conflict = (message: string): Finding => ({ check: "answer_conflict", message });

/** The steps that Z3 confirms, and what is wrong with the others. */
async function validSteps(ask: Ask, { premises }: Theory, trace: readonly string[]): Promise<[LogicStep[], Finding[]]> {
  const valid: LogicStep[] = [];
  const findings: Finding[] = [];
  for (const [index, line] of trace.entries()) {
    const step = parseLogicStep(line);
    if (typeof step === "string") findings.push({ check: "wrong_formula", message: `Step ${index + 1} ${step}.` });
    else if (await isValidStep(ask, premises, step)) valid.push(step);
    else {
      const from = step.cited?.length ? citePremises(step.cited) : "no premises";
      const fault = step.cited ? `doesn't follow from ${from}` : "does follow from the premises";
      findings.push(unsupported(`Step ${index + 1} is wrong: ${formatFormula(step.formula)} ${fault}.`));
    }
  }
  return [valid, findings];
}

async function countAdvancing(
  ask: Ask,
  { premises }: Theory,
  steps: readonly LogicStep[],
  proof: Proof,
): Promise<number> {
  const used = new Set<number>();
  let count = 0;
  for (const step of steps) {
    if (!(await advancesProof(ask, premises, step, proof, used))) continue;
    count++;
    for (const number of step.cited ?? []) used.add(number);
  }
  return count;
}

async function auditProof(
  ask: Ask,
  theory: Theory,
  claim: Formula,
  cited: number[],
  steps: LogicStep[],
): Promise<Audit> {
  const stated = formatFormula(claim);
  const findings: Finding[] = [];
  let proof = await minimalProof(ask, theory.premises, cited, claim);
  if (proof.status === "proved") {
    const { premises } = proof;
    const spare = cited.filter((number) => !premises.includes(number));
    if (spare.length > 0) findings.push(unsupported(`${stated} follows without ${citePremises(spare)}.`));
  } else {
    findings.push(unsupported(`The listed premises are not enough to prove ${stated}.`));
    proof = await minimalProof(ask, theory.premises, allNumbers(theory.premises), claim);
  }
  const confirmed = findings.length === 0;
  const last = steps.at(-1);
  if (!last?.cited || !(await areEquivalent(ask, last.formula, claim))) {
    findings.push(conflict(`The trace must end by deriving ${stated}, which is what the answer asserts.`));
  }
  const outside = [...new Set(steps.flatMap((step) => step.cited ?? []))].filter((number) => !cited.includes(number));
  if (outside.length > 0)
    findings.push(unsupported(`The trace uses ${citePremises(outside)}, not listed in "premises".`));
  const soundSteps = proof.status === "proved" ? await countAdvancing(ask, theory, steps, { claim, ...proof }) : 0;
  return { findings, soundSteps, confirmed };
}

async function auditOpen(ask: Ask, theory: Theory, cited: number[], steps: LogicStep[]): Promise<Audit> {
  const findings = cited.length > 0 ? [unsupported('This answer proves nothing, so "premises" must be empty.')] : [];
  const denials = steps.filter((step) => step.cited === null);
  const counted = new Set<LogicStep>();
  for (const claim of openClaims(theory)) {
    let shown: LogicStep | undefined;
    for (const step of denials) shown ??= (await areEquivalent(ask, step.formula, claim)) ? step : undefined;
    if (shown) counted.add(shown);
    else findings.push(conflict(`The trace must show "⊬ ${formatFormula(claim)}" for this answer to hold.`));
  }
  const confirmed = findings.length === 0;
  // Half of the case for "uncertain" is true of any statement, so it earns nothing alone.
  const isComplete = !findings.some(({ check }) => check === "answer_conflict");
  return { findings, soundSteps: isComplete ? counted.size : 0, confirmed };
}

/** With no formula for the question, steps can still be checked, and measured against the last of them. */
async function auditWithoutGoal(ask: Ask, theory: Theory, steps: LogicStep[]): Promise<Audit> {
  const last = steps.at(-1);
  const proof = last?.cited ? await minimalProof(ask, theory.premises, last.cited, last.formula) : null;
  const soundSteps =
    last && proof?.status === "proved"
      ? await countAdvancing(ask, theory, steps, { claim: last.formula, ...proof })
      : 0;
  return { findings: [], soundSteps, confirmed: false };
}

/** Checks a solution's premises and every step of its trace with Z3. It needs no gold. */
export async function auditLogic(
  solution: Solution,
  problem: Symbolic & { options: readonly string[] },
): Promise<Audit> {
  const { errors, ...theory } = readTheory(problem);
  if (errors.length > 0 || theory.premises.length === 0) {
    const message = 'There are no formulas to check steps against, so "trace" must be empty.';
    return {
      findings: solution.trace.length > 0 ? [{ check: "wrong_formula", message }] : [],
      soundSteps: 0,
      confirmed: false,
    };
  }
  const cited = allNumbers(theory.premises).filter((number) => solution.premises.includes(number));
  const claim = claimOf(solution.answer, theory, problem.options);
  return withZ3(async (ask) => {
    const [steps, findings] = await validSteps(ask, theory, solution.trace);
    let audit: Audit;
    if (theory.goals.length === 0) audit = await auditWithoutGoal(ask, theory, steps);
    else audit = await (claim ? auditProof(ask, theory, claim, cited, steps) : auditOpen(ask, theory, cited, steps));
    return { ...audit, findings: [...findings, ...audit.findings] };
  });
}
