import type { Store } from "../../store/store.ts";
import type { Receipt } from "../meter.ts";

/** A batch that may have been submitted, and whose results aren't all stored. It is noted before it is sent. */
export interface OpenBatch {
  /** Ours, and drawn at random. A request's id is the tag and its receipt's index. */
  tag: string;
  /** The provider's. Null until we have heard it. */
  id: string | null;
  /** The account's newest batch before this one was sent, where a search for it can end. */
  previous: string | null;
  model: string;
  base_url: string;
  size: number;
  /** The provider has said once that it has no such batch. */
  wasMissed?: true;
}

/** What a run must remember so as never to submit a call twice. Each write is on the disk before it returns. */
export interface Journal {
  open(): Promise<OpenBatch[]>;
  receiptsOf(batch: OpenBatch): Promise<Receipt[]>;
  note(batch: OpenBatch, receipts?: readonly Receipt[]): Promise<void>;
  close(batch: OpenBatch): Promise<void>;
}

export function journalIn(store: Store): Journal {
  const open = async (): Promise<OpenBatch[]> => ((await store.get("run", "batches")) ?? []) as OpenBatch[];
  let writing: Promise<unknown> = Promise.resolve();

  /** One at a time, since each reads the list that the last has written. */
  function replace(tag: string, batches: OpenBatch[]): Promise<void> {
    const written = writing.then(async () => {
      await store.put("run", "batches", [...(await open()).filter((other) => other.tag !== tag), ...batches]);
      await store.flush();
    });
    writing = written.catch(() => {});
    return written;
  }

  return {
    open,
    receiptsOf: async ({ tag }) => ((await store.get("batch-receipts", tag)) ?? []) as Receipt[],
    async note(batch, receipts) {
      if (receipts) await store.put("batch-receipts", batch.tag, receipts);
      await replace(batch.tag, [batch]);
    },
    async close({ tag }) {
      await replace(tag, []);
      await store.put("batch-receipts", tag, null);
    },
  };
}
