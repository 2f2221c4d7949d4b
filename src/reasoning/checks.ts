import { memoize } from "es-toolkit/function";
import type { Check } from "../engine/checks.ts";
import { sameDimension } from "./answers/equivalence.ts";
import { audit } from "./audit.ts";
import { groundsOf } from "./experts.ts";
import { backstagePhrases, explanationConflicts, premisesCitedIn } from "./explanation.ts";
import type { Audit, Grounds } from "./grounds.ts";
import { citePremises } from "./logic/expert.ts";
import type { Symbolic } from "./logic/theory.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import { presentProblem } from "./present.ts";
import { goldOf, type Problem, premiseCount } from "./problem.ts";
import type { TaskName } from "./router.ts";
import { chosenValue, equivalent, formatAnswer, type Solution } from "./solution.ts";

export interface SolutionContext {
  problem: Problem;
  grounds: Grounds;
  /** The expert's audit of a draft, made once however many checks read it. */
  audit(draft: Solution): Promise<Audit>;
}

/** What the checks on a solution are given. The graph and `verify` both build it here. */
export function solutionContext(
  problem: Problem,
  task: TaskName,
  symbolic: Symbolic,
  formulas: Formulas,
): SolutionContext {
  const grounds = groundsOf(problem, task, symbolic);
  return { problem, grounds, audit: memoize((draft: Solution) => audit(draft, grounds, formulas)) };
}

type Rule = (draft: Solution, context: SolutionContext) => string[];

/** A check that reports the audit's findings under its name, after those of its own rule. */
function flag(name: string, version: number, rule: Rule = () => []): Check<Solution, SolutionContext> {
  return {
    name,
    version,
    async run(draft, context) {
      const { findings } = await context.audit(draft);
      return [...rule(draft, context), ...findings.filter(({ check }) => check === name).map(({ message }) => message)];
    },
  };
}

/** A teacher that reached another answer has explained that one, so its work can't be put around gold. */
const goldIsKept: Rule = (draft, { problem, grounds }) =>
  equivalent(draft, goldOf(problem), grounds)
    ? []
    : [`The answer is ${formatAnswer(goldOf(problem))} and may not be changed to ${formatAnswer(draft) || "nothing"}.`];

const premisesExist: Rule = (draft, { problem, grounds }) => {
  if (grounds.task === "physics") return draft.premises.length > 0 ? ['"premises" must be empty for physics.'] : [];
  const mentioned = premisesCitedIn(draft.explanation);
  const missing = [...new Set([...draft.premises, ...mentioned])].filter((n) => n < 1 || n > premiseCount(problem));
  if (missing.length > 0) return [`The problem has no ${citePremises(missing)}.`];
  const { premises: gold } = goldOf(problem);
  const isGold = gold.length === new Set(draft.premises).size && gold.every((n) => draft.premises.includes(n));
  // Without a proof, the source's premises are all that there is to go by.
  if (grounds.goals_fol.length === 0 && gold.length > 0 && !isGold) return [`"premises" must be [${gold.join(", ")}].`];
  return [];
};

const unitFitsGold: Rule = (draft, { problem, grounds }) => {
  const gold = goldOf(problem);
  if (grounds.task === "logic") return draft.unit === "" ? [] : ['"unit" must be empty for logic.'];
  const fits = draft.unit === gold.unit || sameDimension(chosenValue(draft, grounds), chosenValue(gold, grounds));
  return fits ? [] : [`The unit "${draft.unit}" doesn't measure what "${gold.unit}" does.`];
};

/** The learner's prompt holds the problem alone, so a record that cites anything else would teach it to pretend. */
const citesOnlyTheProblem: Rule = ({ explanation }, { problem }) =>
  backstagePhrases(explanation, presentProblem(problem)).map(
    (phrase) => `The explanation mentions "${phrase}", which its reader never sees. Argue from the problem alone.`,
  );

export const SOLUTION_CHECKS: readonly Check<Solution, SolutionContext>[] = [
  { name: "gold_locked", version: 2, run: goldIsKept },
  flag("unsupported_premise", 1, premisesExist),
  flag("wrong_formula", 2),
  flag("wrong_arithmetic", 2),
  flag("unit_inconsistency", 2, unitFitsGold),
  flag("answer_conflict", 2, (draft, { grounds }) => explanationConflicts(draft, grounds)),
  { name: "explanation_stands_alone", version: 1, run: citesOnlyTheProblem },
];
