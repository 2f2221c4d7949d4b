import { agree } from "../answers/equivalence.ts";
import { evaluateExpression } from "../answers/evaluate.ts";
import { type Abstention, abstain } from "./abstention.ts";
import type { Fact } from "./facts.ts";
import type { Law } from "./table.ts";

/** A fact, with the symbols of all that it rests on and of the givens among those. */
export interface DerivedFact {
  fact: Fact;
  through: ReadonlySet<string>;
  givens: readonly string[];
}

export interface Closure {
  routes: Map<string, DerivedFact[]>;
  applied: Set<Law>;
}

export const IMPOSSIBLE = "The given values leave no possible";

const ROUNDS = 8;
const ROUTES_A_QUANTITY = 4;

/** One choice from each list, in every way, up to `most` of them. */
export function cartesianProduct<T>(lists: readonly (readonly T[])[], most: number): T[][] {
  const count = Math.min(
    most,
    lists.reduce((product, { length }) => (length === 0 ? 0 : product * length), 1),
  );
  return Array.from({ length: count }, (_, index) => {
    let rest = index;
    return lists.map((list) => {
      const item = list[rest % list.length] as T;
      rest = Math.floor(rest / list.length);
      return item;
    });
  });
}

function apply(law: Law, routes: DerivedFact[]): DerivedFact {
  const { output, expression, name: reason, assumes } = law;
  const inputs = routes.map(({ fact }) => fact);
  const amount = evaluateExpression(expression, (name) => inputs.find(({ symbol }) => symbol === name));
  const value = "fault" in amount ? Number.NaN : amount.value;
  const { dimension, text: unit } = output.unit;
  return {
    fact: { symbol: output.symbol, value, dimension, unit, derivation: { reason, assumes, expression, inputs } },
    through: new Set([output.symbol, ...routes.flatMap(({ through }) => [...through])]),
    givens: [...new Set(routes.flatMap(({ givens }) => givens))],
  };
}

function objection({ fact }: DerivedFact, law: Law, rivals: DerivedFact[]): Abstention | null {
  const { name, signed } = law.output;
  if (!Number.isFinite(fact.value) || (fact.value < 0 && !signed)) {
    return abstain(`${IMPOSSIBLE} ${name} (${law.name}).`);
  }
  // Givens are often rounded to two or three digits, so routes may differ by a little more than answers may.
  const other = rivals.find(
    (rival) => !agree({ a: rival.fact.value, b: fact.value, rounding: Math.abs(fact.value) / 200 }),
  );
  if (!other) return null;
  const [first, second] = [other.fact, fact].map(({ value, unit }) => `${Number(value.toPrecision(4))} ${unit}`.trim());
  return abstain(`Two routes to the ${name} disagree: ${first} and ${second}.`);
}

/** Derives all that follows from some facts, by every route that needs no more givens than it must. */
export function close(facts: readonly Fact[], laws: readonly Law[]): Closure | Abstention {
  const routes = new Map<string, DerivedFact[]>(
    facts.map((fact) => [
      fact.symbol,
      [{ fact, through: new Set([fact.symbol]), givens: fact.measure ? [fact.symbol] : [] }],
    ]),
  );
  const open = laws.filter(({ output }) => !routes.has(output.symbol));
  const applied = new Set<Law>();
  for (let round = 0, grew = true; grew && round < ROUNDS; round++) {
    grew = false;
    // Each round builds on the last one alone, so that the shortest route comes first.
    const earlier = new Map(routes);
    for (const law of open) {
      const { symbol } = law.output;
      const choices = law.inputs.map(
        (input) => earlier.get(input)?.filter(({ through }) => !through.has(symbol)) ?? [],
      );
      for (const route of cartesianProduct(choices, 16).map((inputs) => apply(law, inputs))) {
        const rivals = routes.get(symbol) ?? [];
        // 0/0 says nothing, as when a body at rest is asked for its mass.
        if (!Number.isFinite(route.fact.value) && route.fact.derivation?.inputs.some(({ value }) => value === 0))
          continue;
        const fault = objection(route, law, rivals);
        if (fault) return fault;
        applied.add(law);
        const isNew = !rivals.some(({ givens }) => givens.every((name) => route.givens.includes(name)));
        if (!isNew || rivals.length >= ROUTES_A_QUANTITY) continue;
        routes.set(symbol, [...rivals, route]);
        grew = true;
      }
    }
  }
  return { routes, applied };
}
