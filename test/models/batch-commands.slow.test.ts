import { expect, onTestFinished, test, vi } from "vitest";
import { silentLog } from "../../src/core/log.ts";
import { evaluate, generate, importInputs, solve, tutor } from "../../src/index.ts";
import { startOpenAi } from "../endpoints/index.ts";
import { casesFile, dataFiles, freshPath, seededFrom, smallCases, TUTORING, useScratch } from "../generate/rig.ts";
import { answerQuestion } from "../stand-in/questions.ts";

useScratch();
vi.stubEnv("BATCH_TEST_KEY", "made-up");

async function serve() {
  const endpoint = await startOpenAi({ answer: answerQuestion, batches: { polls: 0 } });
  onTestFinished(endpoint.close);
  const model = { name: "gpt-6.1-sol", provider: "openai", base_url: endpoint.url, api_key_env: "BATCH_TEST_KEY" };
  const posted = (end: string) =>
    endpoint.requests.filter(({ method, path }) => method === "POST" && path.endsWith(end));
  const sent = () => ({ waves: posted("/batches").length, single: posted("/completions").length });
  return {
    bill: endpoint.bill,
    sent,
    options: { config: { model, tutoring: TUTORING }, sandbox: "embedded", batch: true },
  };
}

test("generate in batches writes the same files, in the waves and at the cost that a dry run gave; evaluate too", async () => {
  const [inputs, usual] = [[casesFile(smallCases(2))], freshPath()];
  const direct = await serve();
  const report = await generate({ ...direct.options, inputs, out: usual, batch: false });
  expect(report.cached_share).toBeCloseTo(direct.bill.total("cacheRead") / direct.bill.inputTokens, 9);

  const { options, bill, sent } = await serve();
  const out = seededFrom(usual);
  const { forecast } = await generate({ ...options, inputs, out, dryRun: true });
  expect((await generate({ ...options, inputs, out })).cost_usd).toBeCloseTo(bill.dollars, 6);
  expect(dataFiles(out)).toEqual(dataFiles(usual));
  expect(sent().waves).toBeLessThanOrEqual(forecast.waves.most);
  expect(bill.dollars).toBeGreaterThan(forecast.range_usd.low);
  expect(bill.dollars).toBeLessThan(forecast.range_usd.high);

  const evaluation = await evaluate({
    ...options,
    inputs,
    out: freshPath(),
    split: "all",
    tutors: ["gpt-6-luna"],
  });
  expect([evaluation.complete, evaluation.calls.made > 0, sent().single]).toEqual([true, true, 0]);
});

test("solve takes one wave however low the concurrency, and one more to learn that temperature is refused", async () => {
  const { options, sent } = await serve();
  const problems = [2, 3, 4].map((volts) => ({
    id: `q${volts}`,
    question: `A 47 µF capacitor is charged to ${volts} V. Find its charge.`,
  }));
  const given = { ...options, inputs: [casesFile(problems)], out: freshPath("solved.jsonl"), concurrency: 1 };
  expect((await solve({ ...given, dryRun: true })).forecast.waves).toEqual({ least: 1, most: 2 });
  const log = { ...silentLog, info: vi.fn() };
  expect((await solve({ ...given, log })).unfinished).toBe(0);
  expect(log.info.mock.calls.join()).toContain("temperature is left out");
  expect(sent()).toEqual({ waves: 2, single: 0 });
});

test("import describes its cases' bugs together", async () => {
  const { options, sent } = await serve();
  const given = { ...options, inputs: [casesFile(smallCases(3))], out: freshPath("cases.jsonl"), concurrency: 1 };
  const { cases, calls } = await importInputs(given);
  expect([cases, sent().single]).toEqual([3, 0]);
  expect(sent().waves).toBeLessThan(calls.made);
});

test("a live tutor refuses batches", async () => {
  const { config } = (await serve()).options;
  await expect(tutor({ inputs: [], config: { ...config, batch: true } })).rejects.toThrow(/can't wait for a batch/);
});
