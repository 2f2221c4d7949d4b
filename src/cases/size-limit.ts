import { groupBy } from "../core/splits.ts";
import { type Outcome, rejectedFor } from "../engine/task.ts";
import { readProgram } from "../python/program.ts";

/** Every check of every turn compares the two programs again, and no lesson covers this much. */
const MOST_DIFFERING_LINES = 1000;

function sharedCount(a: readonly string[], b: readonly string[]): number {
  const inB = groupBy(b, (line) => line);
  return a.filter((line) => inB.get(line)?.pop() !== undefined).length;
}

/** The rejection of a program that is too far from its correct one, or null. It runs nothing. */
export function tooDifferent(buggy: string, correct: string): Outcome<never> | null {
  const [ours, theirs] = [buggy, correct].map((code) => readProgram(code).lines.map(({ key }) => key)) as [
    string[],
    string[],
  ];
  const differing = Math.max(ours.length, theirs.length) - sharedCount(ours, theirs);
  if (differing <= MOST_DIFFERING_LINES) return null;
  const [found, limit] = [differing, MOST_DIFFERING_LINES].map((count) => count.toLocaleString("en-US"));
  const remedy = "Cut both down to the part that holds the bug.";
  return rejectedFor("size", `${found} lines differ between its two programs, and the limit is ${limit}. ${remedy}`);
}
