import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { type Account, type EndpointOptions, FAULTS, type Fault } from "./account.ts";
import type { Bill } from "./bill.ts";

export interface Received {
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  /** Parsed JSON, or the fields of a form with its files as text. */
  body: Record<string, unknown>;
}

export interface Reply {
  status: number;
  body: object | string;
  headers?: Record<string, string>;
}

export const ok = (body: object | string): Reply => ({ status: 200, body });

export interface Route {
  /** Matched against "METHOD /path". Its first group is passed on as `id`. */
  match: RegExp;
  /** Faults strike model calls. */
  callsModel?: boolean;
  serve(request: Received, id: string): Reply | Promise<Reply>;
}

export interface Provider {
  /** What follows the host in the base URL that the provider's SDK is given. */
  basePath: string;
  routes: Route[];
  /** A refusal of the key, or of anything else that every route needs. */
  admit?(request: Received): Reply | undefined;
  errors: Record<"429" | "500" | "overloaded" | "404", Reply>;
}

export interface Endpoint {
  /** The base URL. */
  url: string;
  bill: Bill;
  /** The object that it was started with. A change takes effect at the next request. */
  options: EndpointOptions;
  /** Every request, with what became of it. */
  requests: (Received & { status?: number; fault?: Fault })[];
  /** Lets cached prefixes age. */
  advance(ms: number): void;
  /** Resolves when no request is being served, so that the bill is whole after a client's death. */
  idle(): Promise<void>;
  close(): Promise<void>;
}

const GATEWAY_TIMEOUT: Reply = {
  status: 504,
  body: "<html><head><title>504 Gateway Time-out</title></head><body>504 Gateway Time-out</body></html>",
  headers: { "content-type": "text/html" },
};

async function bodyOf(incoming: IncomingMessage): Promise<Received["body"]> {
  const bytes = await buffer(incoming);
  const type = incoming.headers["content-type"] ?? "";
  if (!type.startsWith("multipart/")) return bytes.length > 0 ? JSON.parse(bytes.toString()) : {};
  const fields: Received["body"] = {};
  for (const [name, value] of await new Response(bytes, { headers: { "content-type": type } }).formData()) {
    fields[name] = typeof value === "string" ? value : await value.text();
    if (typeof value !== "string") fields.filename = value.name;
  }
  return fields;
}

function send(response: ServerResponse, { status, body, headers }: Reply, fault?: Fault): void {
  if (fault === "dropped") return void response.destroy();
  const text = typeof body === "string" ? body : JSON.stringify(body);
  response.writeHead(status, { "content-type": "application/json", ...headers });
  if (fault === "cut-body") response.write(text.slice(0, text.length / 2), () => response.destroy());
  else response.end(text);
}

/** Serves a provider's routes on loopback, with the account's faults. */
export async function listen(account: Account, provider: Provider): Promise<Endpoint> {
  const requests: Endpoint["requests"] = [];
  const serving = new Set<Promise<void>>();

  function drawFault(route: Route): Fault | undefined {
    const { rate = 0, kinds = FAULTS, everywhere } = account.options.faults ?? {};
    if (!(route.callsModel || everywhere) || account.draw(requests.length, "fault") >= rate) return;
    return kinds[Math.floor(account.draw(requests.length, "kind") * kinds.length)];
  }

  async function replyTo(request: Endpoint["requests"][number]): Promise<Reply> {
    const line = `${request.method} ${request.path}`;
    const route = provider.routes.find(({ match }) => match.test(line));
    if (!route) return provider.errors[404];
    const refusal = provider.admit?.(request);
    if (refusal) return refusal;
    const fault = drawFault(route);
    request.fault = fault;
    if (fault === "429" || fault === "500" || fault === "overloaded") return provider.errors[fault];
    const reply = await route.serve(request, route.match.exec(line)?.[1] ?? "");
    return fault === "504" ? GATEWAY_TIMEOUT : reply;
  }

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname: path, searchParams: query } = new URL(incoming.url ?? "", "http://127.0.0.1");
    const { method = "", headers } = incoming;
    const request: Endpoint["requests"][number] = { method, path, query, headers, body: await bodyOf(incoming) };
    requests.push(request);
    const reply = await replyTo(request);
    request.status = reply.status;
    send(response, reply, request.fault);
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (incoming, response) => {
    const served = serve(incoming, response)
      .catch((error) => send(response, { status: 400, body: { error: { message: `The endpoint failed: ${error}` } } }))
      .finally(() => serving.delete(served));
    serving.add(served);
  });
  await once(server.listen({ port: account.options.port ?? 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${provider.basePath}`,
    bill: account.bill,
    options: account.options,
    requests,
    advance: (ms) => account.cache.advance(ms),
    async idle() {
      while (serving.size > 0) await Promise.all(serving);
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/** One page of a list, newest first, as both providers page theirs. */
export function page<Item extends { id: string }>(oldestFirst: Item[], after: string | null, limit: string | null) {
  const items = oldestFirst.toReversed();
  const start = items.findIndex(({ id }) => id === after) + 1;
  const data = items.slice(start, start + Number(limit ?? 20));
  const ends = { first_id: data[0]?.id ?? null, last_id: data.at(-1)?.id ?? null };
  return { data, ...ends, has_more: start + data.length < items.length };
}

export const jsonLines = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
