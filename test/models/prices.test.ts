import { afterEach, expect, test, vi } from "vitest";
import { type Pricer, pricerOf, worstCost } from "../../src/models/prices.ts";
import type { RoleModel } from "../../src/models/roles.ts";

const LOCAL = "http://127.0.0.1:1/v1";
const priced = (name: string, more: Partial<RoleModel> = {}) =>
  pricerOf({ role: "tutor", name, base_url: LOCAL, ...more }) as Promise<Pricer>;
const usage = { prompt_tokens: 10_000, cached_tokens: 4000, cache_write_tokens: 5000, completion_tokens: 1000 };

afterEach(() => void vi.useRealTimers());

test("cache writes, and the tier that served a call, have their own prices", async () => {
  const pricer = await priced("gpt-6.1-sol");
  const standard = (1000 * 2 + 4000 * 0.1 + 5000 * 2.5 + 1000 * 10) / 1e6;
  for (const [tier, factor] of Object.entries({ default: 1, flex: 0.5, batch: 0.5, priority: 2 })) {
    expect(pricer({ ...usage, tier })).toBeCloseTo(standard * factor, 9);
  }
  const claude = await priced("claude-sonnet-5-5");
  expect(claude({ ...usage, cache_write_1h_tokens: 2000 })).toBeCloseTo((2000 + 400 + 7500 + 8000 + 10_000) / 1e6, 9);
});

test("a tier that was asked for and not confirmed costs the higher of the two prices", async () => {
  const price = { input: 0, output: 1000 };
  expect((await priced("m", { price, extra_body: { service_tier: "flex" } }))(usage)).toBe(1);
  expect((await priced("m", { price, extra_body: { service_tier: "priority" } }))(usage)).toBe(2);
});

test("a call is charged the highest price of the hours that it ran in, and reserves the day's highest", async () => {
  const pricer = await priced("deepseek-v4-pro");
  const million = { prompt_tokens: 0, cached_tokens: 0, completion_tokens: 1e6 };
  vi.useFakeTimers({ now: new Date("2026-12-01T10:01:00Z") });
  expect(pricer(million)).toBeCloseTo(1.98);
  expect(pricer(million, Date.now() - 120_000)).toBeCloseTo(3.96);
  expect(worstCost(pricer, 0, 1e6)).toBeCloseTo(3.96);
});

test("weights on a local server cost nothing, and a name that may be either has no price", async () => {
  for (const name of ["gpt-oss-20b", "deepseek-r1:8b", "Qwen/Qwen3-0.6B", "tutor.Q4_K_M.gguf"]) {
    expect((await priced(name))(usage)).toBe(0);
  }
  expect(await priced("deepseek-r1")).toBeNull();
  expect((await priced("gpt-oss-20b", { base_url: "https://gateway.example/v1" }))(usage)).toBeGreaterThan(0);
});
