import { formalizer } from "../../agents/formalizer.ts";
import { plural } from "../core/text.ts";
import type { Check } from "../engine/checks.ts";
import type { Writer } from "../engine/refine.ts";
import { atomsOf } from "./logic/formula.ts";
import { areVerdicts, isNoneOption, readTheory, type Symbolic, usablePremiseFormulas } from "./logic/theory.ts";
import { presentProblem } from "./present.ts";
import { optionLetter, premiseCount, type Question } from "./problem.ts";

function goalCount({ options }: Question): number {
  return areVerdicts(options) ? 1 : options.length;
}

/** A model adds formulas that are missing. It never replaces the source's own. */
function completed(draft: Symbolic, problem: Question): Symbolic {
  const given = usablePremiseFormulas(problem);
  return { premises_fol: given.length > 0 ? given : draft.premises_fol, goals_fol: draft.goals_fol };
}

function countFaults({ premises_fol, goals_fol }: Symbolic, problem: Question): string[] {
  const counts = [
    ["premises_fol", premises_fol.length, premiseCount(problem)],
    ["goals_fol", goals_fol.length, goalCount(problem)],
  ] as const;
  const blank = problem.options.flatMap((option, index) =>
    goals_fol[index]?.trim() === "" && !isNoneOption(option) ? [`Option ${optionLetter(index)} has no formula.`] : [],
  );
  const wrong = counts.filter(([, found, wanted]) => found !== wanted);
  return [
    ...wrong.map(([field, found, wanted]) => `"${field}" has ${plural(found, "formula")}, not ${wanted}.`),
    ...blank,
  ];
}

/** `Likes(a)` and `Likes(a, b)` are unrelated to a prover, which would quietly answer "uncertain". */
function arityFaults(symbolic: Symbolic, isPremiseOwn: boolean): string[] {
  const { premises, goals } = readTheory(symbolic);
  const known = premises.flatMap(atomsOf);
  const written = [...(isPremiseOwn ? known : []), ...goals.flatMap((goal) => (goal ? atomsOf(goal) : []))];
  const faults = written.filter(({ name, args }) => {
    const uses = known.filter((atom) => atom.name === name).map((atom) => atom.args.length);
    return isPremiseOwn ? uses.some((arity) => arity !== args.length) : uses.length > 0 && !uses.includes(args.length);
  });
  return [...new Set(faults.map(({ name }) => `${name} is used with different numbers of arguments.`))];
}

/** A model can be asked again, so the parser's repairs count as faults in what it wrote. */
const formulasParse: Check<Symbolic, Question> = {
  name: "formulas_parse",
  version: 1,
  run(draft, problem) {
    const isPremiseOwn = usablePremiseFormulas(problem).length === 0;
    const whole = completed(draft, problem);
    const { errors, repairs } = readTheory(isPremiseOwn ? draft : { ...draft, premises_fol: [] });
    const guesses = repairs.map((repair) => `${repair} Write it so that no guess is needed.`);
    return [...countFaults(whole, problem), ...errors, ...guesses, ...arityFaults(whole, isPremiseOwn)];
  },
};

/** Writes a problem's missing formulas. It is told of the parser's errors, and never of gold. */
export const formalizerBinding: Writer<Symbolic, Question> = {
  agent: formalizer,
  checks: [formulasParse],
  fill(problem) {
    const premises =
      usablePremiseFormulas(problem).length > 0
        ? 'The premises have their formulas, in square brackets, so give [] for "premises_fol"'
        : `Give ${plural(premiseCount(problem), "formula")} in "premises_fol"`;
    const wanted = `${premises}, and give ${plural(goalCount(problem), "formula")} in "goals_fol".`;
    return { problem: presentProblem(problem), wanted };
  },
};

/** An accepted draft with the source's own formulas. Null if they aren't one to a premise, as with the check off. */
export function citableFormulas(draft: Symbolic, problem: Question): Symbolic | null {
  const symbolic = completed(draft, problem);
  return countFaults(symbolic, problem).length === 0 ? symbolic : null;
}
