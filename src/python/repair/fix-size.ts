import { uniqBy } from "es-toolkit/array";
import { type ChangeGroup, groupChanges } from "../change-groups.ts";
import { type Change, changesBetween } from "../changes.ts";
import { outline, type Statement, tokenCount } from "../outline.ts";
import { CLOSER_OF, keyOf, readProgram } from "../program.ts";

/** Grouping takes time in the square of the changes, and so many are a rewrite anyway. */
const MAX_GROUPED = 120;

/** The parts of a fix that can be kept or left out. */
export function partsOfFix(code: string, fixed: string): ChangeGroup[] {
  const [before, after] = [readProgram(code), readProgram(fixed)];
  const changes = changesBetween(before, after);
  return changes.length > MAX_GROUPED ? [changes] : groupChanges(changes, before, after);
}

/** What one more thing to explain costs, and each token of it. */
const PART_COST = 3;
const TOKEN_COST = 0.6;
const TRIMMED_TOKEN_COST = 0.3;

/** Losing a line of the student's costs as much as writing one. Trimming a line costs less, and moving code least. */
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
  const lossCost = part.some(({ kind }) => kind === "drop") ? TOKEN_COST : TRIMMED_TOKEN_COST;
  const lost = gone.filter((key) => !CLOSER_OF.has(key));
  return PART_COST + places / 2 + TOKEN_COST * fresh.length + lossCost * lost.length;
}

const LOOP_ELSE_COST = 5;

const isLoop = (line: Statement | undefined): boolean => /^(for|while) /.test(line?.key ?? "");

/** What no teacher would leave behind: statements after a `return`, a loop that never repeats, or one with a stray `else`. */
function clutterIn(block: readonly Statement[]): number {
  const exit = block.findIndex(({ key }) => /^(return|break|continue|raise)\b/.test(key));
  return block.reduce((sum, line, index) => {
    if (exit >= 0 && index > exit) return sum + (line.key === "pass" ? 0 : 2 * PART_COST + tokenCount(line));
    const isLoopElse = line.key === "else :" && isLoop(block[index - 1]);
    const runsOnce = isLoop(line) && line.body.some(({ key }) => /^(return|break)\b/.test(key));
    return sum + (isLoopElse ? LOOP_ELSE_COST : 0) + (runsOnce ? tokenCount(line) : 0) + clutterIn(line.body);
  }, 0);
}

export function addedClutter(code: string, fixed: string): number {
  return Math.max(0, clutterIn(outline(fixed)) - clutterIn(outline(code)));
}

/** How much a reader would say that a fix changes. One wrong operator is a little over 4. */
export function fixSize(code: string, fixed: string): number {
  return partsOfFix(code, fixed).reduce((sum, part) => sum + costOfPart(part), addedClutter(code, fixed));
}
