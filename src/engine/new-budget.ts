import { contentHash } from "../core/hash.ts";
import type { Log } from "../core/log.ts";
import type { Store } from "../store/store.ts";

/**
 * Starts a new budget, unless one was started for this very `work` and that is unfinished: repeating a command after
 * a kill must not hand out the money again.
 */
export async function startBudget(store: Store, work: unknown, log: Log): Promise<void> {
  const hash = contentHash(work);
  if ((await store.get("run", "budget")) === hash) {
    log.info({}, "This regeneration has had its new budget and isn't finished, so what it has spent still counts.");
    return;
  }
  await store.resetLedger();
  await store.put("run", "budget", hash);
}

/** Notes that the work is finished, so that the next new budget is a real one. */
export function endBudget(store: Store): Promise<void> {
  return store.put("run", "budget", null);
}
