import { similarity } from "./align.ts";
import type { Change } from "./changes.ts";
import { bracketPairs, CLOSER_OF, extentOf, keyOf, namesOf, type Program } from "./program.ts";

/** Changes that are made, or left out, as one. In the order of the program. */
export type ChangeGroup = Change[];
type Related = (earlier: Change, later: Change) => boolean;

export function joined(groups: readonly ChangeGroup[]): ChangeGroup {
  return groups.flat().sort((a, b) => a.row - b.row || a.start - b.start);
}

function mergeWhere(groups: readonly ChangeGroup[], related: Related): ChangeGroup[] {
  const linked = (a: Change, b: Change): boolean => (joined([[a, b]])[0] === a ? related(a, b) : related(b, a));
  let merged: ChangeGroup[] = [];
  for (const group of groups) {
    const touched = merged.filter((other) => other.some((a) => group.some((b) => linked(a, b))));
    merged = [...merged.filter((other) => !touched.includes(other)), joined([...touched, group])];
  }
  return sorted(merged);
}

export function sorted(groups: readonly ChangeGroup[]): ChangeGroup[] {
  return groups.toSorted(([a], [b]) => (a && b ? a.row - b.row || a.start - b.start : 0));
}

const NEARLY_THE_SAME = 0.8;

const inOneLine: Related = (a, b) => a.row === b.row && a.kind === "tokens" && b.kind === "tokens";
const isWholeLine = ({ kind }: Change): boolean => kind === "add" || kind === "drop";

/** A statement that goes from one place to another, or two that change places. */
const moved: Related = (a, b) => {
  if (a.row === b.row || a.kind === "indent" || b.kind === "indent") return false;
  if (isWholeLine(a) && isWholeLine(b) && a.kind !== b.kind) {
    return similarity([...a.removed, ...a.added], [...b.removed, ...b.added]) >= NEARLY_THE_SAME;
  }
  const goes = (from: Change, to: Change): boolean => from.before !== undefined && from.before.key === to.after?.key;
  return isWholeLine(a) || isWholeLine(b) ? goes(a, b) || goes(b, a) : goes(a, b) && goes(b, a);
};

/** Operands that change places, with or without the commas and operators between them. */
const swapped: Related = (a, b) => {
  const operands = (tokens: Change["added"]): string => keyOf(tokens.filter(({ kind }) => kind !== "operator"));
  const [aOut, aIn, bOut, bIn] = [a.removed, a.added, b.removed, b.added].map(operands);
  if (!inOneLine(a, b)) return false;
  if (aOut || aIn) return aOut === bIn && aIn === bOut;
  return keyOf(a.removed) === keyOf(b.added) && keyOf(a.added) === keyOf(b.removed);
};

/** `values.sort()` to `sorted(values)`: a name leaves one place in the line for another. */
const nameMoves: Related = (a, b) => {
  const goes = (from: Change, to: Change): boolean =>
    from.removed.some(({ kind, key }) => kind === "name" && to.added.some((token) => token.key === key));
  return inOneLine(a, b) && (goes(a, b) || goes(b, a));
};

/** One operator, name or number for another, or a constant added or taken off: a slip that can stand alone. */
function isSlip({ removed, added }: Change): boolean {
  if (removed.length === 1 && added.length === 1) return true;
  return /^[-+*/]+ \d+$/.test(keyOf([...removed, ...added]));
}

const CLAUSE_BREAK = /^(?:[,:;]|[-+*/]*=|and|or|if|else|for)$/;

/** `seq == []` to `len(seq) == 0`, or `table[i, j]` to `row[j]`: one expression is reworded. */
const reworded: Related = (a, b) => {
  if (!inOneLine(a, b)) return false;
  const parting = a.before?.tokens.filter(({ start, end }) => start >= a.end && end <= b.start) ?? [];
  if (["[", "."].includes(keyOf(parting))) return true;
  return !(isSlip(a) && isSlip(b)) && !parting.some(({ text }) => CLAUSE_BREAK.test(text));
};

/** `[a, b, c, d]` to `[[a, b], [c, d]]`: a list, tuple or dictionary that is written out is one value. */
const inOneLiteral: Related = (a, b) => {
  const tokens = inOneLine(a, b) ? (a.before?.tokens ?? []) : [];
  return [...bracketPairs(tokens)].some(([open, close]) => {
    const lead = tokens[open - 1];
    const isCallOrIndex = lead?.kind === "name" || /^[)\]]$/.test(lead?.text ?? "");
    const inner = tokens.slice(open, close + 1);
    const [start, end] = extentOf(inner);
    return !isCallOrIndex && inner.some(({ text }) => text === ",") && start <= a.start && b.end <= end;
  });
};

/** A line that has the right tokens in the wrong order. */
const reordered: Related = (a, b) => inOneLine(a, b) && similarity(a.before?.tokens ?? [], a.after?.tokens ?? []) === 1;

/** A block that shifts as a whole, across lines that come or go inside it, and the header that does so with it. */
function reindented(changes: readonly Change[]): Related {
  const shift = ({ start, end, insert }: Change): number => Math.sign(insert.length - (end - start));
  const unpaired = new Set(changes.filter(isWholeLine).map(({ row }) => row));
  return (a, b) => {
    if (b.kind !== "indent" || b.row === a.row) return false;
    for (let row = a.row + 1; row < b.row; row++) if (!unpaired.has(row)) return false;
    if (a.kind === "indent") return shift(a) === shift(b);
    return isWholeLine(a) && ((a.before ?? a.after)?.key.endsWith(":") ?? false);
  };
}

function consistentRename(buggy: Program, correct: Program): Related {
  const [oldNames, newNames] = [namesOf(buggy), namesOf(correct)];
  const isInLoopOver: Related = ({ before: header, removed }, use) =>
    header?.tokens[0]?.text === "for" &&
    header.tokens[1] === removed[0] &&
    buggy.lines.every(({ start, depth }) => start <= header.start || start > use.start || depth > header.depth);
  return (a, b) => {
    const [from, to] = [keyOf(a.removed), keyOf(a.added)];
    if (from !== keyOf(b.removed) || to !== keyOf(b.added)) return false;
    const isGone = !newNames.has(from) || !oldNames.has(to);
    return oldNames.has(from) && newNames.has(to) && (isGone || isInLoopOver(a, b));
  };
}

/** The change that opens a bracket goes with the one that closes it. */
function bracketed(changes: readonly Change[]): Related {
  const partners: [Change, Change][] = [];
  for (const side of ["removed", "added"] as const) {
    const open: Change[] = [];
    for (const change of changes) {
      if (open[0]?.row !== change.row) open.length = 0;
      for (const { text } of change[side]) {
        if (CLOSER_OF.has(text)) open.push(change);
        else if (open.length > 0 && ")]}".includes(text)) partners.push([open.pop() as Change, change]);
      }
    }
  }
  return (a, b) => partners.some(([opener, closer]) => opener === a && closer === b);
}

/** Groups the changes that, by their text alone, only make sense together. */
export function groupChanges(changes: readonly Change[], buggy: Program, correct: Program): ChangeGroup[] {
  const rules = [
    moved,
    swapped,
    nameMoves,
    reworded,
    inOneLiteral,
    reordered,
    reindented(changes),
    consistentRename(buggy, correct),
    bracketed(changes),
  ];
  return mergeWhere(
    changes.map((change) => [change]),
    (a, b) => rules.some((rule) => rule(a, b)),
  );
}

/** Lines that are added, dropped or replaced side by side are one fix, once those that it doesn't need are left out. */
export function mergeNeighbours(groups: readonly ChangeGroup[]): ChangeGroup[] {
  const isReplaced = ({ before, after }: Change): boolean =>
    similarity(before?.tokens ?? [], after?.tokens ?? []) < 0.5;
  return mergeWhere(groups, (a, b) => {
    if (isWholeLine(a) && isWholeLine(b)) return a.end === b.start || b.row === a.row + 1;
    return (
      b.row <= a.row + 1 &&
      [a, b].every((change) => isReplaced(change) && change.removed.length + change.added.length > 2)
    );
  });
}

/** A wrong number, comparison or sum has many causes. A wrong name, keyword or punctuation mark has one. */
const HAS_MANY_CAUSES = /^(?:\d.*|[-+*/%<>]+|[<>!]=|True|False)$/;
const LINES_ALIKE = 0.6;

function isSameSlip(a: Change, b: Change | undefined): boolean {
  if (a.kind !== b?.kind || keyOf(a.removed) !== keyOf(b.removed) || keyOf(a.added) !== keyOf(b.added)) return false;
  if (isWholeLine(a)) return true;
  const alike = similarity(a.before?.tokens ?? [], b.before?.tokens ?? []) >= LINES_ALIKE;
  if (a.kind === "indent") return alike && a.insert.length - (a.end - a.start) === b.insert.length - (b.end - b.start);
  return alike || ![...a.removed, ...a.added].some(({ text }) => HAS_MANY_CAUSES.test(text));
}

/** One slip made in several places is one lesson, so its fixes become one. */
export function mergeRepeats(groups: readonly ChangeGroup[]): ChangeGroup[] {
  const lessons: ChangeGroup[][] = [];
  for (const group of groups) {
    const repeats = (other: ChangeGroup): boolean =>
      other.length === group.length && other.every((change, index) => isSameSlip(change, group[index]));
    const lesson = lessons.find((places) => places.some(repeats));
    if (lesson) lesson.push(group);
    else lessons.push([group]);
  }
  return lessons.map(joined);
}
