import { appendFileSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { describeExport } from "../../src/cli/export-summary.ts";
import { datasetCard } from "../../src/corpus/card.ts";
import { isNonCommercial } from "../../src/corpus/licenses.ts";
import { readManifest } from "../../src/corpus/reader.ts";
import { exportRecords, UserError } from "../../src/index.ts";
import { BUILT_IN_CHECKS } from "../../src/registry.ts";
import { tutoringRecords } from "../../src/tutoring/training-records.ts";
import { allFiles, freshPath, rowsIn, useScratch } from "../generate/rig.ts";
import { AWKWARD, sampleRun } from "./rig.ts";

useScratch();
let dir = "";
beforeAll(async () => {
  dir = await sampleRun();
});

async function exported(options) {
  const out = options.out ?? freshPath("export");
  const report = await exportRecords({ dir, format: "trl", ...options, out });
  return {
    ...report,
    out,
    train: rowsIn(out, "train.jsonl"),
    all: report.files.flatMap(({ path }) => rowsIn(path, "")),
  };
}

describe("layouts", () => {
  test("each format holds the same messages as the run's own records, split by split", async () => {
    const own = rowsIn(dir, "sft/train.jsonl").map(({ prompt, completion }) => [...prompt, ...completion]);
    const [trl, openai, sharegpt] = await Promise.all(
      ["trl", "openai", "sharegpt"].map((format) => exported({ format })),
    );
    const speaker = { system: "system", user: "human", assistant: "gpt" };
    expect(trl.train.map(({ prompt, completion }) => [...prompt, ...completion])).toEqual(own);
    expect(openai.train).toEqual(own.map((messages) => ({ messages })));
    expect(sharegpt.train.map(({ conversations }) => conversations)).toEqual(
      own.map((messages) => messages.map(({ role, content }) => ({ from: speaker[role], value: content }))),
    );
    expect(trl.train.some(({ prompt }) => prompt.at(-1).content.includes(AWKWARD))).toBe(true);
    expect(readdirSync(trl.out)).toEqual(["test.jsonl", "train.jsonl", "validation.jsonl"]);
    expect(trl.warnings).toEqual([expect.stringContaining("TRL's own trainers ignore")]);
    expect(openai.warnings).toEqual([expect.stringContaining("weights are lost")]);
  });

  test("a pair sets the accepted turn against the draft that was rejected for its content", async () => {
    const [{ prompt, chosen, rejected, source_id }] = rowsIn(dir, "preference/train.jsonl");
    const { turns } = rowsIn(dir, "dialogues.jsonl").find(({ id }) => id === source_id);
    expect(JSON.parse(chosen[0].content).reply).toBe(turns[1].tutor);
    expect(JSON.parse(rejected[0].content).reply).toMatch(/^The reference solution/);
    const first = async (format) => (await exported({ format, records: "preference" })).train[0];
    expect(await first("trl")).toMatchObject({ prompt, chosen, rejected });
    expect(await first("openai")).toEqual({
      input: { messages: prompt },
      preferred_output: chosen,
      non_preferred_output: rejected,
    });
    expect(await first("sharegpt")).toMatchObject({
      chosen: { from: "gpt", value: chosen[0].content },
      rejected: { from: "gpt", value: rejected[0].content },
    });
  });

  test("a draft whose verifier could not be read makes no pair, whatever was only recorded of it", () => {
    const { templates, settings } = readManifest(dir);
    const [[kase], [dialogue]] = [rowsIn(dir, "cases.jsonl"), rowsIn(dir, "dialogues.jsonl")];
    const pairs = () =>
      tutoringRecords(kase, dialogue, { templates, checks: BUILT_IN_CHECKS, settings: settings.tutoring }).preference;
    expect(pairs()).toHaveLength(1);
    dialogue.turns[1].rejected_tutor[0].findings = ["unjudged", "one_question"].map((check) => ({
      check,
      message: "",
    }));
    expect(pairs()).toEqual([]);
  });

  test("a whole conversation alternates, and has every message, program and reply of its dialogue", async () => {
    const { train } = await exported({ conversations: true, task: ["tutoring"] });
    const dialogues = rowsIn(dir, "dialogues.jsonl").filter(({ split }) => split === "train");
    expect(train.map(({ id }) => id)).toEqual(["average/quick", "average/sure"]);
    for (const [index, { turns }] of dialogues.entries()) {
      const { messages } = train[index];
      expect(messages.map(({ role }) => role)).toEqual(["system", ...turns.flatMap(() => ["user", "assistant"])]);
      for (const [round, { student, tutor, code }] of turns.entries()) {
        expect(messages[2 * round + 1].content).toContain(student);
        expect(messages[2 * round + 1].content.includes("<test_results>")).toBe(round === 0 || code !== null);
        expect(JSON.parse(messages[2 * round + 2].content).reply).toBe(tutor);
      }
    }
  });

  test("an RLVR prompt keeps what a reward needs, in TRL's format only", async () => {
    const [row] = (await exported({ records: "rlvr" })).train;
    expect(row).toMatchObject({ answer: "yes", task: "logic" });
    expect(JSON.parse(row.grounds)).toMatchObject({ premises: [1, 2], goals_fol: [expect.stringContaining("Glad")] });
    await expect(exported({ records: "rlvr", format: "sharegpt" })).rejects.toThrow("--format trl");
    await expect(exported({ records: "preference", conversations: true })).rejects.toThrow(UserError);
  });

  test.each(["sft", "preference"])(
    "the trainers' lines name %s columns that exist, and never the test split",
    async (records) => {
      const report = await exported({ format: "sharegpt", records });
      const [entry] = Object.values(report.llama_factory.dataset_info) as { file_name: string; columns: object }[];
      expect(Object.keys(rowsIn(entry.file_name, "")[0])).toEqual(expect.arrayContaining(Object.values(entry.columns)));
      // Axolotl reads a pair's messages by `role` and `content`, whatever its config says.
      const forAxolotl = records === "sft" ? report : await exported({ records });
      expect(report.axolotl === null).toBe(records === "preference");
      const { datasets, sequence_len } = parse(forAxolotl.axolotl);
      const [message] = rowsIn(datasets[0].path, "")[0][datasets[0].field_messages];
      expect(message).toHaveProperty(datasets[0].message_property_mappings?.role ?? "role");
      expect(sequence_len).toBeGreaterThan(report.files[0].tokens.max);
      expect(describeExport(report).split("LLaMA-Factory").slice(1).join()).not.toContain("test.jsonl");
    },
  );
});

test("every export prints a max_length for TRL that holds its longest record", async () => {
  for (const options of [{}, { records: "preference" }, { format: "sharegpt" }, { format: "openai" }]) {
    const report = await exported(options);
    const [, length] = /max_length=(\d+)/.exec(describeExport(report));
    expect(Number(length)).toBeGreaterThan(Math.max(...report.files.map(({ tokens }) => tokens.max)));
  }
});

describe("a Parquet folder", () => {
  const parquet = (out, options = {}) => exportRecords({ dir, format: "parquet", out, ...options });

  test("keeps nothing of an earlier, wider export, in its files or its card", async () => {
    const out = freshPath("hub");
    await parquet(out);
    expect(readFileSync(join(out, "README.md"), "utf8")).toContain("non-commercial");
    await parquet(out, { license: ["MIT"], task: ["tutoring"] });
    expect(Object.keys(allFiles(out)).sort()).toEqual([
      "README.md",
      ...["cases", "dialogues", "preference", "sft"].map((kind) => join(kind, "train.parquet")),
    ]);
    expect(readFileSync(join(out, "README.md"), "utf8")).not.toMatch(/non-commercial|validation/);
  });

  test("replaces neither a run nor a card that someone edited", async () => {
    const out = freshPath("hub");
    await parquet(out);
    appendFileSync(join(out, "README.md"), "Our own words.");
    await expect(parquet(out)).rejects.toThrow(/README.md holds something that export didn't write/);
    await expect(parquet(dir)).rejects.toThrow(/holds a run/);
    await expect(parquet(freshPath("one.parquet"))).rejects.toThrow(/Give --out a folder/);
  });
});

describe("filters", () => {
  const inputsOf = ({ all }) => [...new Set(all.map(({ id }) => id.split("/")[0]))].sort();

  test.each([
    [{ split: ["validation,test"] }, ["add-1", "add-2"]],
    [{ task: ["logic", "physics"] }, ["a-rain", "charge"]],
    [{ license: ["mit"] }, ["a-rain", "average", "charge"]],
    [{ license: ["unknown"] }, ["add-2"]],
    [{ source: ["Course, 2nd year"] }, ["average"]],
    [{ level: ["unverified"] }, ["add-1", "add-2", "average"]],
  ])("%j keeps %j", async (filters, inputs) => {
    expect(inputsOf(await exported(filters))).toEqual(inputs);
  });

  test("every record is either written or counted under a filter", async () => {
    const whole = await exported({});
    const maxTokens = whole.files[0].tokens.median;
    const { rows, left_out, files, all } = await exported({ variant: ["sure"], maxTokens });
    expect(rows + left_out.variant + left_out.max_tokens).toBe(whole.rows);
    expect(all.some(({ id }) => id.includes("/quick/"))).toBe(false);
    expect(Math.max(...files.map(({ tokens }) => tokens.max))).toBeLessThanOrEqual(maxTokens);
  });

  test("a mistyped value is refused with the choices, and no match writes nothing", async () => {
    await expect(exported({ variant: ["quik"] })).rejects.toThrow("Give any of: quick, sure.");
    const report = await exported({ maxTokens: 1 });
    expect([report.rows, existsSync(report.out)]).toEqual([0, false]);
  });
});

describe("the destination", () => {
  test("one file takes the train split and says so, and mixes splits only when told to", async () => {
    const into = (options) => exportRecords({ dir, format: "trl", out: freshPath("one.jsonl"), ...options });
    const plain = await into({});
    expect(plain.rows).toBe(rowsIn(dir, "sft/train.jsonl").length);
    expect(plain.warnings).toContainEqual(expect.stringContaining("train split only"));
    expect((await into({ split: ["train", "test"] })).warnings).toContainEqual(expect.stringContaining("mixes"));
  });

  test("no run's own file is written over, by any path", async () => {
    const [other, link] = [await sampleRun(), freshPath("link")];
    symlinkSync(join(dir, "sft"), link);
    const before = allFiles(dir);
    const own = ["sft", "rlvr/test.jsonl", "sft/../dialogues.jsonl", "manifest.json"].map((path) => `${dir}/${path}`);
    for (const out of [...own, link, join(other, "sft"), ""]) {
      await expect(exportRecords({ dir, format: "openai", out }), out).rejects.toThrow(UserError);
    }
    expect(allFiles(dir)).toEqual(before);
  });

  test("a corrupt line leaves the earlier export whole, and a leftover split is pointed out", async () => {
    const { out } = await exported({});
    const [before, broken] = [allFiles(out), await sampleRun()];
    appendFileSync(join(broken, "sft/test.jsonl"), "{\n");
    await expect(exportRecords({ dir: broken, format: "openai", out })).rejects.toThrow(/sft\/test\.jsonl:\d+/);
    expect(allFiles(out)).toEqual(before);
    const { warnings } = await exported({ out, split: ["train"] });
    expect(warnings).toContainEqual(expect.stringContaining("test.jsonl was there before"));
  });
});

describe("the dataset card", () => {
  const read = (file) => readFileSync(join(dir, file), "utf8");

  test("lists exactly the files that have rows, with their columns' types", () => {
    const { configs, dataset_info, license } = parse(read("README.md").split("---\n")[1]);
    const listed = configs.flatMap(({ data_files }) => data_files.map(({ path }) => path));
    expect(listed.sort()).toEqual(
      Object.keys(allFiles(dir))
        .filter((file) => file.endsWith(".jsonl") && read(file) !== "")
        .sort(),
    );
    expect(dataset_info.find(({ config_name }) => config_name === "answers").features).toEqual(
      expect.arrayContaining([
        { name: "si_value", dtype: "float64" },
        { name: "premises", list: "int64" },
      ]),
    );
    expect(license).toEqual(["cc-by-nc-4.0", "mit", "unknown"]);
  });

  test("names the models, warns of licences, and keeps a source's name as text", () => {
    const card = read("README.md");
    expect(card).toContain("| `tutor` | first |");
    expect(card).toContain(
      "| &#60;b&#62;Lab&#60;/b&#62; \\| \\[x\\](y) # z | CC-BY-NC-4.0 (**non-commercial**) | 1 | 0 |",
    );
    expect(card).toContain("The licence of 1 input is unknown.");
    expect(card).toContain("**These checks were off:** `reply_is_new`.");
    expect(card).not.toContain(dirname(dir));
  });

  test("says so when no model wrote or judged", () => {
    const offline = { ...JSON.parse(read("report.json")), judges: [], models: [{ agent: "tutor", model: "offline" }] };
    expect(datasetCard(offline, readManifest(dir), {})).toMatch(
      /No language model wrote this corpus[\s\S]*No model judged it/,
    );
    expect(read("README.md")).not.toMatch(/No (language )?model (wrote|judged)/);
  });

  test("knows a non-commercial licence by its usual spellings", () => {
    const names = ["CC BY-NC-SA 4.0", "cc_by_nc", "PolyForm Noncommercial", "research use only"];
    expect([...names, "NCSA", "Acme Inc", "MIT licence"].filter(isNonCommercial)).toEqual(names);
  });
});
