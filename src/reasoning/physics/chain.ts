import { agree } from "../answers/equivalence.ts";
import { type Abstention, abstain, isAbstention, notUnderstood, unused } from "./abstention.ts";
import { type Closure, cartesianProduct, close, IMPOSSIBLE } from "./closure.ts";
import { type Fact, given, type SolvedFacts } from "./facts.ts";
import { type Labels, labelQuestion, situationsOf } from "./labels.ts";
import { findPhrases, firstUncovered, type PhraseToken, phraseKey, type Span, tokenizeProse } from "./phrases.ts";
import { type Reading, sameKind } from "./reading.ts";
import { type FormulaTable, inScope, type Law, type Quantity } from "./table.ts";

const MOST_READINGS = 64;
const COMPONENTS = ["resistor", "capacitor", "inductor", "battery", "cell", "source", "lamp", "bulb", "heater"];

interface Setting {
  tokens: PhraseToken[];
  labels: Labels;
  situations: Map<string, Span[]>;
  quantities: Quantity[];
  laws: Law[];
  /** The words that need no explaining. */
  neutral: Span[];
}

export function constantsOf(quantities: readonly Quantity[]): Fact[] {
  return quantities.flatMap(({ symbol, value, unit }) =>
    value === null ? [] : [{ symbol, value, dimension: unit.dimension, unit: unit.text }],
  );
}

/** The first word that plays no part in this solution, though it may play one in the question. */
function strayWord(setting: Setting, { applied }: Closure, used: ReadonlySet<string>): string | undefined {
  const { tokens, labels, situations, neutral } = setting;
  const relied = [...applied].flatMap(({ when }) => when.flatMap((name) => situations.get(name) ?? []));
  const units = setting.quantities.filter(({ symbol }) => used.has(symbol)).map(({ unit }) => unit);
  // "The current falls from 6 A to 2 A" is about the initial and the final current.
  const isInPlay = ({ symbol, usual, unit }: Quantity): boolean =>
    used.has(symbol) || (usual && units.some((own) => sameKind(own, unit)));
  const passing = labels.loose.filter(({ names, quantities }) => names && quantities.some(isInPlay));
  const aliases = setting.quantities.flatMap(({ symbol, aliases }) => (used.has(symbol) ? aliases : []));
  return firstUncovered(tokens, [
    ...findPhrases(tokens, new Set(aliases.map(phraseKey))),
    ...neutral,
    ...labels.attached,
    ...relied,
    ...passing,
  ]);
}

/** Solves one reading of the question: the unknown first, then a quantity for each number. */
function solveReading([target, ...chosen]: Quantity[], setting: Setting): SolvedFacts | Abstention {
  const { labels, quantities, laws } = setting;
  if (!target || chosen.includes(target))
    return abstain(`The ${target?.name} is both given and asked for, so something changes.`);
  const twice = chosen.find((quantity, index) => chosen.indexOf(quantity) !== index);
  if (twice) return abstain(`The ${twice.name} is given twice, so there are several objects or states.`);
  const givens = labels.givens.map(({ measure, sign }, index) => given(chosen[index]?.symbol ?? "", measure, sign));
  const negative = chosen.find(({ signed }, index) => !signed && (givens[index]?.value ?? 0) < 0);
  if (negative) return abstain(`The ${negative.name} is given as negative.`);

  const fixed = laws.find(({ inputs, output }) => inputs.length === 0 && chosen.includes(output));
  if (fixed) return abstain(`The ${fixed.output.name} is given twice: as a number, and in words.`);

  const constants = constantsOf(quantities.filter((quantity) => quantity !== target && !chosen.includes(quantity)));
  const closure = close([...givens, ...constants], laws);
  if (isAbstention(closure)) return closure;
  const routes = closure.routes.get(target.symbol) ?? [];
  const result = routes[0]?.fact;
  if (!result) return abstain(`No chain of formulas leads from the given quantities to the ${target.name}.`);
  const used = new Set(routes.flatMap(({ through }) => [...through]));
  const idle = givens.find(({ symbol, measure }) => !used.has(symbol) && !measure?.isIncidental);
  if (idle?.measure) return unused(idle.measure);
  const stray = strayWord(setting, closure, used);
  if (stray) return notUnderstood(stray);
  return {
    name: target.name,
    result,
    known: [...closure.routes.values()].flatMap((all) => all.map(({ fact }) => fact)),
  };
}

/** "Find the current and the power" has a second unknown. */
function asksForMore({ tokens, labels }: Setting): boolean {
  const unknown = labels.attached[0]?.end ?? 0;
  const isLoose = (at: number): boolean =>
    labels.loose.some(({ names, start }) => names && start >= at && start <= at + 1) ||
    /^\p{L}[A-Z\d]?$/u.test(tokens[at]?.text ?? "");
  return tokens.some(({ key }, at) => at >= unknown && key === "and" && isLoose(at + 1));
}

/** The table knows one of each component. A plural, or a second "a resistor", means that there are more. */
function repeatedComponent(text: string): string | undefined {
  return COMPONENTS.find((noun) => {
    const plural = new RegExp(`\\b${noun.replace(/y$/, "ie")}s\\b`, "i");
    const introduced = new RegExp(`\\ban? (?:(?!of |with |and )[\\w#-]+ ){0,2}${noun}\\b`, "gi");
    return plural.test(text) || (text.match(introduced)?.length ?? 0) > 1;
  });
}

/** Labels the numbers of a question from the table, and chains its formulas to the unknown. */
export function solveByTable(reading: Reading, table: FormulaTable): SolvedFacts | Abstention {
  const tokens = tokenizeProse(reading.text);
  const situations = situationsOf(reading, table);
  const names = new Set(situations.keys());
  const doubtful = table.situations.find(({ name, doubt }) => doubt !== "" && names.has(name));
  if (doubtful) return abstain(`${doubtful.doubt} The solver doesn't handle that.`);
  const repeated = repeatedComponent(reading.text);
  if (repeated) return abstain(`There is more than one ${repeated}, and it isn't clear how they are joined.`);
  const quantities = table.quantities.filter((quantity) => inScope(quantity, names));
  const labels = labelQuestion(reading, quantities);
  if (isAbstention(labels)) return labels;

  const symbols = new Set(quantities.map(({ symbol }) => symbol));
  const laws = table.laws.filter((law) => inScope(law, names) && law.symbols.every((symbol) => symbols.has(symbol)));
  const neutral = findPhrases(tokens, table.neutral);
  const setting = { tokens, labels, situations, quantities, laws, neutral };
  if (asksForMore(setting)) return abstain("The question asks for more than one quantity.");
  const readings = cartesianProduct(
    [labels.targets, ...labels.givens.map(({ candidates }) => candidates)],
    MOST_READINGS + 1,
  );
  if (readings.length > MOST_READINGS) return abstain("The question can be read in too many ways.");

  const outcomes = readings.map((choice) => solveReading(choice, setting));
  const [first, ...others] = outcomes.filter((outcome): outcome is SolvedFacts => !isAbstention(outcome));
  if (!first)
    return (
      outcomes.find((outcome) => isAbstention(outcome) && !/^No chain|given (?:twice|and)/.test(outcome.reason)) ??
      outcomes[0] ??
      abstain("")
    );
  // The impossible reading may be the meant one, as when a braking car stops before the time is up.
  const impossible = outcomes.find((outcome) => isAbstention(outcome) && outcome.reason.startsWith(IMPOSSIBLE));
  if (impossible) return impossible;
  const differs = ({ result }: SolvedFacts): boolean =>
    result.unit !== first.result.unit || !agree({ a: result.value, b: first.result.value, rounding: 0 });
  return others.some(differs) ? abstain("The question can be read in two ways, whose answers disagree.") : first;
}
