import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { providerOf } from "../../src/models/providers/providers.ts";
import { resolveRole } from "../../src/models/roles.ts";
import { ModelSettings } from "../../src/models/settings.ts";

describe.each(["compatible", "anthropic"])("a request to a server that is %s", (provider) => {
  async function postTo(listener: RequestListener, signal = new AbortController().signal) {
    const server = createServer((request, response) => request.resume().on("end", () => listener(request, response)));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    const base_url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
    const model = resolveRole(ModelSettings.parse({ model: { name: "m", provider, base_url } }), "tutor");
    const post = await providerOf(model).connect(model);
    return post("/chat/completions", { model: "m", max_tokens: 1, messages: [] }, signal);
  }

  test("gets a body that comes in pieces, after early hints", async () => {
    const body = Buffer.from('{"text":"é"}');
    const result = await postTo((_, response) => {
      response.writeEarlyHints({ link: "</a>; rel=preload" });
      response.write(body.subarray(0, 10), () => response.end(body.subarray(10)));
    });
    expect(result).toMatchObject({ status: 200, body: { text: "é" } });
  });

  test("follows no redirect", async () => {
    const result = await postTo((_, response) => response.writeHead(307, { location: "/elsewhere" }).end());
    expect(result).toMatchObject({ kind: "response", status: 307 });
  });

  test.each([
    [200, { kind: "lost" }],
    [429, { kind: "response", status: 429, retryAfterMs: 2000 }],
  ])("whose %i is cut short gives %j", async (status, expected) => {
    const result = await postTo((_, response) => {
      response.writeHead(status, { "retry-after": "2" }).write("{", () => response.destroy());
    });
    expect(result).toMatchObject(expected);
  });

  test("is lost when its time ends in the middle of the body", async () => {
    const controller = new AbortController();
    const stall: RequestListener = (_, response) => response.write("{", () => setTimeout(() => controller.abort(), 30));
    expect(await postTo(stall, controller.signal)).toEqual({ kind: "lost", message: "no answer in time" });
  });

  test("is lost when the answer has no end", async () => {
    const result = await postTo((_, response) => response.end(Buffer.alloc(65 * 2 ** 20)));
    expect(result).toEqual({ kind: "lost", message: "the answer has no end" });
  });
});
