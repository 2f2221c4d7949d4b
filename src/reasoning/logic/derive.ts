import type { Question } from "../problem.ts";
import type { Solution } from "../solution.ts";
import { type Conclusion, citePremises } from "./expert.ts";
import { atomsOf, compound, type Formula, formatFormula, freeNames, negation, quantify } from "./formula.ts";
import { minimalProof } from "./prove.ts";
import { advancesProof, areEquivalent, formatLogicStep, type LogicStep, openClaims, type Proof } from "./steps.ts";
import type { Theory } from "./theory.ts";
import { type Ask, withZ3 } from "./z3.ts";

const MAX_CANDIDATES = 48;

const named = (name: string, args: Formula[] = []): Formula => ({ kind: "name", name, args });

/** The ways of saying something about one predicate that resemble the claim: of its individuals, of all, or of some. */
function shapesOf(claim: Formula, individuals: readonly string[]): ((literal: (of: string) => Formula) => Formula)[] {
  if (claim.kind !== "quantified") return individuals.map((individual) => (literal) => literal(individual));
  const { quantifier, variable, body } = claim;
  const isRestricted = body.kind === "operation" && body.operator === (quantifier === "∀" ? "→" : "∧");
  const restrict = (part: Formula): Formula =>
    isRestricted ? compound(body.operator, body.args[0] as Formula, part) : part;
  return [(literal) => quantify(quantifier, [variable], restrict(literal(variable)))];
}

/** Facts that might lie on the way from the premises to the claim. */
function candidates(used: readonly Formula[], claim: Formula): Formula[] {
  const individuals = [...new Set([claim, ...used].flatMap((formula) => freeNames(formula)))];
  const shapes = shapesOf(claim, individuals);
  const found = used.flatMap(atomsOf).flatMap((atom) => {
    if (freeNames(atom).every((name) => individuals.includes(name))) return [atom, negation(atom)];
    const bound = freeNames(atom).filter((name) => !individuals.includes(name));
    if (new Set(bound).size > 1) return [];
    const of = (term: string): Formula =>
      named(
        atom.name,
        atom.args.map((arg) => (arg.kind === "name" && arg.name === bound[0] ? named(term) : arg)),
      );
    return shapes.flatMap((shape) => [shape(of), shape((term) => negation(of(term)))]);
  });
  return [...new Map(found.map((formula) => [formatFormula(formula), formula])).values()].slice(0, MAX_CANDIDATES);
}

/** The facts on the way to a claim, those with the fewest premises first, and then the claim. */
async function stepsTo(ask: Ask, premises: readonly Formula[], proof: Proof): Promise<LogicStep[]> {
  const last = { cited: [...proof.premises], formula: proof.claim };
  if (proof.premises.length < 3) return [last];
  const facts: (LogicStep & { cited: number[] })[] = [];
  for (const formula of candidates(
    proof.premises.map((number) => premises[number - 1] as Formula),
    proof.claim,
  )) {
    const found = await minimalProof(ask, premises, proof.premises, formula);
    if (found.status === "proved" && found.premises.length > 1) facts.push({ cited: found.premises, formula });
  }
  const steps: LogicStep[] = [];
  const used = new Set<number>();
  for (const fact of facts.toSorted((a, b) => a.cited.length - b.cited.length)) {
    const leavesWork = new Set([...used, ...fact.cited]).size < proof.premises.length;
    if (!leavesWork || (await areEquivalent(ask, fact.formula, proof.claim))) continue;
    if (!(await advancesProof(ask, premises, fact, proof, used))) continue;
    steps.push(fact);
    for (const number of fact.cited) used.add(number);
  }
  return [...steps, last];
}

function explainProof(steps: readonly LogicStep[], premises: readonly string[]): string[] {
  const told = new Set<number>();
  return steps.flatMap(({ cited, formula }, index) => {
    const fresh = (cited ?? []).filter((number) => !told.has(number));
    for (const number of fresh) told.add(number);
    const quotes = fresh.flatMap((number) => {
      const text = premises[number - 1]?.trim().replace(/\.$/, "");
      return text ? [`Premise ${number} says “${text}”.`] : [];
    });
    const stated = formatFormula(formula);
    if (fresh.length === 0) return [`${stated} is true whatever the premises say.`];
    if (quotes.length === 0) return [`${index === 0 ? "From" : "Adding"} ${citePremises(fresh)}, ${stated} follows.`];
    const lead = index > 0 ? "With what we have, that gives" : fresh.length > 1 ? "Together they give" : "That gives";
    return [...quotes, `${lead} ${stated}.`];
  });
}

function explainOpen({ goals }: Theory): string {
  return goals.length === 1
    ? `The premises can all be true with ${formatFormula(goals[0] as Formula)} true, and also with it false.`
    : "For each option, the premises can all be true while that option is false.";
}

/** The expert's own derivation of a conclusion, as a solution. */
export async function deriveSolution(problem: Question, theory: Theory, conclusion: Conclusion): Promise<Solution> {
  const { answer, claim, premises } = conclusion;
  const steps = claim
    ? await withZ3((ask) => stepsTo(ask, theory.premises, { claim, premises }))
    : openClaims(theory).map((formula) => ({ cited: null, formula }));
  const sentences = claim ? explainProof(steps, problem.premises) : [explainOpen(theory)];
  const explanation = [...sentences, `So the answer is ${answer}.`].join(" ");
  return { answer, unit: "", premises, explanation, trace: steps.map(formatLogicStep) };
}
