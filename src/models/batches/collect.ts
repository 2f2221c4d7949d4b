import { ModelError } from "../../core/errors.ts";
import type { Log } from "../../core/log.ts";
import { plural } from "../../core/text.ts";
import type { StoredCall } from "../../store/store.ts";
import { interpret } from "../exchange.ts";
import type { Meter, Receipt } from "../meter.ts";
import { providerOf } from "../providers/providers.ts";
import { type Completed, type EmptyResponse, NO_USAGE } from "../query.ts";
import type { RoleModel } from "../roles.ts";
import type { TransportError } from "../transport-errors.ts";
import type { BatchResult } from "./batch-api.ts";
import type { BatchClient } from "./batch-client.ts";
import type { Journal, OpenBatch } from "./journal.ts";

export const BATCH_TIER = "batch";

/** What a role's batches go through. */
export interface Channel {
  model: RoleModel;
  client: BatchClient;
  meter: Meter;
}

/** What came of one call in a batch. Null when a lowered cap cut it off. */
export type Fate = StoredCall | TransportError | null;

export const requestId = ({ tag }: OpenBatch, index: number): string => `${tag}-${index}`;

const NOT_RUN: TransportError = { kind: "server", message: "its batch didn't run it" };

/** Ends a batch that the provider never got. */
export async function abandonBatch(batch: OpenBatch, { meter }: Channel, journal: Journal): Promise<void> {
  for (const receipt of await journal.receiptsOf(batch)) await meter.release(NO_USAGE, receipt);
  await journal.close(batch);
}

/** Waits for a batch, stores and charges its results, and gives them in its receipts' order. It is safe to repeat. */
export async function collectBatch(batch: OpenBatch, id: string, channel: Channel, journal: Journal): Promise<Fate[]> {
  const { model, client, meter } = channel;
  const receipts = await journal.receiptsOf(batch);
  const byId = new Map(receipts.map((receipt, index) => [requestId(batch, index), receipt]));
  const fates = new Map<Receipt, Fate>();
  const notRun = new Set<Receipt>();

  async function settle(result: Completed | EmptyResponse, receipt: Receipt): Promise<Fate> {
    if (!("fault" in result)) return meter.keep({ ...result, usage: { ...result.usage, tier: BATCH_TIER } }, receipt);
    await meter.release(result.billed && { ...result.billed, tier: BATCH_TIER }, receipt);
    return result.fault;
  }

  async function take({ id, response }: BatchResult): Promise<void> {
    const receipt = byId.get(id);
    if (!receipt || fates.has(receipt)) return;
    if (!response) return void notRun.add(receipt);
    // The prompt may be an earlier run's. Its size serves only to guess a usage, and such a call costs its quote.
    const asked = { promptBytes: 0, schemaBytes: 0, maxTokens: receipt.quote.cap };
    const read = (body: object): Completed | EmptyResponse => providerOf(model).readChat(body, asked);
    fates.set(
      receipt,
      await settle(interpret(response, { read, maxTokens: asked.maxTokens, likelyPromptTokens: 0 }), receipt),
    );
  }

  const ended = await client.read(id, take);
  if (!ended && !batch.wasMissed) {
    await journal.note({ ...batch, id, wasMissed: true });
    throw new ModelError(
      `${model.base_url} no longer has the batch ${id}. If another account's key submitted it, use that key. ` +
        "Otherwise it was deleted, or is a month old: run the same command again to ask its calls anew.",
      { fatal: true },
    );
  }
  for (const receipt of receipts.filter((one) => !fates.has(one))) {
    // A call that is simply missing from the results may have been billed.
    const isFree = notRun.has(receipt) || Boolean(ended?.fault);
    fates.set(receipt, await settle({ fault: ended?.fault ?? NOT_RUN, billed: isFree ? NO_USAGE : null }, receipt));
  }
  await journal.close(batch);
  if (ended?.wasCancelled) {
    const kept = "What it had answered is stored. Run the same command to submit the rest.";
    throw new ModelError(`The batch ${id} was cancelled at the provider. ${kept}`, { fatal: true });
  }
  return receipts.map((receipt) => fates.get(receipt) as Fate);
}

/** Stores the results of the batches that earlier runs left open, so that no call in them is paid for again. */
export async function collectEarlierBatches(
  journal: Journal,
  channelFor: (batch: OpenBatch) => Promise<Channel> | undefined,
  log: Log,
): Promise<void> {
  for (const batch of await journal.open()) {
    const what = `a batch of ${plural(batch.size, "call")} to "${batch.model}" at ${batch.base_url}`;
    const channel = await channelFor(batch);
    if (!channel) {
      log.warn({}, `An earlier run left ${what}. Name that model again to collect it. Until then it counts in full.`);
      continue;
    }
    log.info({ batch: batch.id }, `An earlier run left ${what}. Waiting for it first.`);
    const id = batch.id ?? (await channel.client.find(batch));
    if (id === null) await abandonBatch(batch, channel, journal);
    else await collectBatch(batch, id, channel, journal);
  }
}
