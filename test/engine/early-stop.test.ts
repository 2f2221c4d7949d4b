import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { forEachConcurrently } from "../../src/engine/pool.ts";
import { withSession } from "../../src/engine/session.ts";
import { RunSettings } from "../../src/engine/settings.ts";
import { rejectedFor } from "../../src/engine/task.ts";
import { startStandIn } from "../stand-in/server.ts";

const speaker = {
  agent: { name: "speaker", role: "tutor", inputs: [], output: z.object({ text: z.string() }), maxTokens: 100 },
  fill: () => ({}),
} as const;

/** Takes `calls` calls, and is then refused by the check that its input names. */
const talk = {
  kind: "talk",
  version: 1,
  bindings: [speaker],
  async run(item, { check, calls = 1 }, { agents }) {
    for (let call = 0; call < calls; call++) {
      const reply = await agents.ask(speaker, null, { item, attempt: String(call) });
      if (!reply.ok) return rejectedFor(reply.failure, reply.reason);
    }
    return check ? rejectedFor(check, "It rambles.") : ({ status: "accepted", value: null } as const);
  },
};

async function runner(answer: object | string) {
  const server = await startStandIn({ answer: () => answer });
  const folder = mkdtempSync(join(tmpdir(), "tutorforge-early-"));
  onTestFinished(() => server.close().then(() => rmSync(folder, { recursive: true })));
  const settings = RunSettings.parse({ model: { name: "small", base_url: server.url } });
  const templates = { speaker: "Speak.", regeneration: "" };
  return (inputs: object[], atOnce = 1) =>
    withSession({ database: join(folder, "run.db"), settings, checks: [], templates }, async ({ runner }) => {
      await forEachConcurrently(inputs.entries(), atOnce, async ([id, input]) => {
        await runner.settle(talk, `${id}`, input);
      });
      return { stopped: runner.stoppedBy()?.message ?? null, calls: server.stats.answered };
    });
}

const times = (count: number, input: object) => Array.from({ length: count }, () => input);

test("unreadable answers stop a run with the cause, and the same command then goes on", async () => {
  const run = await runner("I would rather chat.");
  expect(await run(times(15, {}))).toEqual({ stopped: expect.stringMatching(/unparsed.*structured_output/), calls: 6 });
  expect(await run(times(15, {}))).toEqual({ stopped: null, calls: 15 });
});

test("one check stops a run only once it has refused the first twenty", async () => {
  const run = await runner({ text: "" });
  expect(await run(times(25, { check: "brevity" }))).toEqual({
    stopped: expect.stringContaining("It rambles."),
    calls: 20,
  });
});

test.each([
  ["are lost in different ways", [{ check: "tone" }, ...times(22, { check: "brevity" })], 1],
  ["to end are lost, but not the first to begin", [{ calls: 12 }, ...times(22, { check: "brevity" })], 23],
  ["are all that it has", times(20, { check: "brevity" }), 1],
])("a run goes on when the first tasks %s", async (_, inputs, atOnce) => {
  expect((await (await runner({ text: "" }))(inputs, atOnce)).stopped).toBeNull();
});
