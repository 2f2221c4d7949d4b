import { diffArrays } from "diff";
import { unixLines } from "../../core/text.ts";
import { tokenize } from "../../python/program.ts";

export interface ColouredToken {
  text: string;
  kind: "comment" | "string" | "number" | "keyword" | "call" | "plain";
  /** Whether it is what differs in a line that was edited. */
  isChanged: boolean;
}

export interface CodeLine {
  change: "same" | "added" | "removed";
  /** In the new program or, for a removed line, the old one. */
  number: number;
  tokens: ColouredToken[];
}

/** Beyond this many edits, two texts are shown as wholly different. */
const MOST_EDITS = 500;

/** The lexer's tokens, and the comments and white space between them. */
function* piecesOf(code: string): Generator<Pick<ColouredToken, "text" | "kind">> {
  function* gap(from: number, to: number): ReturnType<typeof piecesOf> {
    for (const text of code.slice(from, to).split(/(#.*)/)) yield { text, kind: text[0] === "#" ? "comment" : "plain" };
  }
  let from = 0;
  for (const { kind, text, start, end } of tokenize(code)) {
    yield* gap(from, start);
    const isCall = kind === "name" && code[end] === "(";
    yield { text, kind: kind === "name" || kind === "operator" ? (isCall ? "call" : "plain") : kind };
    from = end;
  }
  yield* gap(from, code.length);
}

/** A Python program's lines, cut into tokens to colour. */
export function listing(program: string): CodeLine[] {
  const lines: ColouredToken[][] = [[]];
  for (const { kind, text: whole } of piecesOf(unixLines(program).replace(/\n$/, ""))) {
    for (const [index, text] of whole.split("\n").entries()) {
      if (index > 0) lines.push([]);
      if (text !== "") lines.at(-1)?.push({ text, kind, isChanged: false });
    }
  }
  return lines.map((tokens, index) => ({ change: "same", number: index + 1, tokens }));
}

/** What is only in the first, and what is only in the second, run by run, with what they share after it. */
function runsOf<Item>(
  before: Item[],
  after: Item[],
  keyOf: (item: Item) => string,
): { removed: Item[]; added: Item[]; same: Item[] }[] {
  const parts = diffArrays(before.map(keyOf), after.map(keyOf), { maxEditLength: MOST_EDITS });
  if (!parts) return [{ removed: before, added: after, same: [] }];
  const [old, next] = [[...before], [...after]];
  const runs: ReturnType<typeof runsOf<Item>> = [];
  for (const { added, removed, count } of parts) {
    if (runs.at(-1)?.same.length !== 0) runs.push({ removed: [], added: [], same: [] });
    const run = runs.at(-1) as (typeof runs)[number];
    const [fromOld, fromNext] = [added ? [] : old.splice(0, count), removed ? [] : next.splice(0, count)];
    if (removed) run.removed = fromOld;
    else run[added ? "added" : "same"] = fromNext;
  }
  return runs;
}

/** The whole of `after`, with the lines of `before` that it lost. */
export function difference(before: string, after: string): CodeLine[] {
  const textOf = ({ tokens }: CodeLine): string => tokens.map(({ text }) => text).join("");
  return runsOf(listing(before), listing(after), textOf).flatMap(({ removed, added, same }) => {
    if (removed.length === added.length) {
      const edits = removed.flatMap((line, at) => runsOf(line.tokens, added[at]?.tokens ?? [], ({ text }) => text));
      for (const token of edits.flatMap((edit) => [...edit.removed, ...edit.added])) token.isChanged = true;
    }
    return [
      ...removed.map((line): CodeLine => ({ ...line, change: "removed" })),
      ...added.map((line): CodeLine => ({ ...line, change: "added" })),
      ...same,
    ];
  });
}
