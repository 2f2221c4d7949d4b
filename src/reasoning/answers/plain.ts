import { type Answer, parseAnswer } from "./answer.ts";
import { sameAnswer } from "./equivalence.ts";
import { plainNotation, withMixedNumbers } from "./notation.ts";
import { parseUnit } from "./units.ts";

const MARKUP = /\$.*\$|\\|\*\*|`|[{}]/s;
const POWER_OF_TEN = /^(?:[*x] ?)?10\^([+-]?\d{1,2})(?!\d)[ *]*(.*)$/;

function withoutMarkup(text: string): string {
  if (!MARKUP.test(text)) return text.trim();
  return plainNotation(withMixedNumbers(text))
    .replace(/^\\(?=\d)/, "")
    .replace(/\(\((\w+)\)\/\((\w+)\)\)/g, "($1/$2)")
    .replace(/^\((\w+\/\w+)\)$/, "$1")
    .replace(/^\((\d+)\+(\d+\/\d+)\)$/, "$1 $2")
    .replace(/(?<=\d)e\+?(?=-?\d)/g, " × 10^");
}

/** An answer as a target should hold it: without LaTeX or Markdown, and with no power of ten in its unit. */
export function plainAnswer({ answer, unit }: Answer): Answer {
  const bare = { answer: withoutMarkup(answer), unit: withoutMarkup(unit).replace(/ \/ /g, "/") };
  const [, exponent, rest = ""] = POWER_OF_TEN.exec(plainNotation(bare.unit)) ?? [];
  const number = /^[+-]?[\d.]+$/.test(bare.answer) ? bare.answer : `(${bare.answer})`;
  const moved = exponent ? [{ answer: `${number.replace(/\.$/, "")} × 10^${exponent}`, unit: rest }] : [];
  const original = { answer, unit };
  return [...moved, bare, { ...bare, answer }].find((plain) => sameAnswer(plain, original)) ?? original;
}

/** What a question may ask for by name, with the units that such a quantity can have. */
const ASKED: readonly [name: string, words: RegExp, units: string][] = [
  ["an entropy", /^(?:[Ee]ntropy(?: change)?|change in entropy|Δ ?S(?:_\w+)?)/, "J/K"],
  ["an energy", /^(?:(?:kinetic |potential |internal |Gibbs |stored )?energy|enthalpy|work|Δ ?[HGU](?:_\w+)?)/, "J"],
  ["a heat capacity", /^(?:heat capacity|specific heat(?: capacity)?)/, "J/K"],
  ["a pressure", /^pressure/, "Pa"],
  ["a temperature", /^temperature/, "K"],
  ["a force", /^force/, "N"],
  ["a capacitance", /^capacitance/, "F"],
  ["a resistance", /^(?:resistance|impedance)/, "Ω"],
  ["a current", /^current/, "A"],
  ["a voltage", /^(?:voltage|potential difference)/, "V"],
];
const ASK = /\b(?:calculate|find|determine|compute|what is)(?: the)?(?: (?:final|total|net|standard|molar))* /gi;
/** "The pressure of ..." asks for a pressure. "The pressure gradient" doesn't. */
const ENDS_NAME = /^°?(?:[.?,]|$| (?:of|for|in|on|at|when|if|across|through|between|done|stored)\b)/;
const PER = ["", "/mol", "/kg", "/m", "/m^2", "/m^3", "/s"];

/** Why a gold's unit can't be that of what its question asks for, or null. In doubt it is null. */
export function brokenUnit(gold: Answer & { question: string }): string | null {
  const parsed = parseAnswer(gold);
  const [value, ...others] = parsed.kind === "values" ? parsed.values : [];
  if (!value || others.length > 0) return null;
  if (/^[\^/*]|[\^/*]$/.test(value.unitText)) return `Its unit, "${value.unitText}", is cut short. Correct the unit.`;
  const question = plainNotation(gold.question);
  const [ask, ...moreAsks] = question.matchAll(ASK);
  const dimension = value.unit?.dimension;
  if (!ask || moreAsks.length > 0 || !dimension?.some((power) => power !== 0)) return null;
  const asked = question.slice(ask.index + ask[0].length);
  const kind = ASKED.find(([, words]) => words.test(asked) && ENDS_NAME.test(asked.replace(words, "")));
  if (!kind) return null;
  const [name, , unit] = kind;
  if (PER.some((per) => String(parseUnit(unit + per)?.dimension) === String(dimension))) return null;
  return `It asks for ${name}, which is measured in ${unit}, but gold's unit is ${value.unitText}. Correct the unit.`;
}
