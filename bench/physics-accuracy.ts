/**
 * How much of a physics set the solver answers, and how often it agrees with gold. Lists the disagreements.
 * Usage: npx tsx bench/physics-accuracy.ts [--side train|held-out] PROBLEMS...
 */
import { parseArgs } from "node:util";
import { uniform } from "../src/core/random.ts";
import { readProblems } from "../src/inputs/problems.ts";
import { sameAnswer } from "../src/reasoning/answers/equivalence.ts";
import { audit } from "../src/reasoning/audit.ts";
import { NO_FORMULAS } from "../src/reasoning/physics/formula-schema.ts";
import { solvePhysics } from "../src/reasoning/physics/solve.ts";
import { formatStep } from "../src/reasoning/physics/step.ts";

/** Fixed here, apart from the product's split, so that the rows that the solver was built on never change sides. */
function sideOf(question: string): string {
  const key = question
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
  return uniform(["split", 0, key]) < 0.8 ? "train" : "held-out";
}

const share = (part: number, whole: number): string =>
  `${part} of ${whole}${whole > 0 ? ` (${((100 * part) / whole).toFixed(1)}%)` : ""}`;

const { values, positionals } = parseArgs({ options: { side: { type: "string" } }, allowPositionals: true });
if (positionals.length === 0 || !["train", "held-out", undefined].includes(values.side)) {
  throw new Error("Give the path of EXACT's physics file or of SciBench, and at will --side train or --side held-out.");
}
const { problems, rejected } = await readProblems(positionals);
for (const { reason } of rejected) console.log(`unreadable: ${reason}`);
const chosen = problems.filter(({ question }) => !values.side || sideOf(question) === values.side);

const answered: { isRight: boolean; verified: boolean; isSure: boolean }[] = [];
for (const problem of chosen) {
  const solution = solvePhysics(problem.question);
  if (solution.kind === "abstention") continue;
  const isRight = sameAnswer(solution, problem);
  if (!isRight) {
    const gold = `${problem.answer} ${problem.unit}`;
    console.log(`disagree: ${problem.id}: gold ${gold}\n  ${problem.question}\n  ${solution.explanation}`);
  }
  const written = { ...solution, premises: [], trace: solution.steps.map(formatStep) };
  const grounds = {
    task: "physics" as const,
    question: problem.question,
    options: [],
    premises_fol: [],
    goals_fol: [],
  };
  const { confirmed, findings } = await audit(written, grounds, NO_FORMULAS);
  if (!confirmed) console.log(`unconfirmed: ${problem.id}: ${findings[0]?.message ?? ""} ${written.trace.join("; ")}`);
  answered.push({ isRight, verified: confirmed, isSure: solution.confidence >= 0.98 });
}

const sure = answered.filter(({ isSure }) => isSure);
console.log(`\nAnswered: ${share(answered.length, chosen.length)}`);
console.log(`Agree with gold: ${share(answered.filter(({ isRight }) => isRight).length, answered.length)}`);
console.log(`  at confidence 0.98 or more: ${share(sure.filter(({ isRight }) => isRight).length, sure.length)}`);
console.log(
  `Derivations that recompute: ${share(answered.filter(({ verified }) => verified).length, answered.length)}`,
);
