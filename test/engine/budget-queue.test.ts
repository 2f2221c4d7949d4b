import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { withSession } from "../../src/engine/session.ts";
import { RunSettings } from "../../src/engine/settings.ts";
import { startStandIn } from "../stand-in/server.ts";

const speaker = {
  agent: { name: "speaker", role: "tutor", inputs: [], output: z.object({}), maxTokens: 2000 },
  fill: () => ({}),
} as const;

/** Takes `calls` calls in a row, though it promises `promised`. */
const talk = {
  kind: "talk",
  version: 1,
  bindings: [speaker],
  expect: ({ promised }) => ({ calls: { speaker: promised }, promptLength: 0 }),
  async run(item, { calls }, { agents }) {
    for (let call = 0; call < calls; call++) await agents.ask(speaker, null, { item, attempt: String(call) });
    return { status: "accepted", value: null } as const;
  },
};

/** Every call costs a dollar and reserves two. Before the first, it is thought to cost a quarter. */
async function runTalks(talks: number, input: { calls: number; promised: number }, budget: number, latencyMs = 0) {
  const server = await startStandIn({ answer: () => "{}".padEnd(4000), latencyMs });
  const model = { name: "small", base_url: server.url, price: { input: 0, output: 1000 } };
  const settings = RunSettings.parse({ model, budget, concurrency: 64 });
  onTestFinished(server.close);
  const options = { database: ":memory:", settings, checks: [], templates: { speaker: "Speak.", regeneration: "" } };
  const settled = await withSession(options, ({ runner }) =>
    Promise.all(Array.from({ length: talks }, (_, id) => runner.settle(talk, `${id}`, input))),
  );
  const finished = settled.flatMap(({ status }, id) => (status === "accepted" ? [id] : []));
  return { finished, spent: server.stats.answered, peak: server.stats.peak_in_flight };
}

test("a small budget at high concurrency is used up on finishing the first tasks", async () => {
  const { finished, spent } = await runTalks(60, { calls: 10, promised: 10 }, 50);
  expect(finished).toEqual([0, 1, 2, 3]);
  expect(spent).toBe(49);
});

test("tasks are finished even when they take three times what they promised", async () => {
  const { finished, spent } = await runTalks(60, { calls: 12, promised: 4 }, 100);
  expect(finished.length).toBeGreaterThanOrEqual(4);
  expect(spent).toBe(99);
});

test("an ample budget holds nothing back", async () => {
  const { finished, peak } = await runTalks(40, { calls: 2, promised: 2 }, 1000, 500);
  expect([finished.length, peak]).toEqual([40, 40]);
});

test("a budget that just covers the work finishes it", async () => {
  expect((await runTalks(8, { calls: 5, promised: 20 }, 41)).finished).toHaveLength(8);
});

test("a budget that covers no call ends at once", async () => {
  expect(await runTalks(60, { calls: 5, promised: 5 }, 1)).toMatchObject({ finished: [], spent: 0 });
});
