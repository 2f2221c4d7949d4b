import { describe, expect, onTestFinished, test, vi } from "vitest";
import { priceOfRole, requirePrices } from "../../src/models/prices.ts";
import { ModelSettings } from "../../src/models/settings.ts";
import { totalCost } from "../../src/store/store.ts";
import { startOpenAi, startWithoutUsage } from "../endpoints/index.ts";
import { RawResponse } from "../stand-in/server.ts";
import { HELLO, inTurn, question, questions, refusal, rig } from "./rig.ts";

/** A dollar for each token written: a call reserves $100, and hello costs $4. */
const price = { input: 0, output: 1e6 };

test("calls that don't fit together wait their turn, the run stops when none can fit, and goes on when raised", async () => {
  const { open, server, store } = await rig({ latencyMs: 2 });
  const ask = (budget: number) => Promise.allSettled(questions(40).map(open({ price }, { budget }).complete));
  const stopped = (await ask(220)).filter(({ status }) => status === "rejected");
  expect(stopped).toMatchObject(
    Array(9).fill({ reason: { why: "budget", message: expect.stringContaining("--budget") } }),
  );
  expect(server.stats.peak_in_flight).toBeLessThanOrEqual(2);
  expect(await store.ledger()).toEqual({ spent_usd: 124, reserved_usd: 0 });
  expect(await open({ price }, { budget: 0 }).complete(questions(1)[0])).toEqual(HELLO);
  await ask(300);
  expect([server.stats.requests, (await store.ledger()).spent_usd]).toEqual([40, 160]);
});

test("the reservation is in the store before the request leaves, and covers a token for each byte", async () => {
  let reserved = 0;
  const { open, store } = await rig({
    async answer() {
      reserved = (await store.ledger()).reserved_usd;
      return HELLO.value;
    },
  });
  await open({ price: { input: 1e6, output: 1e6 } }).complete(
    question({ messages: [{ role: "user", content: "答".repeat(1000) }] }),
  );
  expect(reserved).toBeGreaterThan(3100);
});

test("a worker's reservation is waited for, but not for ever", async () => {
  const { open, store } = await rig();
  await store.reserve("worker", 100, null);
  await expect(open({ price, timeout_seconds: 0.1 }, { budget: 150 }).complete(question())).rejects.toMatchObject({
    why: "budget",
  });
  const ledger = vi.spyOn(store, "ledger");
  const reply = open({ price }, { budget: 150 }).complete(question());
  await vi.waitFor(() => expect(ledger).toHaveBeenCalled());
  await store.release("worker", 10);
  expect(await reply).toEqual(HELLO);
});

test.each(["reset", "cut", "hang"] as const)(
  "a call lost to a %s is charged in full, so the budget holds",
  async (kind) => {
    const { open, server, store } = await rig({ faults: { rate: 1, seed: 0, kinds: [kind] } });
    const models = open({ price, timeout_seconds: kind === "hang" ? 0.5 : 60 }, { budget: 250 });
    await expect(models.complete(question())).rejects.toMatchObject({ why: "budget" });
    expect([server.stats.requests, await store.ledger()]).toEqual([2, { spent_usd: 200, reserved_usd: 0 }]);
  },
);

test("a request that the server turned away costs nothing", async () => {
  const { open, store } = await rig({
    answer: inTurn(refusal(429, "Slow."), refusal(500, "Oops."), refusal(200, "Oops.")),
  });
  expect(await open({ price }, { budget: 100 }).complete(question())).toEqual(HELLO);
  expect((await store.ledger()).spent_usd).toBe(4);
});

test("a truncated answer is billed", async () => {
  const { open, store } = await rig({ answer: () => "x".repeat(1000) });
  expect(await open({ price, max_tokens: 100 }).complete(question())).toMatchObject({ failure: "truncated" });
  expect((await store.ledger()).spent_usd).toBe(100);
});

test("cached tokens are billed at their own price, and missing usage at the whole cap", async () => {
  const choices = [{ message: { content: JSON.stringify(HELLO.value) }, finish_reason: "stop" }];
  const usage = { prompt_tokens: 10, completion_tokens: 3, prompt_tokens_details: { cached_tokens: 8 } };
  const { open, store } = await rig({
    answer: inTurn(new RawResponse(200, { choices, usage }), new RawResponse(200, { choices })),
  });
  await open({ price: { input: 10e6, cached_input: 1e6, output: 100e6 } }).complete(question());
  expect((await store.ledger()).spent_usd).toBe(2 * 10 + 8 * 1 + 3 * 100);
  await store.resetLedger();
  await open({ price }).complete(question({ item: "b" }));
  expect((await store.ledger()).spent_usd).toBe(100);
});

test("a server that bills past the cap is reserved for accordingly", async () => {
  const body = { choices: [{ message: { content: "" } }], usage: { prompt_tokens: 1, completion_tokens: 400 } };
  const { open, store, logged } = await rig({ answer: () => new RawResponse(200, body) });
  await Promise.allSettled(questions(3).map(open({ price }, { budget: 1000, concurrency: 1 }).complete));
  expect((await store.ledger()).spent_usd).toBe(800);
  expect(logged.join()).toContain("billed more");
});

test("a budget with no known price asks for one before anything is sent", async () => {
  const { open, server } = await rig();
  const asks = { name: "UserError", message: expect.stringContaining("price: {input") };
  await expect(open({}, { budget: 1 }).complete(question())).rejects.toMatchObject(asks);
  await expect(requirePrices(ModelSettings.parse({ roles: { judge: "small" } }))).rejects.toMatchObject(asks);
  expect(server.stats.requests).toBe(0);
});

test("a listed model is priced without being told, behind a gateway too", async () => {
  const settings = ModelSettings.parse({
    model: { name: "gpt-4o-mini", base_url: "http://localhost:1/v1" },
    roles: { embedding: "text-embedding-3-small" },
  });
  const usage = { prompt_tokens: 2000, cached_tokens: 1000, completion_tokens: 1000 };
  expect((await priceOfRole(settings, "tutor"))?.(usage)).toBeCloseTo((0.15 + 0.075 + 0.6) / 1000, 9);
  expect((await priceOfRole(settings, "embedding"))?.(usage)).toBeCloseTo(0.04 / 1000, 9);
});

test("a gateway's timeout is charged in full, since the model may have answered", async () => {
  const { open, store } = await rig({ answer: inTurn(refusal(504, "Gateway Time-out")) });
  expect(await open({ price }, { budget: 200 }).complete(question())).toEqual(HELLO);
  expect((await store.ledger()).spent_usd).toBe(104);
});

describe("with a cap of 30,000 tokens, which could cost $0.30", () => {
  async function thinker(start: typeof startOpenAi, budget: number, thinkingTokens: number) {
    const endpoint = await start({ answer: () => HELLO.value, thinkingTokens, latencyMs: 5 });
    onTestFinished(endpoint.close);
    const { open, store } = await rig();
    const model = { name: "gpt-6.1-sol", base_url: endpoint.url, max_tokens: 30_000 };
    const models = open({ ...model, provider: start === startOpenAi ? "openai" : "compatible" }, { budget });
    return { endpoint, store, models };
  }

  test("a budget of $0.20 is used up on whole answers", async () => {
    const { endpoint, models } = await thinker(startOpenAi, 0.2, 600);
    const replies = await Promise.allSettled(questions(40).map(models.complete));
    const whole = replies.filter((reply) => reply.status === "fulfilled" && reply.value.ok);
    expect(whole.length).toBeGreaterThan(25);
    expect(endpoint.bill.charges).toHaveLength(whole.length);
    expect(endpoint.bill.dollars).toBeLessThanOrEqual(0.2);
  });

  test("an answer that a lowered cap cuts off is paid for, and asked again", async () => {
    const { endpoint, store, models } = await thinker(startOpenAi, 0.5, 100);
    await models.complete(question());
    endpoint.options.thinkingTokens = 12_000;
    expect(await models.complete(question({ item: "hard" }))).toEqual(HELLO);
    expect(endpoint.bill.charges).toHaveLength(3);
    expect(totalCost(await store.spendByAgent())).toBeCloseTo(endpoint.bill.dollars, 6);
  });

  test("hidden thinking can't pass the budget when no usage is reported", async () => {
    const { endpoint, models } = await thinker(startWithoutUsage, 0.25, 1500);
    await Promise.allSettled(questions(40).map(models.complete));
    expect(endpoint.bill.dollars).toBeGreaterThan(0);
    expect(endpoint.bill.dollars).toBeLessThanOrEqual(0.25);
  });
});
