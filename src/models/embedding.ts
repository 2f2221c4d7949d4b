import { wellFormed } from "./output.ts";
import { generousTokens, likelyTokens, NO_USAGE, type Query, reportedTokens } from "./query.ts";
import type { RoleModel } from "./roles.ts";
import { transportErrorOf } from "./transport-errors.ts";

interface Embeddings {
  error?: unknown;
  data?: { embedding?: unknown }[];
  usage?: { prompt_tokens?: unknown };
}

const MARKER_TOKENS = 8;

/** One text a call, so that each is stored by its own content, whatever it was asked with. */
export function embeddingQuery(text: string, model: RoleModel): Query {
  // OpenAI refuses an empty text.
  const input = wellFormed(text) || " ";
  const bytes = Buffer.byteLength(input);
  return {
    path: "/embeddings",
    mostPromptTokens: bytes + MARKER_TOKENS,
    likelyPromptTokens: likelyTokens(bytes),
    maxTokens: 0,
    body: () => ({ model: model.name, input: [input], encoding_format: "float", ...model.extra_body }),
    adapt: () => false,
    read({ error, data, usage }: Embeddings) {
      const vector = data?.[0]?.embedding;
      if (!Array.isArray(vector) || vector.length === 0 || !vector.every(Number.isFinite)) {
        return {
          fault: transportErrorOf(200, { error: error || "with no vector in it" }),
          billed: error ? NO_USAGE : null,
        };
      }
      const prompt_tokens = reportedTokens(usage?.prompt_tokens) ?? generousTokens(bytes);
      return { text: JSON.stringify(vector), finish: "stop", usage: { ...NO_USAGE, prompt_tokens } };
    },
  };
}
