// Finds Python in a sentence by Python's grammar and the program's names alone, so the prose may be in any language.

import { CLOSER_OF } from "../program.ts";

export interface Stretch {
  start: number;
  end: number;
  /** Set apart from the prose: by backticks, by quotation marks, or by being in another script. */
  isMarked: boolean;
}

interface Lexeme {
  text: string;
  kind: "string" | "number" | "name" | "foreign" | "sign";
  start: number;
  end: number;
}

export const BUILT_INS = new Set(
  (
    "abs all any bin bool chr dict divmod enumerate filter float input int isinstance len list map math max min ord " +
    "pow print range repr reversed round set sorted str sum tuple type zip True False None"
  ).split(" "),
);

const LATIN = String.raw`[\p{Script=Latin}_][\p{Script=Latin}\p{M}\d_]*`;
const QUOTATION = String.raw`(?<![\p{Script=Latin}\d])(?:f?"[^"\n]*"|f?'[^'\n]*'|“[^”\n]*”|‘[^’\n]*’|«[^»\n]*»|„[^“\n]*“|「[^」\n]*」)`;
const LEXEME = new RegExp(
  String.raw`(${QUOTATION})|(\d+(?:\.\d+)?)|(${LATIN})|((?:(?!\p{Script=Latin})[\p{L}\p{M}])+)|->|\*\*=?|//=?|[-+*/%<>=!]=|\n|\S`,
  "gu",
);
const OPERATOR = /^(?:(?:[-+*/%<>=]|\*\*|\/\/)=?|!=|[&|^≤≥≠×−])$/;
const PREFIX = /^(?:-|not|return|if|elif|while|for|del|lambda)$/;
/** These join code, but they may also be the sentence's own. */
const LOOSE_JOINT = /^(?:and|or|in|is|if|else|for|[,:;])$/;
const WHOLE_STATEMENT = /^(?:break|continue)$/;
const MAX_LEXEMES = 120;
const MAX_CLAUSES = 5;

function lexemesOf(text: string, offset: number): Lexeme[] {
  return [...text.matchAll(LEXEME)].map(({ 0: found, 1: string, 2: number, 3: name, 4: foreign, index }) => ({
    text: found,
    kind: string ? "string" : number ? "number" : name ? "name" : foreign ? "foreign" : "sign",
    start: offset + index,
    end: offset + index + found.length,
  }));
}

function readerOf(lexemes: Lexeme[], names: Set<string>): (from: number) => [from: number, to: number][] {
  const textAt = (at: number): string => lexemes[at]?.text ?? "";
  const isAttached = (at: number): boolean => lexemes[at - 1]?.end === lexemes[at]?.start;
  const isKnown = (at: number): boolean => names.has(textAt(at)) || BUILT_INS.has(textAt(at));
  const isWord = (at: number): boolean =>
    lexemes[at]?.kind === "name" && !PREFIX.test(textAt(at)) && !LOOSE_JOINT.test(textAt(at));

  /** Past the bracket that closes the one at `open`. Two words in a row make it an aside, and not code. */
  function groupEnd(open: number): number {
    let depth = 0;
    for (let at = open; at < Math.min(lexemes.length, open + MAX_LEXEMES); at++) {
      if ((lexemes[at]?.kind === "foreign" && !isKnown(at)) || (isWord(at) && isWord(at + 1))) break;
      if (CLOSER_OF.has(textAt(at))) depth++;
      else if (/^[)\]}]$/.test(textAt(at)) && --depth === 0) return at + 1;
    }
    return -1;
  }

  function atomEnd(at: number): number {
    const kind = lexemes[at]?.kind;
    if (CLOSER_OF.has(textAt(at))) return groupEnd(at);
    const isBound = textAt(at + 1) === "=" || (textAt(at - 1) === "for" && /^(?:in|,)$/.test(textAt(at + 1)));
    if (isWord(at) && isBound) names.add(textAt(at));
    const isCalled = isWord(at) && textAt(at + 1) === "(" && isAttached(at + 1);
    return kind === "number" || kind === "string" || isKnown(at) || isCalled ? at + 1 : -1;
  }

  function operandEnd(from: number): number {
    let at = from;
    if (textAt(at) === "else" && textAt(at + 1) === ":") at += 2;
    if (WHOLE_STATEMENT.test(textAt(at))) return at + 1;
    while (PREFIX.test(textAt(at))) at++;
    if (textAt(at) === "in" && textAt(at - 1) === "not") at++;
    at = atomEnd(at);
    while (at > 0 && isAttached(at)) {
      const isAttribute = textAt(at) === "." && isAttached(at + 1) && /^[a-z_]/.test(textAt(at + 1));
      const next = isAttribute ? at + 2 : /^[([]$/.test(textAt(at)) ? groupEnd(at) : -1;
      if (next < 0) break;
      at = next;
    }
    return at;
  }

  /** The clauses of the longest code that starts here, which loose joints part. */
  return (from) => {
    const clauses: [number, number][] = [];
    const isTail = OPERATOR.test(textAt(from)) && textAt(from) !== "-";
    let [start, at] = [from, from + Number(isTail)];
    for (let end = operandEnd(at); end > 0 && end - from < MAX_LEXEMES; end = operandEnd(at)) {
      if (clauses.at(-1)?.[0] === start) clauses.pop();
      clauses.push([start, end]);
      const isNegated = textAt(end) === "not" && textAt(end + 1) === "in";
      if (LOOSE_JOINT.test(textAt(end))) start = end + 1;
      else if (!OPERATOR.test(textAt(end)) && !isNegated) break;
      at = isNegated ? end : end + 1;
    }
    return clauses;
  };
}

/** Where the sentence may have taken over at a loose joint, each reading is given, the longest first. */
function readingsOf(clauses: [number, number][]): [number, number][] {
  const few = clauses.slice(0, MAX_CLAUSES);
  const whole: [number, number] = [clauses[0]?.[0] ?? 0, clauses.at(-1)?.[1] ?? 0];
  const parts = few.flatMap(([from], first) => few.slice(first).map(([, to]): [number, number] => [from, to]));
  return [
    whole,
    ...parts.filter(([from, to]) => to - from < whole[1] - whole[0]).sort((a, b) => b[1] - b[0] - a[1] + a[0]),
  ];
}

/** The stretches of prose that read as Python, down to a lone name, number or operator. `names` are the program's. */
export function bareCode(prose: string, names: ReadonlySet<string>, offset = 0): Stretch[] {
  const lexemes = lexemesOf(prose, offset);
  const clausesAt = readerOf(lexemes, new Set(names));
  const found: Stretch[] = [];
  const add = (from: number, to: number): void => {
    const isMarked = lexemes[from - 1]?.kind === "foreign" || lexemes[to]?.kind === "foreign";
    found.push({ start: lexemes[from]?.start ?? 0, end: lexemes[to - 1]?.end ?? 0, isMarked });
  };
  for (let at = 0; at < lexemes.length; at++) {
    const { kind, text, start, end } = lexemes[at] as Lexeme;
    const clauses = clausesAt(at);
    if (kind === "string" && (clauses[0]?.[1] ?? 0) <= at + 1) {
      const inner = text.slice(1, -1);
      const within = bareCode(inner, names, start + 1);
      const isCode = within[0] && within[0].end - within[0].start >= inner.trim().replace(/[:.]$/, "").length;
      found.push(
        ...(isCode ? [{ ...(within[0] as Stretch), isMarked: true }] : within.filter((s) => s.end - s.start > 4)),
      );
    } else if (clauses.length > 0) {
      for (const [from, to] of readingsOf(clauses)) add(from, to);
      if (/^(?:not|for|del)$/.test(text)) add(at + 1, clauses[0]?.[1] as number);
      at = (clauses.at(-1)?.[1] as number) - 1;
    } else if (/^(?:and|or|if|elif|in|is|while)$/.test(text)) add(at, at + 1);
    else if (OPERATOR.test(text)) {
      const [before, after] = [prose[start - offset - 1] ?? " ", prose[end - offset] ?? " "];
      if (!/[\p{Script=Latin}\d\n]/u.test(before) && !/\p{Script=Latin}/u.test(after) && text !== "-") add(at, at + 1);
    }
  }
  return found;
}
