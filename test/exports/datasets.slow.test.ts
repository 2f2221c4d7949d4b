import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../src/core/package.ts";
import { datasetCard } from "../../src/corpus/card.ts";
import { DATA_KINDS } from "../../src/corpus/files.ts";
import { readManifest } from "../../src/corpus/reader.ts";
import { exportRecords, generate } from "../../src/index.ts";
import { casesFile, freshPath, rowsIn, useScratch } from "../generate/rig.ts";
import { editRows, sampleRun } from "./rig.ts";

useScratch();
const python = process.env.TUTORFORGE_PYTHON ?? "";

async function load(requests: object[], cache = freshPath("hf")) {
  const script = packagePath("test", "exports", "fixtures", "load_datasets.py");
  const env = { ...process.env, HF_HOME: cache, HF_HUB_OFFLINE: "1", HF_DATASETS_OFFLINE: "1" };
  const { stdout } = await promisify(execFile)(python, [script, JSON.stringify(requests)], { env, maxBuffer: 2 ** 28 });
  return JSON.parse(stdout);
}

/** A run whose files open with chunks of nulls, empty lists and whole weights, and only then have anything else. */
async function awkwardRun() {
  const dir = await sampleRun();
  const leadWith = (file, blank) =>
    editRows(dir, file, (rows) => [...Array.from({ length: 40 }, () => ({ ...rows[0], ...blank(rows[0]) })), ...rows]);
  leadWith("sft/train.jsonl", ({ segments }) => ({
    verified_by: [],
    segments: segments.map((part) => ({ ...part, weight: 1 })),
  }));
  leadWith("dialogues.jsonl", ({ turns }) => ({ turns: turns.slice(0, 1) }));
  leadWith("answers.jsonl", () => ({ si_value: null, premises: [], trace: [] }));
  leadWith("rlvr/train.jsonl", () => ({ premises: [], premises_fol: [], goals_fol: [] }));
  const rejection = { id: "x", stage: "plan", check: "c", reason: 'a "b"\n\u2028', drafts: [], rules: [] };
  editRows(dir, "rejected.jsonl", () => [
    { ...rejection, drafts: [{ text: "t", findings: [{ check: "c", message: "m" }] }] },
  ]);
  leadWith("rejected.jsonl", () => rejection);
  const report = JSON.parse(readFileSync(join(dir, "report.json"), "utf8"));
  report.files["rejected.jsonl"] = 41;
  writeFileSync(join(dir, "README.md"), datasetCard(report, readManifest(dir), {}, true));
  return dir;
}

/** `datasets` gives null for a column that a row leaves out, such as the files of a case that has none. */
const withoutNulls = (rows) => JSON.parse(JSON.stringify(rows, (_, value) => value ?? undefined));
const bySplit = (files) => Object.fromEntries(files.map(([split, path]) => [split, rowsIn(path, "")]));
const configsOf = (dir) => parse(readFileSync(join(dir, "README.md"), "utf8").split("---\n")[1]).configs;

describe.skipIf(!python)("Hugging Face datasets (needs TUTORFORGE_PYTHON: see .ci/trainer.sh)", () => {
  test("loads every config through the card, and gives each row back unchanged", async () => {
    const [plain, awkward] = [await sampleRun(), await awkwardRun()];
    expect(
      configsOf(awkward)
        .map(({ config_name }) => config_name)
        .sort(),
    ).toEqual(DATA_KINDS.toSorted());
    const wanted = [plain, awkward].flatMap((dir) =>
      configsOf(dir).map((config) => ({
        request: { path: dir, ...(!config.default && { name: config.config_name }) },
        rows: bySplit(config.data_files.map(({ split, path }) => [split, join(dir, path)])),
      })),
    );
    const loaded = await load(wanted.map(({ request }) => request));
    expect(withoutNulls(loaded)).toEqual(withoutNulls(wanted.map(({ rows }) => rows)));
  });

  test("gives the new rows after a regeneration or a second export, and not those in its cache", async () => {
    const [out, exported, cache] = [freshPath(), freshPath("export"), freshPath("hf")];
    for (const volts of [12, 10]) {
      const question = `A 2 F capacitor is charged to ${volts} V. Find its charge.`;
      await generate({ inputs: [casesFile([{ id: "q", question, answer: String(2 * volts), unit: "C" }])], out });
      await exportRecords({ dir: out, format: "trl", out: exported });
      const loaded = await load([{ path: out }, { path: exported }], cache);
      expect(loaded.map(({ train }) => train[0].prompt.at(-1).content.includes(question))).toEqual([true, true]);
    }
  });

  test("loads a Parquet folder through its card and without it, with every nested value as it was", async () => {
    const [dir, out] = [await sampleRun(), freshPath("hub")];
    // More rows than one row group holds.
    editRows(dir, "rlvr/train.jsonl", (rows) => Array.from({ length: 600 }, () => rows).flat());
    await exportRecords({ dir, format: "parquet", out });
    const configs = configsOf(out);
    expect(configs.map(({ config_name }) => config_name).sort()).toEqual(
      DATA_KINDS.filter((kind) => kind !== "rejected").sort(),
    );
    const ownRows = (kind, split) => [
      ...rowsIn(dir, `${kind}/${split}.jsonl`),
      ...rowsIn(dir, `${kind}.jsonl`).filter((row) => row.split === split),
    ];
    const rows = configs.map(({ config_name, data_files }) =>
      Object.fromEntries(data_files.map(({ split }) => [split, ownRows(config_name, split)])),
    );
    const requests = [
      ...configs.map((config) => ({ path: out, ...(!config.default && { name: config.config_name }) })),
      { path: "parquet", data_files: join(out, "dialogues", "train.parquet") },
    ];
    expect(await load(requests.map((request) => ({ ...request, is_parquet: true })))).toMatchObject([
      ...rows,
      { train: ownRows("dialogues", "train") },
    ]);
  });

  test("loads every export as a folder and as a file, with no card to go by", async () => {
    const dir = await awkwardRun();
    const choices = [{}, { conversations: true }, { records: "calibration" }, { records: "preference" }];
    const exports = ["trl", "openai", "sharegpt"].flatMap((format) => choices.map((choice) => ({ format, ...choice })));
    const wanted = [];
    for (const options of [...exports, { format: "trl", records: "rlvr" }]) {
      const [folder, file] = [freshPath("export"), freshPath("export.jsonl")];
      const { files } = await exportRecords({ dir, out: folder, ...options } as never);
      await exportRecords({ dir, out: file, ...options } as never);
      wanted.push(
        { request: { path: folder }, rows: bySplit(files.map(({ splits, path }) => [splits[0], path])) },
        { request: { path: "json", data_files: file }, rows: bySplit([["train", file]]) },
      );
    }
    expect(await load(wanted.map(({ request }) => request))).toEqual(wanted.map(({ rows }) => rows));
  });
});
