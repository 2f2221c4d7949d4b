import type { Anthropic } from "@anthropic-ai/sdk";
import { sum } from "es-toolkit/math";
import { anthropicClient } from "../providers/anthropic.ts";
import type { HttpResult } from "../providers/http.ts";
import type { RoleModel } from "../roles.ts";
import { type BatchApi, jsonLinesOf, responseOf } from "./batch-api.ts";

type ResultLine = Anthropic.Messages.MessageBatchIndividualResponse;

/** A batch names an error's type, and leaves out the status that a single request would have got. */
const STATUSES: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
};

function responseIn({ result }: ResultLine): HttpResult | null {
  if (result.type === "succeeded") return responseOf(200, result.message);
  return result.type === "errored" ? responseOf(STATUSES[result.error.error?.type] ?? 500, result.error) : null;
}

export async function anthropicBatches(model: RoleModel): Promise<BatchApi> {
  const client = await anthropicClient(model);
  const { batches } = client.messages;
  return {
    limits: { requests: 100_000, bytes: 256e6 },

    async prepare(_tag, given) {
      const requests = given.map(({ id, body }) => ({ custom_id: id, params: body as object }));
      return async (signal) =>
        (await batches.create({ requests } as Anthropic.Messages.BatchCreateParams, { signal })).id;
    },

    async *list(signal) {
      for await (const { id, request_counts } of batches.list({}, { signal })) {
        yield { id, size: sum(Object.values(request_counts)) };
      }
    },

    async poll(id, signal) {
      const { processing_status, request_counts } = await batches.retrieve(id, {}, { signal });
      if (processing_status !== "ended") return null;
      return {
        fault: request_counts.expired > 0 ? { kind: "server", message: "its batch ended as expired" } : null,
        wasCancelled: request_counts.canceled > 0,
        async *results(signal) {
          // The SDK's own reader follows `results_url`, which behind a gateway would take the key to another host.
          const file = await client
            .get(`/v1/messages/batches/${encodeURIComponent(id)}/results`, { signal })
            .asResponse();
          for await (const line of jsonLinesOf<ResultLine>(file))
            yield { id: line.custom_id, response: responseIn(line) };
        },
      };
    },
  };
}
