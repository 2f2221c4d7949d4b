import { once } from "es-toolkit/function";
import type { Dispatcher } from "undici";
import { messageOf, UserError } from "../../core/errors.ts";
import { TIMED_OUT } from "../transport-errors.ts";
import type { Dispatching } from "./whole-fetch.ts";

/** What came of one request. */
export type HttpResult =
  | { kind: "response"; status: number; body: unknown; retryAfterMs: number | null }
  /** No connection was made, so nothing can have been billed. */
  | { kind: "unreached"; message: string; everReached: boolean }
  /** The request left and no whole answer came back. */
  | { kind: "lost"; message: string };

/** Posts a query's body once, and never throws. */
export type Post = (path: string, body: object, signal: AbortSignal) => Promise<HttpResult>;

/** For `fetch`, and for either SDK's `fetchOptions`. */
export type FetchOptions = { redirect: "manual" };

const AGENT_OPTIONS = {
  connect: { timeout: 5000 },
  // A local or a flex model may be silent for longer than the usual 300 s. The caller's signal ends the wait.
  headersTimeout: 0,
  bodyTimeout: 0,
  // Idle sockets are dropped before servers drop them, commonly at 5 s, since a reset counts as a paid call.
  keepAliveMaxTimeout: 4000,
};

/** Retries and time limits are ours: an SDK would retry a spent account, and its timer ends at the headers. */
export const SDK_OPTIONS = { maxRetries: 0, timeout: 86_400_000, logLevel: "off" } as const;

const directAgent = once(async () => new (await import("undici")).Agent(AGENT_OPTIONS));

export function isLoopback(url: string): boolean {
  return /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(new URL(url).hostname);
}

/** As curl reads it: in either case, and with http:// understood. */
function proxyIn(name: string): string {
  const value = (process.env[name.toLowerCase()] || process.env[name])?.trim() ?? "";
  return value && !value.includes("://") ? `http://${value}` : value;
}

async function dispatcherFor(url: string): Promise<Dispatcher> {
  const variable = [url.startsWith("https:") ? "HTTPS_PROXY" : "HTTP_PROXY", "ALL_PROXY"].find(proxyIn);
  if (!variable || isLoopback(url)) return directAgent();
  const { EnvHttpProxyAgent } = await import("undici");
  const proxy = proxyIn(variable);
  try {
    // Many proxies tunnel to port 443 only, so plain HTTP is forwarded.
    return new EnvHttpProxyAgent({ ...AGENT_OPTIONS, httpProxy: proxy, httpsProxy: proxy, proxyTunnel: false });
  } catch {
    // The value isn't quoted, since it may hold a password.
    throw new UserError(`${variable} must look like http://proxy.example:3128. Correct it, or unset it.`);
  }
}

/** A redirect isn't followed, since it would take the key to a host that the user didn't name. */
const through = (dispatching: Pick<Dispatching, "dispatcher">) =>
  ({ ...dispatching, redirect: "manual" }) as FetchOptions;

/** How to reach an endpoint: through the proxy that the environment names, unless it is loopback or in NO_PROXY. */
export async function fetchOptionsFor(url: string): Promise<FetchOptions> {
  return through({ dispatcher: await dispatcherFor(url) });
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

function rootCause(error: unknown): string {
  const { cause, code } = error as { cause?: unknown; code?: unknown };
  if (cause instanceof Error) return rootCause(cause);
  return typeof code === "string" && !code.startsWith("UND_") ? code : messageOf(error);
}

/** Makes a `Post` of a call by an SDK on `wholeFetch`. Both SDKs throw an error status with its headers and its body. */
export async function postWith(
  url: string,
  send: (path: string, body: object, options: { signal: AbortSignal; fetchOptions: FetchOptions }) => Promise<Response>,
): Promise<Post> {
  const dispatcher = await dispatcherFor(url);
  let everReached = false;
  return async (path, body, signal) => {
    let left = false;
    const dispatching: Dispatching = {
      dispatcher,
      onLeaving() {
        left = true;
        everReached = true;
      },
    };
    try {
      const response = await send(path, body, { signal, fetchOptions: through(dispatching) });
      return { kind: "response", status: response.status, body: jsonOrText(await response.text()), retryAfterMs: null };
    } catch (thrown) {
      const { status, headers, error } = thrown as { status?: number; headers?: Headers; error?: unknown };
      if (status !== undefined && headers) {
        const said = error ?? messageOf(thrown).replace(`${status} `, "");
        return { kind: "response", status, body: said, retryAfterMs: retryAfterMs(headers) };
      }
      const message = signal.aborted ? TIMED_OUT : rootCause(thrown);
      return left ? { kind: "lost", message } : { kind: "unreached", message, everReached };
    }
  };
}
