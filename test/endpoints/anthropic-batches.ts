import type { Account } from "./account.ts";
import { anthropicError, createMessage, invalid, type MessagesBody } from "./anthropic-messages.ts";
import { jsonLines, ok, page, type Received, type Reply, type Route } from "./server.ts";

interface Batch {
  id: string;
  createdAt: number;
  origin: string;
  results: { custom_id: string; result: { type: string; [field: string]: unknown } }[];
  polls: number;
  ended: boolean;
}

function show({ id, createdAt, origin, results, ended }: Batch) {
  const count = (type: string) => (ended ? results.filter(({ result }) => result.type === type).length : 0);
  return {
    id,
    type: "message_batch",
    processing_status: ended ? "ended" : "in_progress",
    request_counts: {
      processing: ended ? 0 : results.length,
      ...Object.fromEntries(["succeeded", "errored", "canceled", "expired"].map((type) => [type, count(type)])),
    },
    created_at: new Date(createdAt).toISOString(),
    expires_at: new Date(createdAt + 86_400_000).toISOString(),
    ended_at: ended ? new Date().toISOString() : null,
    archived_at: null,
    cancel_initiated_at: null,
    results_url: ended ? `${origin}/v1/messages/batches/${id}/results` : null,
  };
}

/**
 * A batch is run and billed as soon as it is made. It carries no label of the client's, and its requests can't be
 * read until it ends.
 */
export function anthropicBatchRoutes(account: Account, spendRefusal: () => Reply | undefined): Route[] {
  const batches = new Map<string, Batch>();

  async function resultOf(params: MessagesBody, fate: string) {
    if (fate === "expired") return { type: "expired" };
    const failure = anthropicError(500, "api_error", "Internal server error");
    const { status, body } = fate === "failed" ? failure : await createMessage(account, params, "batch");
    return status === 200 ? { type: "succeeded", message: body } : { type: "errored", error: body };
  }

  async function create({ body, headers }: Received): Promise<Reply> {
    const { requests = [], ...extra } = body as { requests?: { custom_id: string; params: MessagesBody }[] };
    const ids = requests.map(({ custom_id }) => custom_id);
    if (Object.keys(extra).length > 0) return invalid(`${Object.keys(extra)[0]}: Extra inputs are not permitted`);
    if (ids.length < 1 || ids.length > 100_000) return invalid("requests: List should have 1 to 100000 items");
    if (!ids.every((id) => /^[\w-]{1,64}$/.test(id)))
      return invalid("custom_id: String should match pattern '^[a-zA-Z0-9_-]{1,64}$'");
    if (new Set(ids).size < ids.length) return invalid("requests: `custom_id`s must be unique within a batch.");
    const refusal = spendRefusal();
    if (refusal) return refusal;
    const id = account.id("msgbatch_");
    // They run side by side, so none can count on what another writes to the cache.
    const results = await Promise.all(
      account.schedule(id, requests).map(async ({ request: { custom_id, params }, fate }) => ({
        custom_id,
        result: await resultOf(params, fate),
      })),
    );
    const batch = { id, createdAt: Date.now(), origin: `http://${headers.host}`, results, polls: 0, ended: false };
    batches.set(id, batch);
    return ok(show(batch));
  }

  const route = (method: string, tail: string, serve: (batch: Batch) => Reply): Route => ({
    match: new RegExp(`^${method} /v1/messages/batches/([^/]+)${tail}$`),
    serve(_, id) {
      const batch = batches.get(id);
      return batch ? serve(batch) : anthropicError(404, "not_found_error", `No batch ${id}`);
    },
  });

  return [
    { match: /^POST \/v1\/messages\/batches$/, serve: create },
    {
      match: /^GET \/v1\/messages\/batches$/,
      serve: ({ query }) => ok(page([...batches.values()].map(show), query.get("after_id"), query.get("limit"))),
    },
    route("GET", "", (batch) => {
      batch.ended ||= batch.polls++ >= (account.options.batches?.polls ?? 1);
      return ok(show(batch));
    }),
    route("GET", "/results", ({ ended, results }) =>
      ended
        ? { ...ok(jsonLines(results)), headers: { "content-type": "application/binary" } }
        : invalid("The batch has not ended."),
    ),
    route("POST", "/cancel", (batch) => {
      const reply = ok({ ...show(batch), processing_status: batch.ended ? "ended" : "canceling" });
      batch.ended = true;
      return reply;
    }),
    route("DELETE", "", ({ id, ended }) =>
      ended && batches.delete(id) ? ok({ id, type: "message_batch_deleted" }) : invalid("The batch has not ended."),
    ),
  ];
}
