import { type Amount, evaluateExpression } from "../../answers/evaluate.ts";
import { leaves } from "../../answers/expression.ts";
import { DIMENSIONLESS, equalDimensions } from "../../answers/units.ts";
import { print } from "../algebra.ts";
import {
  arithmeticFlaw,
  describe,
  type Flaw,
  followsFormula,
  isNear,
  isSame,
  type Literal,
  PREFIX_SLIPS,
  type Recomputed,
} from "../recompute.ts";
import type { Law } from "../table.ts";
import { type KnownValue, lawsFor, type QuestionFacts, referents } from "./question-facts.ts";

/** A step without a flaw may still not be sound: the table may simply not know its physics. */
export interface StepCheck {
  flaw: Flaw | null;
  isSound: boolean;
  uses: KnownValue[];
}

function sameSize(a: Amount, b: Amount): boolean {
  return isSame({ ...a, value: Math.abs(a.value) }, { ...b, value: Math.abs(b.value) });
}

function isKnown(amount: Amount, { solved }: QuestionFacts): boolean {
  return solved?.known.some((fact) => sameSize(fact, amount)) ?? false;
}

function isLawful(amount: Amount, uses: readonly Amount[], questionFacts: QuestionFacts): boolean {
  return lawsFor(uses, amount.dimension, questionFacts).some(({ values }) =>
    values.some((own) => sameSize(own, amount)),
  );
}

/** The numbers that were put in for symbols: not the 2 of a square, nor a unit that stands alone. */
function operandsOf({ literals, formula }: Recomputed): Literal[] {
  const own = (formula ? leaves(formula) : []).flatMap((leaf) => (leaf.kind === "number" ? [leaf.value] : []));
  const isOwn = ({ value, unit }: Literal): boolean =>
    !unit && ([0.5, 1, 2, ...own].includes(value) || isNear(value, Math.PI));
  return literals.filter((literal) => literal.text !== "" && !isOwn(literal));
}

/** A number with a unit that comes from nowhere. Where the solver is lost, it may be a constant that the table lacks. */
function strangerFlaw(stranger: Literal, questionFacts: QuestionFacts): Flaw | null {
  const amount = evaluateExpression(stranger) as Amount;
  if (stranger.unit?.angle !== 0 || amount.value === 0 || isKnown(amount, questionFacts)) return null;
  const text = `${stranger.text} ${stranger.unit.text}`;
  const meant = questionFacts.givens.find(
    ({ written, dimension }) =>
      isNear(Math.abs(written), stranger.value) && equalDimensions(dimension, amount.dimension),
  );
  if (meant)
    return { flag: "unit_inconsistency", message: `It uses ${text}, where the question has ${describe(meant)}.` };
  const message = `It uses ${text}, which is neither given nor an earlier result.`;
  return questionFacts.solved && { flag: "wrong_arithmetic", message };
}

/** A formula that relates just the kinds of quantity that the step does. One among like quantities proves nothing. */
function rivalLaw({ claimed }: Recomputed, uses: readonly Amount[], questionFacts: QuestionFacts): Law | undefined {
  const kinds = uses.map(({ dimension }) => dimension).filter((kind) => !equalDimensions(kind, DIMENSIONLESS));
  if (kinds.every((kind) => equalDimensions(kind, claimed.dimension))) return undefined;
  const takesAll = ({ inputs }: Law): boolean =>
    kinds.every((kind) => inputs.some((symbol) => equalDimensions(questionFacts.dimensionOf(symbol), kind)));
  return lawsFor(uses, claimed.dimension, questionFacts).find(({ law }) => takesAll(law))?.law;
}

/** What the substitution comes to. In "47 * 12 = 564 μC" the prefixes are understood, if the physics bears that out. */
function outcomeOf(step: Recomputed, holds: (amount: Amount) => boolean): Amount {
  const { isBare, computed, claimed } = step;
  if (!isBare) return computed;
  const power = Math.round(Math.log10(Math.abs(claimed.value / computed.value)));
  const scaled = (scale: number): Amount => ({ value: computed.value * scale, dimension: claimed.dimension });
  return [1, ...PREFIX_SLIPS, 10 ** power].map(scaled).find(holds) ?? scaled(1);
}

/** Tells a wrong formula from a unit that slipped from wrong arithmetic. `pool` is all that the step may use. */
export function checkTableStep(step: Recomputed, pool: readonly KnownValue[], questionFacts: QuestionFacts): StepCheck {
  const operands = operandsOf(step);
  // Beside numbers with units, a bare 2 is a pure number and not the question's 2 A.
  const meaning = (literal: Literal): KnownValue[] =>
    referents(literal, pool).filter(
      ({ dimension }) => step.isBare || operands.includes(literal) || equalDimensions(dimension, DIMENSIONLESS),
    );
  const uses = [...new Set(step.literals.flatMap(meaning))];
  const flawed = (flaw: Flaw): StepCheck => ({ flaw, isSound: false, uses });
  const strangers = operands.filter((literal) => referents(literal, pool).length === 0);
  const strange = strangers.map((stranger) => strangerFlaw(stranger, questionFacts)).find((flaw) => flaw !== null);
  if (strange) return flawed(strange);

  const inputs = [...uses, ...step.named];
  const isCopy = (amount: Amount): boolean => step.literals.length === 1 && uses.some((used) => isSame(used, amount));
  const holds = (amount: Amount): boolean =>
    isKnown(amount, questionFacts) || isCopy(amount) || isLawful(amount, inputs, questionFacts);
  const outcome = outcomeOf(step, holds);
  const slip = arithmeticFlaw({ ...step, computed: outcome });
  const rival = holds(outcome) || strangers.length > 0 ? undefined : rivalLaw(step, inputs, questionFacts);
  const isOffDimension = !equalDimensions(outcome.dimension, step.claimed.dimension);
  // Only in a question that the solver understands is the table's formula sure to be the one that applies.
  if (rival && (isOffDimension || (questionFacts.solved && slip?.flag !== "unit_inconsistency"))) {
    const right = `${rival.output.symbol} = ${print(rival.expression)}`;
    return flawed({
      flag: "wrong_formula",
      message: `The formula doesn't hold here. These quantities are related by ${right}.`,
    });
  }
  if (slip) return flawed(slip);
  const follows = isCopy(outcome) || followsFormula(step);
  if (follows === false)
    return flawed({ flag: "wrong_formula", message: "The substitution isn't the formula with numbers put in." });

  const isRight = questionFacts.solved
    ? isKnown(outcome, questionFacts) || isKnown(step.claimed, questionFacts)
    : holds(outcome);
  const isGrounded = strangers.length === 0 && (inputs.length > 0 || outcome.value === 0);
  return { flaw: null, isSound: isRight && isGrounded && follows === true, uses };
}
