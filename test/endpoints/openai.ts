import { Account, type EndpointOptions } from "./account.ts";
import { NO_TOKENS, type Tier } from "./bill.ts";
import { bearer, CHAT_ERRORS, type ChatBody, chatError, complete, partsOf } from "./chat.ts";
import { openAiBatchRoutes } from "./openai-batches.ts";
import { type HostedModel, OPENAI_MODELS } from "./prices.ts";
import { strictSchemaError } from "./schema-rules.ts";
import { type Endpoint, listen, ok, type Received, type Reply } from "./server.ts";

const FIELDS = new Set([
  ...["model", "messages", "max_tokens", "max_completion_tokens", "response_format", "reasoning_effort", "verbosity"],
  ...["temperature", "top_p", "seed", "stop", "n", "frequency_penalty", "presence_penalty", "logit_bias", "logprobs"],
  ...["service_tier", "prompt_cache_key", "prompt_cache_options", "prompt_cache_retention", "store", "metadata"],
  ...["user", "safety_identifier", "stream"],
]);

const OUT_OF_MONEY = chatError(429, "insufficient_quota", "You exceeded your current quota, please check your plan.");

const unsupported = (field: string, advice = "") =>
  chatError(
    400,
    "unsupported_parameter",
    `Unsupported parameter: '${field}' is not supported with this model.${advice}`,
    field,
  );

function fieldRefusal(body: ChatBody, { efforts, breakpoints, maxOutput }: HostedModel): Reply | undefined {
  const unknown = Object.keys(body).find((field) => !FIELDS.has(field));
  if (unknown) return chatError(400, "unknown_parameter", `Unknown parameter: '${unknown}'.`, unknown);
  const strayKey = body.messages
    .flatMap(partsOf)
    .flatMap(Object.keys)
    .find((key) => !["type", "text", "prompt_cache_breakpoint"].includes(key));
  if (strayKey) return chatError(400, "unknown_parameter", `Unknown parameter: '${strayKey}'.`, "messages");
  if (body.stream) return chatError(400, null, "This test endpoint doesn't stream chat completions.", "stream");
  if (efforts && body.max_tokens != null) return unsupported("max_tokens", " Use 'max_completion_tokens' instead.");
  if (efforts && body.reasoning_effort !== "none" && (body.temperature ?? 1) !== 1) {
    const message = `Unsupported value: 'temperature' does not support ${body.temperature} with this model. Only the default (1) value is supported.`;
    return chatError(400, "unsupported_value", message, "temperature");
  }
  if (body.reasoning_effort && !efforts) return unsupported("reasoning_effort");
  if (body.reasoning_effort && !efforts?.includes(body.reasoning_effort)) {
    const message = `Unsupported value: 'reasoning_effort' does not support '${body.reasoning_effort}' with this model. Supported values are: ${efforts?.map((effort) => `'${effort}'`).join(", ")}.`;
    return chatError(400, "unsupported_value", message, "reasoning_effort");
  }
  if (!breakpoints && body.prompt_cache_options) return unsupported("prompt_cache_options");
  if (!breakpoints && body.messages.flatMap(partsOf).some((part) => part.prompt_cache_breakpoint))
    return unsupported("prompt_cache_breakpoint");
  const cap = body.max_completion_tokens ?? body.max_tokens ?? 0;
  if (maxOutput && cap > maxOutput) {
    const message = `max_tokens is too large: ${cap}. This model supports at most ${maxOutput} completion tokens, whereas you provided ${cap}.`;
    return chatError(400, "invalid_value", message, "max_tokens");
  }
  if (body.service_tier === "flex" && !efforts)
    return chatError(400, null, "Invalid service_tier argument: flex is not available for this model.", "service_tier");
}

function schemaRefusal({ response_format }: ChatBody): Reply | undefined {
  const format = response_format?.json_schema;
  const error = format?.strict && strictSchemaError(format.schema);
  if (error)
    return chatError(400, null, `Invalid schema for response_format '${format.name}': ${error}`, "response_format");
}

const noSuchModel = (name: unknown) =>
  chatError(404, "model_not_found", `The model \`${name}\` does not exist or you do not have access to it.`);

async function chat(account: Account, body: ChatBody, tier: Tier): Promise<Reply> {
  const model = account.models[body.model];
  if (!model) return noSuchModel(body.model);
  const refusal = fieldRefusal(body, model) ?? schemaRefusal(body);
  if (refusal) return refusal;
  if (account.outOfMoney) return OUT_OF_MONEY;
  const { completion } = await complete(account, body, model, tier);
  return ok({ ...completion, service_tier: tier === "flex" ? "flex" : "default" });
}

const chatNow = (account: Account, body: Received["body"]) =>
  chat(account, body as ChatBody, body.service_tier === "flex" ? "flex" : "standard");

function embeddings(account: Account, { model, input, encoding_format }: Received["body"]): Reply {
  const price = account.models[String(model)];
  if (!price) return noSuchModel(model);
  const texts = [input].flat() as string[];
  const data = texts.map((text, index) => {
    const vector = Float32Array.from({ length: 16 }, (_, place) => account.draw(text, place) - 0.5);
    const embedding = encoding_format === "base64" ? Buffer.from(vector.buffer).toString("base64") : [...vector];
    return { object: "embedding", index, embedding };
  });
  const uncached = account.count(texts.join(""));
  account.bill.add(String(model), price, "standard", { ...NO_TOKENS, uncached });
  return ok({ object: "list", model, data, usage: { prompt_tokens: uncached, total_tokens: uncached } });
}

export const modelList = (names: string[]) =>
  ok({ object: "list", data: names.map((id) => ({ id, object: "model" })) });

/** OpenAI's Chat Completions, Embeddings, Files and Batches. */
export function startOpenAi(options: EndpointOptions): Promise<Endpoint> {
  const account = new Account(options, OPENAI_MODELS);
  return listen(account, {
    basePath: "/v1",
    errors: CHAT_ERRORS,
    admit: bearer(account),
    routes: [
      { match: /^GET \/v1\/models$/, serve: () => modelList(Object.keys(account.models)) },
      { match: /^POST \/v1\/chat\/completions$/, callsModel: true, serve: ({ body }) => chatNow(account, body) },
      { match: /^POST \/v1\/embeddings$/, callsModel: true, serve: ({ body }) => embeddings(account, body) },
      ...openAiBatchRoutes(account, (body) => chat(account, body, "batch")),
    ],
  });
}

/** Azure's deployments, each named after its model. The URL holds the deployment and the `api-version`. */
export function startAzure(options: EndpointOptions, deployment = "gpt-6.1-sol"): Promise<Endpoint> {
  const account = new Account(options, OPENAI_MODELS);
  const notFound = { status: 404, body: { error: { code: "404", message: "Resource not found" } } };
  const denied = {
    status: 401,
    body: { error: { code: "401", message: "Access denied due to invalid subscription key." } },
  };
  return listen(account, {
    basePath: `/openai/deployments/${deployment}?api-version=2024-10-21`,
    errors: { ...CHAT_ERRORS, 404: notFound },
    admit({ query, headers }) {
      if (!/^\d{4}-\d\d-\d\d(-preview)?$/.test(query.get("api-version") ?? "")) return notFound;
      if (!headers["api-key"] || headers["api-key"] !== (options.apiKey ?? headers["api-key"])) return denied;
    },
    routes: [
      {
        match: /^POST \/openai\/deployments\/([^/]+)\/chat\/completions$/,
        callsModel: true,
        serve: ({ body }, model) => chatNow(account, { ...body, model }),
      },
    ],
  });
}
