import type { HttpResult } from "./providers/http.ts";
import { type Completed, type EmptyResponse, NO_USAGE, type Query } from "./query.ts";
import { transportErrorOf } from "./transport-errors.ts";

const OVERFLOW_ADVICE = "A prompt doesn't fit the model's context. Raise the server's context, and set context_tokens.";

/** A gateway gave up on the model, which may have gone on to answer, and to bill. */
const GATEWAY_STATUSES = [502, 504, 520, 524];

function resultOf(exchange: HttpResult, query: Query): Completed | EmptyResponse {
  if (exchange.kind !== "response") return { fault: exchange, billed: exchange.kind === "lost" ? null : NO_USAGE };
  const { status, body } = exchange;
  if (status >= 300)
    return { fault: transportErrorOf(status, body), billed: GATEWAY_STATUSES.includes(status) ? null : NO_USAGE };
  if (typeof body === "object" && body !== null) return query.read(body);
  return { fault: { kind: "lost", message: "the answer is cut short, or is not JSON" }, billed: null };
}

/**
 * What a response, or a line of a batch's results, comes to. Overflow and a filter's refusal come as errors, but
 * would come again: they are answers, and failed attempts.
 */
export function interpret(exchange: HttpResult, query: Query): Completed | EmptyResponse {
  const result = resultOf(exchange, query);
  if (!("fault" in result)) return result;
  const usage = result.billed ?? NO_USAGE;
  if (result.fault.kind === "overflow") return { text: "", finish: "overflow", usage, advice: OVERFLOW_ADVICE };
  return result.fault.kind === "refusal" ? { text: "", finish: "refusal", usage } : result;
}
