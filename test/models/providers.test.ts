import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { silentLog } from "../../src/core/log.ts";
import { createAgentRunner } from "../../src/engine/agents.ts";
import { loadTemplates, renderCacheable } from "../../src/engine/prompts.ts";
import { createMeter } from "../../src/models/meter.ts";
import { openModels } from "../../src/models/open.ts";
import { NO_USAGE } from "../../src/models/query.ts";
import { type ModelOptions, ModelSettings } from "../../src/models/settings.ts";
import { openStore } from "../../src/store/sqlite.ts";
import { historyText } from "../../src/tutoring/dialogue-text.ts";
import {
  type Endpoint,
  type EndpointOptions,
  startAnthropic,
  startAzure,
  startGemini,
  startOllama,
  startOpenAi,
  startOpenRouter,
  startVllm,
  startWithoutUsage,
} from "../endpoints/index.ts";
import { Greeting, HELLO, question, questions } from "./rig.ts";

afterEach(() => vi.unstubAllEnvs());

const HOSTS = {
  openai: [startOpenAi, { provider: "openai", name: "gpt-6.1-sol" }],
  "an earlier OpenAI model": [startOpenAi, { provider: "openai", name: "gpt-4.1" }],
  anthropic: [startAnthropic, { provider: "anthropic", name: "claude-sonnet-5-5" }],
  azure: [startAzure, { name: "gpt-6.1-sol" }],
  openrouter: [startOpenRouter, { name: "anthropic/claude-sonnet-5.5" }],
  gemini: [startGemini, { name: "gemini-3.5-flash" }],
  vllm: [startVllm, { name: "Qwen/Qwen3-8B" }],
  "vllm with think tags": [(options) => startVllm(options, { thinkingIn: "content" }), { name: "Qwen/Qwen3-8B" }],
  ollama: [startOllama, { name: "qwen3:8b" }],
  "a gateway without usage": [startWithoutUsage, { name: "gpt-6.1-sol" }],
} satisfies Record<string, [(options: EndpointOptions) => Promise<Endpoint>, ModelOptions]>;
type Host = keyof typeof HOSTS;

async function at(host: Host, options: Partial<EndpointOptions> = {}, start = HOSTS[host][0]) {
  vi.stubEnv(host === "anthropic" ? "ANTHROPIC_API_KEY" : "OPENAI_API_KEY", "the-right-key");
  const endpoint = await start({ answer: () => HELLO.value, apiKey: "the-right-key", ...options });
  const store = await openStore(":memory:");
  onTestFinished(async () => {
    await endpoint.close();
    await store.close();
  });
  function open(changes: ModelOptions = {}) {
    const settings = ModelSettings.parse({ model: { ...HOSTS[host][1], base_url: endpoint.url, ...changes } });
    return openModels({ settings, store, concurrency: 1, budget: null, log: silentLog });
  }
  return { endpoint, store, open };
}

describe.each(Object.keys(HOSTS) as Host[])("%s", (host) => {
  test("takes a schema with bounds, and the bounds still hold", async () => {
    const output = z.object({ minimum: z.int().min(1).max(5), notes: z.array(z.string()).min(2).max(3) });
    const answers = [5, 6].map((minimum) => ({ minimum, notes: ["a", "b"] }));
    const { open, endpoint } = await at(host, { answer: () => answers.shift() as object });
    const models = open({ temperature: 0.2 });
    expect(await models.complete({ ...question(), output })).toMatchObject({ value: { minimum: 5 } });
    expect(await models.complete({ ...question({ item: "b" }), output })).toMatchObject({ failure: "unparsed" });
    expect(JSON.stringify(endpoint.requests.at(-1)?.body)).toContain('"json_schema"');
  });

  test("a model that thinks for 3,500 tokens is cut at most once, and a second run asks nothing", async () => {
    const { open, endpoint } = await at(host, { thinkingTokens: 3500 });
    const asked = questions(3).map((one) => ({ ...one, maxTokens: 3000 }));
    for (const models of [open(), open()]) for (const one of asked) expect(await models.complete(one)).toEqual(HELLO);
    expect(endpoint.bill.charges).toHaveLength("provider" in HOSTS[host][1] ? 3 : 4);
  });
});

describe("the cap", () => {
  test("rises for a long thought, within what the model allows", async () => {
    const { open, endpoint } = await at("an earlier OpenAI model", { thinkingTokens: 30_000 });
    expect(await open().complete(question())).toEqual(HELLO);
    expect(
      endpoint.requests.filter(({ status }) => status === 200).map(({ body }) => body.max_completion_tokens),
    ).toEqual([8100, 25_100, 32_768]);
  });

  test("stops rising when the server has no more room", async () => {
    const { open, endpoint } = await at("vllm", { thinkingTokens: 9000 });
    expect(await open().complete(question({ maxTokens: 3000 }))).toMatchObject({ failure: "truncated" });
    expect(endpoint.bill.charges.length).toBeLessThanOrEqual(3);
  });

  test("stays where the user put it", async () => {
    const { open, endpoint } = await at("openai", { thinkingTokens: 600 });
    expect(await open({ max_tokens: 500 }).complete(question())).toMatchObject({ failure: "truncated" });
    expect(endpoint.requests).toMatchObject([{ body: { max_completion_tokens: 500 } }]);
  });

  test("is doubled once for a long answer, and not for one that goes in circles", async () => {
    const counting = { text: Array.from({ length: 150 }, (_, n) => n).join(" ") };
    const { open, endpoint } = await at("ollama", { answer: () => counting });
    expect(await open().complete(question())).toEqual({ ok: true, value: counting });
    endpoint.options.answer = () => ({ text: "and so on ".repeat(400) });
    expect(await open().complete(question({ maxTokens: 500 }))).toMatchObject({ failure: "truncated" });
    expect(endpoint.requests.map(({ body }) => body.max_tokens)).toEqual([100, 200, 500]);
  });

  test("falls to what vLLM's context leaves, and only a prompt that leaves nothing overflows", async () => {
    const { open } = await at("vllm");
    const ask = (words: number) =>
      open().complete(question({ maxTokens: 4000, messages: [{ role: "user", content: "one ".repeat(words) }] }));
    expect([await ask(7000), await ask(8200)]).toMatchObject([HELLO, { failure: "overflow" }]);
  });
});

describe("caching", () => {
  const filler = (word: string, tokens: number) => `${word} `.repeat((4 * tokens) / (word.length + 1));
  const inputs = ["states", "problem", "plan", "history", "result"] as const;
  const agent = { name: "greeter", role: "tutor", inputs, output: Greeting, maxTokens: 100 } as const;
  const binding = { agent, fill: (values: Record<string, string>) => values };
  const rules = filler("rule", 1100);

  async function talk(host: Host, template: string, model: ModelOptions = {}) {
    const { open, endpoint, store } = await at(host);
    const runner = createAgentRunner(open(model), { greeter: template }, 0);
    for (const plan of ["first", "second"]) {
      const turns: string[] = [];
      for (let round = 0; round < 4; round++) {
        turns.push(`Student: ${filler(`why${round}`, 100)}\n\nSee?`);
        const values = {
          states: "",
          problem: filler("case", 800),
          plan,
          history: turns.join("\n\n"),
          result: `run ${round}`,
        };
        await runner.ask(binding, values, { item: plan, attempt: String(round) });
        turns.push(`Tutor: ${filler(`hint${round}`, 100)}`);
      }
    }
    return { endpoint, store };
  }

  test.each([
    ["openai", `${rules}\n<!-- user -->\n{{problem}}\n{{plan}}\n{{history}}\n{{result}}`],
    ["anthropic", `${rules}\n<!-- user -->\n{{problem}}\n{{plan}}\n{{history}}\n{{result}}`],
    ["openai", `{{states}}${rules}\n<!-- user -->\n{{problem}}\n{{plan}}\n{{history}}`],
    ["openai", `${rules}{{problem}}{{plan}} {{history}}`],
    ["anthropic", `{{problem}}\n${rules}\n<!-- user -->\n{{plan}}\n\n{{history}}\n`],
  ] as const)("%s bills only a turn's new text in full, with a user's own template (%#)", async (host, template) => {
    const { endpoint, store } = await talk(host, template);
    const { charges, dollars } = endpoint.bill;
    const fresh = charges.map(({ uncached, cacheWrite }) => uncached + cacheWrite);
    expect(Math.max(...fresh.slice(1, 4), ...fresh.slice(5))).toBeLessThan(230);
    expect(charges[4].cacheRead).toBeGreaterThanOrEqual(800);
    expect((await store.ledger()).spent_usd).toBeCloseTo(dollars, 6);
    expect(await store.spendByAgent()).toMatchObject([{ cached_tokens: endpoint.bill.total("cacheRead") }]);
  });

  test.each(["tutor", "student", "tutor_verifier", "student_verifier"])("%s.md is marked at every turn", (name) => {
    const turn = { student: "Why?", tutor: "Try it.\n\nWhat then?", code: "x = 2" };
    const history = historyText({ kase: { buggy_code: "x = 1" }, turns: [turn, turn] } as never);
    const templates = loadTemplates([]);
    const names = [...templates[name].matchAll(/\{\{(\w+)\}\}/g)].map(([, input]) => input);
    const values = { ...Object.fromEntries(names.map((input) => [input, input])), history };
    const { messages, breakpoints } = renderCacheable(templates, { name, inputs: names }, values);
    expect(breakpoints.map(({ kind }) => kind)).toEqual([...Array(3).fill("prefix"), ...Array(4).fill("turn")]);
    expect(breakpoints[0]).toMatchObject({ message: 0, offset: messages[0].content.length });
    expect(messages[1].content.slice(breakpoints[2].offset, breakpoints[6].offset)).toBe(history);
  });

  test("nothing is written past a part that changes with each turn", async () => {
    const { endpoint } = await talk("openai", `${rules}\n<!-- user -->\n{{problem}}\n{{result}}\n{{history}}`);
    expect(endpoint.bill.charges.slice(1).map(({ cacheWrite }) => cacheWrite)).toEqual(Array(7).fill(0));
  });

  test("a server that ignores flex is named, since the full price is counted", async () => {
    const warnings = [];
    const log = { ...silentLog, warn: (_, message) => void warnings.push(message) };
    const meter = createMeter({
      model: { service_tier: "flex" },
      pricer: null,
      store: await openStore(":memory:"),
      log,
    });
    const receipt = { labels: { key: "k", agent: "a", model: "m", item: "" }, quote: {}, reservation: "r" };
    await meter.keep({ text: "", finish: "stop", usage: { ...NO_USAGE, tier: "flex" } }, receipt);
    expect(warnings).toEqual([]);
    await meter.keep({ text: "", finish: "stop", usage: NO_USAGE }, receipt);
    expect(warnings.join()).toMatch(/full price/);
  });

  test("flex is billed at half price, and neither it, a provider nor a breakpoint changes a key", async () => {
    const { open, endpoint, store } = await at("openai");
    const breakpoints = [{ message: 0, offset: 3, kind: "prefix" as const }];
    await open({ service_tier: "flex" }).complete(question({ breakpoints }));
    expect(await open({ provider: "compatible" }).complete(question())).toEqual(HELLO);
    expect(endpoint.bill.charges).toMatchObject([{ tier: "flex" }]);
    expect((await store.ledger()).spent_usd).toBeCloseTo(endpoint.bill.dollars, 8);
  });
});

describe("faults that stop the run", () => {
  test.each(["tier", "customer", "credit"] as const)("Anthropic's %s limit is asked once", async (limit) => {
    const { open, endpoint } = await at("anthropic", { spendLimit: 0 }, (options) => startAnthropic(options, limit));
    await expect(open().complete(question())).rejects.toMatchObject({
      fatal: true,
      message: expect.stringContaining("spend limit"),
    });
    expect(endpoint.requests).toHaveLength(1);
  });

  test.each([
    ["anthropic", { name: "claude-nonesuch" }, "--model"],
    ["anthropic", { api_key_env: "WRONG_KEY" }, "WRONG_KEY"],
    ["anthropic", { reasoning_effort: "minimal" }, "--reasoning-effort"],
    ["openai", { reasoning_effort: "minimal" }, "--reasoning-effort"],
    ["openai", { name: "gpt-4.1", service_tier: "flex" }, "--service-tier"],
  ] as const)("%s with %j names %s", async (host, model, remedy) => {
    vi.stubEnv("WRONG_KEY", "another-key");
    const { open, endpoint } = await at(host);
    const fatal = { fatal: true, message: expect.stringContaining(remedy) };
    await expect(open(model).complete(question())).rejects.toMatchObject(fatal);
    expect(endpoint.bill.charges).toEqual([]);
  });

  test.each([
    ["anthropic", "claude-haiku-4-5"],
    ["openai", "gpt-4.1"],
  ] as const)("an effort is left out for %s's %s, which has none", async (host, name) => {
    const { open } = await at(host);
    expect(await open({ name, reasoning_effort: "low" }).complete(question())).toEqual(HELLO);
  });
});
