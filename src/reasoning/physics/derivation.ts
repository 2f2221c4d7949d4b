import type { Answer } from "../answers/answer.ts";
import { evaluateExpression } from "../answers/evaluate.ts";
import { print } from "./algebra.ts";
import type { AnswerFormat } from "./answer-format.ts";
import { type Fact, lineage, type SolvedFacts } from "./facts.ts";
import { formatStep, type PhysicsStep } from "./step.ts";

const PREFIXES = new Map([
  [-12, "p"],
  [-9, "n"],
  [-6, "μ"],
  [-3, "m"],
]);
const TAKES_PREFIX = new Set(["F", "H", "C", "J", "A", "V", "W", "T", "Wb", "s"]);

function isEveryday(value: number): boolean {
  return value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e6);
}

function withPower(exponential: string): string {
  return exponential.replace(/e\+?/, " × 10^");
}

function numberText(value: number, digits: number): string {
  const rounded = Number(value.toPrecision(digits));
  return isEveryday(rounded) ? String(rounded) : withPower(rounded.toExponential());
}

/** A fact in the unit that a person would choose: 564 μC rather than 0.000564 C. */
function scaled({ value, unit }: Fact): { number: number; unit: string } {
  if (unit === "rad") return { number: (value * 180) / Math.PI, unit: "°" };
  const power = 3 * Math.floor(Math.log10(Math.abs(value) * (1 + 1e-9)) / 3);
  const prefix = TAKES_PREFIX.has(unit) && Math.abs(value) < 0.1 ? PREFIXES.get(power) : undefined;
  return prefix ? { number: value / 10 ** power, unit: prefix + unit } : { number: value, unit };
}

/** A number as the request wants it. Decimals apply to the mantissa of one that would otherwise vanish or sprawl. */
export function roundAsAsked(number: number, { decimals, figures, unit }: AnswerFormat): string {
  // Binary fractions would round 0.125 up and 1.005 down.
  const nudged = number * (1 + 1e-12);
  if (figures !== null)
    return withPower(isEveryday(nudged) ? nudged.toPrecision(figures) : nudged.toExponential(figures - 1));
  if (decimals === null) return numberText(nudged, 4);
  const fits = Math.abs(nudged) < 1e6 && (number === 0 || Math.abs(nudged) >= (unit ? 0.5 * 10 ** -decimals : 0.1));
  return fits ? nudged.toFixed(decimals) : withPower(nudged.toExponential(decimals));
}

export function answerOf(result: Fact, request: AnswerFormat): Answer {
  const { number, unit } = request.unit
    ? { number: (result.value - request.unit.offset) / request.unit.factor, unit: request.unit.text }
    : scaled(result);
  return { answer: roundAsAsked(number, request), unit };
}

function shown(fact: Fact, digits: number): string {
  const { measure, derivation } = fact;
  const { number, unit } = measure ? { number: measure.written, unit: measure.unit.text } : scaled(fact);
  return `${numberText(number, derivation ? digits : Math.max(digits, 6))} ${unit}`.trim();
}

/** Four digits, or more where a difference of near neighbours would otherwise not recompute. */
function digitsFor(facts: readonly Fact[]): number {
  const recomputes = (digits: number): boolean =>
    facts.every(({ value, derivation }) => {
      if (!derivation) return true;
      const again = evaluateExpression(derivation.expression, (name) => {
        const input = derivation.inputs.find(({ symbol }) => symbol === name);
        return input && { ...input, value: input.derivation ? Number(input.value.toPrecision(digits)) : input.value };
      });
      return !("fault" in again) && Math.abs(again.value - value) <= 1e-3 * Math.abs(value);
    });
  return [4, 6, 9].find(recomputes) ?? 12;
}

/** The steps to a finding, and the same in sentences. */
export function writeDerivation(
  { name, result }: SolvedFacts,
  answer: Answer,
): { steps: PhysicsStep[]; explanation: string } {
  const facts = lineage(result);
  const digits = digitsFor(facts);
  const list = (some: Fact[]): string => some.map((fact) => `${fact.symbol} = ${shown(fact, digits)}`).join(", ");
  const [givens, constants] = [
    list(facts.filter(({ measure }) => measure)),
    list(facts.filter((fact) => !fact.measure && !fact.derivation)),
  ];
  const sentences = [givens && `Given: ${givens}.`, constants && `Taken as known: ${constants}.`];
  const steps: PhysicsStep[] = [];
  for (const fact of facts) {
    if (!fact.derivation) continue;
    const { expression, inputs, reason, assumes } = fact.derivation;
    const values = new Map(inputs.map((input) => [input.symbol, shown(input, digits)]));
    const substitution = print(expression, (symbol) => (values.get(symbol) ?? "").replace(/^.*[ -].*$/, "($&)"));
    const step = { formula: `${fact.symbol} = ${print(expression)}`, substitution, result: shown(fact, digits) };
    steps.push(step);
    sentences.push(
      `${reason}${assumes && `, assuming that ${assumes}`}: ${inputs.length > 0 ? formatStep(step) : step.formula}.`,
    );
  }
  sentences.push(`So the ${name} is ${`${answer.answer} ${answer.unit}`.trim()}.`);
  return { steps, explanation: sentences.filter(Boolean).join(" ") };
}
