import { type Answer, siValue } from "../answers/answer.ts";
import { equalDimensions } from "../answers/units.ts";
import { type Abstention, abstain, isAbstention } from "./abstention.ts";
import { ASKING } from "./answer-format.ts";
import { solveByTable } from "./chain.ts";
import { solveCharges } from "./charges.ts";
import { answerOf, writeDerivation } from "./derivation.ts";
import { lineage, type SolvedFacts } from "./facts.ts";
import { formulaTable } from "./formulas.ts";
import { solveNetwork } from "./network.ts";
import { type Reading, readQuestion } from "./reading.ts";
import type { PhysicsStep } from "./step.ts";
import type { FormulaTable } from "./table.ts";

export interface PhysicsAnswer extends Answer {
  kind: "answer";
  si_value: number | null;
  /** 0.99, or 0.95 when the derivation had to assume something that the question doesn't say. */
  confidence: number;
  steps: PhysicsStep[];
  explanation: string;
}

export const LONGEST_QUESTION = 2000;
const MOST_NUMBERS = 12;

/** What follows from a question, by the one solver that understands all of it. */
export function findResult(reading: Reading, table: FormulaTable): SolvedFacts | Abstention {
  const asks = reading.text.match(ASKING)?.length ?? 0;
  if (asks !== 1)
    return abstain(asks === 0 ? "The question asks for no quantity." : "The question asks for more than one thing.");
  if (reading.measures.length === 0) return abstain("The question gives no numbers.");
  if (reading.measures.length > MOST_NUMBERS) return abstain(`The question has more than ${MOST_NUMBERS} numbers.`);
  const warm = reading.measures.find(({ unit }) => unit.offset !== 0);
  if (warm) return abstain(`The given ${warm.text} may be a temperature or a difference of two. Give it in kelvin.`);

  const byTable = solveByTable(reading, table);
  const outcome = isAbstention(byTable) ? (solveCharges(reading, table) ?? solveNetwork(reading) ?? byTable) : byTable;
  if (isAbstention(outcome)) return outcome;
  if (!lineage(outcome.result).every(({ value }) => Number.isFinite(value)))
    return abstain("The given values have no finite result.");
  const { unit } = reading.request;
  const fits = !unit || equalDimensions(unit.dimension, outcome.result.dimension);
  return fits ? outcome : abstain(`The ${outcome.name} can't be given in ${unit.text}.`);
}

/** Answers from the question alone, with a derivation, or says why it won't. */
export function solvePhysics(question: string, table: FormulaTable = formulaTable()): PhysicsAnswer | Abstention {
  if (question.length > LONGEST_QUESTION) return abstain(`The question is longer than ${LONGEST_QUESTION} characters.`);
  const reading = readQuestion(question);
  const finding = findResult(reading, table);
  if (isAbstention(finding)) return finding;
  const answer = answerOf(finding.result, reading.request);
  const assumes = lineage(finding.result).some(({ derivation }) => derivation?.assumes);
  const confidence = assumes ? 0.95 : 0.99;
  return { kind: "answer", ...answer, si_value: siValue(answer), confidence, ...writeDerivation(finding, answer) };
}
