import { groupBy } from "../../core/splits.ts";
import type { CatalogEntry } from "../../inputs/catalog.ts";
import { dialogueId } from "../../tutoring/dialogue.ts";

/** Which dialogues a run makes when it is asked for a number of them. */

export interface PlannedDialogue {
  caseId: string;
  variant: string;
}

/** The dialogues that one group can give in one variant, in the order of its cases. */
type Pool = readonly PlannedDialogue[];

/** Every variant of every group once. Groups and variants both take turns, so any first part is even over both. */
function onePass(groups: readonly Pool[][], variants: number): Pool[] {
  let shift = -1;
  return Array.from({ length: groups.length * variants }, (_, index) => {
    // When both are back at their start the same pairs would follow, so the variants move on by one.
    if (index % groups.length === 0 && index % variants === 0) shift++;
    return groups[index % groups.length]?.[(index + shift) % variants] as Pool;
  });
}

/** The pool from which each dialogue of the corpus comes. A group is in as many passes as it has cases. */
export function poolOrder(cases: readonly CatalogEntry[], variants: readonly string[]): Pool[] {
  let groups = [...groupBy(cases, ({ group }) => group).values()].map((members) =>
    variants.map((variant) => members.map(({ id }) => ({ caseId: id, variant }))),
  );
  const passes: Pool[][] = [];
  while (groups.length > 0) {
    passes.push(onePass(groups, variants.length));
    groups = groups.filter(([pool = []]) => pool.length > passes.length);
  }
  return passes.flat();
}

/**
 * The first `wanted` dialogues that aren't known to be rejected. A rejected one gives way to the next of its own group
 * and variant, while there is one. The choice depends on outcomes and not on their timing, and whatever is chosen and
 * accepted stays chosen, here and for any larger number.
 */
export function chooseDialogues(
  order: readonly Pool[],
  wanted: number,
  isRejected: (id: string) => boolean,
): PlannedDialogue[] {
  const chosen: PlannedDialogue[] = [];
  const cursors = new Map<Pool, number>();
  for (const pool of order) {
    if (chosen.length === wanted) break;
    let index = cursors.get(pool) ?? 0;
    let next = pool[index];
    while (next && isRejected(dialogueId(next.caseId, next.variant))) next = pool[++index];
    cursors.set(pool, index + 1);
    if (next) chosen.push(next);
  }
  return chosen;
}
