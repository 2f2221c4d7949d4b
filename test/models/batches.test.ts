import { mkdtempSync, rmSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { withSession } from "../../src/engine/session.ts";
import { RunSettings } from "../../src/engine/settings.ts";
import { inBatches } from "../../src/models/batches/wave.ts";
import { type EndpointOptions, startAnthropic, startOpenAi } from "../endpoints/index.ts";

const speaker = {
  agent: { name: "speaker", role: "tutor", inputs: ["text"], output: z.object({ text: z.string() }), maxTokens: 100 },
  fill: (text: string) => ({ text }),
} as const;

/** Two calls in a row, whose answers must be this item's own. */
const talk = {
  kind: "talk",
  version: 1,
  bindings: [speaker],
  expect: () => ({ calls: { speaker: 2 }, promptLength: 0 }),
  async run(item, _, { agents }) {
    const said = [];
    for (const attempt of ["a", "b"])
      said.push((await agents.ask(speaker, item + attempt, { item, attempt })).value.text);
    return { status: "accepted", value: said.join() } as const;
  },
};

vi.stubEnv("BATCH_TEST_KEY", "made-up");

const TALKS = [0, 1, 2, 3, 4, 5];
const ALL_SAID = TALKS.map((id) => `${id}a\u2028,${id}b\u2028`);
const isSubmission = ({ method, path }) => method === "POST" && path.endsWith("/batches");
const PROVIDERS = {
  openai: { start: startOpenAi, name: "gpt-6.1-sol" },
  anthropic: { start: startAnthropic, name: "claude-sonnet-5-5" },
};

async function rig(provider: keyof typeof PROVIDERS, options: Partial<EndpointOptions> = {}) {
  const { start, name } = PROVIDERS[provider];
  const answer = ({ messages }) => ({ text: `${/Say (\w+)/.exec(messages.at(-1).content)[1]}\u2028` });
  const endpoint = await start({ answer, ...options });
  const newFolder = () => {
    const folder = mkdtempSync(join(tmpdir(), "tutorforge-batch-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    return folder;
  };
  const own = newFolder();
  onTestFinished(endpoint.close);
  const logged: string[] = [];
  const note = (_: object, message: string) => void logged.push(message);
  const log = { debug: note, info: note, warn: note, error: note };
  function run({ signal, queue, folder = own, model, ...more }: Record<string, unknown> = {}) {
    const role = { name, provider, base_url: endpoint.url, api_key_env: "BATCH_TEST_KEY", ...model };
    const settings = RunSettings.parse({ model: role, batch: true, ...more });
    const templates = { speaker: "Say {{text}}.", regeneration: "" };
    const session = { database: join(folder, "run.db"), settings, checks: [], templates, signal, queue, log };
    return withSession(session, async ({ runner, cost, store }) => {
      const ended = await Promise.all(TALKS.map((id) => runner.settle(talk, `${id}`, {})));
      const said = ended.map((result) => result.value ?? result.status);
      return { said, cost: await cost(), ledger: await store.ledger(), stopped: runner.stoppedBy()?.message };
    });
  }
  return { endpoint, run, logged, newFolder, submissions: () => endpoint.requests.filter(isSubmission).length };
}

/** A relay to the endpoint. At the first submission it calls `strike` and hangs up, before or after passing it on. */
async function relayTo(url: string, arrives: boolean, strike: () => void) {
  let hasStruck = false;
  const relay = createServer((incoming, response) => {
    const { method, url: path, headers } = incoming;
    const isStruck = !hasStruck && isSubmission({ method, path });
    hasStruck ||= isStruck;
    const hangUp = () => {
      strike();
      response.destroy();
    };
    if (isStruck && !arrives) return hangUp();
    incoming.pipe(
      forward(new URL(path, url), { method, headers }, (reply) =>
        isStruck ? hangUp() : reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ),
    );
  });
  await new Promise((resolve) => relay.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void relay.close().closeAllConnections());
  return { base_url: url.replace(/:\d+/, `:${relay.address().port}`) };
}

describe.each(["openai", "anthropic"] as const)("batches at %s", (provider) => {
  test("all ready calls share a wave, at half price, and are stored under their usual keys", async () => {
    const { endpoint, run, logged, submissions, newFolder } = await rig(provider);
    const { said, cost } = await run();
    expect([said, submissions()]).toEqual([ALL_SAID, 2]);
    expect(logged[0]).toContain("about 2 to 6 waves");
    expect(cost).toBeCloseTo(endpoint.bill.dollars, 7);
    const folder = newFolder();
    expect((await run({ folder, batch: false })).cost).toBeCloseTo(2 * cost, 7);
    // Another context size makes the tasks run again, and changes no call's key.
    const before = endpoint.requests.length;
    expect((await run({ folder, model: { context_tokens: 9999 } })).said).toEqual(ALL_SAID);
    expect(endpoint.requests).toHaveLength(before);
  });

  test("expired and failed calls go in a later wave, and cost nothing", async () => {
    const { endpoint, run } = await rig(provider, { batches: { expired: 0.2, failed: 0.15, polls: 0 } });
    const { said, ledger } = await run();
    expect([said, endpoint.bill.charges.length]).toEqual([ALL_SAID, 12]);
    expect(ledger).toEqual({ spent_usd: expect.closeTo(endpoint.bill.dollars, 7), reserved_usd: 0 });
  });

  test.each([
    ["after the provider has got it", true],
    ["before the provider has got it", false],
  ])("a run that ends in mid-submission, %s, pays for each call once", async (_, arrives) => {
    const { endpoint, run, newFolder } = await rig(provider, { batches: { polls: 0 } });
    const end = new AbortController();
    const model = await relayTo(endpoint.url, arrives, () => end.abort());
    expect((await run({ model, signal: end.signal, budget: 1 })).stopped).toContain("Interrupted");
    // Another folder's batches, of the same size, must not be taken for it.
    const other = await run({ folder: newFolder() });
    const { said, ledger } = await run({ model, budget: 1, batch: false });
    expect([said, endpoint.bill.charges.length]).toEqual([ALL_SAID, 24]);
    expect(ledger.spent_usd).toBeCloseTo(endpoint.bill.dollars - other.cost, 7);
  });

  test("a submission whose reply is lost is found, and not sent again", async () => {
    const { endpoint, run, submissions } = await rig(provider, { batches: { polls: 0 } });
    const { said } = await run({ model: await relayTo(endpoint.url, true, () => {}) });
    expect([said, submissions()]).toEqual([ALL_SAID, 2]);
  });

  test("an account that is out of money stops the run, and is charged nothing", async () => {
    const { run, submissions } = await rig(provider, { spendLimit: 0 });
    expect(await run()).toMatchObject({
      stopped: expect.stringContaining("credit"),
      ledger: { spent_usd: 0, reserved_usd: 0 },
    });
    expect(submissions()).toBe(1);
  });
});

test("a wave holds only what the budget can reserve", async () => {
  const { endpoint, run } = await rig("openai", { thinkingTokens: 1500, batches: { polls: 0 } });
  const { said, stopped } = await run({ budget: 0.07, model: { max_tokens: 2000 } });
  expect(stopped).toContain("--budget");
  expect(said[0]).toBe(ALL_SAID[0]);
  expect(endpoint.bill.dollars).toBeLessThanOrEqual(0.07);
});

test("waves shrink to an account's cap on queued tokens", async () => {
  const { endpoint, run, logged } = await rig("openai", { batches: { polls: 0 } });
  await run({ batch: false, seed: 1 });
  endpoint.options.batches.queuedTokens = (4 * endpoint.bill.inputTokens) / 12;
  expect((await run()).said).toEqual(ALL_SAID);
  expect(logged.join()).toContain("waves will be smaller");
});

test("a wave is split by model, and by the provider's limits", () => {
  const client = { limits: { requests: 3, bytes: 2000 } };
  const placed = (name: string, length = 0) => ({
    call: { channel: { client, model: { name } } },
    body: { text: "é".repeat(length) },
  });
  const wave = [...TALKS.slice(2).map(() => placed("many")), placed("long", 500), placed("long", 500)];
  expect(inBatches(wave).map((batch) => batch.length)).toEqual([3, 1, 1, 1]);
});

test.each([
  ["a compatible server", { model: { provider: "compatible" } }, /--provider openai/],
  ["no model", { model: { name: "offline" } }, /needs a model/],
  ["workers", { queue: "redis://127.0.0.1:1" }, /--queue/],
])("batches with %s are refused before anything is sent", async (_, options, remedy) => {
  const { endpoint, run } = await rig("openai");
  await expect(run(options)).rejects.toThrow(remedy);
  expect(endpoint.requests).toEqual([]);
});
