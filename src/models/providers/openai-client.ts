import type { APIError, OpenAI } from "openai";
import { apiKeyOf, headersOf } from "../credentials.ts";
import { isAzure } from "../hosts.ts";
import type { RoleModel } from "../roles.ts";
import { fetchOptionsFor, type Post, postWith, SDK_OPTIONS } from "./http.ts";
import { wholeFetch } from "./whole-fetch.ts";

/** Azure takes a key in a header of its own, and an Entra token, which is a JWT, in the usual one. */
function keyHeaders(model: RoleModel, key: string): Record<string, string | null> {
  if (!key) return { authorization: null };
  const atAzure = model.api_version !== undefined || isAzure(model.base_url);
  return atAzure && !key.startsWith("eyJ") ? { authorization: null, "api-key": key } : {};
}

/** OpenAI's SDK, set up for a role's endpoint, whoever runs it. */
export async function openAiClient(model: RoleModel, fetch?: typeof wholeFetch): Promise<OpenAI> {
  const { OpenAI, APIError } = await import("openai");

  class Client extends OpenAI {
    // The SDK keeps only a body's `error` field, and not every server has one.
    protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
      const error = (body as { error?: object } | undefined)?.error ?? body;
      return APIError.generate(status, { error }, text, headers) as APIError;
    }
  }

  const key = apiKeyOf(model);
  const atOpenAi = new URL(model.base_url).hostname.endsWith(".openai.com");
  return new Client({
    ...SDK_OPTIONS,
    baseURL: model.base_url,
    apiKey: key || "none",
    adminAPIKey: null,
    ...(atOpenAi ? {} : { organization: null, project: null }),
    defaultHeaders: { ...keyHeaders(model, key), ...headersOf(model) },
    defaultQuery: { "api-version": model.api_version },
    fetch,
    fetchOptions: await fetchOptionsFor(model.base_url),
  });
}

export async function connectOpenAi(model: RoleModel): Promise<Post> {
  const client = await openAiClient(model, wholeFetch);
  // The raw response, since a 200 may hold anything.
  return postWith(model.base_url, (path, body, options) =>
    path === "/embeddings"
      ? client.embeddings.create(body as OpenAI.EmbeddingCreateParams, options).asResponse()
      : client.chat.completions.create(body as OpenAI.ChatCompletionCreateParams, options).asResponse(),
  );
}
