import type { Anthropic } from "@anthropic-ai/sdk";
import type { StoredCall, Usage } from "../../store/store.ts";
import { apiKeyOf, headersOf } from "../credentials.ts";
import { wellFormed } from "../output.ts";
import { generousTokens, NO_USAGE, reportedTokens } from "../query.ts";
import type { RoleModel } from "../roles.ts";
import { transportErrorOf } from "../transport-errors.ts";
import { withoutBounds } from "./bounds.ts";
import { fetchOptionsFor, postWith, SDK_OPTIONS } from "./http.ts";
import { type Asked, accepted, type Block, type Provider } from "./provider.ts";
import { wholeFetch } from "./whole-fetch.ts";

const MOST_BREAKPOINTS = 4;

const FINISHES: Record<string, StoredCall["finish"]> = {
  max_tokens: "length",
  model_context_window_exceeded: "overflow",
  refusal: "refusal",
};

/** Anthropic's SDK, set up for a role's endpoint. */
export async function anthropicClient(model: RoleModel, fetch?: typeof wholeFetch): Promise<Anthropic> {
  const { Anthropic } = await import("@anthropic-ai/sdk");
  const key = apiKeyOf(model);
  return new Anthropic({
    ...SDK_OPTIONS,
    // The SDK adds the version itself.
    baseURL: model.base_url.replace(/\/v1$/, ""),
    // Given none, it would look for the user's own credentials, whatever the host.
    apiKey: key || "none",
    // The SDK sends a bearer token, and some gateways read only the older header.
    defaultHeaders: { ...(key ? { "x-api-key": key } : { authorization: null }), ...headersOf(model) },
    openTelemetry: false,
    fetch,
    fetchOptions: await fetchOptionsFor(model.base_url),
  });
}

function usageOf(usage: Partial<Anthropic.Usage> | undefined, asked: Asked): Usage {
  const [fresh, cached, written] = [
    usage?.input_tokens,
    usage?.cache_read_input_tokens,
    usage?.cache_creation_input_tokens,
  ].map((count) => reportedTokens(count) ?? 0) as [number, number, number];
  const prompt = fresh + cached + written;
  const answer = usage?.output_tokens === 0 ? 0 : reportedTokens(usage?.output_tokens);
  const forAnHour = reportedTokens(usage?.cache_creation?.ephemeral_1h_input_tokens);
  return {
    prompt_tokens: prompt || generousTokens(asked.promptBytes + asked.schemaBytes),
    cached_tokens: cached,
    completion_tokens: answer ?? asked.maxTokens,
    ...(written > 0 && { cache_write_tokens: written }),
    ...(forAnHour !== null && { cache_write_1h_tokens: forAnHour }),
    ...(usage?.service_tier && { tier: usage.service_tier === "standard" ? "default" : usage.service_tier }),
    ...((prompt === 0 || answer === null) && { estimated: true }),
  };
}

export const anthropic: Provider = {
  chatBody(prompt, model, dialect) {
    const blocks = prompt.messages.flatMap((message) => message.blocks);
    // The server looks back from a breakpoint over the ends of earlier blocks, so only the last turn needs one.
    const lastTurn = blocks.findLast(({ cache }) => cache === "turn");
    const marked = blocks.filter((block) => block.cache === "prefix" || block === lastTurn).slice(-MOST_BREAKPOINTS);
    const part = (block: Block): Anthropic.TextBlockParam => ({
      type: "text",
      text: block.text,
      ...(dialect.takesBreakpoints && marked.includes(block) && { cache_control: { type: "ephemeral" } }),
    });
    const system = prompt.messages.filter(({ role }) => role === "system").flatMap((message) => message.blocks);
    const format = prompt.schema ? { type: "json_schema", schema: withoutBounds(prompt.schema.json) } : undefined;
    const output_config = accepted({ format, effort: model.reasoning_effort }, dialect);
    return {
      model: model.name,
      max_tokens: prompt.maxTokens,
      ...(system.length > 0 && { system: system.map(part) }),
      messages: prompt.messages
        .filter(({ role }) => role !== "system")
        .map((message) => ({ role: message.role, content: message.blocks.map(part) })),
      ...(Object.keys(output_config).length > 0 && { output_config }),
      ...accepted({ temperature: prompt.temperature, top_p: model.top_p }, dialect),
      ...model.extra_body,
    };
  },

  readChat(body, asked) {
    const { content, stop_reason, usage, error } = body as Partial<Anthropic.Message> & { error?: unknown };
    if (error || !Array.isArray(content)) {
      const billed = usage ? usageOf(usage, asked) : error ? NO_USAGE : null;
      return { fault: transportErrorOf(200, { error: error || "with no answer in it" }), billed };
    }
    const text = wellFormed(content.map((block) => (block?.type === "text" ? block.text : "")).join(""));
    return { text, finish: FINISHES[stop_reason ?? ""] ?? "stop", usage: usageOf(usage, asked) };
  },

  async connect(model) {
    const { messages } = await anthropicClient(model, wholeFetch);
    return postWith(model.base_url, (_path, body, options) =>
      messages.create(body as Anthropic.MessageCreateParamsNonStreaming, options).asResponse(),
    );
  },
};
