import { loweredCap } from "./answer-cap.ts";
import type { HttpResult } from "./providers/http.ts";
import { type Completed, type EmptyResponse, NO_USAGE, type Query } from "./query.ts";
import { transportErrorOf } from "./transport-errors.ts";

type Reader = Pick<Query, "read" | "maxTokens" | "likelyPromptTokens">;

const OVERFLOW_ADVICE = "A prompt doesn't fit the model's context. Raise the server's context, and set context_tokens.";

/** A gateway gave up on the model, which may have gone on to answer, and to bill. */
const GATEWAY_STATUSES = [502, 504, 520, 524];

function resultOf(exchange: HttpResult, query: Reader): Completed | EmptyResponse {
  if (exchange.kind !== "response") return { fault: exchange, billed: exchange.kind === "lost" ? null : NO_USAGE };
  const { status, body } = exchange;
  if (status >= 300)
    return { fault: transportErrorOf(status, body), billed: GATEWAY_STATUSES.includes(status) ? null : NO_USAGE };
  if (typeof body === "object" && body !== null) return query.read(body);
  return { fault: { kind: "lost", message: "the answer is cut short, or is not JSON" }, billed: null };
}

function asAnswer({ fault, billed }: EmptyResponse, query: Reader): Completed | EmptyResponse {
  const usage = billed ?? NO_USAGE;
  if (fault.kind === "refusal") return { text: "", finish: "refusal", usage };
  if (fault.kind === "length") {
    // The model spent the whole cap, and the error reports no usage.
    const spent = { prompt_tokens: query.likelyPromptTokens, cached_tokens: 0, completion_tokens: query.maxTokens };
    return { text: "", finish: "length", usage: { ...spent, estimated: true } };
  }
  if (fault.kind !== "overflow") return { fault, billed };
  const fitsWithLowerCap = loweredCap(fault.message, query.maxTokens) !== null;
  if (fitsWithLowerCap) return { fault: { ...fault, kind: "request" }, billed };
  return { text: "", finish: "overflow", usage, advice: OVERFLOW_ADVICE };
}

/**
 * What a response, or a line of a batch's results, comes to. Overflow, a filter's refusal and a spent cap may come as
 * errors, but would come again: they are answers, and failed attempts.
 */
export function interpret(exchange: HttpResult, query: Reader): Completed | EmptyResponse {
  const read = resultOf(exchange, query);
  const result = "fault" in read ? asAnswer(read, query) : read;
  return "fault" in result ? result : { ...result, max_tokens: query.maxTokens };
}
