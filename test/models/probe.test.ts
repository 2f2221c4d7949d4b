import { expect, onTestFinished, test, vi } from "vitest";
import { probeModel } from "../../src/models/probe.ts";
import { resolveRole } from "../../src/models/roles.ts";
import { ModelSettings } from "../../src/models/settings.ts";
import { startAnthropic, startOpenAi, startWithoutUsage } from "../endpoints/index.ts";

vi.stubEnv("PROBE_TEST_KEY", "made-up");

async function probe(start: typeof startOpenAi, model: object, options = {}) {
  const endpoint = await start({ answer: () => ({ opening_word: "Hello" }), ...options });
  onTestFinished(endpoint.close);
  const usual = { name: "gpt-6.1-sol", provider: "openai", base_url: endpoint.url, api_key_env: "PROBE_TEST_KEY" };
  const settings = ModelSettings.parse({ model: { ...usual, ...model } });
  return { learned: await probeModel(settings, resolveRole(settings, "tutor")), calls: endpoint.bill.charges.length };
}

test.each([
  [
    startOpenAi,
    { service_tier: "flex" },
    { thinkingTokens: 600 },
    /followed.*thought for about 59\d.*was flex.*\$2 in and \$10 out/,
  ],
  [startOpenAi, { temperature: 0.5 }, {}, /temperature is left out/],
  [startOpenAi, {}, { answer: () => "Hello!" }, /didn't follow.*structured_output/],
  [startAnthropic, { name: "claude-sonnet-5-5", provider: "anthropic" }, {}, /\(anthropic\) answered.*listed price/],
  [startWithoutUsage, { provider: "compatible" }, {}, /reports no usage/],
])("one call shows how a model behaves: %#", async (start, model, options, said) => {
  expect(await probe(start, model, options)).toEqual({ learned: expect.stringMatching(said), calls: 1 });
});

test.each([
  [{ name: "large" }, {}, /doesn't list this name.*gpt-/],
  [{}, { apiKey: "another" }, /Check the key in PROBE_TEST_KEY/],
  [{}, { spendLimit: 0 }, /out of credit/],
  [{ max_tokens: 300 }, { thinkingTokens: 3500 }, /Raise --max-tokens/],
])("a model that a run couldn't use gets a remedy: %j %j", (model, options, remedy) =>
  expect(probe(startOpenAi, model, options)).rejects.toThrow(remedy),
);
