import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { packagePath } from "../../src/core/package.ts";
import { generate } from "../../src/index.ts";
import { freePort } from "../free-port.ts";
import {
  billOf,
  casesFile,
  dataFiles,
  fileOf,
  freshPath,
  seededFrom,
  serve,
  smallCases,
  useScratch,
} from "../generate/rig.ts";
import { RawResponse } from "../stand-in/server.ts";
import { REDIS_SERVER, startRedis } from "./redis.ts";

useScratch();
const KEY = "sk-only-on-the-workers";
const children = [];

function cli(args, { root = packagePath(), env = {} } = {}) {
  const child = spawn(process.execPath, [join(root, "dist/src/cli/main.js"), ...args, "--json"], {
    env: { ...process.env, ...env },
  });
  children.push(child);
  const said = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (text) => (said[stream] += text));
  const ended = once(child, "close").then(([code]) => ({
    code,
    stderr: said.stderr,
    document: JSON.parse(said.stdout || "null"),
  }));
  return { child, said, ended };
}

const until = (holds) => vi.waitUntil(holds, { timeout: 300_000, interval: 20 });

afterEach(() => {
  for (const child of children.splice(0)) child.kill("SIGKILL");
});

test("a queue that isn't there is named, without its password", async () => {
  const queue = `redis://:hunter2@127.0.0.1:${await freePort()}`;
  const { code, stderr } = await cli(["worker", "--queue", queue]).ended;
  expect([code, stderr.includes("hunter2")]).toEqual([1, false]);
  expect(stderr).toMatch(/Cannot use redis:\/\/127.0.0.1.*Start Redis/);
});

describe.skipIf(!REDIS_SERVER)("with real Redis (skipped without redis-server or valkey-server)", () => {
  const calm = { out: freshPath(), inputs: [casesFile(smallCases(12))], calls: 0, cost: 0 };
  let redis = null;
  const worker = (options, ...flags) =>
    cli(["worker", "--queue", redis.url, "--concurrency", "2", ...flags], { env: { OPENAI_API_KEY: KEY }, ...options });
  const coordinator = (out, config, ...flags) =>
    cli([
      "generate",
      ...calm.inputs,
      "--out",
      out,
      "--queue",
      redis.url,
      "--config",
      fileOf("run.yaml", JSON.stringify(config)),
      ...flags,
    ]);

  beforeAll(async () => {
    redis = await startRedis();
    const { server, config } = await serve();
    const report = await generate({ ...calm, config });
    Object.assign(calm, { calls: report.calls.made, cost: billOf(server) });
  });
  afterAll(() => redis.stop());

  test("a killed worker, a killed coordinator and a restart of Redis change no file, and the budget holds", async () => {
    const { server, config } = await serve({ latencyMs: 100 });
    const out = seededFrom(calm.out);
    const reaches = (share) => until(() => server.stats.answered > share * calm.calls);
    const budget = calm.cost * 0.8;
    const workers = [worker(), worker(), worker()];
    const first = coordinator(out, config, "--budget", String(budget));
    await until(() => first.said.stderr.match(/has joined/g)?.length === 3);
    await reaches(0.1);
    workers[0].child.kill("SIGKILL");
    await reaches(0.2);
    first.child.kill("SIGKILL");
    await first.ended;
    const second = coordinator(out, config, "--budget", String(budget));
    await reaches(0.3);
    await redis.stop();
    await sleep(1000);
    await redis.start();

    const capped = await second.ended;
    expect(capped).toMatchObject({
      code: 1,
      document: { complete: false, errored: 0, stopped: expect.stringContaining("budget") },
    });
    expect(capped.document.accepted).toBeGreaterThan(0);
    expect(billOf(server)).toBeLessThanOrEqual(budget);

    const spy = await new Redis(redis.url, { lazyConnect: true }).monitor();
    let traffic = "";
    spy.on("monitor", (_time, args) => (traffic += args.join(" ")));
    const raised = await coordinator(out, config, "--budget", "100").ended;
    spy.disconnect();
    expect(raised.code).toBe(0);
    expect(dataFiles(out)).toEqual(dataFiles(calm.out));
    // Only the killed worker's two calls in flight are paid for twice.
    expect(server.stats.requests).toBeLessThanOrEqual(calm.calls + 2);
    expect(server.requests.every(({ authorization }) => authorization === `Bearer ${KEY}`)).toBe(true);
    expect([traffic.includes("putCall"), traffic.includes(KEY)]).toEqual([true, false]);
  });

  test("workers under a rate limit use their own endpoint, and leave without losing a call", async () => {
    const [{ server: unused, config }, { server }] = [await serve(), await serve({ latencyMs: 20 })];
    const out = seededFrom(calm.out);
    const workers = [0, 1].map(() => worker({}, "--base-url", server.url));
    const run = coordinator(out, { ...config, model: { ...config.model, requests_per_minute: 2400 } });
    await until(() => run.said.stderr.match(/has joined/g)?.length === 2 && server.stats.answered > 20);
    workers[0].child.kill("SIGINT");
    expect((await workers[0].ended).code).toBe(0);
    expect((await run.ended).document).toMatchObject({ complete: true, calls: { made: calm.calls } });
    expect([unused.stats.requests, server.stats.requests]).toEqual([0, calm.calls]);
    expect(dataFiles(out)).toEqual(dataFiles(calm.out));
  });

  test("a worker runs the run's plug-in from its own config, and leaves if it has none", async () => {
    const check = '{ name: "no_oboes", version: 1, on: "profiler", run: () => ["No oboes."] }';
    const plugins = [fileOf("rules.mjs", `export default { checks: [${check}] };`)];
    const { config } = await serve();
    const out = seededFrom(calm.out);
    const lacking = coordinator(out, { ...config, plugins });
    expect(await worker().ended).toMatchObject({ code: 2, stderr: expect.stringMatching(/"no_oboes".*--config/) });
    expect((await lacking.ended).code).toBe(1);

    worker({}, "--config", fileOf("worker.yaml", JSON.stringify({ plugins })));
    const { document } = await coordinator(out, { ...config, plugins }).ended;
    expect(document).toMatchObject({ complete: true, reasons: [{ check: "no_oboes", count: 12 }] });
  });

  test("a worker of another version is refused, and one with a wrong key stops a run that has no other", async () => {
    const root = freshPath("other-version");
    cpSync(packagePath("dist"), join(root, "dist"), { recursive: true });
    symlinkSync(packagePath("node_modules"), join(root, "node_modules"));
    writeFileSync(
      join(root, "package.json"),
      readFileSync(packagePath("package.json"), "utf8").replace(/"version": "/, "$&9"),
    );
    const { server, config } = await serve({
      answer: () => new RawResponse(401, { error: { message: "Incorrect API key" } }),
    });
    const run = coordinator(seededFrom(calm.out), config);
    expect(await worker({ root }).ended).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Install the same version"),
    });
    expect(server.stats.requests).toBe(0);
    expect((await worker().ended).code).toBe(1);
    expect(await run.ended).toMatchObject({ code: 1, stderr: expect.stringMatching(/No worker is left.*key/) });
  });
});
