import { type Amount, evaluateExpression } from "../answers/evaluate.ts";
import { type Expression, parseExpression, symbolsIn } from "../answers/expression.ts";
import { plainNotation } from "../answers/notation.ts";
import type { Measurement } from "./reading.ts";

/** A quantity whose value is known: given, constant, or derived from other facts. */
export interface Fact extends Amount {
  symbol: string;
  /** Its SI unit. */
  unit: string;
  /** The number of the question that gives it. */
  measure?: Measurement;
  derivation?: { reason: string; assumes: string; expression: Expression; inputs: readonly Fact[] };
}

/** What a solver found: the fact asked for, and all others that it came by. */
export interface SolvedFacts {
  name: string;
  result: Fact;
  known: readonly Fact[];
}

export function given(symbol: string, measure: Measurement, sign = 1): Fact {
  const signed = { ...measure, written: sign * measure.written, value: sign * measure.value };
  return { symbol, value: signed.value, dimension: measure.unit.dimension, unit: measure.unit.text, measure: signed };
}

/** Applies an equation such as "r = d / 2", written by a solver, to facts that hold its symbols. */
export function derive(reason: string, equation: string, unit: string, facts: readonly Fact[], assumes = ""): Fact {
  const [symbol = "", right = ""] = equation.split(" = ");
  const expression = parseExpression(plainNotation(right), "symbols");
  if (expression instanceof SyntaxError) throw expression;
  const inputs = facts.filter((fact) => symbolsIn(expression).includes(fact.symbol));
  const amount = evaluateExpression(expression, (name) => inputs.find((fact) => fact.symbol === name));
  if ("fault" in amount) throw new TypeError(`${equation}: ${amount.message}`);
  return { ...amount, symbol, unit, derivation: { reason, assumes, expression, inputs } };
}

/** A fact and all that it rests on, each once, and each after its inputs. */
export function lineage(fact: Fact): Fact[] {
  const all = [...(fact.derivation?.inputs.flatMap(lineage) ?? []), fact];
  return all.filter(({ symbol }, index) => all.findIndex((other) => other.symbol === symbol) === index);
}
