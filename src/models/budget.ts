import { randomUUID } from "node:crypto";
import PQueue from "p-queue";
import { Stopped } from "../core/errors.ts";
import type { WorkStore } from "../store/store.ts";
import type { Interruption } from "./interruption.ts";

/** Sets `usd` aside, runs `send`, which must end the reservation, and gives its result. */
export type WithReservation = <Result>(usd: number, send: (reservation: string) => Promise<Result>) => Promise<Result>;

const POLL_MS = 200;
/** Half of the ledger's smallest unit. */
const ROUNDING_USD = 5e-10;

const money = (usd: number): string => `$${Number(usd.toPrecision(4))}`;

/**
 * Reservations are worst cases, and mostly shrink when their calls end. So a call that doesn't fit waits for those
 * in flight, and stops the run only when it could not fit even alone. A worker that dies never ends its own, so
 * others' reservations are waited for only until the ledger has stood still for `patienceMs`.
 */
export function reserverOf(
  store: WorkStore,
  budget: number | null,
  interruption: Interruption,
  patienceMs: () => number,
): WithReservation {
  // One waiter asks at a time, or every ending call would wake them all.
  const line = new PQueue({ concurrency: 1 });
  const last = { total: Number.NaN, changedAt: 0 };
  let inFlight = 0;
  let wake = (): void => {};

  function nextChance(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => wake(), POLL_MS);
      wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  async function waitForRoom(id: string, usd: number, limit: number): Promise<void> {
    for (;;) {
      interruption.check();
      if (await store.reserve(id, usd, limit)) return;
      const { spent_usd, reserved_usd } = await store.ledger();
      const total = spent_usd + reserved_usd;
      if (total !== last.total || inFlight > 0) Object.assign(last, { total, changedAt: Date.now() });
      if (spent_usd + usd > limit + ROUNDING_USD || Date.now() - last.changedAt > patienceMs()) {
        throw new Stopped(
          "budget",
          `The budget of ${money(limit)} is used up: the next call could cost ${money(usd)}, which is more than is ` +
            "left. Raise --budget to continue, or add --new-budget if it was spent on an earlier regeneration.",
        );
      }
      await nextChance();
    }
  }

  return async (usd, send) => {
    const id = randomUUID();
    const held = line.pending === 0 && (await store.reserve(id, usd, budget));
    if (!held) await line.add(() => waitForRoom(id, usd, budget ?? Number.POSITIVE_INFINITY));
    inFlight++;
    try {
      return await send(id);
    } finally {
      inFlight--;
      wake();
    }
  };
}
