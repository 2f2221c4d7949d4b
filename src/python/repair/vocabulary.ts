import { definedName, flatten, outline, type Statement, spell } from "../outline.ts";
import { bracketPairs, keyOf } from "../program.ts";
import { itemsIn, operandsOf, partsOf, type TokenSpan, valueSpan } from "./spans.ts";
import { boundNames, inOwnVariables } from "./variables.ts";

/** What an edit of one function may write: its own names, and pieces of correct programs in those names. */
export interface Vocabulary {
  parameters: string[];
  variables: string[];
  functions: string[];
  methods: string[];
  /** Such as `[0]` or `.lower()`. */
  suffixes: string[];
  /** Such as `reverse=True`. */
  keywordArguments: string[];
  literals: string[];
  conditions: string[];
  /** What is returned, assigned or looped over. */
  values: string[];
  /** Simple statements, and `if`s around one, as their lines. */
  statements: string[][];
}

/** The commonest few, with ties in the order given. */
function commonest(texts: readonly string[], count: number): string[] {
  const tallies = new Map<string, { text: string; uses: number }>();
  for (const text of texts) {
    const key = text.replaceAll(" ", "");
    const tally = tallies.get(key) ?? { text, uses: 0 };
    tallies.set(key, { ...tally, uses: tally.uses + 1 });
  }
  return [...tallies.values()]
    .sort((a, b) => b.uses - a.uses)
    .slice(0, count)
    .map(({ text }) => text);
}

const isCondition = ({ key }: Statement): boolean => /^(if|elif|while) /.test(key);
const textAt = ({ tokens }: Statement, span: TokenSpan): string => spell(tokens.slice(...span));

function calledIn({ tokens }: Statement, asMethod: boolean): string[] {
  return tokens
    .filter(({ kind }, index) => kind === "name" && tokens[index + 1]?.text === "(")
    .filter((token) => (tokens[tokens.indexOf(token) - 1]?.text === ".") === asMethod)
    .map(({ text }) => text);
}

function suffixesIn(line: Statement): string[] {
  return operandsOf(line.tokens).flatMap(({ ends }) =>
    ends.slice(1).flatMap((end, index) => {
      const start = ends[index] as number;
      const opener = line.tokens[start]?.text;
      return opener === "(" ? [] : [textAt(line, [start, opener === "." ? (ends[index + 2] ?? end) : end])];
    }),
  );
}

function keywordArgumentsIn(line: Statement): string[] {
  return [...bracketPairs(line.tokens)]
    .flatMap(([open, close]) => itemsIn(line.tokens, open, close))
    .filter(([from]) => line.tokens[from + 1]?.text === "=")
    .map((span) => textAt(line, span));
}

function valuesIn(line: Statement): string[] {
  const value = valueSpan(line.tokens);
  if (!value) return [];
  return [...new Set([value, ...partsOf(line.tokens, value, /^(and|or)$/)].map((span) => textAt(line, span)))];
}

function statementsIn(line: Statement): string[] {
  const [only, ...others] = line.body;
  if (!only) return [spell(line.tokens)];
  if (!/^(el)?if /.test(line.key) || others.length > 0 || only.body.length > 0) return [];
  return [`${spell(line.tokens).replace(/^el/, "")}\n${spell(only.tokens)}`];
}

/** The vocabulary of each of the student's top-level functions and classes, and of the rest as "". */
export function vocabulariesOf(code: string, donors: readonly string[]): (scope: string) => Vocabulary {
  const own = outline(code);
  const translated = donors.flatMap((donor) => inOwnVariables(outline(donor), own));
  const defined = own.map(definedName).filter(Boolean);
  return (scope) => {
    const linesOf = (top: Statement[]): Statement[] => flatten(top.filter((line) => definedName(line) === scope));
    const ours = linesOf(own);
    const variables = [...new Set(ours.flatMap(boundNames))];
    const theirs = linesOf(translated).filter((line) => !definedName(line));
    const foreign = new Set(linesOf(translated).flatMap(boundNames));
    for (const name of ours.flatMap(({ tokens }) => tokens)) foreign.delete(name.text);
    const fits = (text: string): boolean =>
      /\blambda\b/.test(text) || !text.split(/\W+/).some((word) => foreign.has(word));
    const both = [...ours.filter((line) => !definedName(line)), ...theirs];
    const some = (lines: Statement[], piecesIn: (line: Statement) => string[], count: number): string[] =>
      commonest(lines.flatMap(piecesIn).filter(fits), count);
    const literalsIn = ({ tokens }: Statement): string[] =>
      tokens.filter(({ kind }) => kind === "number" || kind === "string").map((token) => keyOf([token]));
    return {
      parameters: scope && ours[0] ? boundNames(ours[0]) : [],
      variables,
      functions: [...new Set([...defined, ...some(both, (line) => calledIn(line, false), 8)])],
      methods: some(both, (line) => calledIn(line, true), 6),
      suffixes: some(both, suffixesIn, 6),
      keywordArguments: some(both, keywordArgumentsIn, 4),
      literals: some(both, literalsIn, 6),
      conditions: some(theirs.filter(isCondition), valuesIn, 12),
      values: some(both, (line) => (isCondition(line) ? [] : valuesIn(line)), 12),
      statements: some(theirs, statementsIn, 14).map((text) => text.split("\n")),
    };
  };
}
