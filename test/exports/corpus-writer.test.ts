import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { segmentedCompletion } from "../../src/core/training-records.ts";
import { jsonLine } from "../../src/corpus/sorted-file.ts";
import { openCorpusWriter } from "../../src/corpus/writer.ts";

const rejection = (id) => ({ id, stage: "input", check: "c", reason: "r", drafts: [] });
const record = {
  id: "r",
  task: "t",
  source_id: "s",
  group: "g",
  verified_by: [],
  prompt: [],
  ...segmentedCompletion({ a: 1 }, {}),
};

function written(folder, write) {
  const writer = openCorpusWriter(folder);
  try {
    write(writer);
    writer.finish();
    writer.publish({});
  } finally {
    writer.discard();
  }
  return folder;
}
const fresh = () => mkdtempSync(join(tmpdir(), "corpus-"));

test("rows are sorted by id, in whatever order they come", () => {
  const folder = written(fresh(), (writer) => {
    for (const id of ["é", "a/2", "B", "a-b"]) writer.add("rejected", rejection(id));
  });
  const ids = readFileSync(join(folder, "rejected.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).id);
  expect(ids).toEqual(["B", "a-b", "a/2", "é"]);
});

test("a row that breaks its schema stops the export, and the old files stay", () => {
  const folder = written(fresh(), (writer) => writer.add("rejected", rejection("old")));
  expect(() => written(folder, (writer) => writer.add("rejected", { ...rejection("new"), reason: null }))).toThrow(
    /"new".*reason/,
  );
  expect(readdirSync(folder)).toEqual(["rejected.jsonl"]);
  expect(readFileSync(join(folder, "rejected.jsonl"), "utf8")).toContain("old");
});

test("a split that has become empty is removed", () => {
  const folder = written(fresh(), (writer) => writer.add("sft", record, "test"));
  written(folder, (writer) => writer.add("sft", record, "train"));
  expect(readdirSync(join(folder, "sft"))).toEqual(["train.jsonl"]);
});

test("a row is one line for every reader, and holds no half of a surrogate pair", () => {
  const line = jsonLine({ text: "a\u2028b\u0085\n😀 \ud83d \\ud83d" });
  expect(line).not.toMatch(/[\u2028\u0085]|\n./);
  expect(JSON.parse(line).text).toBe("a\u2028b\u0085\n😀 \uFFFD \\ud83d");
});
