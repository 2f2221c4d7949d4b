import { readFileSync } from "node:fs";
import { packagePath } from "../../src/core/package.ts";
import { physicsOpinion } from "../../src/reasoning/experts.ts";
import { statedSymbolic } from "../../src/reasoning/logic/theory.ts";
import { NO_FORMULAS } from "../../src/reasoning/physics/formula-schema.ts";
import { canonicalProblem, goldOf, type Problem } from "../../src/reasoning/problem.ts";

const STARTER = readFileSync(packagePath("datasets", "starter", "problems.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => canonicalProblem(JSON.parse(line)));

function starterIn(prompt: string): Problem | undefined {
  return STARTER.find(({ premises, question }) => [...premises, question].every((part) => prompt.includes(part)));
}

/** A teacher copies the answer and the derivation out of its prompt, so it serves any problem that has one. */
function teacher(prompt: string): object {
  const tag = (name: string) => new RegExp(`<${name}>(.*?)</${name}>`, "s").exec(prompt)?.[1] ?? "";
  const [answer, unit, evidence] = [tag("answer"), tag("unit"), tag("evidence")];
  return {
    answer,
    unit,
    premises: JSON.parse(/premises.*?(\[[\d, ]*\])/.exec(evidence)?.[1] ?? "[]"),
    explanation: `Taking the steps in turn, the answer is ${`${answer} ${unit}`.trim()}.`,
    trace:
      evidence
        .split(/(?:\]|checks out):\n/)[1]
        ?.trim()
        .split("\n") ?? [],
    obstacle: "none",
  };
}

/** The agents that don't see gold know the starter problems by heart, and nothing else. */
export const REASONING_ANSWERS = {
  logic_teacher: teacher,
  physics_teacher: teacher,
  formalizer(prompt: string) {
    const problem = starterIn(prompt);
    return problem ? statedSymbolic(problem) : { premises_fol: [], goals_fol: [] };
  },
  /** It works out what the physics solver can, and guesses at the rest. Its verifier accepts, as all of them do. */
  blind_solver(prompt: string) {
    const question = /Question: (.*?)\s*<\/problem>/s.exec(prompt)?.[1] ?? "";
    const opinion = physicsOpinion(canonicalProblem({ id: "asked", question }), NO_FORMULAS);
    const guess = { trace: [], explanation: "That is my guess.", answer: "1", unit: "" };
    const { trace, explanation, answer, unit } = (opinion.kind === "answer" && opinion.solutions[0]) || guess;
    return { obstacle: "none", trace, explanation, answer, unit };
  },
  reasoner(prompt: string) {
    const problem = starterIn(prompt);
    const recalled = problem ? goldOf(problem) : { answer: "uncertain", unit: "", premises: [] };
    return { ...recalled, explanation: "That is how I remember it.", trace: [] };
  },
};
