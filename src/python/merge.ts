import { alignLines } from "./align.ts";
import { between, type Change, changesBetween } from "./changes.ts";
import { extentOf, indentUnit, type Line, lineAt, type Program } from "./program.ts";
import { type Splice, spliced } from "./splice.ts";

/** Whether a change of the student's is in the way of a splice of the same program. */
export function collides(change: Change, site: Splice): boolean {
  if (change.kind === "add" || site.kind === "add") {
    // A line in the very place of a missing one is an attempt at it, unless it only prints.
    return change.kind === site.kind && change.start === site.start && change.added[0]?.text !== "print";
  }
  if (change.kind === "drop") return change.start <= site.start && site.start < change.end;
  if (site.kind === "drop") return site.start <= change.start && change.start < site.end;
  if (change.kind !== site.kind) return false;
  const parted = change.before?.tokens.some(
    ({ start, end }) => start >= Math.min(change.end, site.end) && end <= Math.max(change.start, site.start),
  );
  const onItsLine = change.before !== undefined && change.before.start <= site.start && site.start < change.before.end;
  return onItsLine && !parted;
}

interface Merge {
  base: Program;
  student: Program;
  counterparts: Map<Line, Line>;
  own: Change[];
}

/** An indentation of the base in the student's style, going by the nearest line above that both have. */
function restyled({ base, student, counterparts }: Merge, indent: string, offset: number): string {
  const anchor = base.lines.findLast((line) => line.start < offset && counterparts.has(line));
  const [from, to] = [anchor?.indent ?? "", (anchor && counterparts.get(anchor)?.indent) ?? ""];
  const [baseUnit, unit] = [indentUnit(base), indentUnit(student)];
  if (from === to && baseUnit === unit) return indent;
  const width = to.length + Math.round(((indent.length - from.length) * unit.length) / baseUnit.length);
  return (unit[0] as string).repeat(Math.max(0, width));
}

function carryLines(merge: Merge, splice: Splice): Splice | undefined {
  const { base, student, counterparts } = merge;
  const above = base.lines.findLast((line) => line.end <= splice.start);
  const below = base.lines.find((line) => line.start >= splice.start);
  const afterAbove = above ? counterparts.get(above)?.end : (student.lines[0]?.start ?? 0);
  const start = afterAbove ?? (below && counterparts.get(below)?.start);
  if (start === undefined) return undefined;
  const insert = splice.insert.replace(/^[ \t]*(?=\S)/gm, (indent) => restyled(merge, indent, splice.start));
  return { kind: "add", start, end: start, insert };
}

function carryTokens({ base, own }: Merge, splice: Splice, line: Line, theirs: Line): Splice {
  const from = line.tokens.filter(({ end }) => end <= splice.start).length;
  const to = line.tokens.filter(({ start }) => start < splice.end).length;
  const shift = own
    .filter((change) => change.kind === "tokens" && change.before === line && change.start < splice.start)
    .reduce((sum, { added, removed }) => sum + added.length - removed.length, 0);
  const [left, right] = between(line, from, to);
  const [start, end] = between(theirs, from + shift, to + shift);
  const insert = base.text.slice(left, splice.start) + splice.insert + base.text.slice(splice.end, right);
  return { kind: "tokens", start, end, insert };
}

function carry(merge: Merge, splice: Splice): Splice | undefined {
  if (merge.own.some((change) => collides(change, splice))) return undefined;
  if (splice.kind === "add") return carryLines(merge, splice);
  const line = lineAt(merge.base, splice.start);
  const theirs = line && merge.counterparts.get(line);
  if (!line || !theirs) return undefined;
  if (splice.kind === "tokens") return carryTokens(merge, splice, line, theirs);
  if (splice.kind === "drop") return { ...splice, start: theirs.start, end: theirs.end };
  const insert = restyled(merge, splice.insert, splice.start);
  return { kind: "indent", start: theirs.start, end: extentOf(theirs.tokens)[0], insert };
}

/** A three-way merge: makes splices of `base` in the student's version of it. Null on a conflict. */
export function mergeInto(student: Program, base: Program, splices: readonly Splice[]): string | null {
  if (student.text === base.text) return spliced(base.text, splices);
  const pairs = alignLines(base.lines, student.lines);
  const counterparts = new Map(pairs.filter((pair): pair is [Line, Line] => pair.every(Boolean)));
  const merge = { base, student, counterparts, own: changesBetween(base, student, pairs) };
  const carried = splices.map((splice) => carry(merge, splice));
  return carried.every((splice) => splice !== undefined) ? spliced(student.text, carried) : null;
}
