// The Chat Completions format, which OpenAI and its imitators share.
import type { Account, Question } from "./account.ts";
import { inputOf, NO_TOKENS, type Tier, type Tokens } from "./bill.ts";
import { type Block, MINUTE_MS, type Prefix, prefixesOf, steppedPrefixes } from "./cache.ts";
import type { HostedModel } from "./prices.ts";
import type { Provider, Received, Reply } from "./server.ts";

interface Part {
  type: string;
  text: string;
  prompt_cache_breakpoint?: { mode: string };
}

export interface ChatBody {
  [field: string]: unknown;
  model: string;
  messages: { role: string; content: string | Part[] }[];
  max_tokens?: number;
  max_completion_tokens?: number;
  reasoning_effort?: string;
  response_format?: { type: string; json_schema?: { name: string; schema: object; strict?: boolean } };
  prompt_cache_options?: { mode?: string; ttl?: string };
}

export function chatError(status: number, code: string | null, message: string, param: string | null = null): Reply {
  const type = status >= 500 ? "server_error" : code === "insufficient_quota" ? code : "invalid_request_error";
  return { status, body: { error: { message, type, param, code } } };
}

export const CHAT_ERRORS: Provider["errors"] = {
  404: chatError(404, "unknown_url", "Unknown request URL."),
  429: {
    ...chatError(429, "rate_limit_exceeded", "Rate limit reached on tokens per min (TPM). Please try again in 20ms."),
    headers: { "retry-after-ms": "20" },
  },
  500: chatError(500, null, "The server had an error while processing your request."),
  overloaded: chatError(503, "server_is_overloaded", "The engine is currently overloaded, please try again later."),
};

export const bearer =
  (account: Account) =>
  ({ headers }: Received): Reply | undefined => {
    const { apiKey } = account.options;
    if (apiKey && headers.authorization !== `Bearer ${apiKey}`)
      return chatError(401, "invalid_api_key", "Incorrect API key provided.");
  };

export const partsOf = ({ content }: ChatBody["messages"][number]): Part[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

const BREAKPOINT_TTL_MS = 30 * MINUTE_MS;

const blocksOf = (body: ChatBody): Block[] =>
  body.messages.flatMap((message) =>
    partsOf(message).map((part, index) => ({
      text: part.text,
      opens: index === 0 ? message.role : undefined,
      ttlMs: part.prompt_cache_breakpoint && BREAKPOINT_TTL_MS,
    })),
  );

const questionOf = ({ model, messages, response_format }: ChatBody): Question => ({
  model,
  name: response_format?.json_schema?.name ?? "",
  schema: response_format?.json_schema?.schema,
  messages: messages.map((message) => ({
    role: message.role === "user" || message.role === "assistant" ? message.role : "system",
    content: partsOf(message).reduce((text, part) => text + part.text, ""),
  })),
});

const scopeOf = (body: ChatBody) => JSON.stringify([body.model, body.prompt_cache_key, body.reasoning_effort]);

const blockPrefixes = (account: Account, body: ChatBody) =>
  prefixesOf(scopeOf(body), body.response_format?.json_schema, blocksOf(body), account.count);

export const promptTokens = (account: Account, body: ChatBody) => blockPrefixes(account, body).at(-1)?.tokens ?? 0;

/** Which prefixes a request may read, and which it leaves in the cache. */
function cachePlan(account: Account, body: ChatBody, model: HostedModel): { reads: Prefix[]; writes: Prefix[] } {
  if (model.cacheRead === undefined) return { reads: [], writes: [] };
  const isLongEnough = ({ tokens }: Prefix) => tokens >= (model.minimumPrefix ?? 1024);
  if (!model.breakpoints) {
    const schema = body.response_format?.json_schema;
    const steps = steppedPrefixes(scopeOf(body), schema, blocksOf(body), promptTokens(account, body));
    return { reads: steps.filter(isLongEnough), writes: steps.filter(isLongEnough) };
  }
  const prefixes = blockPrefixes(account, body);
  const last = prefixes.at(-1);
  if (last && body.prompt_cache_options?.mode !== "explicit") last.ttlMs = BREAKPOINT_TTL_MS;
  const marked = prefixes.filter(({ ttlMs }) => ttlMs);
  return { reads: marked.slice(-80), writes: marked.slice(-4).filter(isLongEnough) };
}

export const usageOf = (tokens: Tokens) => ({
  prompt_tokens: inputOf(tokens),
  completion_tokens: tokens.output,
  total_tokens: inputOf(tokens) + tokens.output,
  prompt_tokens_details: { cached_tokens: tokens.cacheRead, cache_write_tokens: tokens.cacheWrite },
  completion_tokens_details: { reasoning_tokens: tokens.thinking },
});

/** Answers a request that has been found valid, and bills it. */
export async function complete(account: Account, body: ChatBody, model: HostedModel, tier: Tier = "standard") {
  const { reads, writes } = cachePlan(account, body, model);
  const cacheRead = account.cache.read(reads);
  const cap = body.max_completion_tokens ?? body.max_tokens ?? model.maxOutput ?? Number.POSITIVE_INFINITY;
  const manner = { thinks: body.reasoning_effort !== "none", waits: tier !== "batch" };
  const { text, cut, thinking, output } = await account.write(questionOf(body), cap, manner);
  account.cache.write(writes);
  const cacheWrite = model.breakpoints ? Math.max(0, (writes.at(-1)?.tokens ?? 0) - cacheRead) : 0;
  const uncached = promptTokens(account, body) - cacheRead - cacheWrite;
  const tokens = { ...NO_TOKENS, uncached, cacheRead, cacheWrite, output, thinking };
  const charge = account.bill.add(body.model, model, tier, tokens);
  const message: Record<string, unknown> = { role: "assistant", content: text, refusal: null };
  const completion = {
    id: account.id("chatcmpl-"),
    object: "chat.completion",
    created: Math.floor(Date.now() / 1000),
    model: body.model,
    choices: [{ index: 0, message, finish_reason: cut ? "length" : "stop" }],
    usage: usageOf(charge),
  };
  return { completion, message, charge };
}
