import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { silentLog } from "../../src/core/log.ts";
import { openModels } from "../../src/models/open.ts";
import { ModelSettings } from "../../src/models/settings.ts";
import { openStore } from "../../src/store/sqlite.ts";
import { question } from "./rig.ts";

const { TUTORFORGE_TEST_BASE_URL: base_url, TUTORFORGE_TEST_MODEL: name } = process.env;
const NO_SERVER = "needs a model server: .ci/llama.sh prints TUTORFORGE_TEST_BASE_URL and TUTORFORGE_TEST_MODEL";

async function open(model = {}, log = silentLog) {
  const store = await openStore(":memory:");
  const settings = ModelSettings.parse({
    model: { name, base_url, temperature: 0, price: { input: 1, output: 1 }, ...model },
  });
  return { store, models: openModels({ settings, store, concurrency: 8, budget: 10, log }) };
}

test.beforeEach(({ skip }) => skip(!base_url || !name, NO_SERVER));

test("a real server answers in the schema, is paid once, and bills no more than was reserved", async () => {
  const { models, store } = await open();
  const reservations: number[] = [];
  const { reserve } = store;
  store.reserve = (id, usd, budget) => reserve(id, usd, budget).finally(() => reservations.push(usd));
  const output = z.object({
    colour: z.enum(["red", "blue"]),
    legs: z.int().min(0).max(9),
    tame: z.boolean().nullable(),
  });
  const request = { ...question({ messages: [{ role: "user", content: "Describe a 🦊 (狐) in JSON." }] }), output };
  const reply = await models.complete(request);
  expect(reply).toMatchObject({ ok: true });
  expect([await models.complete(request), models.counts()]).toEqual([reply, { made: 1, reused: 1 }]);
  const { spent_usd } = await store.ledger();
  expect(spent_usd).toBeGreaterThan(0);
  expect(spent_usd).toBeLessThanOrEqual(reservations[0]);
});

test("a real server's answer that meets the cap is truncated", async () => {
  const { models, store } = await open({ max_tokens: 2 });
  expect(await models.complete(question())).toMatchObject({ failure: "truncated" });
  expect(await store.spendByAgent()).toMatchObject([{ completion_tokens: 2 }]);
});

test("a prompt past a real server's context is an overflow", async () => {
  const { models } = await open();
  const messages = [{ role: "user" as const, content: "one two ".repeat(100_000) }];
  expect(await models.complete(question({ messages }))).toMatchObject({ failure: "overflow" });
});

/** A second server with the same weights, and a context that takes only seconds to fill. */
async function startSmallServer(dir: string, context: number): Promise<string> {
  // Threads spin while they wait for each other, which on a busy machine takes minutes.
  const env = { ...process.env, CONTEXT: String(context), LLAMA_ARG_THREADS: "1" };
  const { stdout } = await promisify(execFile)(join(import.meta.dirname, "../../.ci/llama.sh"), [dir, name], { env });
  onTestFinished(() => void process.kill(Number(/SERVER_PID=(\d+)/.exec(stdout)[1])));
  return /BASE_URL=(\S+)/.exec(stdout)[1];
}

test("more calls than llama.cpp has slots, too long to fit in it together, are all answered", async ({ skip }) => {
  const dir = process.env.TUTORFORGE_TEST_LLAMA_DIR;
  skip(!dir, "needs llama.cpp: .ci/llama.sh prints TUTORFORGE_TEST_LLAMA_DIR");
  const url = await startSmallServer(dir, 512);
  const { total_slots } = (await (await fetch(new URL("/props", url))).json()) as { total_slots: number };
  const retried: string[] = [];
  const { models } = await open({ base_url: url }, { ...silentLog, debug: (_, message) => void retried.push(message) });
  const replies = await Promise.all(
    Array.from({ length: total_slots + 1 }, (_, at) => {
      const messages = [{ role: "user" as const, content: `${at}${" cat".repeat(160)}. Is it a pet?` }];
      return models.complete({ ...question({ messages }), output: z.boolean() });
    }),
  );
  expect(replies.map(({ ok }) => ok)).toEqual(Array(total_slots + 1).fill(true));
  expect(retried.join()).toContain("Context size has been exceeded");
});

test("a wrong path on a real server stops the run", async () => {
  const { models } = await open({ base_url: `${base_url}/wrong` });
  await expect(models.complete(question())).rejects.toMatchObject({
    fatal: true,
    message: expect.stringContaining("--base-url"),
  });
});
