import { type ChangeGroup, joined, mergeNeighbours, sorted } from "../python/change-groups.ts";
import { sizeOf } from "../python/changes.ts";
import type { TestResult } from "../sandbox/sandbox.ts";

/** Runs the buggy program with these changes made. Undefined when it passes. */
export type ChangeTrial = (made: readonly ChangeGroup[]) => Promise<TestResult | undefined>;

/** With more groups than this, pairs of them are too many to try. */
const MAX_FOR_PAIRS = 7;

const without = (groups: readonly ChangeGroup[], ...left: ChangeGroup[]): ChangeGroup[] =>
  groups.filter((g) => !left.includes(g));

/** Groups that the repair can do without, tried in ever smaller runs and then in pairs. */
function* dispensable(groups: readonly ChangeGroup[]): Generator<ChangeGroup[]> {
  for (let size = groups.length > 12 ? groups.length >> 1 : 1; size >= 1; size >>= 1) {
    for (let from = 0; from < groups.length; from += size) yield groups.slice(from, from + size);
  }
  if (groups.length > MAX_FOR_PAIRS) return;
  for (const [index, first] of groups.entries()) {
    for (const second of groups.slice(index + 1)) yield [first, second];
  }
}

async function keepNeeded(groups: ChangeGroup[], trial: ChangeTrial): Promise<ChangeGroup[]> {
  let kept = groups;
  for (const spare of dispensable(groups)) {
    const rest = without(kept, ...spare);
    if (rest.length > 0 && rest.length < kept.length && !(await trial(rest))) kept = rest;
  }
  return kept;
}

/** The name that a NameError is about. Every Python quotes it. */
function missingName({ message }: TestResult): string | undefined {
  return /^(?:NameError|UnboundLocalError)\b[^']*'([^']+)'/.exec(message)?.[1];
}

/** Finds the group that `group` can't be parted from: leaving it alone unfixed breaks what neither program breaks. */
async function partnerOf(
  group: ChangeGroup,
  groups: ChangeGroup[],
  trial: ChangeTrial,
  shared: Set<string>,
): Promise<ChangeGroup | undefined> {
  const alone = await trial(without(groups, group));
  if (alone?.verdict !== "syntax" && alone?.verdict !== "error") return undefined;
  const distance = (other: ChangeGroup): number =>
    Math.min(...other.flatMap((a) => group.map((b) => Math.abs(a.row - b.row))));
  const others = without(groups, group).sort((a, b) => distance(a) - distance(b));

  const name = missingName(alone);
  const mentions = (other: ChangeGroup): boolean =>
    other.some(({ added, removed }) => [...added, ...removed].some(({ text }) => text === name));
  if (name && !shared.has(name) && others.some(mentions)) return others.find(mentions);

  for (const other of others.slice(0, MAX_FOR_PAIRS)) {
    // One bug can hide another's exception, so an exception must come from either half to count.
    if (alone.verdict === "error" && (await trial(without(groups, other)))?.verdict !== "error") continue;
    const both = await trial(without(groups, group, other));
    if (both?.verdict !== alone.verdict && both?.verdict !== "syntax") return other;
  }
  return alone.verdict === "syntax" && (await trial([]))?.verdict !== "syntax" ? others[0] : undefined;
}

async function mergeInseparable(
  groups: ChangeGroup[],
  trial: ChangeTrial,
  shared: Set<string>,
): Promise<ChangeGroup[]> {
  for (const group of groups.length > 1 ? groups : []) {
    const partner = await partnerOf(group, groups, trial, shared);
    if (partner) {
      return mergeInseparable(sorted([...without(groups, group, partner), joined([group, partner])]), trial, shared);
    }
  }
  return groups;
}

/**
 * Given groups that together repair the program, returns its bugs: groups that still do so, and each of which fails
 * a test when it alone is left out. `shared` holds the names that both programs have.
 */
export async function separateBugs(
  groups: ChangeGroup[],
  trial: ChangeTrial,
  shared: Set<string>,
): Promise<ChangeGroup[]> {
  for (const group of groups.toSorted((a, b) => sizeOf(a) - sizeOf(b)).slice(0, 40)) {
    if (!(await trial([group]))) return [group];
  }
  for (let bugs = groups; ; ) {
    const needed = await keepNeeded(bugs, trial);
    const next = needed.length < bugs.length ? needed : await mergeInseparable(mergeNeighbours(bugs), trial, shared);
    if (next.length === bugs.length) return bugs;
    bugs = next;
  }
}
