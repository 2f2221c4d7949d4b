/**
 * The function that this gives lets only a few of its callers go on in each turn of the event loop, in their order.
 *
 * A request is written a turn or two after it is made. If every answer that had come were worked on in one turn, the
 * requests that replace them would all wait for that, leave together and come back together. The process and the
 * server would then take turns at being idle.
 */
export function createPacer(perTurn = 8): () => Promise<void> {
  const waiting: (() => void)[] = [];
  function release(): void {
    for (const resolve of waiting.splice(0, perTurn)) resolve();
    if (waiting.length > 0) setImmediate(release);
  }
  return () =>
    new Promise((resolve) => {
      if (waiting.push(resolve) === 1) setImmediate(release);
    });
}
