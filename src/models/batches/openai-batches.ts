import type { OpenAI } from "openai";
import { openAiClient } from "../providers/openai-client.ts";
import type { RoleModel } from "../roles.ts";
import { type TransportError, transportErrorOf } from "../transport-errors.ts";
import { type BatchApi, jsonLinesOf, responseOf } from "./batch-api.ts";

interface ResultLine {
  custom_id: string;
  response?: { status_code: number; body: unknown } | null;
}

const ENDPOINT = "/v1/chat/completions";
const ENDED = ["completed", "failed", "expired", "cancelled"];

function faultOf({ status, errors }: OpenAI.Batch): TransportError | null {
  if (status === "completed") return null;
  const [error] = errors?.data ?? [];
  if (status !== "failed" || !error) return { kind: "server", message: `its batch ended as ${status}` };
  // The account's cap on queued tokens.
  return transportErrorOf(error.code === "token_limit_exceeded" ? 429 : 400, { error });
}

export async function openAiBatches(model: RoleModel): Promise<BatchApi> {
  const { batches, files } = await openAiClient(model);
  return {
    limits: { requests: 50_000, bytes: 200e6 },

    async prepare(tag, requests, signal) {
      const lines = requests.map(
        ({ id, body }) => `${JSON.stringify({ custom_id: id, method: "POST", url: ENDPOINT, body })}\n`,
      );
      const file = new File(lines, `tutorforge-${tag}.jsonl`);
      const { id: input_file_id } = await files.create({ file, purpose: "batch" }, { signal });
      const metadata = { tutorforge: tag };
      return async (signal) =>
        (await batches.create({ input_file_id, endpoint: ENDPOINT, completion_window: "24h", metadata }, { signal }))
          .id;
    },

    async *list(signal) {
      for await (const { id, metadata, request_counts } of batches.list({}, { signal })) {
        yield { id, tag: metadata?.tutorforge ?? "", size: request_counts?.total ?? 0 };
      }
    },

    async poll(id, signal) {
      const batch = await batches.retrieve(id, { signal });
      if (!ENDED.includes(batch.status)) return null;
      return {
        fault: faultOf(batch),
        wasCancelled: batch.status === "cancelled",
        async *results(signal) {
          for (const file of [batch.output_file_id, batch.error_file_id]) {
            if (!file) continue;
            for await (const { custom_id, response } of jsonLinesOf<ResultLine>(
              await files.content(file, { signal }),
            )) {
              yield { id: custom_id, response: response ? responseOf(response.status_code, response.body) : null };
            }
          }
        },
      };
    },
  };
}
