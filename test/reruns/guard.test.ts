import { existsSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { UserError } from "../../src/core/errors.ts";
import { evaluate, exportRecords, generate, importInputs, mix, solve, train } from "../../src/index.ts";
import { allFiles, casesFile, copyOf, freshPath, useScratch } from "../generate/rig.ts";
import { frozen } from "../release/rig.ts";
import { problems, put, textAt } from "./rig.ts";

useScratch();
const inputs = [casesFile(problems(3))];
const run = freshPath();
beforeAll(() => generate({ inputs, out: run }));

const CHAT = `${JSON.stringify({ messages: [{ role: "assistant", content: '{"answer":"4"}' }] })}\n`;

/** Each writes into a folder. */
const COMMANDS = {
  generate: (out, more) => generate({ inputs, out, ...more }),
  import: (out, more) => importInputs({ inputs, out: join(out, "a.jsonl"), ...more }),
  solve: (out, more) => solve({ inputs, out: join(out, "a.jsonl"), ...more }),
  export: (out, more) => exportRecords({ dir: run, format: "openai", out, ...more }),
  mix: (out, more) => mix({ out: join(out, "a.yaml"), ...more }),
  train: (out, more) => train({ dir: run, stage: "sft", prepare: true, out, ...more }),
};

async function expectRefused(folder, work, message = /--force/) {
  const before = allFiles(folder);
  const error = await work().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(message);
  expect(allFiles(folder)).toEqual(before);
}

test.each([
  ["generate", "answers.jsonl"],
  ["import", "a.jsonl"],
  ["import", "a.rejected.jsonl"],
  ["import", "a.groups.jsonl"],
  ["solve", "a.jsonl"],
  ["solve", "a.jsonl.partial"],
  ["export", "train.jsonl"],
  ["mix", "a.yaml"],
  ["train", "job.json"],
])("%s spares a person's %s unless forced, and then writes over its own", async (name, file) => {
  const out = freshPath();
  const path = put(join(out, file), CHAT);
  await expectRefused(out, () => COMMANDS[name](out), new RegExp(`${file}.*--force`));
  await COMMANDS[name](out, { force: true });
  expect(existsSync(path) && textAt(path)).not.toBe(CHAT);
  await COMMANDS[name](out);
});

test.each(["cases.jsonl", "manifest.json", "report.json", "partial/plans.jsonl"])(
  "evaluate spares a person's %s",
  (file) => {
    const out = freshPath();
    put(join(out, file), "{}");
    return expectRefused(out, () =>
      evaluate({ inputs: [frozen("run")], out, tutors: ["offline"], sandbox: "embedded" }),
    );
  },
);

test.each([
  ["a file that the run has none of", { "cases.jsonl": textAt(frozen("import", "cases.jsonl")) }],
  ["a file in the place of the run's", { "problems.jsonl": textAt(inputs[0]) }],
  ["a card beside their README", { "README.md": "Mine.", "dataset-card.md": "Mine too." }],
  ["a folder named previous", { "previous/answers.jsonl": "Mine." }],
])("generate spares %s, put in its folder since", async (_, files) => {
  const out = copyOf(run);
  for (const [file, text] of Object.entries(files)) put(join(out, file), text);
  await expectRefused(out, () => generate({ inputs, out }));
});

test("generate mends its own damaged files", async () => {
  const out = copyOf(run);
  put(join(out, "answers.jsonl"), '{"id":"ohm');
  put(join(out, "manifest.json"), "{");
  await generate({ inputs, out });
  expect(textAt(join(out, "answers.jsonl"))).toBe(textAt(join(run, "answers.jsonl")));
});

test.each(["evaluation", "job"])("generate keeps out of the folder of the release's %s", (name) => {
  const out = copyOf(frozen(name));
  return expectRefused(out, () => generate({ inputs, out }), /holds an? (evaluation|training job)/);
});

test.each([importInputs, solve])("%o spares a run's files, and its own input behind a link", async (command) => {
  const other = copyOf(run);
  for (const file of ["answers.jsonl", "problems.jsonl", "dialogues.jsonl"]) {
    await expectRefused(other, () => command({ inputs, out: join(other, file) }), /belongs to a run/);
  }
  const input = put(join(freshPath(), "in.jsonl"), textAt(join(run, "problems.jsonl")));
  const link = freshPath("link");
  symlinkSync(dirname(input), link);
  await expectRefused(dirname(input), () => command({ inputs: [input], out: join(link, "in.jsonl") }), /is an input/);
});

test("every layout of export is known again by its rows", async () => {
  const out = freshPath();
  for (const format of ["trl", "openai", "sharegpt", "trl"] as const) {
    const kinds = [
      {},
      { conversations: true },
      { records: "preference" },
      ...(format === "trl" ? [{ records: "rlvr" }] : []),
    ];
    for (const kind of kinds) {
      expect((await exportRecords({ dir: frozen("run"), format, out, ...kind })).rows).toBeGreaterThan(0);
    }
  }
});

test("an export to which a person has added a row is theirs", async () => {
  const out = freshPath();
  await COMMANDS.export(out, {});
  put(join(out, "train.jsonl"), textAt(join(out, "train.jsonl")) + CHAT);
  await expectRefused(out, () => COMMANDS.export(out, { split: ["Train"] }));
  expect((await COMMANDS.export(out, { split: ["test"] })).rows).toBe(1);
});

test("mix may write over the config that it carries over", async () => {
  const config = put(freshPath("mine.yaml"), "seed: 7 # mine\n");
  await mix({ config, out: config });
  expect(textAt(config)).toMatch(/seed: 7 # mine\ntutoring:/);
});
