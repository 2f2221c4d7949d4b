import { uniqBy } from "es-toolkit/array";
import { type ChangeGroup, groupChanges } from "../change-groups.ts";
import { type Change, changesBetween } from "../changes.ts";
import { CLOSER_OF, keyOf, readProgram } from "../program.ts";
import { addedClutter } from "./clutter.ts";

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
/** So that swapping two branches costs more than turning their condition round. */
const MOVED_TOKEN_COST = 0.5;
const MAX_MOVE_COST = 1.2;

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
  const moving = Math.min(MAX_MOVE_COST, MOVED_TOKEN_COST * (keys("added").length - fresh.length));
  return PART_COST + places / 2 + moving + TOKEN_COST * fresh.length + lossCost * lost.length;
}

/** How much a reader would say that a fix changes. One wrong operator is a little over 4. */
export function fixSize(code: string, fixed: string): number {
  return partsOfFix(code, fixed).reduce((sum, part) => sum + costOfPart(part), addedClutter(code, fixed));
}
