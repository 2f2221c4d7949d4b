import type { Account, Question } from "./account.ts";
import type { Tier } from "./bill.ts";
import { type Block, MINUTE_MS, type Prefix, prefixesOf } from "./cache.ts";
import type { HostedModel } from "./prices.ts";
import { claudeSchemaError } from "./schema-rules.ts";
import { ok, type Reply } from "./server.ts";

type CacheControl = { type: string; ttl?: string } | null;
type Content = string | { type: string; text: string; cache_control?: CacheControl }[];

export interface MessagesBody {
  [field: string]: unknown;
  model: string;
  max_tokens: number;
  system?: Content;
  messages: { role: "user" | "assistant"; content: Content }[];
  cache_control?: CacheControl;
  thinking?: { type: string };
  output_config?: { effort?: string; format?: { type: string; schema: object } };
}

const FIELDS = new Set([
  ...["model", "max_tokens", "messages", "system", "cache_control", "output_config", "thinking"],
  ...["metadata", "service_tier", "stop_sequences", "stream", "inference_geo"],
]);
const HOUR_MS = 60 * MINUTE_MS;
/** How many blocks, ending at a breakpoint, are searched for an earlier request's write. */
const LOOKBACK = 20;

export const anthropicError = (status: number, type: string, message: string, details?: object): Reply => ({
  status,
  body: { type: "error", error: { type, message, details }, request_id: "req_test" },
});

export const invalid = (message: string) => anthropicError(400, "invalid_request_error", message);

const ttlOf = (control?: CacheControl) => (control ? (control.ttl === "1h" ? HOUR_MS : 5 * MINUTE_MS) : undefined);
const partsOf = (content: Content) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const turnsOf = ({ system, messages }: MessagesBody) => [
  ...(system ? [{ role: "system" as const, content: system }] : []),
  ...messages,
];

function blocksOf(body: MessagesBody): Block[] {
  const blocks = turnsOf(body).flatMap(({ role, content }) =>
    partsOf(content).map((part, index) => ({
      text: part.text,
      opens: index === 0 ? role : undefined,
      ttlMs: ttlOf(part.cache_control),
    })),
  );
  const last = blocks.at(-1);
  if (last) last.ttlMs ??= ttlOf(body.cache_control);
  return blocks;
}

function refusalOf(body: MessagesBody, model: HostedModel): string | undefined {
  const { effort, format, ...otherConfig } = body.output_config ?? {};
  const [extra] = [
    ...Object.keys(body).filter((field) => !FIELDS.has(field)),
    ...Object.keys(otherConfig),
    ...Object.keys(format ?? {}).filter((key) => key !== "type" && key !== "schema"),
    ...turnsOf(body)
      .flatMap(({ content }) => partsOf(content).flatMap(Object.keys))
      .filter((key) => !["type", "text", "cache_control"].includes(key)),
  ];
  if (extra) return `${extra}: Extra inputs are not permitted`;
  if (!Number.isInteger(body.max_tokens)) return "max_tokens: Field required";
  if (model.maxOutput && body.max_tokens > model.maxOutput)
    return `max_tokens: ${body.max_tokens} > ${model.maxOutput}, which is the maximum allowed number of output tokens for ${body.model}`;
  if (body.messages.some(({ role }) => role !== "user" && role !== "assistant"))
    return 'messages: Unexpected role. The Messages API accepts a top-level `system` parameter, not "system" as an input message role.';
  if (body.messages.at(-1)?.role !== "user") return "The conversation must end with a user message.";
  if (![undefined, "auto", "standard_only"].includes(body.service_tier as string))
    return "service_tier: Input should be 'auto' or 'standard_only'";
  if (effort && !model.efforts) return "This model does not support the effort parameter.";
  if (effort && !model.efforts?.includes(effort))
    return `output_config.effort: Input should be ${model.efforts?.join(", ")}`;
  const blocks = blocksOf(body);
  if (blocks.some(({ text }) => text.trim() === ""))
    return "messages: text content blocks must contain non-whitespace text";
  const ttls = blocks.flatMap(({ ttlMs }) => ttlMs ?? []);
  if (ttls.length > 4) return `A maximum of 4 blocks with cache_control may be provided. Found ${ttls.length}.`;
  if (ttls.some((ttl, index) => ttl > (ttls[index - 1] ?? ttl)))
    return "a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block";
  const schemaError = format && claudeSchemaError(format.schema);
  if (schemaError) return `output_config.format.schema: ${schemaError}`;
}

const questionOf = (body: MessagesBody): Question => ({
  model: body.model,
  name: "",
  schema: body.output_config?.format?.schema,
  messages: turnsOf(body).map(({ role, content }) => ({
    role,
    content: partsOf(content).reduce((text, part) => text + part.text, ""),
  })),
});

async function answer(account: Account, body: MessagesBody, model: HostedModel, tier: Tier) {
  const scope = JSON.stringify([body.model, body.thinking, body.output_config?.effort]);
  const prefixes = prefixesOf(scope, body.output_config?.format?.schema, blocksOf(body), account.count);
  const isMarked = ({ ttlMs }: Prefix) => ttlMs !== undefined;
  const cacheRead = account.cache.read(
    prefixes.filter((_, index) => prefixes.slice(index, index + LOOKBACK).some(isMarked)),
  );
  const manner = { thinks: body.thinking?.type !== "disabled", waits: tier !== "batch" };
  const { text, cut, thinking, output } = await account.write(questionOf(body), body.max_tokens, manner);
  const writes = prefixes.filter((prefix) => isMarked(prefix) && prefix.tokens >= (model.minimumPrefix ?? 1024));
  account.cache.write(writes);
  const hourEnd = Math.max(cacheRead, writes.findLast(({ ttlMs }) => ttlMs === HOUR_MS)?.tokens ?? 0);
  const writeEnd = Math.max(hourEnd, writes.at(-1)?.tokens ?? 0);
  const [cacheWriteHour, cacheWrite] = [hourEnd - cacheRead, writeEnd - hourEnd];
  const uncached = (prefixes.at(-1)?.tokens ?? 0) - writeEnd;
  account.bill.add(body.model, model, tier, { uncached, cacheRead, cacheWrite, cacheWriteHour, output, thinking });
  return {
    id: account.id("msg_"),
    type: "message",
    role: "assistant",
    model: body.model,
    content: [
      ...(thinking > 0 ? [{ type: "thinking", thinking: "", signature: "c2lnbmVk" }] : []),
      ...(text ? [{ type: "text", text }] : []),
    ],
    stop_reason: cut ? "max_tokens" : "end_turn",
    stop_sequence: null,
    usage: {
      input_tokens: uncached,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: cacheWrite + cacheWriteHour,
      cache_creation: { ephemeral_5m_input_tokens: cacheWrite, ephemeral_1h_input_tokens: cacheWriteHour },
      output_tokens: output,
      output_tokens_details: { thinking_tokens: thinking },
      service_tier: tier,
    },
  };
}

/** The same message as server-sent events. The true count of output comes only near the end. */
function streamed({ content, stop_reason, usage, ...message }: Awaited<ReturnType<typeof answer>>): Reply {
  const opening = { ...usage, output_tokens: 1, output_tokens_details: null };
  const events = [
    { type: "message_start", message: { ...message, content: [], stop_reason: null, usage: opening } },
    ...content.flatMap((block, index) => [
      { type: "content_block_start", index, content_block: "text" in block ? { ...block, text: "" } : block },
      ...("text" in block
        ? [{ type: "content_block_delta", index, delta: { type: "text_delta", text: block.text } }]
        : []),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage },
    { type: "message_stop" },
  ];
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return { status: 200, body, headers: { "content-type": "text/event-stream" } };
}

export async function createMessage(account: Account, body: MessagesBody, tier: Tier): Promise<Reply> {
  const model = account.models[body.model];
  if (!model) return anthropicError(404, "not_found_error", `model: ${body.model}`);
  const refusal = body.stream && tier === "batch" ? "stream: not supported in a batch" : refusalOf(body, model);
  if (refusal) return invalid(refusal);
  const message = await answer(account, body, model, tier);
  return body.stream ? streamed(message) : ok(message);
}
