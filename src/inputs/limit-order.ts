import { uniq } from "es-toolkit/array";
import type { Store } from "../store/store.ts";

/** The order in which runs with a limit have tried their inputs. Later ones follow it, and so keep what was paid for. */

const SAVED = "limit order";

/** The first store's that has one for this seed, or null. */
export async function savedOrder(stores: readonly Store[], seed: number): Promise<string[] | null> {
  for (const store of stores) {
    const ids = (await store.get(SAVED, String(seed))) as string[] | null;
    if (ids) return ids;
  }
  return null;
}

export function saveOrder(store: Store, seed: number, ids: readonly string[]): Promise<void> {
  return store.put(SAVED, String(seed), uniq(ids));
}

/** The items that `ids` names, in that order, and then the others as they came. */
export function ledBy<Item extends { id: string }>(items: readonly Item[], ids: readonly string[]): Item[] {
  const ranks = new Map(ids.map((id, rank) => [id, rank]));
  const rankOf = ({ id }: Item): number => ranks.get(id) ?? ids.length;
  return items.toSorted((a, b) => rankOf(a) - rankOf(b));
}
