import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { beforeAll, expect, test, vi } from "vitest";
import { packagePath } from "../../src/core/package.ts";
import { uniform } from "../../src/core/random.ts";
import { NO_ENGINE } from "../sandbox/engine.ts";
import { answer } from "../stand-in/answers.ts";
import { RawResponse } from "../stand-in/server.ts";
import {
  billOf,
  casesFile,
  copyOf,
  dataFiles,
  editedPrompt,
  fileOf,
  freshPath,
  seededFrom,
  serve,
  smallCases,
  useScratch,
} from "./rig.ts";

useScratch();
const cases = casesFile(smallCases(8));
const calm = freshPath();
let calmReport = null;

/** Starts the built CLI in a process group of its own, as a shell would. */
function start(out: string, config: object, flags: string[] = [], { shell = "", env = {} } = {}) {
  const file = fileOf("config.yaml", JSON.stringify(config));
  const command = [process.execPath, packagePath("dist/src/cli/main.js"), "generate", cases, "--out", out];
  const child = spawn("sh", ["-c", `${shell} exec "$@"`, "sh", ...command, "--config", file, ...flags], {
    detached: true,
    env: { ...process.env, ...env },
  });
  const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]).then(
    ([[code, signal], stdout, stderr]) => ({ code: signal ?? code, stdout, stderr }),
  );
  return { child, ended };
}

const run = (...options: Parameters<typeof start>) => start(...options).ended;

const seeded = () => seededFrom(calm);

beforeAll(async () => {
  const { code, stdout } = await run(calm, (await serve()).config, ["--concurrency=1", "--json"]);
  calmReport = JSON.parse(stdout);
  expect([code, calmReport.accepted]).toEqual([0, 8]);
});

test("a soak with 20% faults and 20 kills keeps to its budget, and ends with the files of a calm run", async () => {
  const CONCURRENCY = 4;
  let onRequest = () => {};
  const { config, server } = await serve({
    answer: (request) => {
      onRequest();
      return answer(request);
    },
    latencyMs: 10,
    faults: { rate: 0.2, seed: 4, hangMs: 300 },
  });
  const out = seeded();
  const lost = () => {
    const db = new DatabaseSync(join(out, "run.db"), { readOnly: true });
    const { stored } = db.prepare("SELECT count(*) AS stored FROM calls").get();
    db.close();
    return server.stats.answered - stored;
  };
  let budget = 0.2;
  let [kills, raises, code] = [0, 0, null];
  while (code !== 0) {
    const lostBefore = lost();
    const { child, ended } = start(out, config, [`--concurrency=${CONCURRENCY}`, `--budget=${budget}`, "--new-budget"]);
    let requests = kills < 20 ? Math.ceil(10 * uniform(["requests", kills])) : Number.POSITIVE_INFINITY;
    onRequest = () => void (--requests === 0 && sleep(30 * uniform(["ms", kills])).then(() => child.kill("SIGKILL")));
    const { stdout, ...result } = await ended;
    code = result.code;
    await vi.waitFor(() => expect(server.stats.in_flight).toBe(0), { timeout: 5000 });
    expect(billOf(server)).toBeLessThanOrEqual(budget);
    expect(lost() - lostBefore).toBeLessThanOrEqual(code === "SIGKILL" ? CONCURRENCY : 0);
    if (code === "SIGKILL") kills++;
    else if (code !== 0) {
      expect([code, stdout]).toEqual([1, expect.stringContaining("Raise --budget")]);
      raises++;
      budget *= 2;
    }
  }
  expect(kills).toBe(20);
  expect(raises).toBeGreaterThan(0);
  expect(server.stats.answered - lost()).toBe(calmReport.calls.made);
  expect(dataFiles(out)).toEqual(dataFiles(calm));
});

test("offline, a run at concurrency 32 that is killed as it starts to store ends like a calm one at 1", async () => {
  const config = { sandbox: { backend: "embedded" } };
  const [whole, out] = [freshPath(), freshPath()];
  await run(whole, config, ["--concurrency=1"]);
  const { child, ended } = start(out, config, ["--concurrency=32"]);
  const isUnderWay = () => statSync(join(out, "run.db-wal"), { throwIfNoEntry: false })?.size > 600_000;
  await vi.waitUntil(isUnderWay, { timeout: 300_000, interval: 5 });
  child.kill("SIGKILL");
  expect((await ended).code).toBe("SIGKILL");
  expect((await run(out, config, ["--concurrency=32"])).code).toBe(0);
  expect(dataFiles(out)).toEqual(dataFiles(whole));
});

test("a second process is refused, a dry run isn't, and Ctrl-C ends the first without waiting for its calls", async () => {
  const { config, server } = await serve({ answer: () => new Promise(() => {}) });
  const out = copyOf(calm);
  const flags = ["--prompts", editedPrompt("planner")];
  const { child, ended } = start(out, config, flags);
  await vi.waitUntil(() => server.stats.in_flight === 8, { timeout: 300_000 });
  expect(await run(out, config)).toMatchObject({ code: 2, stderr: expect.stringContaining("in use by another") });
  const dry = await run(out, config, [...flags, "--dry-run"]);
  expect(dry).toMatchObject({ code: 0, stdout: expect.stringContaining("plans: 8 stale (planner prompt changed)") });
  process.kill(-child.pid, "SIGINT");
  expect(await ended).toMatchObject({ code: 1, stdout: expect.stringMatching(/Interrupted[\s\S]*export .* is kept/) });
  expect(dataFiles(out)).toEqual(dataFiles(calm));
  expect(readdirSync(out).sort()).toEqual(readdirSync(calm).sort());
});

test("a wrong key's remedy reaches stderr, and stdout is still one document", async () => {
  const { config } = await serve({ answer: () => new RawResponse(401, { error: { message: "Bad key." } }) });
  const { code, stdout, stderr } = await run(seeded(), config, ["--json"]);
  expect(code).not.toBe(0);
  expect(stderr).toContain("OPENAI_API_KEY");
  expect(() => JSON.parse(stdout)).not.toThrow();
});

test("with nothing accepted the exit code is 1, and the commonest reason is printed", async () => {
  const { config } = await serve({ answer: () => "No." });
  const { code, stdout } = await run(seeded(), config, ["--limit", "4"]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/Nothing was accepted[\s\S]*4 × plan, unparsed/)]);
});

test("a disk that fills gives its remedy and spoils nothing", async () => {
  const { config } = await serve();
  const out = seeded();
  const full = await run(out, config, [], { shell: "ulimit -f 2000;" });
  expect(full).toMatchObject({ code: 1, stderr: expect.stringContaining("Free some space") });
  expect((await run(out, config)).code).toBe(0);
  expect(dataFiles(out)).toEqual(dataFiles(calm));
});

const IS_ROOT = process.getuid?.() === 0 ? " (SKIPPED: root can write anywhere)" : "";

test.skipIf(IS_ROOT)(`a read-only folder is the user's mistake${IS_ROOT}`, async () => {
  const out = freshPath();
  mkdirSync(out);
  chmodSync(out, 0o555);
  expect(await run(out, {})).toMatchObject({ code: 2, stderr: expect.stringContaining("permissions") });
});

test.skipIf(NO_ENGINE)(
  `a Docker engine that dies rejects nothing, and the run continues later${NO_ENGINE}`,
  async () => {
    const links = new Set<Socket>();
    const socket = freshPath("engine.sock");
    const relay = createServer({ allowHalfOpen: true }, (client) => {
      const engine = connect({ path: process.env.DOCKER_HOST.replace("unix://", ""), allowHalfOpen: true });
      for (const link of [client, engine]) links.add(link.on("error", () => {}));
      client.pipe(engine).pipe(client);
    }).listen(socket);
    const dying = await serve({
      answer(request) {
        if (request.agent === "tutor" && existsSync(socket)) {
          relay.close();
          for (const link of links) link.destroy();
        }
        return answer(request);
      },
    });
    const [whole, out] = [freshPath(), freshPath()];
    const flags = ["--sandbox=docker", "--json"];
    const cut = await run(out, dying.config, flags, { env: { DOCKER_HOST: `unix://${socket}` } });
    expect([cut.code, JSON.parse(cut.stdout)]).toMatchObject([1, { complete: false, rejected: 0 }]);
    expect(cut.stderr).toMatch(/Docker/);
    const { config } = await serve();
    expect((await run(out, config, flags)).code).toBe(0);
    await run(whole, config, flags);
    expect(dataFiles(out)).toEqual(dataFiles(whole));
  },
);
