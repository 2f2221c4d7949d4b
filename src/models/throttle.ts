import PQueue from "p-queue";

/** The calls in flight to one endpoint: halved in a storm of 429s, and raised step by step as calls succeed. */
export interface Throttle {
  run<Result>(work: () => Promise<Result>): Promise<Result>;
  /** How much longer every call should hold back. */
  pauseMs(): number;
  succeeded(): void;
  /** `sentAt` is on the clock of `performance.now()`. */
  throttled(sentAt: number, waitMs: number): void;
  /** The calls in flight didn't fit in the server together, which one fault is enough to show. */
  crowded(sentAt: number): void;
}

/** The share of 429s is averaged over about this many answers, so that scattered ones slow nothing. */
const MEMORY = 16;
const STORM_SHARE = 0.4;
const ROUNDS_TO_RECOVER = 16;
const MOST_GAIN_PER_SUCCESS = 0.25;
const GAIN_AFTER_CROWDING = 0.02;

export function createThrottle(concurrency: number, onSlowed: (limit: number) => void): Throttle {
  const queue = new PQueue({ concurrency });
  const gainPerRound = Math.max(1, concurrency / ROUNDS_TO_RECOVER);
  let limit = concurrency;
  let gain = MOST_GAIN_PER_SUCCESS;
  let share = 0;
  let cutAt = Number.NEGATIVE_INFINITY;
  let pausedUntil = 0;

  function setLimit(next: number): void {
    limit = Math.min(concurrency, Math.max(1, next));
    if (queue.concurrency !== Math.floor(limit)) queue.concurrency = Math.floor(limit);
  }

  function cut(from: number, sentAt: number, waitMs: number): void {
    // A call that left before the last cut says nothing about the new limit.
    if (sentAt < cutAt) return;
    cutAt = performance.now();
    pausedUntil = cutAt + waitMs;
    setLimit(from / 2);
    onSlowed(queue.concurrency);
  }

  return {
    run: (work) => queue.add(work),
    pauseMs: () => pausedUntil - performance.now(),
    succeeded() {
      share -= share / MEMORY;
      setLimit(limit + Math.min(gain, gainPerRound / limit));
    },
    throttled(sentAt, waitMs) {
      share += (1 - share) / MEMORY;
      if (share >= STORM_SHARE) cut(limit, sentAt, waitMs);
    },
    crowded(sentAt) {
      // Each such fault throws away the work of every slot, so more calls are tried only seldom.
      gain = GAIN_AFTER_CROWDING;
      cut(Math.min(limit, queue.pending), sentAt, 0);
    },
  };
}
