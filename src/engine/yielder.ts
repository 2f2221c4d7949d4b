import { setImmediate as nextTurn } from "node:timers/promises";

/**
 * The store answers at once, so work on stored answers would never let a signal, a timer or a socket be heard. The
 * function that this gives waits for the event loop's next turn once the present one has lasted too long.
 */
export function createYielder(longestTurnMs = 50): () => Promise<void> {
  let turnedAt = 0;
  let turn: Promise<void> | null = null;
  return async () => {
    if (Date.now() - turnedAt < longestTurnMs) return;
    // All wait for one turn. With one each, every caller would get a whole turn before the loop moved on.
    turn ??= nextTurn().then(() => {
      turn = null;
      turnedAt = Date.now();
    });
    await turn;
  };
}
