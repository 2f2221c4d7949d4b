import { randomUUID } from "node:crypto";
import { Stopped } from "../../core/errors.ts";
import { groupBy } from "../../core/splits.ts";
import type { Store } from "../../store/store.ts";
import { budgetUsedUp } from "../budget.ts";
import { type CallLabels, type Receipt, withCap } from "../meter.ts";
import type { Query } from "../query.ts";
import { abandonBatch, BATCH_TIER, type Channel, collectBatch, type Fate, requestId } from "./collect.ts";
import type { Journal, OpenBatch } from "./journal.ts";

export interface ReadyCall {
  channel: Channel;
  query: Query;
  labels: CallLabels;
}

export interface PlacedCall<Call extends ReadyCall = ReadyCall> {
  call: Call;
  body: Record<string, unknown>;
  receipt: Receipt;
}

export interface WaveOptions {
  store: Store;
  journal: Journal;
  budget: number | null;
}

/** A request's id and wrapping, in the provider's file. */
const LINE_BYTES = 200;

/** Calls can share a batch, and share a cap on queued tokens, when this is the same. */
export const queueOf = ({ channel: { model } }: ReadyCall): string =>
  JSON.stringify([model.provider, model.base_url, model.name, model.api_key_env, model.headers, model.price]);

/** Those calls, in order, that the budget and each queue's cap have room for. Throws Stopped if there are none. */
export async function chooseCalls<Call extends ReadyCall>(
  ready: readonly Call[],
  queueCaps: ReadonlyMap<string, number>,
  { store, budget }: WaveOptions,
): Promise<PlacedCall<Call>[]> {
  const { spent_usd, reserved_usd } = await store.ledger();
  let left = (budget ?? Number.POSITIVE_INFINITY) - spent_usd - reserved_usd;
  let cheapest = Number.POSITIVE_INFINITY;
  const queued = new Map<string, number>();
  const chosen: PlacedCall<Call>[] = [];
  for (const call of ready) {
    const { channel, query, labels } = call;
    const queue = queueOf(call);
    const tokens = (queued.get(queue) ?? 0) + query.likelyPromptTokens;
    if (queued.has(queue) && tokens > (queueCaps.get(queue) ?? tokens)) continue;
    const quote = await channel.meter.quote(query, labels, ready.length, BATCH_TIER);
    cheapest = Math.min(cheapest, quote.usd);
    if (quote.usd > Math.max(0, left)) continue;
    left -= quote.usd;
    queued.set(queue, tokens);
    chosen.push({
      call,
      body: query.body(),
      receipt: { labels, quote, reservation: randomUUID(), sentAt: Date.now() },
    });
  }
  if (chosen.length === 0) throw budgetUsedUp(budget ?? 0, cheapest);
  return chosen;
}

/** Splits a wave by model, and by the provider's limits on a batch. */
export function inBatches<Placed extends PlacedCall>(wave: readonly Placed[]): Placed[][] {
  const batches: Placed[][] = [];
  for (const same of groupBy(wave, ({ call }) => queueOf(call)).values()) {
    let [batch, bytes]: [Placed[], number] = [[], 0];
    for (const placed of same) {
      const { limits } = placed.call.channel.client;
      const size = Buffer.byteLength(JSON.stringify(placed.body)) + LINE_BYTES;
      if (batch.length >= limits.requests || bytes + size > limits.bytes) [batch, bytes] = [[], 0];
      if (batch.length === 0) batches.push(batch);
      batch.push(placed);
      bytes += size;
    }
  }
  return batches;
}

/**
 * Submits one batch and collects it. The order is what makes a kill safe: the batch is noted, then its money is set
 * aside, and only then is it sent, so the next run knows to look for it.
 */
export async function runBatch(
  placed: readonly PlacedCall[],
  { store, journal, budget }: WaveOptions,
): Promise<Fate[]> {
  const { channel } = (placed[0] as PlacedCall).call;
  const { client, model } = channel;
  const receipts = placed.map(({ receipt }) => receipt);
  const batch: OpenBatch = {
    ...{ tag: randomUUID(), id: null, previous: await client.newest() },
    ...{ model: model.name, base_url: model.base_url, size: placed.length },
  };
  await journal.note(batch, receipts);
  const held = await Promise.all(
    receipts.map(({ reservation, quote }) => store.reserve(reservation, quote.usd, budget)),
  );
  if (held.includes(false)) {
    await abandonBatch(batch, channel, journal);
    throw new Stopped("budget", "The budget has no room for the next batch. Raise --budget to continue.");
  }
  const requests = placed.map(({ body: { service_tier: _, ...body }, receipt }, index) => ({
    id: requestId(batch, index),
    body: withCap(body, receipt.quote),
  }));
  const id = await client.submit(batch, requests);
  if (typeof id !== "string") {
    await abandonBatch(batch, channel, journal);
    return placed.map(() => id);
  }
  await journal.note({ ...batch, id });
  return collectBatch(batch, id, channel, journal);
}
