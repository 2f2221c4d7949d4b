import { openStore } from "./sqlite.ts";
import type { Store } from "./store.ts";

/**
 * A store that shows all that `base` holds and never writes to it: what is written lies in a temporary store until
 * it is closed. `spendByAgent` is the base's alone. Closing it closes the base.
 */
export async function openOverlay(base: Store): Promise<Store> {
  const top = await openStore("");
  let reset = false;

  /** A dry run can't tell the base's open reservations from a killed run's, so they count as spent. */
  async function spentBelow(): Promise<number> {
    if (reset) return 0;
    const { spent_usd, reserved_usd } = await base.ledger();
    return spent_usd + reserved_usd;
  }

  return {
    getCall: async (key) => (await base.getCall(key)) ?? top.getCall(key),
    reserve: async (id, usd, budget) => top.reserve(id, usd, budget === null ? null : budget - (await spentBelow())),
    release: top.release,
    async putCall(call, reservation) {
      const stored = await top.putCall(call, reservation);
      return (await base.getCall(call.key)) ?? stored;
    },
    async ledger() {
      const { spent_usd, reserved_usd } = await top.ledger();
      return { spent_usd: spent_usd + (await spentBelow()), reserved_usd };
    },
    resetLedger() {
      reset = true;
      return top.resetLedger();
    },
    spendByAgent: () => base.spendByAgent(),
    getExecution: async (key) => (await base.getExecution(key)) ?? top.getExecution(key),
    putExecution: async (key, result) => (await base.getExecution(key)) ?? top.putExecution(key, result),
    getOutcome: async (kind, id) => (await top.getOutcome(kind, id)) ?? base.getOutcome(kind, id),
    putOutcome: top.putOutcome,
    async get(space, id) {
      const written = (await top.get(space, id)) as [unknown] | null;
      return written ? written[0] : base.get(space, id);
    },
    // Boxed, so that a null that was written hides the base's value.
    put: (space, id, value) => top.put(space, id, [value]),
    flush: top.flush,
    async close() {
      await top.close();
      await base.close();
    },
  };
}
