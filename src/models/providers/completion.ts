import type { Usage } from "../../store/store.ts";
import { wellFormed } from "../output.ts";
import { type Completed, type EmptyResponse, generousTokens, NO_USAGE, reportedTokens } from "../query.ts";
import type { RoleModel } from "../roles.ts";
import { transportErrorOf } from "../transport-errors.ts";
import { withoutBounds } from "./bounds.ts";
import type { Dialect } from "./dialect.ts";
import { type Asked, accepted, type ChatPrompt } from "./provider.ts";

/** A chat completion as servers send it: any field may be missing. */
export interface Completion {
  error?: unknown;
  system_fingerprint?: unknown;
  service_tier?: unknown;
  usage?: {
    prompt_tokens?: unknown;
    completion_tokens?: unknown;
    total_tokens?: unknown;
    prompt_tokens_details?: { cached_tokens?: unknown; cache_write_tokens?: unknown };
    /** DeepSeek's name for the cached tokens. */
    prompt_cache_hit_tokens?: unknown;
  };
  choices?: {
    error?: unknown;
    finish_reason?: unknown;
    message?: { content?: unknown; refusal?: unknown; reasoning?: unknown; reasoning_content?: unknown };
  }[];
}

const ONLY_THINKING_ADVICE =
  "An answer came as thinking alone, so it is looked for there. Check the server's reasoning parser.";

function responseFormat({ agent, schema }: ChatPrompt, dialect: Dialect): object | undefined {
  if (!schema) return dialect.format === "json_object" ? { type: "json_object" } : undefined;
  const json = dialect.takesBounds ? schema.json : withoutBounds(schema.json);
  return { type: "json_schema", json_schema: { name: agent.replace(/[^\w-]/g, "_"), strict: true, schema: json } };
}

/** A request for a chat completion, with the messages and the further fields that its provider makes. */
export function completionBody(
  prompt: ChatPrompt,
  model: RoleModel,
  dialect: Dialect,
  own: { messages: object[]; [field: string]: unknown },
): Record<string, unknown> {
  const { temperature, seed } = prompt;
  const { top_p, reasoning_effort, service_tier } = model;
  const response_format = responseFormat(prompt, dialect);
  return {
    model: model.name,
    ...own,
    [dialect.cap]: prompt.maxTokens,
    ...accepted({ temperature, top_p, reasoning_effort, seed, response_format, service_tier }, dialect),
    ...model.extra_body,
  };
}

function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map((part) => (part?.type === "text" ? textOf(part.text) : "")).join("");
  return typeof content === "string" ? content : "";
}

function usageOf(completion: Completion, guess: Pick<Usage, "prompt_tokens" | "completion_tokens">): Usage {
  const { usage, service_tier } = completion;
  const prompt = reportedTokens(usage?.prompt_tokens);
  const cached = reportedTokens(usage?.prompt_tokens_details?.cached_tokens ?? usage?.prompt_cache_hit_tokens);
  const written = reportedTokens(usage?.prompt_tokens_details?.cache_write_tokens);
  const answer = prompt !== null && usage?.completion_tokens === 0 ? 0 : reportedTokens(usage?.completion_tokens);
  // Some servers count thinking in the total only.
  const beyondPrompt = prompt === null ? 0 : (reportedTokens(usage?.total_tokens) ?? 0) - prompt;
  return {
    prompt_tokens: prompt ?? guess.prompt_tokens,
    cached_tokens: Math.min(prompt ?? 0, cached ?? 0),
    completion_tokens: Math.max(beyondPrompt, answer ?? guess.completion_tokens),
    ...(written !== null && { cache_write_tokens: written }),
    ...(typeof service_tier === "string" && { tier: service_tier }),
    ...((prompt === null || answer === null) && { estimated: true }),
  };
}

export function readCompletion(completion: Completion, asked: Asked): Completed | EmptyResponse {
  const choice = completion.choices?.[0];
  const { content, refusal, reasoning, reasoning_content } = choice?.message ?? {};
  const said = wellFormed(textOf(content) || textOf(refusal));
  const thought = wellFormed(textOf(reasoning) || textOf(reasoning_content));
  const cut = choice?.finish_reason === "length";
  const usage = usageOf(completion, {
    prompt_tokens: generousTokens(asked.promptBytes + asked.schemaBytes),
    completion_tokens: Math.min(asked.maxTokens, cut ? Infinity : generousTokens(Buffer.byteLength(said + thought))),
  });

  const error = completion.error || choice?.error;
  if (error || !choice || choice.finish_reason === "error") {
    const billed = completion.usage ? usage : completion.error && !choice ? NO_USAGE : null;
    return { fault: transportErrorOf(200, { error: error || "with no answer in it" }), billed };
  }
  if (refusal || choice.finish_reason === "content_filter") return { text: said, finish: "refusal", usage };
  if (cut) return { text: said, finish: "length", usage };
  if (said.trim() || !thought) return { text: said, finish: "stop", usage };
  // A server whose parser saw no end to the thinking files the whole answer under it.
  return { text: thought, finish: "stop", usage, advice: ONLY_THINKING_ADVICE };
}
