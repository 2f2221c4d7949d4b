import type { Dispatcher } from "undici";

/** What `wholeFetch` needs beyond a request. Either SDK passes it on from its `fetchOptions`. */
export interface Dispatching {
  dispatcher: Dispatcher;
  /** Called when the request is about to be written to a connection, which no error of `fetch` tells. */
  onLeaving(): void;
}

interface Received {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  chunks: Buffer[];
  /** Why the body is not whole. */
  error?: unknown;
}

const LARGEST_BODY = 64 * 2 ** 20;
const HEADERS_READ = ["retry-after", "retry-after-ms"];

function receive(
  url: URL,
  { dispatcher, onLeaving, headers, body, signal }: RequestInit & Dispatching,
): Promise<Received> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    let request: Dispatcher.DispatchController | undefined;
    let received: Received | undefined;
    let size = 0;
    function end(error?: unknown): void {
      if (received) resolve({ ...received, error });
      // Unwrapped, a proxy's refusal is named like an abort, and an SDK would replace it with "timed out".
      else reject(new Error("fetch failed", { cause: error }));
    }
    // Until it has a connection, a request can't be ended, only given up.
    signal?.addEventListener("abort", () => (request ? request.abort(signal.reason) : end(signal.reason)));
    const sent = { ...Object.fromEntries(headers as Headers), "accept-encoding": "identity" };
    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method: "POST", headers: sent, body: body as string },
      {
        onRequestStart(controller) {
          request = controller;
          if (signal?.aborted) controller.abort(signal.reason);
          else onLeaving();
        },
        onResponseStart(_, status, headers) {
          if (status >= 200) received = { status, headers, chunks: [] };
        },
        onResponseData(controller, chunk) {
          size += chunk.length;
          if (size > LARGEST_BODY) controller.abort(new Error("the answer has no end"));
          else received?.chunks.push(chunk);
        },
        onResponseEnd: () => end(),
        onResponseError: (_, error) => end(error),
      },
    );
  });
}

/**
 * A `fetch` for posting JSON, whose response has only a status, `text` and the headers that say when to retry. The
 * real one's web streams cost more CPU than the rest of the request. It follows no redirect.
 */
export async function wholeFetch(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  const { status, headers, chunks, error } = await receive(new URL(String(url)), init as RequestInit & Dispatching);
  const response = new Response(null, {
    status: Math.min(status, 599),
    headers: HEADERS_READ.flatMap((name) => (headers[name] ? [[name, String(headers[name])]] : [])),
  });
  return Object.assign(response, {
    text: async () => (error ? Promise.reject(error) : Buffer.concat(chunks).toString()),
  });
}
