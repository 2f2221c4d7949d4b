import { type ChangeGroup, joined } from "../../python/change-groups.ts";
import { sizeOf } from "../../python/changes.ts";
import { addedClutter } from "../../python/repair/clutter.ts";
import { costOfPart, partsOfFix } from "../../python/repair/fix-size.ts";
import { edited } from "../../python/repair/variants.ts";
import type { Screen } from "./screen.ts";

/** Every selection of this many parts is tried. Of more, those that leave out one, two or a run. */
const MAX_FOR_ALL_SUBSETS = 8;
const MAX_PARTS = 30;
const MAX_ROUNDS = 4;

function selectionsOf(parts: readonly ChangeGroup[]): ChangeGroup[][] {
  if (parts.length <= MAX_FOR_ALL_SUBSETS) {
    return Array.from({ length: 2 ** parts.length }, (_, bits) => parts.filter((_, at) => (bits >> at) & 1));
  }
  return parts.flatMap((_, first) =>
    parts
      .slice(first)
      .flatMap((__, extra) => [
        parts.filter((___, at) => at !== first && at !== first + extra),
        parts.toSpliced(first, extra + 1),
      ]),
  );
}

/** The programs that have some of a fix's parts but not all, the least changed first. */
export function partialFixes(code: string, fixed: string): string[] {
  const parts = partsOfFix(code, fixed);
  if (parts.length > MAX_PARTS) return [];
  const selections = selectionsOf(parts)
    .filter(({ length }) => length > 0 && length < parts.length)
    .map(joined)
    .sort((a, b) => sizeOf(a) - sizeOf(b));
  return [...new Set(selections.map((changes) => edited(code, changes)))];
}

/**
 * Ever smaller versions of a fix that still pass. Leaving parts out one at a time isn't enough: a flipped comparison
 * and a `reverse()` each need the other, and the program needs neither.
 */
export async function shrunk(code: string, fixed: string, screen: Screen): Promise<string[]> {
  const versions: string[] = [];
  const clutter = addedClutter(code, fixed);
  while (versions.length < MAX_ROUNDS) {
    const passing = await screen.passing(partialFixes(code, versions.at(-1) ?? fixed));
    const smaller = passing.find((version) => addedClutter(code, version.code) <= clutter);
    if (!smaller) break;
    versions.push(smaller.code);
  }
  return versions;
}

/** A part that costs no more than this is one token already. */
const SIMPLEST_PART = 4.5;
const PARTS_RETRIED = 3;

/** The fix without each of its largest parts in turn. One small edit may do what that part does. */
export function withoutLargeParts(code: string, fixed: string): string[] {
  const parts = partsOfFix(code, fixed);
  return parts
    .filter((part) => parts.length > 1 && costOfPart(part) > SIMPLEST_PART)
    .sort((a, b) => costOfPart(b) - costOfPart(a))
    .slice(0, PARTS_RETRIED)
    .map((part) => edited(code, joined(parts.filter((other) => other !== part))));
}
