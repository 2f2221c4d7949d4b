import type { Log } from "../core/log.ts";
import { uniform } from "../core/random.ts";
import type { Message } from "../core/records.ts";
import type { Usage } from "../store/store.ts";
import { adaptDialect, type Dialect } from "./dialect.ts";
import type { ModelRequest } from "./models.ts";
import { schemaOf, wellFormed } from "./output.ts";
import {
  type Completed,
  type EmptyResponse,
  generousTokens,
  likelyTokens,
  NO_USAGE,
  type Query,
  reportedTokens,
} from "./query.ts";
import type { RoleModel } from "./roles.ts";
import { transportErrorOf } from "./transport-errors.ts";

/** A completion as servers send it: any field may be missing. */
interface Completion {
  error?: unknown;
  system_fingerprint?: unknown;
  usage?: {
    prompt_tokens?: unknown;
    completion_tokens?: unknown;
    total_tokens?: unknown;
    prompt_tokens_details?: { cached_tokens?: unknown };
  };
  choices?: {
    error?: unknown;
    finish_reason?: unknown;
    message?: { content?: unknown; refusal?: unknown; reasoning?: unknown; reasoning_content?: unknown };
  }[];
}

const SCHEMA_NOTE = "\n\nReply with one JSON object, and nothing else, that follows this JSON Schema:\n";
/** What a chat template may add: role markers, and a system prompt of its own. */
const TEMPLATE_TOKENS = { each: 16, once: 128 };

function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map((part) => (part?.type === "text" ? textOf(part.text) : "")).join("");
  return typeof content === "string" ? content : "";
}

/** In the first message, so that it lies in the prefix that calls share. */
function withSchema(messages: Message[], schema: string): Message[] {
  return messages.map((message, at) =>
    at > 0 ? message : { ...message, content: message.content + SCHEMA_NOTE + schema },
  );
}

function usageOf({ usage }: Completion, guess: Omit<Usage, "cached_tokens">): Usage {
  const prompt = reportedTokens(usage?.prompt_tokens);
  // Some servers count thinking in the total only.
  const beyondPrompt = prompt === null ? 0 : (reportedTokens(usage?.total_tokens) ?? 0) - prompt;
  return {
    prompt_tokens: prompt ?? guess.prompt_tokens,
    cached_tokens: Math.min(prompt ?? 0, reportedTokens(usage?.prompt_tokens_details?.cached_tokens) ?? 0),
    completion_tokens: Math.max(beyondPrompt, reportedTokens(usage?.completion_tokens) ?? guess.completion_tokens),
  };
}

/**
 * Ollama drops what doesn't fit its context, and says nothing. The count gives it away: it stops at the context's
 * size, a power of two, or is far too small for the text.
 */
function promptWasCut(completion: Completion, promptBytes: number): boolean {
  const counted = reportedTokens(completion.usage?.prompt_tokens);
  if (counted === null) return false;
  const bytesPerToken = promptBytes / counted;
  const atALimit = counted > 2000 && Math.abs(counted - 2 ** Math.round(Math.log2(counted))) <= 4;
  if (completion.system_fingerprint !== "fp_ollama") return atALimit && bytesPerToken > 6;
  return atALimit || (promptBytes > 8192 && bytesPerToken > 7);
}

function readCompletion(
  completion: Completion,
  promptBytes: number,
  schemaBytes: number,
  cap: number,
): Completed | EmptyResponse {
  const choice = completion.choices?.[0];
  const { content, refusal, reasoning, reasoning_content } = choice?.message ?? {};
  const text = wellFormed(textOf(content) || textOf(refusal));
  const cut = choice?.finish_reason === "length";
  const written = Buffer.byteLength(text + textOf(reasoning ?? reasoning_content));
  const usage = usageOf(completion, {
    prompt_tokens: generousTokens(promptBytes + schemaBytes),
    completion_tokens: cut ? cap : Math.min(cap, generousTokens(written)),
  });

  const error = completion.error || choice?.error;
  if (error || !choice || choice.finish_reason === "error") {
    const billed = completion.usage ? usage : completion.error && !choice ? NO_USAGE : null;
    return { fault: transportErrorOf(200, { error: error || "with no answer in it" }), billed };
  }
  if (promptWasCut(completion, promptBytes)) {
    const advice =
      "The server cut a prompt to fit its context. Raise it (Ollama: OLLAMA_CONTEXT_LENGTH) and set context_tokens.";
    return { text, finish: "overflow", usage, advice };
  }
  if (refusal || choice.finish_reason === "content_filter") return { text, finish: "refusal", usage };
  if (!cut) return { text, finish: "stop", usage };
  if (text && !/^\s*<think/.test(text)) return { text, finish: "length", usage };
  const advice = "The model spent a whole answer thinking. Raise max_tokens, or lower reasoning_effort.";
  return { text, finish: "length", usage, advice };
}

export function chatQuery(request: ModelRequest<unknown>, model: RoleModel, dialect: Dialect, log: Log): Query {
  const schema = schemaOf(request.output);
  const messages = request.messages.map(({ role, content }) => ({ role, content: wellFormed(content) }));
  const promptBytes = messages.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);
  const schemaBytes = Buffer.byteLength(schema.text) + SCHEMA_NOTE.length;
  const maxTokens = model.max_tokens ?? request.maxTokens;
  const sampling = {
    temperature: request.temperature ?? model.temperature,
    top_p: model.top_p,
    reasoning_effort: model.reasoning_effort,
    // 31 bits, since servers read it as signed or unsigned, and llama.cpp takes all ones for "random".
    seed: Math.floor(uniform([request.seed, request.item, request.attempt]) * 2 ** 31),
  };
  const formats = {
    json_schema: {
      type: "json_schema",
      json_schema: { name: request.agent.replace(/[^\w-]/g, "_"), strict: true, schema: schema.json },
    },
    json_object: { type: "json_object" },
    prompt: undefined,
  };

  function body(): Record<string, unknown> {
    const fields = Object.entries({ ...sampling, response_format: formats[dialect.format] });
    return {
      model: model.name,
      messages: dialect.format === "json_schema" ? messages : withSchema(messages, schema.text),
      [dialect.cap]: maxTokens,
      ...Object.fromEntries(fields.filter(([name, value]) => value !== undefined && !dialect.refused.has(name))),
      ...model.extra_body,
    };
  }

  return {
    path: "/chat/completions",
    // A token is at least a byte.
    mostPromptTokens: promptBytes + schemaBytes + TEMPLATE_TOKENS.once + TEMPLATE_TOKENS.each * messages.length,
    likelyPromptTokens: likelyTokens(promptBytes),
    maxTokens,
    body,
    adapt(complaint, sent) {
      const before = JSON.stringify(body());
      const change = adaptDialect(dialect, complaint, sent);
      const after = JSON.stringify(body());
      if (after !== before) log.info({ model: model.name, agent: request.agent }, `To suit the server, ${change}.`);
      return change !== null && after !== JSON.stringify(sent);
    },
    read: (completion) => readCompletion(completion, promptBytes, schemaBytes, maxTokens),
  };
}
