import { uniqBy } from "es-toolkit/array";
import { type ChangeGroup, groupChanges } from "../change-groups.ts";
import { type Change, changesBetween } from "../changes.ts";
import { outline, type Statement, tokenCount } from "../outline.ts";
import { keyOf, readProgram } from "../program.ts";

/** The parts of a fix that can be kept or left out. */
export function partsOfFix(code: string, fixed: string): ChangeGroup[] {
  const [before, after] = [readProgram(code), readProgram(fixed)];
  return groupChanges(changesBetween(before, after), before, after);
}

/** What one more thing to explain costs, in tokens. */
const PART_COST = 3;

/** Losing what the student wrote costs as much as writing anew, but code that only moves costs little. */
export function costOfPart(part: ChangeGroup): number {
  const keys = (side: "added" | "removed"): string[] =>
    part.flatMap((change) => change[side].map(({ key }) => key)).filter((key) => !/^[)\]}]$/.test(key));
  const [gone, fresh] = [keys("removed"), [] as string[]];
  for (const key of keys("added")) {
    if (gone.includes(key)) gone.splice(gone.indexOf(key), 1);
    else fresh.push(key);
  }
  const sameEdit = ({ kind, removed, added }: Change): string => `${kind} ${keyOf(removed)} ${keyOf(added)}`;
  const places = new Set(uniqBy(part, sameEdit).map(({ row }) => row)).size;
  return PART_COST + places / 2 + Math.max(gone.length, fresh.length) * 0.6 + Math.min(gone.length, fresh.length) * 0.2;
}

const LOOP_ELSE_COST = 5;

/** What no teacher would leave behind: statements after a `return`, and an `else` that has slid onto a loop. */
function clutterIn(block: readonly Statement[]): number {
  const exit = block.findIndex(({ key }) => /^(return|break|continue|raise)\b/.test(key));
  return block.reduce((sum, line, index) => {
    if (exit >= 0 && index > exit) return sum + (line.key === "pass" ? 0 : 2 * PART_COST + tokenCount(line));
    const isLoopElse = line.key === "else :" && /^(for|while) /.test(block[index - 1]?.key ?? "");
    return sum + (isLoopElse ? LOOP_ELSE_COST : 0) + clutterIn(line.body);
  }, 0);
}

export function addedClutter(code: string, fixed: string): number {
  return Math.max(0, clutterIn(outline(fixed)) - clutterIn(outline(code)));
}

/** How much a reader would say that a fix changes. One wrong operator is a little over 4. */
export function fixSize(code: string, fixed: string): number {
  return partsOfFix(code, fixed).reduce((sum, part) => sum + costOfPart(part), addedClutter(code, fixed));
}
