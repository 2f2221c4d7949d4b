import { compound, type Formula, formatFormula, negation } from "./formula.ts";
import { parseFormula } from "./parse.ts";
import { allNumbers, entails } from "./prove.ts";
import type { Theory } from "./theory.ts";
import type { Ask } from "./z3.ts";

/** "1, 3 ⊢ F": those premises entail F. "⊬ F", where `cited` is null: all the premises together do not. */
export interface LogicStep {
  cited: number[] | null;
  formula: Formula;
}

export function formatLogicStep({ cited, formula }: LogicStep): string {
  return `${cited ? `${cited.join(", ")} ⊢` : "⊬"} ${formatFormula(formula)}`.trim();
}

/** A step, or what is wrong with its text. */
export function parseLogicStep(line: string): LogicStep | string {
  const [, numbers = "", turnstile, text = ""] = /^([\d,\s]*)(⊢|⊬|\|-|\|\/-)(.*)$/s.exec(line) ?? [];
  if (!turnstile) return 'is not of the form "1, 2 ⊢ formula" or "⊬ formula"';
  const parsed = parseFormula(text.trim());
  if (!parsed.ok) return `has a formula that doesn't parse (${parsed.error})`;
  const cited = [...new Set(numbers.match(/\d+/g)?.map(Number))].sort((a, b) => a - b);
  return { cited: turnstile === "⊢" || turnstile === "|-" ? cited : null, formula: parsed.formula };
}

async function implies(ask: Ask, from: readonly Formula[], to: Formula): Promise<boolean> {
  return (await entails(ask, from, allNumbers(from), to)).status === "proved";
}

export async function areEquivalent(ask: Ask, a: Formula, b: Formula): Promise<boolean> {
  return formatFormula(a) === formatFormula(b) || implies(ask, [], compound("↔", a, b));
}

export async function isValidStep(
  ask: Ask,
  premises: readonly Formula[],
  { cited, formula }: LogicStep,
): Promise<boolean> {
  if (cited?.some((number) => number < 1 || number > premises.length)) return false;
  const { status } = await entails(ask, premises, cited ?? allNumbers(premises), formula);
  return status === (cited ? "proved" : "open");
}

/** A proof that steps are measured against: what it shows, and the premises from which none can be dropped. */
export interface Proof {
  claim: Formula;
  premises: readonly number[];
}

/**
 * Whether a valid step does work in a proof: it reaches the claim, or it says less than its premises did and yet can
 * stand in for one that no earlier step used. Restating, conjoining and weakening all fail this.
 */
export async function advancesProof(
  ask: Ask,
  premises: readonly Formula[],
  { cited, formula }: LogicStep,
  proof: Proof,
  used: ReadonlySet<number>,
): Promise<boolean> {
  const at = (numbers: readonly number[]): Formula[] => numbers.map((number) => premises[number - 1] as Formula);
  const fresh = cited?.filter((number) => !used.has(number)) ?? [];
  if (!cited || fresh.length === 0 || !cited.every((number) => proof.premises.includes(number))) return false;
  if (await areEquivalent(ask, formula, proof.claim)) return true;
  const together = at(cited).reduce((a, b) => compound("∧", a, b));
  if (cited.length === 1 || (await implies(ask, [formula], together))) return false;
  for (const number of fresh) {
    const others = at(proof.premises.filter((other) => other !== number));
    if (await implies(ask, [formula, ...others], proof.claim)) return true;
  }
  return false;
}

/** What must be shown not to follow before an answer is "uncertain": the statement and its negation, or each option. */
export function openClaims({ goals }: Theory): Formula[] {
  const claims = goals.filter((goal) => goal !== null);
  return goals.length === 1 ? [...claims, ...claims.map(negation)] : claims;
}
