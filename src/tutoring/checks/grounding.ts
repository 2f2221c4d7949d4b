// Whether a reply is about this program and this student, by their own words and in any language.

import { snippetsOf } from "../../python/leaks/snippets.ts";
import { namesOf, readProgram, tokenize, tokensOf } from "../../python/program.ts";
import type { AwaitingTutor } from "../dialogue-state.ts";

const SEGMENTER = new Intl.Segmenter("und", { granularity: "word" });
/** A language's commonest words are its shortest, so a longer one that is shared was likely taken up. */
const LEAST_WORD = 6;
const LEAST_PHRASE = 7;
/** A bare `a` or `y` is more often a word than a variable. */
const LEAST_NAME = 2;
const NEARLY_ALL = 0.85;

function wordsIn(text: string): string[] {
  return [...SEGMENTER.segment(text.toLowerCase())]
    .filter(({ isWordLike }) => isWordLike)
    .map(({ segment }) => segment);
}

/** A character of these scripts says as much as several letters. */
const lengthOf = (text: string): number =>
  text.replace(/[\p{sc=Han}\p{sc=Hangul}]/gu, "xxx").replace(/['’ ]/g, "").length;

function phrasesIn(text: string): string[] {
  const words = wordsIn(text);
  const pairs = words.slice(1).map((word, at) => `${words[at]} ${word}`);
  return [
    ...words.filter((word) => lengthOf(word) >= LEAST_WORD),
    ...pairs.filter((pair) => lengthOf(pair) >= LEAST_PHRASE),
  ];
}

/** Whether the reply names anything from the program, the tests or the student's message. */
export function namesSomething(reply: string, { kase, code, said, assessment }: AwaitingTutor): boolean {
  const program = readProgram(code);
  const results = assessment.execution.results.map(({ actual, message }) => `${actual} ${message.split(":")[0]}`);
  const shown = [...kase.tests.flatMap(({ input, expected }) => [input, expected]), ...results];
  const own = [...tokensOf(program), ...shown.flatMap(tokenize)];
  const names = new Set([...namesOf(program), ...(results.join(" ").match(/\w+Error/g) ?? [])]);
  const known = new Set(
    [...own, ...tokenize(said.message).filter(({ kind }) => kind === "number")].map(({ key }) => key),
  );
  const lineCount = code.trimEnd().split("\n").length;
  const isNamed = snippetsOf(reply, names).some(({ tokens, isMarked }) =>
    tokens.some(({ kind, key }) => {
      if (kind === "number") return known.has(key) || (Number(key) >= 1 && Number(key) <= lineCount);
      if (isMarked) return known.has(key);
      return names.has(key) && (key.length >= LEAST_NAME || tokens.some((token) => /^[-+*/%<>=([]/.test(token.text)));
    }),
  );
  const theirs = new Set(phrasesIn(said.message));
  return isNamed || phrasesIn(reply).some((phrase) => theirs.has(phrase));
}

/** Whether the reply is a part of an earlier one, or an earlier message again but for its order or a word or two. */
export function repeatsEarlier(reply: string, { turns, said }: AwaitingTutor): boolean {
  const spelt = (text: string): string => ` ${wordsIn(text).join(" ")} `;
  if (turns.some(({ tutor }) => spelt(tutor).includes(spelt(reply)))) return true;
  const words = new Set(wordsIn(reply));
  return [...turns.map(({ tutor }) => tutor), said.message].some((message) => {
    const earlier = new Set(wordsIn(message));
    const isNew = (word: string): boolean => !earlier.has(word);
    const shared = words.size - [...words].filter(isNew).length;
    // The same question about another value is a new one.
    const hasNewValue = [...words].some((word) => isNew(word) && /\d/.test(word));
    return shared > 0 && !hasNewValue && shared >= NEARLY_ALL * Math.max(words.size, earlier.size);
  });
}
