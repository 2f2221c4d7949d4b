import { logicTeacher } from "../../agents/logic-teacher.ts";
import type { SolutionOrObstacle } from "../../agents/obstacle.ts";
import { physicsTeacher } from "../../agents/physics-teacher.ts";
import type { Writer } from "../engine/refine.ts";
import type { Anchor } from "./anchor.ts";
import { symbolicOf } from "./anchor.ts";
import type { Answer } from "./answers/answer.ts";
import { plainAnswer } from "./answers/plain.ts";
import type { SolutionContext } from "./checks.ts";
import { SOLUTION_CHECKS, solutionContext } from "./checks.ts";
import { explanationVerifierBinding } from "./explanation-verifier.ts";
import { obstacleIn } from "./obstacle.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import { STEP_FORMAT } from "./physics/step.ts";
import { presentProblem } from "./present.ts";
import type { Question } from "./problem.ts";
import { goldOf, optionLetter, type Problem, withoutGold } from "./problem.ts";
import type { TaskName } from "./router.ts";
import { equivalent, formatAnswer, type Solution, solutionFields } from "./solution.ts";

export interface TeacherContext extends SolutionContext {
  anchor: Anchor;
}

export function teacherContext(problem: Problem, task: TaskName, anchor: Anchor, formulas: Formulas): TeacherContext {
  return { ...solutionContext(problem, task, symbolicOf(anchor), formulas), anchor };
}

/** Gold as a model is to write it. */
export function targetOf(problem: Problem): Answer {
  return plainAnswer(goldOf(problem));
}

/** A draft as its row keeps it: with gold's own answer and unit in plain text, and each premise once. */
export function keptSolution({ premises, explanation, trace }: Solution, problem: Problem): Solution {
  const { answer, unit } = targetOf(problem);
  return { answer, unit, premises: [...new Set(premises)].sort((a, b) => a - b), explanation, trace };
}

/** What a plug-in's check is given. The shape is public. */
export type TeacherCheckArguments = [draft: Solution, context: { problem: Question }];

function forPlugins(draft: Solution, { problem }: SolutionContext): TeacherCheckArguments {
  return [keptSolution(draft, problem), { problem: withoutGold(problem) }];
}

function logicEvidence({ problem, anchor }: TeacherContext): string {
  if (anchor.kind !== "confirmed") {
    const { premises } = goldOf(problem);
    return `There are no formulas and no proof.${premises.length > 0 ? ` The premises to list: [${premises.join(", ")}].` : ""}`;
  }
  const { symbolic, derivation, level } = anchor;
  const { premises_fol, goals_fol } = symbolic;
  const formulas = [
    ...premises_fol.map((formula, index) => `${index + 1}. ${formula}`),
    ...goals_fol.map((formula, index) => `${goals_fol.length > 1 ? optionLetter(index) : "Statement"}: ${formula}`),
  ];
  return [
    ...(level === "formalized" ? ["The formulas:", ...formulas] : ["The formulas are in the problem."]),
    `A proof, from premises [${derivation.premises.join(", ")}]:`,
    ...derivation.trace,
  ].join("\n");
}

function physicsEvidence({ anchor }: TeacherContext): string {
  if (anchor.kind !== "confirmed") return "There is no derivation to go by.";
  return ["A derivation that checks out:", ...anchor.derivation.trace].join("\n");
}

function shared({ problem }: TeacherContext): Record<string, string> {
  return {
    problem: presentProblem(problem),
    answer: targetOf(problem).answer,
    source_explanation: problem.explanation,
  };
}

/** Offline, the teacher gives the expert's own derivation. It is never asked where there is none. */
function offline({ problem, anchor, grounds }: TeacherContext): SolutionOrObstacle {
  if (anchor.kind !== "confirmed") throw new RangeError("The offline teacher has no derivation to give.");
  const { derivation } = anchor;
  const gold = formatAnswer(targetOf(problem));
  const isSpelledAlike = derivation.explanation.normalize("NFKC").endsWith(` ${gold}.`.normalize("NFKC"));
  // The record has gold's own rounding and unit, so the explanation must arrive there too.
  const explanation = isSpelledAlike ? derivation.explanation : `${derivation.explanation} The answer is ${gold}.`;
  const solution = equivalent(derivation, goldOf(problem), grounds) ? derivation : keptSolution(derivation, problem);
  return { ...solution, explanation, obstacle: "none" };
}

type Teacher = Writer<Solution, TeacherContext, SolutionOrObstacle>;

const EITHER: Omit<Teacher, "agent" | "fill"> = {
  offline,
  // Where gold has been derived, a teacher that sees no way is mistaken, and its draft is checked like any other.
  obstacleIn: (answer, { anchor }) => (anchor.kind === "confirmed" ? null : obstacleIn(answer)),
  draftOf: solutionFields,
  checks: SOLUTION_CHECKS,
  verifier: explanationVerifierBinding,
  forPlugins,
};

export const TEACHERS: Readonly<Record<TaskName, Teacher>> = {
  logic: {
    ...EITHER,
    agent: logicTeacher,
    fill: (context) => ({ ...shared(context), evidence: logicEvidence(context) }),
  },
  physics: {
    ...EITHER,
    agent: physicsTeacher,
    fill: (context) => ({
      ...shared(context),
      step_format: STEP_FORMAT,
      unit: targetOf(context.problem).unit,
      evidence: physicsEvidence(context),
    }),
  },
};
