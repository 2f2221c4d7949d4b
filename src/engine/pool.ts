import PQueue from "p-queue";

/**
 * Works through `items` with at most `concurrency` in hand, taking each only when there is room. After a failure it
 * starts no more, and waits for those in hand before it throws, so that none of them outlives the store.
 */
export async function forEachConcurrently<Item>(
  items: Iterable<Item>,
  concurrency: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const queue = new PQueue({ concurrency });
  const failures: unknown[] = [];
  for (const item of items) {
    if (failures.length > 0) break;
    void queue.add(async () => failures.length > 0 || work(item).catch((error) => failures.push(error)));
    await queue.onEmpty();
  }
  await queue.onIdle();
  if (failures.length > 0) throw failures[0];
}
