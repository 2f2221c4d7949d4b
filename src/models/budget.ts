import { randomUUID } from "node:crypto";
import PQueue from "p-queue";
import { Stopped } from "../core/errors.ts";
import type { WorkStore } from "../store/store.ts";
import type { Interruption } from "./interruption.ts";
import type { Quote } from "./meter.ts";

/** Sets a quote aside, and runs `send`, which must end the reservation. A call that has to wait is quoted again. */
export type WithReservation = <Result>(
  quote: () => Promise<Quote>,
  send: (reservation: string, quote: Quote) => Promise<Result>,
) => Promise<Result>;

const POLL_MS = 200;
/** Half of the ledger's smallest unit. */
const ROUNDING_USD = 5e-10;

const money = (usd: number): string => `$${Number(usd.toPrecision(4))}`;

export function budgetUsedUp(budget: number, nextCall: number): Stopped {
  return new Stopped(
    "budget",
    `The budget of ${money(budget)} is used up: the next call could cost ${money(nextCall)}, which is more than is ` +
      "left. Raise --budget to continue, or add --new-budget if it was spent on an earlier regeneration.",
  );
}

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

  async function waitForRoom(id: string, requote: () => Promise<Quote>, limit: number): Promise<Quote> {
    for (;;) {
      interruption.check();
      // Read first, so that a quote is never judged by spending that it didn't know of.
      const { spent_usd, reserved_usd } = await store.ledger();
      const quote = await requote();
      const { usd } = quote;
      if (await store.reserve(id, usd, limit)) return quote;
      const total = spent_usd + reserved_usd;
      if (total !== last.total || inFlight > 0) Object.assign(last, { total, changedAt: Date.now() });
      if (spent_usd + usd > limit + ROUNDING_USD || Date.now() - last.changedAt > patienceMs()) {
        throw budgetUsedUp(limit, usd);
      }
      await nextChance();
    }
  }

  return async (requote, send) => {
    const id = randomUUID();
    const first = await requote();
    const held = line.pending === 0 && (await store.reserve(id, first.usd, budget));
    const quote = held ? first : await line.add(() => waitForRoom(id, requote, budget ?? Number.POSITIVE_INFINITY));
    inFlight++;
    try {
      return await send(id, quote);
    } finally {
      inFlight--;
      wake();
    }
  };
}
