import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { worker } from "../../src/commands/worker/worker.ts";
import { silentLog } from "../../src/core/log.ts";
import { openCoordinator } from "../../src/engine/queue/coordinator.ts";
import { BUILD, workerChannel } from "../../src/engine/queue/messages.ts";
import { RunSettings } from "../../src/engine/settings.ts";
import { openStore } from "../../src/store/sqlite.ts";
import { REDIS_SERVER, startRedis } from "./redis.ts";

async function redis() {
  const { url, stop } = await startRedis();
  const admin = new Redis(url);
  onTestFinished(() => {
    admin.disconnect();
    return stop();
  });
  return { url, admin };
}

describe.skipIf(!REDIS_SERVER)("with redis-server or valkey-server installed", () => {
  test("a user who may use no channel is told so, and leaves no connection open", async () => {
    const { url, admin } = await redis();
    await admin.call("ACL", "SETUSER", "narrow", "on", ">word", "~*", "+@all", "resetchannels");
    await expect(worker({ queue: url.replace("//", "//narrow:word@") })).rejects.toThrow(
      /NOPERM.*publish and subscribe/,
    );
    await expect.poll(() => admin.call("CLIENT", "LIST")).not.toContain("user=narrow");
  });

  test.each([
    ["http://me:secret@127.0.0.1:1/v1", null],
    ["http://127.0.0.1:1/v1?key=secret", null],
    ["http://127.0.0.1:1/v1", "http://127.0.0.1:1/v1"],
  ])("of OPENAI_BASE_URL=%s, workers are told %s", async (value, defaultUrl) => {
    vi.stubEnv("OPENAI_BASE_URL", value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { url, admin } = await redis();
    const database = join(mkdtempSync(join(tmpdir(), "queue-")), "run.db");
    const store = await openStore(database);
    const coordinator = await openCoordinator({
      ...{ url, database, store, checks: [], reuse: [], templates: {}, log: silentLog },
      settings: RunSettings.parse({}),
      stoppedBy: () => null,
    });
    const [channel] = await admin.pubsub("CHANNELS");
    const listener = admin.duplicate();
    await listener.subscribe(workerChannel("w"));
    const heard = new Promise((resolve) => listener.once("message", (_, text) => resolve(JSON.parse(text))));
    const requests = [{ number: 1, method: "runConfig", args: [] }];
    await admin.publish(channel, JSON.stringify({ worker: "w", build: BUILD, configHash: "", requests }));
    const { answers } = await heard;
    listener.disconnect();
    await coordinator.close();
    await store.close();
    expect(answers[0].value.defaultUrl).toBe(defaultUrl);
  });
});
