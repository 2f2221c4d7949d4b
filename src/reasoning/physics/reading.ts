import { inSi, numberValue } from "../answers/answer.ts";
import { plainNotation } from "../answers/notation.ts";
import { equalDimensions, leadingUnit, NO_UNIT, type Unit } from "../answers/units.ts";
import { type AnswerFormat, takeRequest } from "./answer-format.ts";

/** A number in a question. */
export interface Measurement {
  /** As the question has it, with its unit. */
  text: string;
  written: number;
  /** In SI units. */
  value: number;
  unit: Unit;
  /** What it is set equal to, without underscores: "q1 = -q2 = 5 nC" has two, the second with a sign of -1. */
  symbols: { name: string; sign: number }[];
  /** The ω of "u = 5 cos(100t)" has to be written, needed or not. */
  isIncidental: boolean;
}

export interface Reading {
  /** The question without its request, and with `#n` in place of measure n and its symbols. */
  text: string;
  measures: Measurement[];
  request: AnswerFormat;
}

/** Radians count, so that an angle is no ratio and rad/s is not Hz. */
export function sameKind(a: Unit, b: Unit): boolean {
  return a.angle === b.angle && equalDimensions(a.dimension, b.dimension);
}

/** Far more numbers than any solver takes. The rest stay in the text. */
const MOST_TRIES = 40;
const START = /(?<![\p{L}\d_.^')])(?:[+-] ?)?(?:\.?\d|sqrt\(\d|(?<== )\(\d)/u;
const ARITHMETIC = /^[+-]? ?(?:\d|\.(?=\d)|e[+-]?(?=\d)|\^[+-]?|[*/()]|pi\b|sqrt| (?!\d)|(?<=[*/] ?) ){1,60}/;
const SYMBOLS = /(?:(?<![\p{L}\d_])-?\p{L}[\p{L}\d_]{0,7}'? ?= ?){1,6}$/u;

const FACTOR = String.raw`[\d.]+(?: ?\*? ?(?:sqrt\(\d\)|pi))?`;
const SINUSOID = new RegExp(
  String.raw`\b([uvi])(?:\(t\))? ?= ?(${FACTOR}) ?\*? ?(?:sin|cos) ?(?:\( ?(${FACTOR}) ?t(?: ?[+-][\d pi/.°]{1,12})?\)|(${FACTOR}) ?t\b)(?: ?\(?([mk]?[VA])\b\)?)?`,
  "i",
);
const SINUSOID_END = "alternating sinusoid, ω = ";

/** Says "u = 5 cos(100t) V" in words: an amplitude and an angular frequency. */
function spellSinusoid(text: string): string {
  const [whole, letter = "", amplitude, bracketed, bare, unit] = SINUSOID.exec(text) ?? [];
  if (!whole) return text;
  const peak = `${amplitude} ${unit ?? (/i/i.test(letter) ? "A" : "V")}`;
  return text.replace(whole, `amplitude ${peak}, ${SINUSOID_END}${bracketed ?? bare} rad/s,`);
}

function leadingNumber(text: string): { digits: string; written: number } | null {
  for (let digits = ARITHMETIC.exec(text)?.[0] ?? ""; digits !== ""; digits = digits.slice(0, -1)) {
    const written = digits.endsWith(" ") ? null : numberValue(digits);
    if (written !== null) return { digits, written };
  }
  return null;
}

/** The unit after a number, with what leads up to it: "2 kg", "2-kg", "2 (kg)". "In" is a word here, not an inch. */
function unitAfter(text: string): { unit: Unit; length: number } {
  const [lead = "", bracket] = /^(?: ?(\()|[ -]?)/.exec(text) ?? [];
  const unit = /^in\b/.test(text.slice(lead.length)) ? null : leadingUnit(text.slice(lead.length));
  const length = lead.length + (unit?.text.length ?? 0);
  if (!unit || unit.text === "times" || (bracket && text[length] !== ")")) return { unit: NO_UNIT, length: 0 };
  // "Turns" says what is counted, so it stays in the text.
  if (/^turns?$/.test(unit.text)) return { unit: NO_UNIT, length: 0 };
  return { unit, length: length + (bracket ? 1 : 0) };
}

function symbolsOf(chain: string): Measurement["symbols"] {
  return (chain.match(/[^= ]+/g) ?? []).map((name) => ({
    name: name.replace(/[-_]/g, ""),
    sign: name.startsWith("-") ? -1 : 1,
  }));
}

/** Finds the numbers of a question, with their units and symbols, and how it wants its answer. */
export function readQuestion(question: string): Reading {
  const plain = plainNotation(question)
    .replace(/["“”]/g, "")
    .replace(/#/g, "№")
    .replace(/\bwork out\b/gi, "find")
    .replace(/(\p{L}[\p{L}\d_]{0,7}) ?= ?\?/gu, "find $1?");
  const { text: whole, request } = takeRequest(spellSinusoid(plain));
  const measures: Measurement[] = [];
  let [text, rest] = ["", whole];
  for (let tries = 0; tries < MOST_TRIES && START.test(rest); tries++) {
    const at = rest.search(START);
    const [before, from] = [rest.slice(0, at), rest.slice(at)];
    const number = leadingNumber(from);
    if (!number) {
      [text, rest] = [`${text}${before}№`, from.slice(1)];
      continue;
    }
    const { unit, length } = unitAfter(from.slice(number.digits.length));
    const chain = SYMBOLS.exec(before.slice(-80))?.[0] ?? "";
    const { written } = number;
    const shown = `${number.digits} ${unit.text}`.trim();
    text += `${before.slice(0, before.length - chain.length)}#${measures.length}`;
    measures.push({
      text: shown,
      written,
      value: inSi({ written, unit }),
      unit,
      symbols: symbolsOf(chain),
      isIncidental: before.endsWith(SINUSOID_END),
    });
    rest = from.slice(number.digits.length + length);
  }
  return { text: (text + rest).replace(/ +/g, " "), measures, request };
}
