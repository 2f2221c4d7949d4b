import { alignLines, type Hunk, type LinePair, tokenHunks } from "./align.ts";
import { extentOf, indentUnit, type Line, type Program, type Token, textOf } from "./program.ts";
import type { Splice } from "./splice.ts";

/** One of the smallest differences between two programs, as a splice of the first. */
export interface Change extends Splice {
  removed: Token[];
  added: Token[];
  /** The line in the first program, and in the second. */
  before: Line | undefined;
  after: Line | undefined;
  /** The place of those lines in the alignment. */
  row: number;
}

/**
 * The indentation that each line of the second program would have in the first one's style, so that two spaces
 * against four is no difference. A block keeps the indentation that most of its lines already have.
 */
function targetIndents(pairs: LinePair[], unit: string): Map<Line, string> {
  const kept = pairs.filter((pair): pair is [Line | undefined, Line] & LinePair => pair[1] !== undefined);
  const blockIndent = (first: number, depth: number, outer: string): string => {
    const votes = new Map<string, number>();
    for (let index = first; (kept[index]?.[1].depth ?? -1) >= depth; index++) {
      const [old, line] = kept[index] as (typeof kept)[number];
      if (line.depth !== depth || !old || old.indent.length <= outer.length) continue;
      const usual = old.indent === outer + unit;
      if (usual || old.depth === depth) votes.set(old.indent, (votes.get(old.indent) ?? 0) + (usual ? 1.5 : 1));
    }
    return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0] ?? outer + unit;
  };
  const open = [""];
  return new Map(
    kept.map(([, line], index) => {
      open.length = Math.min(open.length, line.depth + 1);
      open[line.depth] ??= blockIndent(index, line.depth, open.at(-1) ?? "");
      return [line, open[line.depth] as string];
    }),
  );
}

/** What lies between the tokens on either side of `from` up to `to`. */
export function between({ tokens }: Line, from: number, to: number): [start: number, end: number] {
  const [first, last] = extentOf(tokens);
  return [tokens[from - 1]?.end ?? first, tokens[to]?.start ?? last];
}

function tokenSplice(a: Program, before: Line, b: Program, after: Line, hunk: Hunk): Splice {
  let [start, end] = between(before, hunk.from, hunk.to);
  let [remove, insert] = [a.text.slice(start, end), b.text.slice(...between(after, hunk.newFrom, hunk.newTo))];
  if (/\s$/.test(remove) && /\s$/.test(insert)) {
    [remove, insert] = [remove.trimEnd(), insert.trimEnd()];
    end = start + remove.length;
  }
  if (/^\s/.test(remove) && /^\s/.test(insert)) {
    insert = insert.trimStart();
    start = end - remove.trimStart().length;
  }
  return { kind: "tokens", start, end, insert };
}

/** The smallest edits that turn `a` into `b`, in order. Comments, docstrings, blank lines and spacing are none. */
export function changesBetween(a: Program, b: Program, pairs = alignLines(a.lines, b.lines)): Change[] {
  const indents = targetIndents(pairs, indentUnit(a));
  const changes: Change[] = [];
  let gap = a.lines[0]?.start ?? a.text.length;
  for (const [row, [before, after]] of pairs.entries()) {
    const note = (splice: Splice, removed: Token[], added: Token[]): void => {
      changes.push({ ...splice, removed, added, before, after, row });
    };
    const indent = (after && indents.get(after)) ?? "";
    if (!before) {
      const insert = `${indent}${textOf(b.text, after.tokens)}\n`;
      note({ kind: "add", start: gap, end: gap, insert }, [], after.tokens);
      continue;
    }
    const { start, end, tokens } = before;
    gap = end;
    if (!after) {
      note({ kind: "drop", start, end, insert: "" }, tokens, []);
      continue;
    }
    if (indent !== before.indent) note({ kind: "indent", start, end: extentOf(tokens)[0], insert: indent }, [], []);
    for (const hunk of tokenHunks(before, after)) {
      const [removed, added] = [tokens.slice(hunk.from, hunk.to), after.tokens.slice(hunk.newFrom, hunk.newTo)];
      note(tokenSplice(a, before, b, after, hunk), removed, added);
    }
  }
  return changes;
}

/** In tokens. A changed indentation counts as one. */
export function sizeOf(changes: readonly Change[]): number {
  return changes.reduce((sum, { removed, added }) => sum + (removed.length + added.length || 1), 0);
}
