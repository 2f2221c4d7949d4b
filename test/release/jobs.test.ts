import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { contentHash } from "../../src/core/hash.ts";
import { evaluate, importInputs, train, view } from "../../src/index.ts";
import { checkpointsOf, readJob } from "../../src/training/job.ts";
import { copyOf, dataIn, frozen, jsonOf, refusingEndpoint, rowsOf, textOf } from "./rig.ts";

test.each([
  ["over its output", false],
  ["with its output deleted", true],
])("the release's import, repeated %s, makes no call and gives the same rows", async (_, isDeleted) => {
  const at = copyOf("import", "inputs");
  const { baseUrl, requests } = await refusingEndpoint();
  const files = Object.keys(dataIn(at("import")));
  if (isDeleted) for (const file of files) rmSync(at("import", file));
  const report = await importInputs({
    inputs: ["marks.csv", "course", "problems.jsonl"].map((name) => at("inputs", "import", name)),
    config: at("inputs", "import", "config.yaml"),
    out: at("import", "cases.jsonl"),
    sandbox: "embedded",
    baseUrl,
  });
  expect(requests).toEqual([]);
  expect(report).toMatchObject({ complete: true, cases: 6, injected: 3, problems: 2, rejected: 2 });
  // The release asked for a test that shows the bug of a student's submission that has none.
  const corrected = (row) =>
    row.check === "buggy-code-fails" ? { ...row, reason: expect.stringMatching(/second.py.*nothing to debug/) } : row;
  for (const file of files) {
    expect(rowsOf(at("import", file)), file).toMatchObject(rowsOf(frozen("import", file)).map(corrected));
  }
});

test("the release's evaluation resumes with no call, and keeps its dialogues, scores and labels", async () => {
  const at = copyOf("run", "evaluation", "inputs");
  const { baseUrl, requests } = await refusingEndpoint();
  const report = await evaluate({
    inputs: [at("run")],
    config: at("inputs", "evaluation", "config.yaml"),
    out: at("evaluation"),
    sandbox: "embedded",
    baseUrl,
  });
  const { tutors, comparisons, agreement } = jsonOf(frozen("evaluation", "report.json"));
  expect(requests).toEqual([]);
  expect(report).toMatchObject({ complete: true, calls: { made: 0 }, tutors, comparisons, agreement });
  expect(report.agreement).toMatchObject({ labels: 8, unmatched: 0 });
  expect(rowsOf(at("evaluation", "dialogues.jsonl"))).toMatchObject(rowsOf(frozen("evaluation", "dialogues.jsonl")));
  expect(textOf(at("evaluation", "labels.jsonl"))).toBe(textOf(frozen("evaluation", "labels.jsonl")));
});

test("the viewer reads the labels that the release saved", async () => {
  const { url, close } = await view({ dir: copyOf("evaluation")("evaluation"), port: 0 });
  onTestFinished(close);
  const { agreement } = await (await fetch(new URL("/api/labels", url))).json();
  expect(agreement).toMatchObject(jsonOf(frozen("evaluation", "report.json")).agreement);
});

test("the release's training job opens, with its settings and records", async () => {
  const at = copyOf("job");
  const report = await train({ job: at("job"), prepare: true });
  const job = jsonOf(frozen("job", "job.json"));
  expect(report).toMatchObject({ stage: "sft", settings: job.settings });
  expect(jsonOf(at("job", "job.json"))).toMatchObject(job);
  expect(dataIn(at("job"))).toEqual(dataIn(frozen("job")));
});

test("a job that the release began keeps its batching and its checkpoints, however it is resumed", async () => {
  const at = copyOf("run", "job");
  const { stage, settings } = jsonOf(frozen("job", "job.json"));
  const fresh = await train({ dir: at("run"), stage, prepare: true, out: at("begun") });
  const written = jsonOf(at("begun", "job.json"));
  writeFileSync(at("begun", "job.json"), JSON.stringify({ ...written, settings }));
  const checkpoints = at(
    "begun",
    "job",
    "checkpoints",
    contentHash({ stage, settings, inputs: written.inputs }).slice(0, 12),
  );
  mkdirSync(checkpoints, { recursive: true });
  for (const options of [{ job: at("begun") }, { dir: at("run"), stage, out: at("begun") }]) {
    const resumed = await train({ ...options, prepare: true });
    expect(resumed.settings).toMatchObject({ share_prefixes: false, sft: { micro_batch_tokens: null } });
    expect(checkpointsOf(at("begun"), await readJob(at("begun")))).toBe(checkpoints);
  }
  expect(fresh.settings.share_prefixes).toBe(true);
});

test("a job prepared from the release's run has the records and groups that it had then", async () => {
  const at = copyOf("run");
  await train({ dir: at("run"), stage: "sft", prepare: true, out: at("job") });
  const { stage, trained_groups } = jsonOf(frozen("job", "job.json"));
  expect(jsonOf(at("job", "job.json"))).toMatchObject({ stage, trained_groups });
  expect(dataIn(at("job"))).toMatchObject(dataIn(frozen("job")));
});
