import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { resolveRole } from "../../src/models/roles.ts";
import { ModelSettings } from "../../src/models/settings.ts";
import { startAnthropic, startOpenAi } from "../endpoints/index.ts";
import { HELLO, question, rig } from "./rig.ts";

const resolved = (settings: object, role = "tutor") => resolveRole(ModelSettings.parse(settings), role);

beforeEach(() => {
  for (const name of ["http_proxy", "https_proxy", "all_proxy", "no_proxy"]) {
    vi.stubEnv(name, undefined);
    vi.stubEnv(name.toUpperCase(), undefined);
  }
  for (const name of ["OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "AZURE_OPENAI_API_KEY"]) vi.stubEnv(name, "");
  vi.stubEnv("OPENAI_API_KEY", "openai-key-1");
  vi.stubEnv("ANTHROPIC_API_KEY", "anthropic-key-2");
});
afterEach(() => vi.unstubAllEnvs());

describe("hosts", () => {
  test.each([
    [{}, "openai", "OPENAI_API_KEY"],
    [{ provider: "anthropic" }, "anthropic", "ANTHROPIC_API_KEY"],
    [{ base_url: "https://api.anthropic.com/v1/" }, "anthropic", "ANTHROPIC_API_KEY"],
    [{ base_url: "https://api.anthropic.com.example/v1" }, "compatible", "OPENAI_API_KEY"],
    [{ base_url: "https://mine.openai.azure.com/openai/deployments/d?api-version=1" }, "openai", "OPENAI_API_KEY"],
  ])("%j speaks %s, with %s", (model, provider, api_key_env) => {
    expect(resolved({ model: { name: "m", ...model } })).toMatchObject({ provider, api_key_env });
  });

  test("a role at another provider takes that one's host and key, and no tier or header", () => {
    const model = { name: "m", service_tier: "flex", headers: { "x-team": "a" } };
    expect(resolved({ model, roles: { tutor: { provider: "anthropic" } } })).toEqual({
      role: "tutor",
      name: "m",
      provider: "anthropic",
      base_url: "https://api.anthropic.com",
      api_key_env: "ANTHROPIC_API_KEY",
    });
  });

  test("Anthropic's key is still found under OpenAI's name, and OpenAI's own isn't sent there", () => {
    vi.stubEnv("ANTHROPIC_API_KEY", "");
    const model = { name: "m", base_url: "https://api.anthropic.com/v1" };
    expect(resolved({ model })?.api_key_env).toBe("ANTHROPIC_API_KEY");
    vi.stubEnv("OPENAI_API_KEY", "sk-ant-made-up");
    expect(resolved({ model })?.api_key_env).toBe("OPENAI_API_KEY");
  });

  test.each([
    ["anthropic", startAnthropic, "claude-haiku-4-5"],
    ["openai", startOpenAi, "gpt-4.1"],
  ] as const)(
    "a role's own %s host gets its headers, and nothing that the SDK finds",
    async (provider, start, name) => {
      vi.stubEnv(`${provider.toUpperCase()}_CUSTOM_HEADERS`, "X-Gateway: gateway-key-3");
      vi.stubEnv("ANTHROPIC_AUTH_TOKEN", "token-key-4");
      vi.stubEnv("TEAM", "blue");
      const away = await start({ answer: () => HELLO.value });
      onTestFinished(away.close);
      const tutor = { provider, name, base_url: away.url, headers: { "X-Team": `team \${TEAM}` } };
      await Promise.allSettled([(await rig()).open({}, {}, { roles: { tutor } }).complete(question())]);
      expect(away.requests[0].headers["x-team"]).toBe("team blue");
      expect(JSON.stringify(away.requests.map(({ headers }) => headers))).not.toMatch(/-key-\d/);
    },
  );
});

describe("proxies", () => {
  /** Answers for any host itself, and refuses every tunnel. */
  async function startProxy() {
    const seen: unknown[] = [];
    const server = createServer((request, response) => {
      seen.push([request.url, request.headers["proxy-authorization"]]);
      response.end(JSON.stringify({ choices: [{ message: { content: JSON.stringify(HELLO.value) } }] }));
    });
    server.on("connect", (request, socket) => {
      seen.push(request.url);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    return { seen, address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
  }

  test("HTTP_PROXY carries a call, with its password, unless the host is loopback or in NO_PROXY", async () => {
    const [{ seen, address }, { open, server }] = [await startProxy(), await rig()];
    vi.stubEnv("HTTP_PROXY", `me:pass@${address}`);
    expect(await open({ base_url: "http://model.invalid/v1" }).complete(question())).toEqual(HELLO);
    await open().complete(question({ item: "b" }));
    // The stand-in under a name that isn't taken for loopback.
    const alias = new URL(server.url.replace("127.0.0.1", "[::ffff:127.0.0.1]"));
    vi.stubEnv("NO_PROXY", `other.example,${alias.hostname}`);
    await Promise.allSettled([open({ base_url: alias.href }).complete(question({ item: "c" }))]);
    expect(seen).toEqual([["http://model.invalid/v1/chat/completions", `Basic ${btoa("me:pass")}`]]);
    expect(server.stats.requests).toBeGreaterThan(0);
  });

  test("a proxy that refuses the tunnel stops the run, and costs nothing", async () => {
    const [{ seen, address }, { open, store }] = [await startProxy(), await rig()];
    vi.stubEnv("https_proxy", `http://${address}`);
    const models = open({ provider: "anthropic", base_url: "https://model.invalid", price: { input: 1, output: 1 } });
    await expect(models.complete(question())).rejects.toMatchObject({
      fatal: true,
      message: expect.stringMatching(/Proxy.*403/),
    });
    expect([seen[0], await store.ledger()]).toEqual(["model.invalid:443", { spent_usd: 0, reserved_usd: 0 }]);
  });
});
