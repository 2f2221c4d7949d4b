import { expect, test } from "vitest";
import { silentLog } from "../../src/core/log.ts";
import { createJobTable } from "../../src/engine/queue/job-table.ts";
import { BUILD } from "../../src/engine/queue/messages.ts";
import { createRpcServer } from "../../src/engine/queue/rpc-server.ts";
import { openStore } from "../../src/store/sqlite.ts";

async function serverWith(budget) {
  const store = await openStore(":memory:");
  const options = {
    jobTable: createJobTable(() => {}),
    runConfig: { settings: { budget } },
    configHash: "now",
    reuse: [],
    log: silentLog,
  };
  const rpcServer = createRpcServer({ ...options, store, stoppedBy: () => null });
  const ask = async (from, method, ...args) =>
    (await rpcServer.answer({ build: BUILD, configHash: "now", ...from, requests: [{ number: 1, method, args }] }))[0];
  return { store, rpcServer, ask };
}
const [a, b] = [{ worker: "a" }, { worker: "b" }];

test("workers book their calls in one rate limit", async () => {
  const { ask } = await serverWith(null);
  expect((await ask(a, "book", "requests", 1, 1)).value).toBe(0);
  expect((await ask(b, "book", "requests", 1, 1)).value).toBeGreaterThan(30_000);
});

test("the budget is the run's, whatever a worker says, and a silent worker's reservation is charged", async () => {
  const { ask, rpcServer, store } = await serverWith(1);
  expect([(await ask(a, "reserve", "1", 0.6, 99)).value, (await ask(b, "reserve", "2", 0.6, 99)).value]).toEqual([
    true,
    false,
  ]);
  await rpcServer.dismissSilent(-1);
  expect(await store.ledger()).toEqual({ spent_usd: 0.6, reserved_usd: 0 });
});

test("a worker under the run's earlier settings may spend nothing", async () => {
  const { ask } = await serverWith(null);
  expect((await ask({ ...a, configHash: "before" }, "reserve", "1", 0.1)).failure).toMatchObject({ type: "stopped" });
});
