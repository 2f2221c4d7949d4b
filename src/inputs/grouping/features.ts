import { contentHash } from "../../core/hash.ts";
import { type Program, readProgram, tokensOf } from "../../python/program.ts";
import type { Test } from "../../sandbox/sandbox.ts";

/** Hashes in rising order, which take little memory and compare in one pass. */
export type FeatureSet = Uint32Array;

/** What tells one task from another. */
export interface Features {
  /** The hash of the statement's words in order. Empty if there is no statement. */
  statement: string;
  /** The hash of the program with its names numbered. Empty if there is no program. */
  shape: string;
  words: FeatureSet;
  /** Runs of tokens, whatever the names. */
  runs: FeatureSet;
  /** The names of the functions that the program defines. */
  names: FeatureSet;
  /** Each test's arguments and result, whatever the function is called. */
  examples: FeatureSet;
}

/** FNV-1a: a cryptographic hash for each word would cost more than the rest of reading. */
function hash32(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

export const featureSet = (texts: string[]): FeatureSet => Uint32Array.from(new Set(texts.map(hash32))).sort();

export function overlap(a: FeatureSet, b: FeatureSet): number {
  let [i, j, shared] = [0, 0, 0];
  while (i < a.length && j < b.length) {
    const difference = (a[i] as number) - (b[j] as number);
    if (difference === 0) shared++;
    if (difference <= 0) i++;
    if (difference >= 0) j++;
  }
  return shared;
}

export function cosine(a: FeatureSet, b: FeatureSet): number {
  return overlap(a, b) / (Math.sqrt(a.length * b.length) || 1);
}

/** Words that any exercise uses. */
const COMMON = new Set(
  (
    "a an the of to in on at by for from with as and or if is are be it its that this which whose each every any " +
    "you your should must will can given give gives write implement define create complete python function program " +
    "called named takes take accepts return returns returned input output example examples precondition"
  ).split(" "),
);
const COMMON_CHINESE = /编写|程序|函数|输入|输出|格式|样例|示例|一个|要求|给定|返回|[请的了并和其该]/g;
const UNSPACED = /^[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u;
const WORD = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]+|(?:(?!\p{Script=Han})[\p{L}\p{N}])+/gu;

export function plainWords(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
}

/** Stems, or for scripts without spaces, pairs of characters. */
function termsOf(words: string): string[] {
  return (words.replace(COMMON_CHINESE, " ").match(WORD) ?? []).flatMap((word) => {
    if (UNSPACED.test(word)) return [...word].slice(1).map((_, index) => word.slice(index, index + 2));
    return COMMON.has(word) || word.length < 2 ? [] : [word.replace(/(?<=...)(ing|ed|es|e|s)$/, "")];
  });
}

const BUILTINS = new Set(
  "abs all any dict enumerate float input int len list map max min print range set sorted str sum tuple zip".split(" "),
);

/** Each line's depth and tokens, with every name that the author chose replaced by its number. */
function shapeOf({ lines }: Program): string[] {
  const numbers = new Map<string, string>();
  return lines.flatMap(({ depth, tokens }) => [
    `\n${depth}`,
    ...tokens.map(({ kind, key }, index) => {
      if (kind !== "name" || BUILTINS.has(key) || tokens[index - 1]?.key === ".") return key;
      if (!numbers.has(key)) numbers.set(key, `$${numbers.size}`);
      return numbers.get(key) as string;
    }),
  ]);
}

const RUN_LENGTH = 4;
/** Many tasks have `f([]) == 0` among their tests. */
const SHORTEST_TELLING_EXAMPLE = 12;

function exampleOf({ input, expected }: Test): string {
  return `${input}==${expected}`.replace(/^assert |[\p{L}_][\p{L}\p{N}_.]*(?=\()|\s|==$/gu, "").replaceAll("'", '"');
}

export function featuresOf(statement: string, code: string, tests: readonly Test[]): Features {
  const words = plainWords(statement);
  const program = readProgram(code);
  const tokens = tokensOf(program).map(({ key }) => key);
  const shape = shapeOf(program);
  const nameless = shape.map((token) => token.replace(/^([$\n])\d+$/, "$1"));
  const names = tokens.filter(
    (token, index) => tokens[index - 1] === "def" && !/^(__|main$|solve$|solution$)/.test(token),
  );
  return {
    statement: words === "" ? "" : contentHash(words),
    shape: shape.length === 0 ? "" : contentHash(shape),
    words: featureSet(termsOf(words)),
    runs: featureSet(
      nameless.slice(RUN_LENGTH - 1).map((_, index) => nameless.slice(index, index + RUN_LENGTH).join(" ")),
    ),
    names: featureSet(names.map((name) => name.toLowerCase().replaceAll("_", ""))),
    examples: featureSet(tests.map(exampleOf).filter(({ length }) => length >= SHORTEST_TELLING_EXAMPLE)),
  };
}
