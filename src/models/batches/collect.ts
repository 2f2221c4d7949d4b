import { ModelError } from "../../core/errors.ts";
import type { Log } from "../../core/log.ts";
import { plural } from "../../core/text.ts";
import type { StoredCall } from "../../store/store.ts";
import { interpret } from "../exchange.ts";
import type { Meter, Ticket } from "../meter.ts";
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
  for (const ticket of await journal.ticketsOf(batch)) await meter.release(NO_USAGE, ticket);
  await journal.close(batch);
}

/** Waits for a batch, stores and charges its results, and gives them in its tickets' order. It is safe to repeat. */
export async function collectBatch(batch: OpenBatch, id: string, channel: Channel, journal: Journal): Promise<Fate[]> {
  const { model, client, meter } = channel;
  const tickets = await journal.ticketsOf(batch);
  const byId = new Map(tickets.map((ticket, index) => [requestId(batch, index), ticket]));
  const fates = new Map<Ticket, Fate>();
  const notRun = new Set<Ticket>();

  async function settle(result: Completed | EmptyResponse, ticket: Ticket): Promise<Fate> {
    if (!("fault" in result)) return meter.keep({ ...result, usage: { ...result.usage, tier: BATCH_TIER } }, ticket);
    await meter.release(result.billed && { ...result.billed, tier: BATCH_TIER }, ticket);
    return result.fault;
  }

  async function take({ id, response }: BatchResult): Promise<void> {
    const ticket = byId.get(id);
    if (!ticket || fates.has(ticket)) return;
    if (!response) return void notRun.add(ticket);
    // The prompt may be an earlier run's. Its size serves only to guess a usage, and such a call costs its quote.
    const asked = { promptBytes: 0, schemaBytes: 0, maxTokens: ticket.quote.cap };
    const read = (body: object): Completed | EmptyResponse => providerOf(model).readChat(body, asked);
    fates.set(
      ticket,
      await settle(interpret(response, { read, maxTokens: asked.maxTokens, likelyPromptTokens: 0 }), ticket),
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
  for (const ticket of tickets.filter((one) => !fates.has(one))) {
    // A call that is simply missing from the results may have been billed.
    const isFree = notRun.has(ticket) || Boolean(ended?.fault);
    fates.set(ticket, await settle({ fault: ended?.fault ?? NOT_RUN, billed: isFree ? NO_USAGE : null }, ticket));
  }
  await journal.close(batch);
  if (ended?.wasCancelled) {
    const kept = "What it had answered is stored. Run the same command to submit the rest.";
    throw new ModelError(`The batch ${id} was cancelled at the provider. ${kept}`, { fatal: true });
  }
  return tickets.map((ticket) => fates.get(ticket) as Fate);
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
