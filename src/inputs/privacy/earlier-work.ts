import { admitTask } from "../../cases/admit.ts";
import type { Store } from "../../store/store.ts";
import { completeTask } from "../complete/complete.ts";

/**
 * - `kept`: a release that removed nobody made it, and it stays as it is until `--upgrade`.
 * - `upgraded`: only its id stays.
 */
export type EarlierStatus = "new" | "kept" | "upgraded";

export interface EarlierWork {
  statusOf(id: string): Promise<EarlierStatus>;
  /** Once every input has been asked about. */
  save(): Promise<void>;
}

const [SPACE, DOCUMENT] = ["privacy", "earlier cases"];

async function savedIn(store: Store): Promise<Map<string, EarlierStatus> | null> {
  const saved = (await store.get(SPACE, DOCUMENT)) as [string, EarlierStatus][] | null;
  return saved && new Map(saved);
}

/** `reuse` are other runs. A new folder that draws on one takes its cases as they stand there. */
export async function earlierWorkIn(store: Store, reuse: readonly Store[], upgrade: boolean): Promise<EarlierWork> {
  const own = await savedIn(store);
  const lists = await Promise.all(
    (own ? [] : [store, ...reuse]).map(async (from) => ({ from, saved: await savedIn(from) })),
  );
  const statuses = own ?? new Map<string, EarlierStatus>();

  async function lookUp(id: string): Promise<void> {
    for (const { from, saved } of lists) {
      // Whatever has an outcome in a store with no list was made with its names in it.
      const outcome =
        !saved && ((await from.getOutcome(admitTask.kind, id)) ?? (await from.getOutcome(completeTask.kind, id)));
      const status = outcome ? "kept" : saved?.get(id);
      if (status && !statuses.has(id)) statuses.set(id, status);
    }
  }

  return {
    async statusOf(id) {
      await lookUp(id);
      if (upgrade && statuses.has(id)) statuses.set(id, "upgraded");
      return statuses.get(id) ?? "new";
    },
    save: () => store.put(SPACE, DOCUMENT, [...statuses]),
  };
}
