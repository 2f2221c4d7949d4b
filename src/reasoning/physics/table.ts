import { UserError } from "../../core/errors.ts";
import { evaluateExpression } from "../answers/evaluate.ts";
import { type Expression, operation, parseExpression, symbolsIn } from "../answers/expression.ts";
import { plainNotation } from "../answers/notation.ts";
import { parseUnit, type Unit } from "../answers/units.ts";
import { isolate } from "./algebra.ts";
import type { Formulas } from "./formula-schema.ts";
import { phraseKey } from "./phrases.ts";

export interface Scope {
  when: readonly string[];
  unless: readonly string[];
}

/** Phrases are held as their keys, and aliases without underscores. */
export type Quantity = Omit<Formulas["quantities"][number], "unit"> & { unit: Unit };
export type Situation = Omit<Formulas["situations"][number], "units"> & { units: Unit[] };

/** A formula, solved for one of its quantities. */
export interface Law extends Scope {
  name: string;
  assumes: string;
  output: Quantity;
  expression: Expression;
  inputs: string[];
  /** The symbols of the equation as written. */
  symbols: string[];
}

export interface FormulaTable {
  situations: Situation[];
  quantities: Quantity[];
  laws: Law[];
  neutral: ReadonlySet<string>;
}

export function inScope({ when, unless }: Scope, situations: ReadonlySet<string>): boolean {
  return when.every((name) => situations.has(name)) && !unless.some((name) => situations.has(name));
}

function checkScope(entry: string, { when, unless }: Scope, situations: readonly { name: string }[]): void {
  const unknown = [...when, ...unless].find((name) => !situations.some((situation) => situation.name === name));
  if (unknown) throw new UserError(`${entry} names the situation "${unknown}". Declare it under situations first.`);
}

function unitOf(entry: string, text: string): Unit {
  const unit = parseUnit(plainNotation(text));
  if (!unit)
    throw new UserError(`${entry} has the unknown unit "${text}". Write it in SI symbols, such as N*m^2/kg^2.`);
  return { ...unit, text };
}

function compileQuantity(quantity: Formulas["quantities"][number]): Quantity {
  const entry = `quantity "${quantity.symbol}"`;
  const unit = unitOf(entry, quantity.unit);
  if (Math.abs(unit.factor - 1) > 1e-12 || unit.offset !== 0) {
    throw new UserError(`${entry} is in ${quantity.unit}. Give its SI unit: questions may still use any other.`);
  }
  const symbol = plainNotation(quantity.symbol);
  return {
    ...quantity,
    symbol,
    unit,
    words: [quantity.name, ...quantity.words].map(phraseKey),
    marks: quantity.marks.map(phraseKey),
    aliases: [symbol, ...quantity.aliases].map((alias) => plainNotation(alias).replaceAll("_", "")),
  };
}

function sidesOf(entry: string, equation: string): [Expression, Expression] {
  const [left, right, ...more] = plainNotation(equation)
    .split("=")
    .map((side) => parseExpression(side, "symbols"));
  if (!left || !right || more.length > 0) throw new UserError(`${entry} must have exactly one "=".`);
  if (left instanceof SyntaxError) throw new UserError(`${entry} doesn't parse: ${left.message}.`);
  if (right instanceof SyntaxError) throw new UserError(`${entry} doesn't parse: ${right.message}.`);
  return [left, right];
}

function compileFormula(formula: Formulas["formulas"][number], quantities: Map<string, Quantity>): Law[] {
  const entry = `formula "${formula.name}" (${formula.equation})`;
  const [left, right] = sidesOf(entry, formula.equation);
  const balance = evaluateExpression(operation("-", left, right), (symbol) => {
    const quantity = quantities.get(symbol);
    return quantity && { value: Number.NaN, dimension: quantity.unit.dimension };
  });
  if ("fault" in balance) {
    throw new UserError(
      balance.fault === "name"
        ? `${entry}: ${balance.message}. Declare it under quantities, and write products with *.`
        : `${entry} is not dimensionally consistent: ${balance.message.replace("adds or subtracts", "sets together")}. Correct it, or its quantities' units.`,
    );
  }
  const symbols = [...new Set([...symbolsIn(left), ...symbolsIn(right)])];
  const laws = symbols.flatMap((symbol) => {
    const [expression, output] = [isolate(left, right, symbol), quantities.get(symbol)];
    const inputs = symbols.filter((other) => other !== symbol);
    return expression && output ? [{ ...formula, output, expression, inputs, symbols }] : [];
  });
  if (laws.length === 0) throw new UserError(`${entry} can't be solved for any symbol. Put one alone on the left.`);
  return laws;
}

/** Checks every entry, and solves each formula for each quantity that it can. Throws a UserError naming the entry. */
export function compileTable({ situations, quantities, formulas, words }: Formulas): FormulaTable {
  const bySymbol = new Map<string, Quantity>();
  for (const [index, situation] of situations.entries()) {
    checkScope(`situation "${situation.name}"`, situation, situations.slice(0, index));
  }
  for (const quantity of quantities.map(compileQuantity)) {
    const entry = `quantity "${quantity.symbol}"`;
    const taken = bySymbol.get(quantity.symbol);
    if (taken) {
      throw new UserError(
        `${entry}: that symbol is the ${taken.name} already. Use it as it is, or choose another and list this one under aliases.`,
      );
    }
    checkScope(entry, quantity, situations);
    bySymbol.set(quantity.symbol, quantity);
  }
  for (const formula of formulas) checkScope(`formula "${formula.name}"`, formula, situations);
  return {
    situations: situations.map((situation) => ({
      ...situation,
      words: situation.words.map(phraseKey),
      units: situation.units.map((text) => unitOf(`situation "${situation.name}"`, text)),
    })),
    quantities: [...bySymbol.values()],
    laws: formulas.flatMap((formula) => compileFormula(formula, bySymbol)),
    neutral: new Set(words.map(phraseKey)),
  };
}
