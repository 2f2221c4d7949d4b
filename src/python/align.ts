import { diffArrays } from "diff";
import type { Line, Token } from "./program.ts";

/** A line of one program and its counterpart in another. One is missing where a line was added or dropped. */
export type LinePair = [Line, Line] | [Line, undefined] | [undefined, Line];

/** The tokens `from` up to `to` of one line, which became `newFrom` up to `newTo` of another. */
export interface Hunk {
  from: number;
  to: number;
  newFrom: number;
  newTo: number;
}

/** Past this many pairs of lines, only equal lines are matched. */
const MAX_COMPARISONS = 40_000;
/** Past this many differing tokens, a line counts as replaced whole. */
const MAX_TOKEN_EDITS = 400;
const LEAST_SIMILARITY = 0.4;

/** The share of their tokens that two runs have in common, from 0 to 1. */
export function similarity(a: readonly Token[], b: readonly Token[]): number {
  const unused = new Map<string, number>();
  for (const { key } of a) unused.set(key, (unused.get(key) ?? 0) + 1);
  let shared = 0;
  for (const { key } of b) {
    const left = unused.get(key) ?? 0;
    if (left > 0) shared += 1;
    unused.set(key, left - 1);
  }
  return (2 * shared) / (a.length + b.length || 1);
}

const same = (a: Line | undefined, b: Line | undefined): boolean => a?.key === b?.key && a?.depth === b?.depth;

/** Squared, so that one equal line outweighs two that are only alike: a moved statement then stays whole. */
function pairScore(a: Line, b: Line): number {
  const alike = a.key === b.key ? 1.1 : similarity(a.tokens, b.tokens);
  const level = a.depth === b.depth ? 0.05 : 0;
  if (alike >= LEAST_SIMILARITY) return alike ** 2 + level;
  const opensBlock = ({ key }: Line): boolean => key.endsWith(":");
  return level > 0 && opensBlock(a) === opensBlock(b) ? 0.01 + alike / 10 : Number.NEGATIVE_INFINITY;
}

function alignByLikeness(a: Line[], b: Line[]): LinePair[] {
  const width = b.length + 1;
  const best = new Float64Array((a.length + 1) * width);
  const at = (i: number, j: number): number => best[i * width + j] as number;
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const paired = pairScore(a[i] as Line, b[j] as Line) + at(i + 1, j + 1);
      best[i * width + j] = Math.max(paired, at(i + 1, j), at(i, j + 1));
    }
  }
  const pairs: LinePair[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const [left, right] = [a[i], b[j]];
    if (left && right && at(i, j) === pairScore(left, right) + at(i + 1, j + 1)) {
      pairs.push([left, right]);
      i++;
      j++;
    } else if (left && (!right || at(i, j) === at(i + 1, j))) pairs.push([a[i++] as Line, undefined]);
    else pairs.push([undefined, b[j++] as Line]);
  }
  return pairs;
}

function alignLong(a: Line[], b: Line[]): LinePair[] {
  const keys = (lines: Line[]): string[] => lines.map(({ key }) => key);
  const pairs: LinePair[] = [];
  let [i, j] = [0, 0];
  for (const { from, to, newFrom, newTo } of hunksOf(keys(a), keys(b))) {
    while (i < from) pairs.push([a[i++] as Line, b[j++] as Line]);
    const [dropped, added] = [a.slice(from, to), b.slice(newFrom, newTo)];
    if (dropped.length * added.length <= MAX_COMPARISONS) pairs.push(...alignByLikeness(dropped, added));
    else pairs.push(...alignByLikeness(dropped, []), ...alignByLikeness([], added));
    [i, j] = [to, newTo];
  }
  while (i < a.length) pairs.push([a[i++] as Line, b[j++] as Line]);
  return pairs;
}

export function alignLines(a: Line[], b: Line[]): LinePair[] {
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && same(a[head], b[head])) head++;
  while (head + tail < shortest && same(a.at(-1 - tail), b.at(-1 - tail))) tail++;
  const [restA, restB] = [a.slice(head, a.length - tail), b.slice(head, b.length - tail)];
  return [
    ...a.slice(0, head).map((line, index): LinePair => [line, b[index] as Line]),
    ...(restA.length * restB.length <= MAX_COMPARISONS ? alignByLikeness : alignLong)(restA, restB),
    ...a.slice(a.length - tail).map((line, index): LinePair => [line, b[b.length - tail + index] as Line]),
  ];
}

function hunksOf(a: string[], b: string[]): Hunk[] {
  const parts = diffArrays(a, b, { maxEditLength: MAX_TOKEN_EDITS });
  if (!parts) return [{ from: 0, to: a.length, newFrom: 0, newTo: b.length }];
  const hunks: Hunk[] = [];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of parts) {
    const [from, newFrom] = [i, j];
    if (!added) i += count;
    if (!removed) j += count;
    if (!added && !removed) continue;
    const last = hunks.at(-1);
    if (last?.to === from && last.newTo === newFrom) Object.assign(last, { to: i, newTo: j });
    else hunks.push({ from, to: i, newFrom, newTo: j });
  }
  return hunks;
}

const weightOf = (hunks: Hunk[]): number =>
  hunks.reduce((sum, { from, to, newFrom, newTo }) => sum + Math.max(to - from, newTo - newFrom), 0);

/** Tokens replaced one for one, which a longest common subsequence can miss: `a < b` to `b < a`. */
function replacements(a: string[], b: string[]): Hunk[] {
  const marked = (keys: string[]): string[] => keys.map((key, index) => `${index} ${key}`);
  return hunksOf(marked(a), marked(b));
}

export function tokenHunks(before: Line, after: Line): Hunk[] {
  if (before.key === after.key) return [];
  const [a, b] = [before, after].map(({ tokens }) => tokens.map(({ key }) => key)) as [string[], string[]];
  const hunks = hunksOf(a, b);
  if (a.length !== b.length) return hunks;
  const inPlace = replacements(a, b);
  return weightOf(inPlace) <= weightOf(hunks) ? inPlace : hunks;
}
