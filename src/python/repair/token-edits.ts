/** Small edits within one line, of the kinds that undo a beginner's slips. */

import { type Statement, spell } from "../outline.ts";
import { bracketPairs, extentOf, type Token } from "../program.ts";
import type { Splice } from "../splice.ts";
import { ASSIGNS, endsValue, itemsIn, operandsOf, partsOf, type TokenSpan, valueSpan } from "./spans.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** `rank` orders the search, the likeliest first. It is about the tokens that the edit touches. */
export interface SmallEdit {
  splices: Splice[];
  rank: number;
}

const COMPARISONS = ["<=", "<", ">=", ">", "==", "!="];

/** A token may be mistaken for another of its family. */
const FAMILIES = [
  COMPARISONS.join(" "),
  "+ - * // / %",
  "= += -= *=",
  "== is in",
  "and or",
  "True False",
  "break continue",
  "if elif while",
  "min max",
  "any all",
  "append extend",
  "remove pop",
  "sort sorted",
  "reverse reversed",
  "int float",
  "list tuple",
  "upper lower",
].map((family) => family.split(" "));

export const EMPTY_VALUES = ["0", "[]", "False", "True", "1", '""', "None"];
const WRAPPERS = ["len(_)", "list(_)", "[_]", "(_,)", "range(_)", "range(len(_))", "int(_)", "str(_)"];
const SUFFIXES = [" + 1", " - 1", "[0]", "[1]", "[:]", "()"];

const textAt = ({ tokens }: Statement, span: TokenSpan): string => spell(tokens.slice(...span));

function replacing({ tokens }: Statement, span: TokenSpan, insert: string, rank: number): SmallEdit {
  const [start, end] = extentOf(tokens.slice(...span));
  return { splices: [{ kind: "tokens", start, end, insert }], rank };
}

function alternativesTo({ tokens }: Statement, index: number, words: Vocabulary): string[] {
  const { kind, text } = tokens[index] as Token;
  const family = FAMILIES.filter((members) => members.includes(text)).flat();
  if (kind === "number") {
    const near = /^\d{1,9}$/.test(text) ? [Number(text) + 1, Number(text) - 1].map(String) : [];
    return [
      ...near,
      "0",
      "1",
      ...(tokens[index - 1]?.text === "[" || tokens[index - 1]?.text === "=" ? ["-1"] : []),
      ...words.literals,
      ...words.variables,
    ];
  }
  if (text === "=" && /^(if|elif|while|return)$/.test(tokens[0]?.text ?? "")) return ["=="];
  if (text === "==" && tokens[0]?.kind === "name") return ["=", ...family];
  // The edge case is likelier wrong than the direction, and either is likelier than both.
  if (/^[<>]=?$/.test(text)) {
    const mirrored = (text[0] === "<" ? ">" : "<") + text.slice(1);
    return [text.length > 1 ? text.slice(0, 1) : `${text}=`, mirrored, ...family];
  }
  if (kind === "string") return words.literals;
  if (kind !== "name") return text === "in" ? ["not in", "=="] : family;
  if (tokens[index - 1]?.text === ".") return [...family, ...words.methods];
  if (tokens[index + 1]?.text === "(") return [...family, ...words.functions];
  const capitalized = text.replace(/^(true|false|none)$/, (word) => word[0]?.toUpperCase() + word.slice(1));
  return [capitalized, ...words.variables, "0"];
}

function replacedTokens(line: Statement, words: Vocabulary): SmallEdit[] {
  return line.tokens.flatMap(({ text }, index) =>
    alternativesTo(line, index, words)
      .filter((other) => other !== text)
      .map((other) => replacing(line, [index, index + 1], other, COMPARISONS.includes(text) ? 0.5 : 1)),
  );
}

/** `>= 2` to `!= 1`: a comparison and its number are one thought. */
function changedBounds(line: Statement): SmallEdit[] {
  return line.tokens.flatMap(({ text }, index) => {
    const bound = line.tokens[index + 1]?.text ?? "";
    if (!COMPARISONS.includes(text) || !/^\d{1,9}$/.test(bound)) return [];
    return [Number(bound) - 1, Number(bound) + 1].flatMap((other) =>
      COMPARISONS.map((comparison) => replacing(line, [index, index + 2], `${comparison} ${other}`, 2)),
    );
  });
}

/** A value is wrapped, unwrapped, extended or cut short. */
function changedOperands(line: Statement, words: Vocabulary): SmallEdit[] {
  const [target] = partsOf(line.tokens, [0, line.tokens.length], /^(=|in)$/);
  const isBound = (from: number): boolean => valueSpan(line.tokens) !== null && from === Number(/^for /.test(line.key));
  return operandsOf(line.tokens).flatMap(({ from, ends }) => {
    const whole: TokenSpan = [from, ends.at(-1) as number];
    const text = textAt(line, whole);
    const put = (insert: string, rank: number): SmallEdit => replacing(line, whole, insert, rank);
    const shorter = ends.slice(1).map((end, index) => replacing(line, [ends[index] as number, end], "", 1.5));
    if (isBound(from) && whole[1] <= (target?.[1] ?? 0)) return shorter;
    if (ends.length === 1 && /number|keyword/.test(line.tokens[from]?.kind ?? "")) return [];
    const inner = [...bracketPairs(line.tokens)]
      .filter(([open, close]) => open >= from && close === whole[1] - 1)
      .flatMap(([open, close]) => itemsIn(line.tokens, open, close));
    const indexed = ends.length === 1 ? words.parameters.map((name) => `${name}[${text}]`) : [];
    return [
      ...shorter,
      ...inner.map((span) => put(textAt(line, span), 1.5)),
      ...[...SUFFIXES, ...words.suffixes].map((suffix) => put(text + suffix, 3)),
      ...WRAPPERS.map((wrapper) => put(wrapper.split("_").join(text), 3.5)),
      ...indexed.map((insert) => put(insert, 3.5)),
      ...(whole[1] - from > 1 ? words.variables.map((name) => put(name, 3)) : []),
    ];
  });
}

/** An operand goes with its operator, or changes places with its neighbour. */
function changedLists(line: Statement): SmallEdit[] {
  const { tokens } = line;
  const insides = [...bracketPairs(tokens)].map(([open, close]): TokenSpan => [open + 1, close]);
  const value = valueSpan(tokens);
  const clauses = value ? partsOf(tokens, value, /^(and|or)$/) : [];
  const levels = [/^,$/, /^:$/, /^(and|or)$/, /^([<>]=?|[=!]=)$/, /^[-+]$/, /^(\*|\/\/?|%)$/];
  const partings = (span: TokenSpan, level: number): TokenSpan[][] => {
    const parts = levels[level] ? partsOf(tokens, span, levels[level]) : [];
    return [parts, ...parts.flatMap((part) => partings(part, level + 1))];
  };
  const lists = [...insides, ...(value ? [value] : [])].flatMap((span) => partings(span, 0));
  return [
    ...lists.flatMap((parts) =>
      parts.slice(1).flatMap((right, index) => {
        const left = parts[index] as TokenSpan;
        const both: TokenSpan = [left[0], right[1]];
        const swapped = [replacing(line, left, textAt(line, right), 2), replacing(line, right, textAt(line, left), 2)];
        const isOffByOne = /^[-+] ?1$/.test(textAt(line, [left[1], right[1]]));
        return [
          replacing(line, both, textAt(line, left), isOffByOne ? 0.5 : 2),
          replacing(line, both, textAt(line, right), 2),
          { splices: swapped.flatMap(({ splices }) => splices), rank: 2 },
        ];
      }),
    ),
    // `not 1` passes for 0, and `not []` for True.
    ...clauses
      .filter((clause) => tokens.slice(...clause).some(({ kind }) => kind === "name"))
      .map((clause) => replacing(line, clause, `not ${textAt(line, clause)}`, 2)),
    ...tokens.flatMap(({ text }, index) =>
      /^(not|-)$/.test(text) && tokens[index + 1]
        ? [replacing(line, [index, index + 2], textAt(line, [index + 1, index + 2]), 1)]
        : [],
    ),
  ];
}

/** The other kind of bracket, or one more argument. */
function changedBrackets(line: Statement, words: Vocabulary): SmallEdit[] {
  return [...bracketPairs(line.tokens)].flatMap(([open, close]) => {
    const inside = textAt(line, [open + 1, close]);
    const put = (insert: string, rank: number): SmallEdit => replacing(line, [open, close + 1], insert, rank);
    if (line.tokens[open]?.text !== "(") return [put(`(${inside})`, 2)];
    const square = put(`[${inside.replace(/,$/, "")}]`, 2);
    if (!endsValue(line.tokens[open - 1])) return [square, put(`(${inside},)`, 1)];
    const order = /^sort(ed)?$/.test(line.tokens[open - 1]?.text ?? "") ? ["reverse=True"] : [];
    const added = [...words.keywordArguments, ...order, ...words.variables].map((argument) =>
      replacing(line, [close, close + 1], `${inside ? ", " : ""}${argument})`, 3),
    );
    return [square, ...added];
  });
}

/** Ways to ask whether a parameter is empty, which is the case that beginners most often forget. */
export const emptinessTests = ({ parameters }: Vocabulary): string[] => parameters.map((name) => `not ${name}`);

/** The line's condition or value gives way to another, or gains a clause. */
function changedValue(line: Statement, words: Vocabulary): SmallEdit[] {
  const value = valueSpan(line.tokens);
  if (!value || value[0] >= value[1]) return [];
  const text = textAt(line, value);
  const put = (insert: string, rank: number): SmallEdit => replacing(line, value, insert, rank);
  if (!/^(if|elif|while) /.test(line.key)) {
    const sorted = /^(\w+)\.(sort|reverse)\((.*)\)$/.exec(text);
    const copy = sorted?.[2] === "sort" ? `sorted(${[sorted[1], sorted[3]].filter(Boolean).join(", ")})` : null;
    return [
      ...(sorted ? [put(copy ?? `${sorted[1]}[::-1]`, 3)] : []),
      ...[...EMPTY_VALUES, ...words.variables].map((other) => put(other, 2.5)),
      ...words.values.map((other) => put(other, 4)),
    ];
  }
  const others = [...emptinessTests(words), ...words.conditions];
  return [
    ...partsOf(line.tokens, value, /^(and|or)$/).flatMap((clause) =>
      others.map((other, index) => replacing(line, clause, other, index < words.parameters.length ? 2.5 : 4.5)),
    ),
    ...(line.tokens[0]?.text === "elif" ? [replacing(line, [0, value[1]], "else", 1)] : []),
    ...emptinessTests(words).map((other) => put(`${other} or ${text}`, 3)),
    ...words.parameters.map((name) => put(`${name} and ${text}`, 3)),
    ...words.conditions.slice(0, 6).flatMap((other) => [put(`${other} or ${text}`, 6), put(`${text} and ${other}`, 6)]),
  ];
}

/** What becomes of the line's result: it is returned, kept or dropped. */
function changedUse(line: Statement, words: Vocabulary): SmallEdit[] {
  const { tokens, key, indent } = line;
  const whole: TokenSpan = [0, tokens.length];
  const text = textAt(line, whole);
  const put = (insert: string, rank: number): SmallEdit => replacing(line, whole, insert, rank);
  if (/^(def|if|elif|else|for|while|try|except|with|class)\b/.test(key)) {
    return key.endsWith(":") ? [] : [put(`${text}:`, 1), put(`${text}):`, 1)];
  }
  const closed = (key.match(/[([]/g)?.length ?? 0) > bracketPairs(tokens).size ? [`${text})`, `${text}]`] : [];
  const value = valueSpan(tokens);
  const result = value ? textAt(line, value) : text.replace(/^print\s*\((.*)\)$/, "$1");
  const receiver = /^(\w+)\.\w+\(.*\)$/.exec(result)?.[1];
  const edits = closed.map((insert) => put(insert, 1));
  if (tokens[0]?.text === "return") {
    const returned = result ? [] : [...words.variables, ...EMPTY_VALUES, ...words.values];
    return [
      ...edits,
      ...returned.map((other) => put(`return ${other}`, 2)),
      ...(result ? [put(result, 1)] : []),
      ...(receiver ? [put(`${result}\n${indent}return ${receiver}`, 2)] : []),
      ...["break", "continue"].map((word) => put(word, 2.5)),
    ];
  }
  if (tokens[0]?.kind === "keyword") return edits;
  const grown = tokens[1] && ASSIGNS.test(tokens[1].text) ? [put(`${tokens[0]?.text}.append(${result})`, 4)] : [];
  const kept = value ? [put(result, 1)] : words.variables.map((name) => put(`${name} = ${text}`, 2));
  return [...edits, ...kept, ...grown, put(`return ${result}`, 1.5)];
}

export function tokenEdits(line: Statement, words: Vocabulary): SmallEdit[] {
  if (/^(def|class|import|from) /.test(line.key)) return [...changedUse(line, words), ...replacedTokens(line, words)];
  return [
    replacedTokens,
    changedBounds,
    changedUse,
    changedLists,
    changedBrackets,
    changedValue,
    changedOperands,
  ].flatMap((edits) => edits(line, words));
}
