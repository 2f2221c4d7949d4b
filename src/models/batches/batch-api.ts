import type { HttpResult } from "../providers/http.ts";
import type { TransportError } from "../transport-errors.ts";

export interface BatchRequest {
  /** Begins with its batch's tag. */
  id: string;
  body: Record<string, unknown>;
}

export interface BatchResult {
  id: string;
  /** What a single request would have got. Null for one that was never run, which is free. */
  response: HttpResult | null;
}

export interface EndedBatch {
  /** What became of the requests that were never run. Null if there should be none. */
  fault: TransportError | null;
  wasCancelled: boolean;
  /** In no order. */
  results(signal: AbortSignal): AsyncIterable<BatchResult>;
}

export interface ListedBatch {
  id: string;
  /** Undefined where the provider keeps no tag of ours. */
  tag?: string;
  size: number;
}

/** A provider's batches. Each method is one try, and throws its SDK's errors. */
export interface BatchApi {
  limits: { requests: number; bytes: number };
  /** Does all that costs nothing, and gives the one request that submits the batch. That gives the batch's id. */
  prepare(
    tag: string,
    requests: BatchRequest[],
    signal: AbortSignal,
  ): Promise<(signal: AbortSignal) => Promise<string>>;
  /** The account's batches, newest first. */
  list(signal: AbortSignal): AsyncIterable<ListedBatch>;
  /** Null while it is under way. */
  poll(id: string, signal: AbortSignal): Promise<EndedBatch | null>;
}

export const responseOf = (status: number, body: unknown): HttpResult => ({
  kind: "response",
  status,
  body,
  retryAfterMs: null,
});

/** A file of results may be larger than memory allows, so it is read a line at a time. */
export async function* jsonLinesOf<Line>({ body }: Response): AsyncIterable<Line> {
  let rest = "";
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    const lines = (rest + text).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.trim()) yield JSON.parse(line);
  }
  if (rest.trim()) yield JSON.parse(rest);
}
