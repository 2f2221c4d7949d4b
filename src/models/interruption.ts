import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { interrupted } from "../core/errors.ts";

/** The run's signal, for any number of calls to share. */
export interface Interruption {
  readonly signal: AbortSignal;
  /** Throws Stopped once the run is interrupted. */
  check(): void;
  /** Ends early, by throwing Stopped, on an interruption. */
  sleep(ms: number): Promise<void>;
}

export function interruptionOf(given: AbortSignal | undefined): Interruption {
  // A signal of our own, so that the caller's keeps its limit on listeners.
  const signal = AbortSignal.any(given ? [given] : []);
  setMaxListeners(0, signal);
  function check(): void {
    if (signal.aborted) throw interrupted();
  }
  return {
    signal,
    check,
    async sleep(ms) {
      check();
      if (ms > 0) await setTimeout(ms, undefined, { signal }).catch(check);
    },
  };
}
