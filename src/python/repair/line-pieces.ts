import { type Hunk, tokenHunks } from "../align.ts";
import { type SpacedToken, type Statement, spell } from "../outline.ts";
import type { Splice } from "../splice.ts";

/** The smallest part of a repair that can be kept or left out. `size` counts the tokens that it touches. */
export interface EditPiece {
  splices: Splice[];
  size: number;
}

/** Tokens of one role take the same spacing: `<` and `<=`, or a name and a number, but not `+=` and `.`. */
function roleOf(token: SpacedToken | undefined): string {
  if (token?.kind === "operator") return "()[]{}.,:".includes(token.text) ? token.text : "operator";
  return token?.kind === "keyword" ? "keyword" : token ? "value" : "";
}

/** At either end the student's spacing stays where like replaces like. Elsewhere it is the donor's. */
function spliceOf({ from, to, newFrom, newTo }: Hunk, own: SpacedToken[], theirs: SpacedToken[]): Splice {
  const [removed, added] = [own.slice(from, to), theirs.slice(newFrom, newTo)];
  const [before, after] = [own[from - 1], own[to]];
  const [first, last] = [removed[0], removed.at(-1)];
  const keepsLeft = first !== undefined && roleOf(first) === roleOf(added[0]);
  const keepsRight = last !== undefined && roleOf(last) === roleOf(added.at(-1));
  const left = before && !keepsLeft && added[0]?.spaced ? " " : "";
  const right = after && !keepsRight && (before || added[0]) && theirs[newTo]?.spaced ? " " : "";
  return {
    kind: "tokens",
    start: keepsLeft ? first.start : (before?.end ?? (own[0] as SpacedToken).start),
    end: keepsRight ? last.end : (after?.start ?? (own.at(-1) as SpacedToken).end),
    insert: left + spell(added) + right,
  };
}

function keepsBrackets(hunks: readonly Hunk[], own: SpacedToken[], theirs: SpacedToken[]): boolean {
  const removed = hunks.flatMap(({ from, to }) => own.slice(from, to));
  const added = hunks.flatMap(({ newFrom, newTo }) => theirs.slice(newFrom, newTo));
  const gain = (bracket: string | undefined): number =>
    added.filter(({ text }) => text === bracket).length - removed.filter(({ text }) => text === bracket).length;
  return ["()", "[]", "{}"].every((pair) => gain(pair[0]) === gain(pair[1]));
}

/** Half of a move, such as `a > b <= a` on the way from `b <= a` to `a > b`, may pass the tests but is nonsense. */
function movesAName(hunks: readonly Hunk[], own: SpacedToken[], theirs: SpacedToken[]): boolean {
  const gone = new Set(hunks.flatMap(({ from, to }) => own.slice(from, to)).map(({ text }) => text));
  const added = hunks.flatMap(({ newFrom, newTo }) => theirs.slice(newFrom, newTo));
  return added.some(({ kind, text }) => kind === "name" && gone.has(text));
}

/** Turns one line into another token by token, so that its spacing and its comment stay. */
export function linePieces(own: Statement, theirs: Statement): EditPiece[] {
  const groups: Hunk[][] = [];
  const hunks = tokenHunks(own, theirs);
  const isWhole = movesAName(hunks, own.tokens, theirs.tokens);
  for (const hunk of hunks) {
    const last = groups.at(-1);
    if (last && (isWhole || !keepsBrackets(last, own.tokens, theirs.tokens))) last.push(hunk);
    else groups.push([hunk]);
  }
  return groups.map((group) => ({
    splices: group.map((hunk) => spliceOf(hunk, own.tokens, theirs.tokens)),
    size: group.reduce((sum, { from, to, newFrom, newTo }) => sum + Math.max(to - from, newTo - newFrom), 0),
  }));
}
