import { type Amount, evaluateExpression } from "../../answers/evaluate.ts";
import { DIMENSIONLESS, equalDimensions, type UnitDimension } from "../../answers/units.ts";
import { isAbstention } from "../abstention.ts";
import type { AnswerFormat } from "../answer-format.ts";
import { constantsOf } from "../chain.ts";
import type { Fact, SolvedFacts } from "../facts.ts";
import { situationsOf } from "../labels.ts";
import { readQuestion } from "../reading.ts";
import { isNear, type Literal, valuesOf } from "../recompute.ts";
import { findResult, LONGEST_QUESTION } from "../solve.ts";
import { type FormulaTable, inScope, type Law } from "../table.ts";

/** A number that a step may use: a given, a constant, or the result of an earlier step. */
export interface KnownValue extends Amount {
  written: number;
  step?: { isSound: boolean; counts: boolean; uses: KnownValue[] };
}

/** What is known of a question before any working is read. */
export interface QuestionFacts {
  request: AnswerFormat;
  constants: Fact[];
  givens: KnownValue[];
  laws: Law[];
  dimensionOf: (symbol: string) => UnitDimension;
  /** Null if the solver abstains. */
  solved: SolvedFacts | null;
}

/** Constants are rounded freely: g is often 10. */
const CONSTANT_TOLERANCE = 0.025;
const MOST_OPERANDS = 6;

export function questionFactsOf(question: string, table: FormulaTable): QuestionFacts {
  const reading = readQuestion(question.slice(0, LONGEST_QUESTION));
  const finding = question.length > LONGEST_QUESTION ? null : findResult(reading, table);
  const situations = new Set(situationsOf(reading, table).keys());
  const units = new Map(table.quantities.flatMap((own) => (inScope(own, situations) ? [[own.symbol, own.unit]] : [])));
  const constants = constantsOf(table.quantities);
  const stated = reading.measures.map(({ value, written, unit }) => ({ value, written, dimension: unit.dimension }));
  const rounded = constants.flatMap(({ value, dimension }) =>
    [value, Number(value.toPrecision(2)), Number(value.toPrecision(1))]
      .filter((near) => Math.abs(near / value - 1) < CONSTANT_TOLERANCE)
      .map((near) => ({ value: near, written: near, dimension })),
  );
  return {
    request: reading.request,
    constants,
    givens: [...stated, ...rounded],
    laws: table.laws.filter((law) => inScope(law, situations) && law.symbols.every((symbol) => units.has(symbol))),
    dimensionOf: (symbol) => units.get(symbol)?.dimension ?? DIMENSIONLESS,
    solved: finding && !isAbstention(finding) ? finding : null,
  };
}

/** What a number in a step refers to. A bare one may be in SI units or as written. Signs are the formula's business. */
export function referents(literal: Literal, pool: readonly KnownValue[]): KnownValue[] {
  const { value, dimension } = evaluateExpression(literal) as Amount;
  const all = pool.filter((entry) =>
    literal.unit
      ? isNear(value, Math.abs(entry.value)) && equalDimensions(dimension, entry.dimension)
      : isNear(value, Math.abs(entry.value)) || isNear(value, Math.abs(entry.written)),
  );
  // A step that merely repeats a value isn't what later ones rest on.
  const originals = all.filter(({ step }) => !step || step.counts);
  return originals.length > 0 ? originals : all;
}

/** The formulas that these operands can fill for a result of this dimension, each with the values that it then gives. */
export function lawsFor(
  operands: readonly Amount[],
  dimension: UnitDimension,
  questionFacts: QuestionFacts,
): { law: Law; values: Amount[] }[] {
  const candidates = (symbol: string): Amount[] => {
    const fitting = operands.filter((operand) => equalDimensions(operand.dimension, questionFacts.dimensionOf(symbol)));
    const constant = questionFacts.constants.find((own) => own.symbol === symbol);
    if (!constant) return fitting.slice(0, MOST_OPERANDS);
    return [constant, ...fitting.filter(({ value }) => Math.abs(value / constant.value - 1) < CONSTANT_TOLERANCE)];
  };
  return questionFacts.laws
    .filter(({ output, inputs }) => inputs.length > 0 && equalDimensions(output.unit.dimension, dimension))
    .map((law) => ({ law, values: valuesOf(law.expression, candidates) }))
    .filter(({ values }) => values.length > 0);
}
