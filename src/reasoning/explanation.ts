import { type Answer, siValue } from "./answers/answer.ts";
import { sameAnswer, sameDimension } from "./answers/equivalence.ts";
import type { Grounds } from "./grounds.ts";
import { chosenValue, formatAnswer, labelOf, type Solution } from "./solution.ts";

/** A quoted premise may say anything without the explanation's claiming it. */
function ownWords(explanation: string): string {
  return explanation.replace(/“[^“”]*”|"[^"]*"/g, "…");
}

/** The numbers in phrases such as "premise 3" and "premises 1, 2 and 5". */
export function premisesCitedIn(explanation: string): number[] {
  const phrases = ownWords(explanation).match(/\bpremise \d+|\bpremises \d+(?:(?:,? and |, )\d+)*/gi) ?? [];
  return [...new Set(phrases.flatMap((phrase) => phrase.match(/\d+/g) ?? []).map(Number))];
}

const STATED_LABEL =
  /\b(?:[Aa]nswer|[Cc]orrect option) is:? (?:therefore |thus )?\**(?:[Oo]ption )?([Yy]es|[Nn]o|[Uu]ncertain|[Uu]nknown|[A-Z])\**(?=\s*(?:[.,;:!)]|$|because|since))|\b[Oo]ption ([A-Z]) is (?:the )?(?:correct|right|answer)\b|(?:^|\b(?:So|Therefore|Thus|Hence),? )([Yy]es|[Nn]o)[.,!]/g;
const POWER = String.raw`\s?[×x*·]\s?10(?:\^\{?\(?[-−+]?\d+\)?\}?|[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)`;
const QUANTITY = new RegExp(
  String.raw`(?<![\p{L}\d^.√/]|\^[{(]?[-−+]?)[-−]?\d+(?:,\d{3})*(?:\.\d+)?(?:[eE][-+]?\d+|${POWER})?\s?[\p{L}°%][\p{L}/·^\d²³]*`,
  "gu",
);

function quantitiesIn(text: string, like: Answer): Answer[] {
  const found = (text.match(QUANTITY) ?? []).map((answer) => ({ answer, unit: "" }));
  return found.filter((quantity) => siValue(quantity) !== null && sameDimension(quantity, like));
}

/** The last sentence that gives a new quantity of the answer's kind is the explanation's conclusion. */
function conflictingQuantity(explanation: string, value: Answer, question: string): string | undefined {
  const givens = quantitiesIn(question, value);
  const isAnswer = (quantity: Answer): boolean =>
    [quantity, { ...quantity, answer: `-${quantity.answer}` }].some((signed) => sameAnswer(signed, value));
  for (const sentence of explanation.split(/(?<=[.!?])\s+/).toReversed()) {
    const quantities = quantitiesIn(sentence, value);
    if (quantities.some(isAnswer) || ` ${sentence}`.includes(` ${formatAnswer(value)}`)) return undefined;
    const derived = quantities.findLast((quantity) => !givens.some((given) => sameAnswer(given, quantity)));
    if (derived) return derived.answer;
  }
  return undefined;
}

/** Finds an explanation that concludes something other than the answer. Prose that states no result passes. */
export function explanationConflicts(solution: Solution, grounds: Grounds): string[] {
  const explanation = ownWords(solution.explanation);
  if (explanation.trim() === "") return ["The explanation is empty."];
  const label = labelOf(solution, grounds);
  const value = chosenValue(solution, grounds);
  const stated = [...explanation.matchAll(STATED_LABEL)].map((match) => match[1] ?? match[2] ?? match[3] ?? "");
  const other =
    stated.find((answer) => label !== null && ![null, label].includes(labelOf({ answer, unit: "" }, grounds))) ??
    (grounds.task === "physics" && siValue(value) !== null
      ? conflictingQuantity(explanation, value, grounds.question)
      : undefined);
  return other === undefined
    ? []
    : [`The explanation concludes ${other}, but the answer is ${formatAnswer(solution)}.`];
}

const BACKSTAGE =
  /\b(?:(?:gold|given|provided|reference|locked|expected) (?:answer|solution|explanation)|(?:previous|earlier|rejected) (?:draft|attempt)|the (?:verifier|checker|prover|solver|evidence|notes|feedback)|Z3)\b/gi;

/** Phrases that point at what only the teacher saw. Those that the problem itself uses are its own. */
export function backstagePhrases(explanation: string, problemText: string): string[] {
  const phrases = new Set(explanation.match(BACKSTAGE)?.map((phrase) => phrase.toLowerCase()));
  return [...phrases].filter((phrase) => !problemText.toLowerCase().includes(phrase.replace(/^the /, "")));
}
