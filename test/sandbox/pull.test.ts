import { PassThrough } from "node:stream";
import Docker from "dockerode";
import { afterEach, expect, test, vi } from "vitest";
import { silentLog } from "../../src/core/log.ts";
import { pullImage } from "../../src/sandbox/pull.ts";

afterEach(() => vi.useRealTimers());

/** A pull whose progress the test writes, on a clock that the test moves. */
function startPull(signal?: AbortSignal) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval"] });
  const progress = new PassThrough();
  const docker = Object.assign(new Docker({ socketPath: "unused" }), { createImage: async () => progress });
  const info = vi.fn();
  const pulled = pullImage(docker, "python:3", { log: { ...silentLog, info }, silenceMs: 30_000, signal });
  async function download(current: number, ms: number) {
    progress.write(`${JSON.stringify({ id: "layer", status: "Downloading", progressDetail: { current } })}\r\n`);
    await new Promise(setImmediate);
    await vi.advanceTimersByTimeAsync(ms);
  }
  return { ended: pulled.then(() => "pulled", String), progress, info, download };
}

test("a slow pull goes on while it makes progress, and says how far it is", async () => {
  const { ended, progress, info, download } = startPull();
  for (let megabytes = 1; megabytes <= 40; megabytes++) await download(megabytes * 1e6, 20_000);
  progress.end();
  expect(await ended).toBe("pulled");
  expect(info).toHaveBeenLastCalledWith(expect.anything(), expect.stringContaining("40 MB"));
});

test("a pull that has stalled is given up", async () => {
  const { ended, download } = startPull();
  await download(1e6, 31_000);
  expect(await ended).toContain("no progress in 30 s");
});

test("Ctrl-C ends a pull", async () => {
  const controller = new AbortController();
  const { ended } = startPull(controller.signal);
  controller.abort(new Error("interrupted"));
  expect(await ended).toContain("interrupted");
});
