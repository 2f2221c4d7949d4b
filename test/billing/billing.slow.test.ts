import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { answerQuestion } from "../stand-in/questions.ts";
import { DIALOGUES, type NewJob, prepareJobs, run, SERVICES, type Service } from "./runs.ts";
import { soak } from "./soak.ts";

const root = mkdtempSync(join(tmpdir(), "tutorforge-billing-"));
let newJob: NewJob;

beforeAll(async () => {
  newJob = await prepareJobs(root);
});
afterAll(() => rmSync(root, { recursive: true }));

const REPORTING = Object.entries<Service>(SERVICES).filter(([name]) => !name.includes("no usage"));

test.each(REPORTING)("on %s, the reported cost is within a hundredth of the bill", async (_, service) => {
  const batches = { polls: 0, expired: 0.1, failed: 0.1 };
  const endpoint = await service.start({ answer: answerQuestion, thinkingTokens: 100, batches });
  onTestFinished(endpoint.close);
  const report = await run(newJob(service, endpoint));
  const { bill } = endpoint;
  expect(report).toMatchObject({ complete: true, accepted: DIALOGUES });
  expect(Math.abs(report.cost_usd / bill.dollars - 1)).toBeLessThan(0.01);
  const tier = service.batch ? "batch" : (service.model.service_tier ?? "standard");
  expect(new Set(bill.charges.map((charge) => charge.tier))).toEqual(new Set([tier]));
});

test.each([
  ["OpenAI", 1],
  ["Anthropic", 1],
  ["OpenAI's batches", 2],
  ["Anthropic's batches", 2],
  ["a gateway that reports no usage", 0],
] as const)("on %s, a soak with faults never passes its budget (kills: %i)", async (name, kills) => {
  const { runs, accepted, faults } = await soak(newJob, SERVICES[name], 1, kills);
  expect(runs.filter(({ billed, budget }) => billed > budget)).toEqual([]);
  // A budget that was never neared would prove nothing.
  expect(runs.some(({ end, billed, budget }) => end === "budget" && billed > budget / 2)).toBe(true);
  expect(runs.filter(({ end }) => end === "killed")).toHaveLength(kills);
  expect(faults).toBeGreaterThan(0);
  expect([runs.at(-1)?.end, accepted]).toEqual(["complete", DIALOGUES]);
});
