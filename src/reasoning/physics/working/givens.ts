import { leadingUnit } from "../../answers/units.ts";
import { readQuestion } from "../reading.ts";
import { plainArithmetic, rareUnit, type WrittenNumber } from "./numbers.ts";

const ONES =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety";
const CARDINALS = new Map([
  ...ONES.split(" ").map((word, index) => [word, index] as const),
  ...TENS.split(" ").map((word, index) => [word, 20 + 10 * index] as const),
]);
const SCALES = new Map(Object.entries({ dozen: 12, hundred: 100, thousand: 1e3, million: 1e6, billion: 1e9 }));
const NUMBER_WORD = [...CARDINALS.keys(), ...SCALES.keys()].join("|");
const NUMBER_IN_WORDS = new RegExp(
  String.raw`\b(?:\d[\d.]* (?=${[...SCALES.keys()].join("|")}))?(?:${NUMBER_WORD})\b(?:(?:[ -]|(?<=hundred|thousand) and )(?:${NUMBER_WORD})\b)*`,
  "gi",
);

/** Words that multiply or divide by a number. */
const FACTORS = Object.entries({
  2: "twice|doubl\\w+|half|halv\\w+|both|pairs?|couples?|twins?|round.trip|every other|midpoint|midway",
  3: "thrice|tripl\\w+|thirds?|trio",
  4: "quadrupl\\w+|quarter\\w*|fourths?",
  5: "quintupl\\w+|fifths?",
  6: "sixths?|half.(?:a.)?dozen",
  7: "sevenths?",
  8: "eighths?",
  9: "ninths?",
  10: "tenths?|decades?",
  12: "twelfths?|dozens?",
  14: "fortnight\\w*",
  100: "centur\\w+",
}).map(([factor, words]) => ({ factor: Number(factor), words: new RegExp(`\\b(?:${words})\\b`, "i") }));

const NUMBER = /(?<![\p{L}\d_.]|\^[+-]?)(?:10\^[+-]?\d+|(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?)/giu;

export function plainNumber(value: number): WrittenNumber {
  return { kind: "number", value, text: String(value), unit: null };
}

function valueInWords(words: string): number {
  let [total, group] = [0, 0];
  for (const word of words.toLowerCase().split(/[ -]/)) {
    const scale = SCALES.get(word);
    if (!scale) group += CARDINALS.get(word) ?? (Number(word) || 0);
    else if (scale < 1e3) group = (group || 1) * scale;
    else [total, group] = [total + (group || 1) * scale, 0];
  }
  return total + group;
}

/** Each number in digits, with the unit after it. */
function writtenNumbers(text: string): WrittenNumber[] {
  return [...text.matchAll(NUMBER)].map(({ 0: digits, index }) => {
    const after = text.slice(index + digits.length, index + digits.length + 60).replace(/^ ?\(?-?/, "");
    const unit = /^in\b/.test(after) ? null : leadingUnit(after, rareUnit);
    return { kind: "number", value: Number(digits.replace("10^", "1e")), text: digits, unit };
  });
}

/** The other ways to write a number of the question: 2/3 as 0.667, 20% off as 0.8, 50 cents as 0.5, 9:30 as 9.5. */
function respellings(text: string, inWords: string): number[] {
  const all = (pattern: RegExp, values: (a: number, b: number, c: number) => number[]): number[] =>
    [...text.matchAll(pattern)].flatMap(([, a, b, c]) => values(Number(a), Number(b), Number(c)));
  const factors = FACTORS.flatMap(({ factor, words }) => (words.test(inWords) ? [factor, 1 / factor] : []));
  return [
    ...factors,
    ...all(/(\d+)[ -](half|third|quarter|fourth|fifth|eighth|tenth)/gi, (count) =>
      factors.filter((part) => part < 1).map((part) => count * part),
    ),
    ...all(/(\d+(?:\.\d+)?) ?(?:%|per ?cent)/gi, (share) => [
      share / 100,
      1 + share / 100,
      1 - share / 100,
      100 + share,
      100 - share,
    ]),
    ...all(/(\d+) ?\/ ?(\d+)/g, (above, below) => [above / below]),
    ...all(/\((\d+)\+(\d+)\/(\d+)\)/g, (whole, above, below) => [whole + above / below]),
    ...all(/(\d+|\ban?)(?: \w+)? and a half/gi, (whole) => [(whole || 1) + 0.5]),
    ...all(/(\d+) ?(?:cents?|¢)/gi, (cents) => [cents / 100]),
    ...all(/(\d+):(\d\d)/g, (hours, minutes) => [hours + minutes / 60, 12 + hours + minutes / 60]),
    ...all(/(\d+)(?::\d\d)? ?p\.?m\b/gi, (hours) => [12 + hours]),
    ...all(/(\d+)k\b/gi, (thousands) => [thousands * 1000]),
  ];
}

/** Every number that a question states, in digits or in words. It reads no meaning, so it serves any topic. */
export function givensOf(question: string): WrittenNumber[] {
  const plain = plainArithmetic(question);
  const inDigits = plain.replace(NUMBER_IN_WORDS, (words) => String(valueInWords(words)));
  const wordByWord = plain
    .toLowerCase()
    .split(/\W+/)
    .flatMap((word) => CARDINALS.get(word) ?? []);
  // A comma or a space between digits may part two numbers, group thousands or mark decimals.
  const apart = question.match(/(?<![\p{L}\d_.^{-])\d+(?=[, ]\d)|(?<=\d[, ])\d+/gu) ?? [];
  const decimalCommas = (question.match(/\d+,\d+/g) ?? []).map((digits) => digits.replace(",", "."));
  const { measures } = readQuestion(question);
  return [
    ...writtenNumbers(inDigits),
    ...(inDigits === plain ? [] : writtenNumbers(plain)),
    // The solver's reader knows "100π" and "9√3" as one number.
    ...measures
      .filter(({ text }) => /pi|sqrt|\//.test(text))
      .map(({ written, unit }) => ({ ...plainNumber(Math.abs(written)), unit })),
    ...[...respellings(inDigits, plain), ...wordByWord, ...apart, ...decimalCommas].map((value) =>
      plainNumber(Number(value)),
    ),
  ];
}
