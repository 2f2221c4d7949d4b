import { NAME, NUMBER, OPERATOR } from "../program.ts";

/** Prose and code as one run of words. Strings aren't read as such, since an apostrophe would open one. */
export interface Word {
  key: string;
  start: number;
  end: number;
  /** Inside backticks or a fence. */
  isCode: boolean;
}

export interface Familiar {
  /** Whether these words only quote what the student has before them. */
  isQuote(keys: readonly string[]): boolean;
  /** Whether they are a test's expected or actual value. */
  isResult(keys: readonly string[]): boolean;
}

const WORD = new RegExp(`\`+|${NUMBER}|${NAME}|${OPERATOR}`, "gu");
/** The lengths of the fences are bounded, or a long run of backticks would take quadratic time. */
const QUOTED = /(`{3,6}|~{3,6})[^\n`~]*\n([\s\S]*?)(?:\1|$)|(`{1,6})([^`]+)\3|<code>([\s\S]{1,2000}?)<\/code>/g;
const TYPESET: Record<string, string> = {
  "'": '"',
  "‘": '"',
  "’": '"',
  "“": '"',
  "”": '"',
  "≤": "<=",
  "≥": ">=",
  "≠": "!=",
  "−": "-",
  "×": "*",
};

/** The fenced blocks and inline spans of a Markdown text. */
export function quotedCode(text: string): { code: string; start: number; end: number }[] {
  return [...text.matchAll(QUOTED)].map((found) => ({
    code: found[2] ?? found[4] ?? (found[5] as string),
    start: found.index,
    end: found.index + found[0].length,
  }));
}

export function wordsOf(text: string): Word[] {
  const quoted = quotedCode(text);
  return [...text.matchAll(WORD)].map(({ 0: found, index }) => ({
    key: found.length === 1 ? (TYPESET[found] ?? found) : found,
    start: index,
    end: index + found.length,
    isCode: quoted.some(({ start, end }) => start <= index && index < end),
  }));
}

export const keysOf = (text: string): string[] => wordsOf(text).map(({ key }) => key);

export const isOperand = (key: string): boolean => /^[\p{L}\p{N}_]|^\.\d/u.test(key);

/** Every place where `keys` occur in a row. */
export function placesOf(words: readonly Word[], keys: readonly string[]): number[] {
  return words.flatMap((_, at) => (keys.every((key, index) => words[at + index]?.key === key) ? [at] : []));
}

/** Says whether a run of words is in any of the texts, however it is spaced. */
export function quotesFrom(texts: readonly string[]): (keys: readonly string[]) => boolean {
  const all = texts.map((text) => ` ${keysOf(text).join(" ")} `).join("\n");
  return (keys) => all.includes(` ${keys.join(" ")} `);
}
