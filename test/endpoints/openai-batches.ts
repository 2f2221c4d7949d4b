import type { Account } from "./account.ts";
import { CHAT_ERRORS, type ChatBody, chatError, promptTokens } from "./chat.ts";
import { jsonLines, ok, page, type Received, type Reply, type Route } from "./server.ts";

interface Line {
  custom_id: string;
  method: string;
  url: string;
  body: ChatBody;
}

interface Batch {
  id: string;
  /** Its fields from the start, and those that it gains when it ends. */
  fields: object;
  ending: { status: string; [field: string]: unknown };
  total: number;
  inputTokens: number;
  polls: number;
  ended: boolean;
}

const seconds = () => Math.floor(Date.now() / 1000);
const missing = (id: unknown) => chatError(404, null, `No such object: '${id}'.`, "id");

function lineError(lines: Line[], endpoint: unknown): [code: string, message: string] | undefined {
  if (lines.length === 0) return ["empty_file", "The input file is empty."];
  if (lines.length > 50_000) return ["too_many_tasks", "A batch may hold 50000 requests."];
  if (lines.some((line) => !line.custom_id || line.method !== "POST" || line.url !== endpoint))
    return ["invalid_request", "Each line needs a custom_id, the method POST and the batch's endpoint as its url."];
  if (new Set(lines.map((line) => line.custom_id)).size < lines.length)
    return ["duplicate_custom_id", "The custom_id for this request is a duplicate of another request."];
  if (new Set(lines.map((line) => line.body.model)).size > 1)
    return ["mismatched_model", "Each batch must contain requests for a single model."];
}

/** A batch is run and billed as soon as it is made, whether or not anyone comes back for it. */
export function openAiBatchRoutes(account: Account, chat: (body: ChatBody) => Promise<Reply>): Route[] {
  const files = new Map<string, { id: string; filename: string; purpose: string; created_at: number; text: string }>();
  const batches = new Map<string, Batch>();

  function store(filename: string, purpose: string, text: string): string {
    const id = account.id("file-");
    files.set(id, { id, filename, purpose, created_at: seconds(), text });
    return id;
  }

  function showFile(id: string) {
    const { text = "", ...file } = files.get(id) ?? {};
    return { ...file, id, object: "file", bytes: Buffer.byteLength(text), status: "processed" };
  }

  function show({ id, fields, ending, total, ended }: Batch) {
    const waiting = { status: "in_progress", request_counts: { total, completed: 0, failed: 0 } };
    const unset = { errors: null, output_file_id: null, error_file_id: null };
    return { id, object: "batch", ...fields, ...unset, ...waiting, ...(ended && ending) };
  }

  async function run(id: string, lines: Line[]): Promise<Batch["ending"]> {
    const [output, errors]: [object[], object[]] = [[], []];
    const scheduled = account.schedule(id, lines);
    // They run side by side, so none can count on what another writes to the cache.
    await Promise.all(
      scheduled.map(async ({ request: { custom_id, body }, fate }) => {
        const row = { id: account.id("batch_req_"), custom_id, response: null, error: null };
        const message = "This request could not be executed before the completion window expired.";
        if (fate === "expired") return errors.push({ ...row, error: { code: "batch_expired", message } });
        const reply = fate === "failed" ? CHAT_ERRORS[500] : await chat(body);
        const response = { status_code: reply.status, request_id: account.id("req_"), body: reply.body };
        return (reply.status === 200 ? output : errors).push({ ...row, response });
      }),
    );
    const fileOf = (rows: object[]) => (rows.length > 0 ? store(`${id}.jsonl`, "batch_output", jsonLines(rows)) : null);
    return {
      status: scheduled.some(({ fate }) => fate === "expired") ? "expired" : "completed",
      output_file_id: fileOf(output),
      error_file_id: fileOf(errors),
      request_counts: { total: lines.length, completed: output.length, failed: errors.length },
    };
  }

  function queueError(inputTokens: number): [string, string] | undefined {
    const limit = account.options.batches?.queuedTokens ?? Number.POSITIVE_INFINITY;
    const queued = [...batches.values()].reduce((sum, batch) => sum + (batch.ended ? 0 : batch.inputTokens), 0);
    if (queued + inputTokens > limit)
      return ["token_limit_exceeded", `Enqueued token limit reached. Limit: ${limit} enqueued tokens.`];
  }

  async function create({ body }: Received): Promise<Reply> {
    const { input_file_id, endpoint, completion_window, metadata = null } = body;
    const file = files.get(String(input_file_id));
    if (file?.purpose !== "batch")
      return chatError(400, null, "No file with the purpose 'batch' has this id.", "input_file_id");
    if (completion_window !== "24h")
      return chatError(400, "invalid_value", "Supported values are: '24h'.", "completion_window");
    if (endpoint !== "/v1/chat/completions") return chatError(400, "invalid_value", "Invalid endpoint.", "endpoint");
    const tags = Object.entries(metadata ?? {});
    if (
      tags.length > 16 ||
      tags.some(([key, value]) => key.length > 64 || typeof value !== "string" || value.length > 512)
    )
      return chatError(400, "invalid_value", "Invalid 'metadata'.", "metadata");
    if (account.outOfMoney) return chatError(400, "billing_hard_limit_reached", "Billing hard limit has been reached.");
    const lines = file.text.split("\n").flatMap((line): Line[] => (line ? [JSON.parse(line)] : []));
    const inputTokens = lines.reduce((sum, line) => sum + promptTokens(account, line.body), 0);
    const [code, message] = lineError(lines, endpoint) ?? queueError(inputTokens) ?? [];
    const id = account.id("batch_");
    const errors = { object: "list", data: [{ code, message, line: null, param: null }] };
    const batch = {
      id,
      fields: {
        input_file_id,
        endpoint,
        completion_window,
        metadata,
        created_at: seconds(),
        expires_at: seconds() + 86_400,
      },
      ending: code ? { status: "failed", errors } : await run(id, lines),
      total: lines.length,
      inputTokens,
      polls: 0,
      ended: code !== undefined,
    };
    batches.set(id, batch);
    return ok({ ...show({ ...batch, ended: false }), status: "validating" });
  }

  function poll(batch: Batch) {
    batch.ended ||= batch.polls++ >= (account.options.batches?.polls ?? 1);
    return show(batch);
  }

  function cancel(batch: Batch): Reply {
    if (batch.ended) return chatError(409, null, `Cannot cancel a batch with status '${batch.ending.status}'.`);
    const reply = ok({ ...show(batch), status: "cancelling" });
    Object.assign(batch, { ended: true, ending: { ...batch.ending, status: "cancelled" } });
    return reply;
  }

  const withBatch = (serve: (batch: Batch) => Reply) => (_: Received, id: string) => {
    const batch = batches.get(id);
    return batch ? serve(batch) : missing(id);
  };
  const list = (items: { id: string }[], { query }: Received) =>
    ok({ object: "list", ...page(items, query.get("after"), query.get("limit")) });

  return [
    {
      match: /^POST \/v1\/files$/,
      serve: ({ body: { filename, purpose, file } }) =>
        String(filename).endsWith(".jsonl")
          ? ok(showFile(store(String(filename), String(purpose), String(file))))
          : chatError(400, null, "Invalid file format for Batch API. Must be .jsonl"),
    },
    { match: /^GET \/v1\/files$/, serve: (request) => list([...files.keys()].map(showFile), request) },
    { match: /^GET \/v1\/files\/([^/]+)$/, serve: (_, id) => (files.has(id) ? ok(showFile(id)) : missing(id)) },
    {
      match: /^GET \/v1\/files\/([^/]+)\/content$/,
      serve: (_, id) =>
        files.has(id)
          ? { ...ok(files.get(id)?.text ?? ""), headers: { "content-type": "application/octet-stream" } }
          : missing(id),
    },
    {
      match: /^DELETE \/v1\/files\/([^/]+)$/,
      serve: (_, id) => (files.delete(id) ? ok({ id, object: "file", deleted: true }) : missing(id)),
    },
    { match: /^POST \/v1\/batches$/, serve: create },
    { match: /^GET \/v1\/batches$/, serve: (request) => list([...batches.values()].map(show), request) },
    { match: /^GET \/v1\/batches\/([^/]+)$/, serve: withBatch((batch) => ok(poll(batch))) },
    { match: /^POST \/v1\/batches\/([^/]+)\/cancel$/, serve: withBatch(cancel) },
  ];
}
