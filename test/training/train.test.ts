import { hash } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { train } from "../../src/commands/train/train.ts";
import { OutsideError, Stopped, UserError } from "../../src/core/errors.ts";
import { silentLog } from "../../src/core/log.ts";
import { segmentedCompletion } from "../../src/core/training-records.ts";

const python = fileURLToPath(new URL("fixtures/python", import.meta.url));
const head = (id, task) => ({
  id,
  task,
  source_id: id,
  group: id,
  verified_by: [],
  prompt: [{ role: "user", content: "Is c a B? 答案\u2028" }],
});
const record = (id, task = "logic") => ({
  ...head(id, task),
  ...segmentedCompletion({ answer: "yes" }, { answer: 4 }),
});
const question = {
  ...head("q", "logic"),
  question: "Is c a B?",
  options: [],
  premises_fol: ["∀x (A(x) → B(x))", "A(c)"],
  goals_fol: ["B(c)"],
  answer: "yes",
  unit: "",
  premises: [1, 2],
};
const manifest = (reasoning = {}) => ({
  format_version: 1,
  tutorforge_version: "0.1.0",
  settings: { seed: 0, limit: null, tutoring: {}, reasoning },
  models: {},
  runtime: null,
  checks: {},
  templates: { reasoner: "{{problem}}" },
  formulas: { quantities: [], formulas: [] },
});

let root: string;
let dir: string;
const read = (...path) => readFileSync(join(...path), "utf8");
const calls = () => read(root, "calls").split("\n").filter(Boolean);

function write(name, ...rows) {
  mkdirSync(dirname(join(dir, name)), { recursive: true });
  writeFileSync(join(dir, name), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
}

const run = (options = {}) => train({ dir, stage: "sft", python, ...options });
const prepare = (options = {}) => run({ prepare: true, ...options });

async function refusal(promise, kind = UserError) {
  const error = await promise.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(kind);
  return error.message;
}

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "train é-"));
  dir = join(root, "corpus");
  write("manifest.json", manifest());
  write("sft/train.jsonl", record("a"), record("b"));
  write("calibration/train.jsonl", record("a"));
  write("rlvr/train.jsonl", question);
  writeFileSync(join(root, "calls"), "");
  vi.stubEnv("FAKE_PYTHON_NODE", process.execPath);
  vi.stubEnv("FAKE_PYTHON_PATH", python);
  vi.stubEnv("FAKE_PYTHON_CALLS", join(root, "calls"));
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

describe("records", () => {
  const bad = record("x");
  test.each([
    [{ ...bad, segments: bad.segments.slice(1) }, "segments don't join"],
    [{ ...bad, ...segmentedCompletion({ answer: "no" }, { answer: -1 }) }, "weight is negative"],
    [{ ...bad, prompt: [] }, "prompt is empty"],
    [{ ...bad, completion: [] }, "completion"],
    [[], "expected object"],
  ])("a bad record is refused with its line, and nothing is written (%#)", async (row, reason) => {
    write("sft/train.jsonl", record("a"), row);
    expect(await refusal(run())).toMatch(new RegExp(`train.jsonl:2: .*${reason}`));
    expect(existsSync(join(dir, "adapters"))).toBe(false);
  });

  test("a file that breaks off is refused with its line", async () => {
    appendFileSync(join(dir, "sft/train.jsonl"), '{"id":');
    expect(await refusal(run())).toContain("train.jsonl:3: this is not JSON");
  });

  test("a group on both sides of the split is refused", async () => {
    write("sft/validation.jsonl", record("c"), record("b"));
    expect(await refusal(run())).toContain('validation.jsonl:2: the group "b" is in train too');
  });

  test("a corpus without a stage's records says what makes them", async () => {
    rmSync(join(dir, "rlvr"), { recursive: true });
    expect(await refusal(run({ stage: "rlvr" }))).toContain("logic or physics problems");
  });

  test("UTF-16 with CRLF and blank lines makes the same job as a clean file", async () => {
    const clean = read(dir, "sft/train.jsonl");
    const job = read((await prepare()).out, "job.json");
    writeFileSync(join(dir, "sft/train.jsonl"), Buffer.from(`\ufeff${clean.replaceAll("\n", "\r\n\r\n")}`, "utf16le"));
    const { out } = await prepare();
    expect([read(out, "job.json"), read(out, "job/train.jsonl")]).toEqual([job, clean]);
  });
});

describe("recipes", () => {
  test.each([
    [["logic", "physics"], "Qwen/Qwen2.5-3B-Instruct", "nf4"],
    [["planning", "tutoring"], "Qwen/Qwen2.5-Coder-7B-Instruct", "none"],
    [["logic", "tutoring"], "Qwen/Qwen2.5-Coder-7B-Instruct", "none"],
  ])("records of %j get the recipe made for them, and all are trained on", async (tasks, base_model, quantization) => {
    write("sft/train.jsonl", ...tasks.map((task) => record(task, task)));
    expect((await prepare()).settings).toMatchObject({ base_model, quantization, tasks: [] });
  });

  test("a file overrides only the keys that it sets, and flags override the file", async () => {
    const recipe = join(root, "mine.yaml");
    writeFileSync(recipe, "base_model: a/file\nsft:\n  epochs: 5\n");
    const { settings } = await prepare({ recipe, baseModel: "a/flag" });
    expect(settings).toMatchObject({ base_model: "a/flag", quantization: "nf4", sft: { epochs: 5, batch_size: 8 } });
  });

  test("paper changes only the batching, and a count of records that a recipe gives is kept to", async () => {
    const [usual, paper] = [(await prepare()).settings, (await prepare({ recipe: "paper" })).settings];
    expect(usual).toMatchObject({ share_prefixes: true, sft: { micro_batch_tokens: 8192 } });
    expect(paper).toMatchObject({ share_prefixes: false, sft: { micro_batch_tokens: null }, quantization: "nf4" });
    const { settings } = await prepare({ recipe: { sft: { micro_batch_size: 4 } } });
    expect(settings.sft).toMatchObject({ micro_batch_size: 4, micro_batch_tokens: null });
  });

  test("an unknown key is refused with its line", async () => {
    const recipe = join(root, "mine.yaml");
    writeFileSync(recipe, "sft:\n  epoch: 5\n");
    expect(await refusal(prepare({ recipe }))).toContain('mine.yaml:2: "sft.epoch" is not a setting');
  });

  test("a recipe for other records, and a path that is no model, are refused", async () => {
    expect(await refusal(prepare({ recipe: "tutoring" }))).toContain("holds only logic");
    expect(await refusal(prepare({ baseModel: "./nowhere" }))).toContain("neither a folder nor a hub name");
  });
});

describe("adapters", () => {
  test("an adapter keeps its corpus's manifest, and says which records and settings made it", async () => {
    const [notes, warnings] = [[], []];
    const log = { ...silentLog, warn: (fields, message) => warnings.push([fields.id, message]) };
    const { out, settings } = await run({ log, onProgress: ({ done, note }) => notes.push(`${done} ${note}`) });
    expect(read(out, "manifest.json")).toBe(read(dir, "manifest.json"));
    const { job } = JSON.parse(read(out, "training.json"));
    expect(job).toMatchObject({ corpus: dir, settings });
    expect(job.inputs).toContainEqual({ name: "job/train.jsonl", value: hash("sha256", read(dir, "sft/train.jsonl")) });
    expect(notes.at(-1)).toContain("3 loss 1.0000");
    expect(warnings).toEqual([["long", "Left out: it has 9 tokens, and the limit is 8."]]);
  });

  test("a run cut short goes on, its merged model is dropped, and a finished one starts no Python", async () => {
    expect(await run({ maxSteps: 1, merge: true })).toMatchObject({
      training: { steps: 1 },
      merged: expect.any(String),
    });
    expect(await run()).toMatchObject({ training: { steps: 3 }, merged: null });
    expect(await run({ python: "none" })).toMatchObject({ training: { steps: 3 } });
  });

  test("neither another job's adapter nor a user's own files are overwritten", async () => {
    const { out } = await run();
    const job = read(out, "job.json");
    expect(await refusal(run({ recipe: { seed: 1 } }))).toContain(
      "holds an adapter made from other records or settings",
    );
    expect(read(out, "job.json")).toBe(job);
    expect(await refusal(run({ out: dir }))).toContain("holds a run");
    expect(await refusal(run({ out: join(dir, "manifest.json", "below") }))).toContain("Give another --out");
  });

  test("a stage goes on from the one before, wherever that was written, with its base model", async () => {
    expect(await refusal(run({ stage: "calibrate" }))).toContain("Run --stage sft first");
    expect(await refusal(run({ stage: "calibrate", from: root }))).toContain(`${root} holds no adapter`);
    const sft = await run({ out: join(root, "elsewhere"), baseModel: "a/small", quantization: "none" });
    expect(await refusal(run({ stage: "rlvr" }))).toContain("Run --stage calibrate first");
    expect(await refusal(run({ stage: "calibrate", baseModel: "a/large" }))).toContain("was trained on a/small");
    const { out, settings } = await prepare({ stage: "calibrate", recipe: "reasoning" });
    expect(settings).toMatchObject({ base_model: "a/small", quantization: "none" });
    expect(read(out, "job/start/adapter_model.safetensors")).toBe(read(sft.out, "adapter_model.safetensors"));
  });
});

describe("jobs", () => {
  test("a prepared job runs after it is moved and its corpus is gone", async () => {
    const job = join(root, "carried");
    renameSync((await prepare({ python: "none" })).out, job);
    rmSync(dir, { recursive: true });
    expect(await train({ job, python })).toMatchObject({ out: job, training: { steps: 3 } });
  });

  test("a job that was damaged on the way is refused", async () => {
    const { out: job } = await prepare();
    writeFileSync(join(job, "job/train.jsonl"), read(job, "job/train.jsonl").slice(0, -20));
    expect(await refusal(train({ job, python }))).toContain("train.jsonl is missing, or has changed");
  });

  test.each([
    ["refuse", UserError, "Too little memory."],
    ["crash", OutsideError, "the cable is out"],
  ])("when the back end does %s, its own words are reported", async (mode, kind, words) => {
    vi.stubEnv("FAKE_PYTHON", mode);
    expect(await refusal(run(), kind)).toContain(words);
  });

  test("an interruption ends the back end", async () => {
    vi.stubEnv("FAKE_PYTHON", "hang");
    const stop = new AbortController();
    expect(await refusal(run({ signal: stop.signal, onProgress: () => stop.abort() }), Stopped)).toContain(
      "checkpoint",
    );
  });
});

describe("rewards", () => {
  test("they come from the product's verifiers, with the corpus's weights", async () => {
    const reward = { exact: 1, dense: 0, p2: 0, p3: 8, format: 0 };
    write("manifest.json", manifest({ reward }));
    const { out, training } = await run({ stage: "rlvr", from: (await run()).out });
    const [right, prose, wrong] = JSON.parse(read(out, "rewards.json")).rewards;
    // One proved step of four is worth 2.
    expect([right, prose]).toEqual([3, 0]);
    expect(wrong).toBeLessThan(right);
    expect(training).toMatchObject({ groups: 6, flat_groups: 3 });
  });

  test("when the verifiers fail, the back end gets no reward at all", async () => {
    const from = (await run()).out;
    vi.stubEnv("FAKE_PYTHON", "outage");
    expect(await refusal(run({ stage: "rlvr", from }), OutsideError)).toContain("The verifiers failed");
    expect(existsSync(join(dir, "adapters/rlvr/rewards.json"))).toBe(false);
  });
});

describe("the trainer's own environment", () => {
  const own = { python: undefined, baseModel: "a/small" };

  beforeEach(() => {
    mkdirSync(join(root, "bin"));
    symlinkSync(python, join(root, "bin", "python3"));
    vi.stubEnv("PATH", join(root, "bin"));
    vi.stubEnv("XDG_CACHE_HOME", root);
    vi.stubEnv("TUTORFORGE_PYTHON", "");
  });

  test("is set up once, and a failed attempt leaves nothing behind", async () => {
    vi.stubEnv("FAKE_PYTHON", "offline");
    expect(await refusal(run(own), OutsideError)).toContain("No matching distribution");
    expect(readdirSync(join(root, "tutorforge"))).toEqual([]);
    vi.stubEnv("FAKE_PYTHON", "");
    await run({ ...own, maxSteps: 1 });
    await run(own);
    expect(calls()).toEqual(["venv", "pip", "venv", "pip", "tutorforge_trainer", "tutorforge_trainer"]);
  });

  test("is not downloaded for a recipe's large model when there is no GPU", async () => {
    expect(await refusal(run({ python: undefined }))).toContain("no NVIDIA GPU");
    expect(calls()).toEqual([]);
  });

  test("says so when there is no Python to build it from", async () => {
    rmSync(join(root, "bin", "python3"));
    expect(await refusal(run(own))).toContain("needs Python 3.11 or newer");
  });
});
