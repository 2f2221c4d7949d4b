import http from "node:http";
import https from "node:https";
import type { APIError } from "openai";
import { messageOf } from "../core/errors.ts";
import { TIMED_OUT } from "./transport-errors.ts";

/** What came of one request. */
export type HttpResult =
  | { kind: "response"; status: number; body: unknown; retryAfterMs: number | null }
  /** No connection was made, so nothing can have been billed. */
  | { kind: "unreached"; message: string; everReached: boolean }
  /** The request left and no whole answer came back. */
  | { kind: "lost"; message: string };

export type Post = (path: string, body: object, signal: AbortSignal) => Promise<HttpResult>;

const CONNECT_TIMEOUT_MS = 5000;
const LARGEST_BODY = 64 * 2 ** 20;
/** The SDK's own timer would end at the headers; the caller's signal is the one that counts. */
const NEVER_MS = 2 ** 31 - 1;

// Idle sockets are dropped before servers drop them, commonly at 5 s, since a reset counts as a paid call.
const pool = { keepAlive: true, maxFreeSockets: 4096, timeout: 4000 };
const agents = { http: new http.Agent(pool), https: new https.Agent(pool) };

class Unreached extends Error {}

function responseOf(incoming: http.IncomingMessage, body: Buffer): Response {
  const headers = new Headers();
  for (const name of ["retry-after", "retry-after-ms"]) {
    const value = incoming.headers[name];
    if (typeof value === "string") headers.set(name, value);
  }
  // A real body would be a web stream, which costs more CPU than the rest of the call. Only `text` is read.
  const response = new Response(null, { status: incoming.statusCode as number, headers });
  return Object.assign(response, { text: async () => body.toString() });
}

/**
 * Node's own fetch gives up on a silent server after 300 s, which a local model may need, doesn't tell a request that
 * never left from one that was lost, and follows redirects to hosts that the user didn't name.
 */
function wholeFetch(url: string, init: RequestInit, onConnected: () => void): Promise<Response> {
  return new Promise((resolve, reject) => {
    const secure = url.startsWith("https:");
    const request = (secure ? https : http).request(url, {
      method: "POST",
      headers: Object.fromEntries(init.headers as Headers),
      agent: secure ? agents.https : agents.http,
    });
    let connected = false;
    const fail = (error: NodeJS.ErrnoException): void => {
      // The SDK replaces an error whose text speaks of a timeout, and would lose the class.
      const reason = (error.code ?? error.message).replace("ETIMEDOUT", "no connection");
      reject(connected ? new Error(reason) : new Unreached(reason));
    };
    init.signal?.addEventListener("abort", () => request.destroy(new Error(TIMED_OUT)));
    request.on("error", fail);
    request.on("socket", (socket) => {
      connected = request.reusedSocket || !(socket.connecting || secure);
      if (connected) return onConnected();
      const timer = setTimeout(() => request.destroy(new Error("no connection")), CONNECT_TIMEOUT_MS);
      request.once("close", () => clearTimeout(timer));
      socket.once(secure ? "secureConnect" : "connect", () => {
        connected = true;
        onConnected();
        clearTimeout(timer);
      });
    });
    request.on("response", (incoming) => {
      const chunks: Buffer[] = [];
      let size = 0;
      incoming.on("error", fail);
      incoming.on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size > LARGEST_BODY) request.destroy(new Error("the answer has no end"));
        else chunks.push(chunk);
      });
      incoming.on("end", () => {
        try {
          resolve(responseOf(incoming, Buffer.concat(chunks)));
        } catch (error) {
          fail(error as Error);
        }
      });
    });
    request.end(init.body);
  });
}

function retryAfterMs(headers: Headers): number | null {
  const after = headers.get("retry-after") ?? "";
  const readings = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    Number.parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  return readings.find((ms) => ms >= 0) ?? null;
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** A function that posts to an endpoint once, and never throws. */
export async function connectEndpoint(baseUrl: string, apiKey: string): Promise<Post> {
  const { OpenAI, APIError } = await import("openai");

  class Client extends OpenAI {
    // The SDK keeps only a body's `error` field, and not every server has one.
    protected override makeStatusError(
      status: number,
      body: object,
      text: string | undefined,
      headers: Headers,
    ): APIError {
      return new APIError(status, { body: body ?? text }, undefined, headers);
    }
  }

  let everReached = false;
  const onConnected = (): void => {
    everReached = true;
  };
  const atOpenAi = new URL(baseUrl).hostname.endsWith(".openai.com");
  const client = new Client({
    baseURL: baseUrl,
    apiKey: apiKey || "none",
    ...(apiKey ? {} : { defaultHeaders: { Authorization: null } }),
    ...(atOpenAi ? {} : { organization: null, project: null }),
    maxRetries: 0,
    timeout: NEVER_MS,
    logLevel: "off",
    fetch: (url, init = {}) => wholeFetch(String(url), init, onConnected),
  });

  return async (path, body, signal) => {
    try {
      const response = await client.post(path, { body, signal }).asResponse();
      return { kind: "response", status: response.status, body: jsonOrText(await response.text()), retryAfterMs: null };
    } catch (error) {
      if (error instanceof APIError && error.status !== undefined) {
        const { body } = error.error as { body: unknown };
        return { kind: "response", status: error.status, body, retryAfterMs: retryAfterMs(error.headers) };
      }
      const cause = (error as Error).cause ?? error;
      if (cause instanceof Unreached) return { kind: "unreached", message: cause.message, everReached };
      return { kind: "lost", message: signal.aborted ? TIMED_OUT : messageOf(cause) };
    }
  };
}
