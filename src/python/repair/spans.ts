import { bracketPairs, CLOSER_OF, type Token } from "../program.ts";

/** A run of one line's tokens: `from` up to `to`. */
export type TokenSpan = [from: number, to: number];

/** The parts of `from` up to `to` that lie between separators, outside any bracket. */
export function partsOf(tokens: readonly Token[], [from, to]: TokenSpan, separator: RegExp): TokenSpan[] {
  const parts: TokenSpan[] = [];
  let [start, depth] = [from, 0];
  for (let index = from; index < to; index++) {
    const { text } = tokens[index] as Token;
    if (CLOSER_OF.has(text)) depth++;
    else if (/^[)\]}]$/.test(text)) depth--;
    else if (depth === 0 && separator.test(text)) {
      parts.push([start, index]);
      start = index + 1;
    }
  }
  return [...parts, [start, to] as TokenSpan].filter(([first, end]) => first < end);
}

/** The arguments or elements between two brackets. */
export function itemsIn(tokens: readonly Token[], open: number, close: number): TokenSpan[] {
  return partsOf(tokens, [open + 1, close], /^,$/);
}

export function endsValue(token: Token | undefined): boolean {
  return token !== undefined && (!/operator|keyword/.test(token.kind) || /^([)\]}]|True|False|None)$/.test(token.text));
}

/** A value with what follows it: for `rows[0].pop()`, the ends of `rows`, `[0]`, `.pop` and `()`. */
export interface Operand {
  from: number;
  ends: number[];
}

export function operandsOf(tokens: readonly Token[]): Operand[] {
  const pairs = bracketPairs(tokens);
  return tokens.flatMap((token, from) => {
    const previous = tokens[from - 1];
    const isAtom = pairs.has(from) ? !endsValue(previous) : endsValue(token) && token.kind !== "operator";
    if (!isAtom || previous?.text === ".") return [];
    const ends = [(pairs.get(from) ?? from) + 1];
    for (let end = ends[0] as number; tokens[end]?.text === "." || pairs.has(end); ends.push(end)) {
      end = Math.min((pairs.get(end) ?? end + 1) + 1, tokens.length);
    }
    return [{ from, ends }];
  });
}

export const ASSIGNS = /^(\*\*|\/\/|<<|>>|[-+*/%&|^])?=$/;

/** What a line works out: its condition, the value that it returns or assigns, or what it loops over. */
export function valueSpan(tokens: readonly Token[]): TokenSpan | null {
  const first = tokens[0]?.text ?? "";
  const end = tokens.length - Number(tokens.at(-1)?.text === ":");
  if (/^(if|elif|while|return)$/.test(first)) return [1, end];
  const parts = partsOf(tokens, [0, end], first === "for" ? /^in$/ : ASSIGNS);
  return parts.length > 1 && first !== "def" ? [(parts[1] as TokenSpan)[0], end] : null;
}
