import { readdirSync, rmSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { exportRecords, generate, verify, view } from "../../src/index.ts";
import { copyOf, dataIn, frozen, jsonOf, refusingEndpoint, rowsOf } from "./rig.ts";

function resume(at, name, options) {
  const inputs = readdirSync(at("inputs", name))
    .filter((file) => file.endsWith(".jsonl"))
    .sort()
    .map((file) => at("inputs", name, file));
  const config = at("inputs", name, "config.yaml");
  return generate({ inputs, config, out: at(name), sandbox: "embedded", ...options });
}

describe.each([
  ["model-written run", "run"],
  ["run with checks that only record", "recorded"],
  ["offline run", "offline"],
])("the release's %s", (_, name) => {
  async function expectKept(at) {
    const { baseUrl, requests } = await refusingEndpoint();
    const report = await resume(at, name, name === "offline" ? {} : { baseUrl });
    const { accepted, rejected, cost_usd } = jsonOf(frozen(name, "report.json"));
    expect(requests).toEqual([]);
    expect(report).toMatchObject({ complete: true, calls: { made: 0 }, accepted, rejected, cost_usd });
    expect(report.changes.filter((change) => change.stale + change.new > 0)).toEqual([]);
    expect(dataIn(at(name))).toMatchObject(dataIn(frozen(name)));
  }

  test("resumes with no call, and keeps its accepted and rejected items byte for byte", async () => {
    await expectKept(copyOf(name, "inputs"));
  });

  test("gets its deleted data files back from run.db, byte for byte", async () => {
    const at = copyOf(name, "inputs");
    for (const file of Object.keys(dataIn(at(name)))) rmSync(at(name, file));
    await expectKept(at);
  });
});

test("a dry run on the release's run forecasts no call", async () => {
  const { baseUrl, requests } = await refusingEndpoint();
  const { forecast } = await resume(copyOf("run", "inputs"), "run", { baseUrl, dryRun: true });
  expect(requests).toEqual([]);
  expect(forecast.calls).toBe(0);
});

test("a user's own change to the release's run still asks the model", async () => {
  const { baseUrl, requests } = await refusingEndpoint();
  const at = copyOf("recorded", "inputs");
  await resume(at, "recorded", { baseUrl, model: "another-model" }).catch(() => {});
  expect(requests).toContain("POST /v1/chat/completions");
});

test("a run verifies when a finding was recorded beside a verifier that only records", async () => {
  const report = await verify({ dir: copyOf("recorded")("recorded"), sandbox: "embedded" });
  expect(report.disagreements).toEqual([]);
  expect(report).toMatchObject({ agrees: true, checked: { dialogues: 1 } });
});

test.each([
  ["trl", "sft"],
  ["trl", "calibration"],
  ["trl", "preference"],
  ["trl", "rlvr"],
  ["openai", "sft"],
  ["sharegpt", "sft"],
])("the release's run exports as %s, with all its %s records", async (format, records) => {
  const at = copyOf("run");
  const report = await exportRecords({ dir: at("run"), format, records, out: at("exported") });
  const held = readdirSync(frozen("run", records)).flatMap((file) => rowsOf(frozen("run", records, file)));
  expect(report.rows).toBe(held.length);
  expect(report.files.flatMap(({ path }) => rowsOf(path))).toHaveLength(held.length);
});

test.each(["dialogues", "answers", "rejected"])("the viewer opens each row of the release's %s", async (kind) => {
  const { url, close } = await view({ dir: copyOf("run")("run"), port: 0 });
  onTestFinished(close);
  const get = async (path) => (await fetch(new URL(path, url))).json();
  const ids = rowsOf(frozen("run", `${kind}.jsonl`)).map(({ id }) => id);
  await expect.poll(() => get(`/api/${kind}`)).toMatchObject({ total: ids.length, isWhole: true, faults: [] });
  for (const id of ids) expect(await get(`/api/${kind}/row?id=${encodeURIComponent(id)}`)).not.toHaveProperty("error");
});
