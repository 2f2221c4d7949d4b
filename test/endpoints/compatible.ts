// Servers that speak Chat Completions, each with the habits that set it apart from OpenAI.
import { Account, type EndpointOptions } from "./account.ts";
import { bearer, CHAT_ERRORS, type ChatBody, chatError, complete, promptTokens } from "./chat.ts";
import { modelList } from "./openai.ts";
import { FREE, GEMINI_MODELS, type HostedModel, OPENAI_MODELS, OPENROUTER_MODELS, type PriceTable } from "./prices.ts";
import { claudeSchemaError } from "./schema-rules.ts";
import { type Endpoint, listen, ok, type Provider, type Reply } from "./server.ts";

interface Dialect {
  basePath?: string;
  models: PriceTable;
  listedAs?(model: string): string;
  errors?: Partial<Provider["errors"]>;
  chat(account: Account, body: ChatBody, model: HostedModel): Promise<Reply>;
}

function start(options: EndpointOptions, { basePath = "/v1", models, listedAs = String, errors, chat }: Dialect) {
  const account = new Account(options, models);
  const serve = (body: ChatBody) => {
    const model = account.models[body.model.replace(/^models\//, "")];
    if (!model) return chatError(404, "model_not_found", `The model \`${body.model}\` does not exist.`);
    return account.outOfMoney ? chatError(402, null, "Insufficient credits.") : chat(account, body, model);
  };
  return listen(account, {
    basePath,
    errors: { ...CHAT_ERRORS, ...errors },
    admit: bearer(account),
    routes: [
      {
        match: new RegExp(`^GET ${basePath}/models$`),
        serve: () => modelList(Object.keys(account.models).map(listedAs)),
      },
      {
        match: new RegExp(`^POST ${basePath}/chat/completions$`),
        callsModel: true,
        serve: ({ body }) => serve(body as ChatBody),
      },
    ],
  });
}

function upstreamError(status: number, code: number, type: string, message: string): Reply {
  const metadata = { raw: JSON.stringify({ type: "error", error: { type, message } }), provider_name: "Anthropic" };
  return { status, body: { error: { code, message: "Provider returned error", metadata } } };
}

/** Claude behind OpenRouter: errors may come as a 200, with their cause in `metadata.raw`. Nothing is cached. */
export const startOpenRouter = (options: EndpointOptions): Promise<Endpoint> =>
  start(options, {
    basePath: "/api/v1",
    models: OPENROUTER_MODELS,
    errors: {
      500: upstreamError(200, 502, "api_error", "Internal server error"),
      overloaded: upstreamError(200, 503, "overloaded_error", "Overloaded"),
    },
    async chat(account, body, model) {
      const error = claudeSchemaError(body.response_format?.json_schema?.schema ?? {});
      if (error) return upstreamError(400, 400, "invalid_request_error", `output_config.format.schema: ${error}`);
      const { completion, charge } = await complete(account, body, { ...model, cacheRead: undefined });
      return ok({ ...completion, usage: { ...completion.usage, cost: charge.inputDollars + charge.outputDollars } });
    },
  });

/** Gemini's compatible layer: errors come in a list, and thinking shows only in `total_tokens`. */
export const startGemini = (options: EndpointOptions): Promise<Endpoint> =>
  start(options, {
    basePath: "/v1beta/openai",
    models: GEMINI_MODELS,
    listedAs: (model) => `models/${model}`,
    errors: {
      429: {
        status: 429,
        body: [{ error: { code: 429, message: "Resource has been exhausted.", status: "RESOURCE_EXHAUSTED" } }],
      },
    },
    async chat(account, body, model) {
      const unknown = ["seed", "prompt_cache_options", "prompt_cache_key"].find((field) => field in body);
      const message = `Invalid JSON payload received. Unknown name "${unknown}": Cannot find field.`;
      if (unknown) return { status: 400, body: [{ error: { code: 400, message, status: "INVALID_ARGUMENT" } }] };
      const { completion, charge } = await complete(account, body, model);
      const { prompt_tokens, total_tokens } = completion.usage;
      const details = { prompt_tokens_details: { cached_tokens: charge.cacheRead } };
      const usage = { prompt_tokens, completion_tokens: charge.output - charge.thinking, total_tokens, ...details };
      return ok({ ...completion, usage });
    },
  });

/** vLLM refuses a prompt whose length and cap together pass its context. It charges nothing. */
export const startVllm = (
  options: EndpointOptions,
  { context = 8192, thinkingIn = "reasoning" as "reasoning" | "reasoning_content" | "content" } = {},
): Promise<Endpoint> =>
  start(options, {
    models: { "Qwen/Qwen3-8B": FREE },
    async chat(account, body, model) {
      const [prompt, cap] = [promptTokens(account, body), body.max_completion_tokens ?? body.max_tokens ?? 0];
      if (prompt + cap > context) {
        const message = `This model's maximum context length is ${context} tokens. However, you requested ${prompt + cap} tokens (${prompt} in the messages, ${cap} in the completion). Please reduce the length of the messages or completion.`;
        return { status: 400, body: { error: { message, type: "BadRequestError", param: null, code: 400 } } };
      }
      const { completion, message, charge } = await complete(account, body, { ...model, maxOutput: context - prompt });
      const thoughts = "Hm. ".repeat(charge.thinking);
      if (thoughts && thinkingIn !== "content")
        Object.assign(message, { [thinkingIn]: thoughts, content: message.content || null });
      else if (thoughts) message.content = `<think>${thoughts}${message.content && `</think>\n\n${message.content}`}`;
      return ok(completion);
    },
  });

/** Ollama reads `max_tokens` alone, and cuts a long prompt down to its context without a word. It charges nothing. */
export const startOllama = (options: EndpointOptions, { context = 4096 } = {}): Promise<Endpoint> =>
  start(options, {
    models: { "qwen3:8b": FREE, "gpt-oss:20b": FREE },
    async chat(account, body, model) {
      const kept = { ...body, max_completion_tokens: undefined, messages: [...body.messages] };
      while (promptTokens(account, kept) > context) {
        const oldest = kept.messages.slice(0, -1).findIndex(({ role }) => role !== "system");
        if (oldest < 0) break;
        kept.messages.splice(oldest, 1);
      }
      const { completion } = await complete(account, kept, model);
      const prompt_tokens = Math.min(context, completion.usage.prompt_tokens);
      const { completion_tokens } = completion.usage;
      return ok({
        ...completion,
        usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens },
      });
    },
  });

/** A gateway to OpenAI's models that bills as OpenAI does and reports no usage. */
export const startWithoutUsage = (options: EndpointOptions): Promise<Endpoint> =>
  start(options, {
    models: OPENAI_MODELS,
    async chat(account, body, model) {
      const { completion } = await complete(account, body, model);
      return ok({ ...completion, usage: undefined });
    },
  });
