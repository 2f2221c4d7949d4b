import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { destinationOf, recoverFolder, removePartial } from "../../src/commands/generate/folder.ts";
import { generate } from "../../src/commands/generate/generate.ts";
import { Stopped, UserError } from "../../src/core/errors.ts";
import { readManifest } from "../../src/corpus/reader.ts";
import { openCorpusWriter } from "../../src/corpus/writer.ts";
import { allFiles, casesFile, fileOf, freshPath, smallCase, useScratch } from "./rig.ts";

useScratch();
const ROW = JSON.stringify(smallCase(1));

function folderWith(files: Record<string, string>) {
  const folder = freshPath();
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), text);
  }
  return folder;
}

function publishIn(folder: string, documents: Record<string, string>) {
  const writer = openCorpusWriter(folder);
  writer.include("dialogues");
  writer.finish();
  writer.publish(documents);
}

test.each([
  ["an input named like an export", "cases.jsonl", "cases.jsonl"],
  ["a folder of inputs", "mine.jsonl", "."],
])("%s is not written over", async (_, file, input) => {
  const folder = folderWith({ [file]: ROW });
  const out = freshPath("link");
  symlinkSync(folder, out);
  const before = allFiles(folder);
  await expect(generate({ inputs: [join(folder, input)], out })).rejects.toThrow(/is an input.*another --out/);
  expect(allFiles(folder)).toEqual(before);
});

test.each(["report.json", "manifest.json", "sft/train.jsonl"])("someone's own %s is not written over", async (file) => {
  const out = folderWith({ [file]: "{}" });
  await expect(generate({ inputs: [casesFile([smallCase(1)])], out })).rejects.toThrow(/generate didn't write/);
  expect(Object.keys(allFiles(out))).toEqual([file]);
});

test.each(["", "below"])("an --out that is a file, or lies %s one, is the user's mistake", async (below) => {
  const out = join(fileOf("notes.txt", "mine"), below);
  await expect(generate({ inputs: [casesFile([smallCase(1)])], out })).rejects.toThrow(UserError);
});

test("a README of ours is replaced, and one that a person has edited is not", () => {
  const folder = freshPath();
  const readme = join(folder, "README.md");
  publishIn(folder, { "README.md": "first\n" });
  publishIn(folder, { "README.md": "second\n" });
  const edited = readFileSync(readme, "utf8").replace("second", "mine");
  writeFileSync(readme, edited);
  publishIn(folder, { "README.md": "third\n" });
  expect(readFileSync(readme, "utf8")).toMatch(/^mine/);
  expect(readFileSync(join(folder, "dataset-card.md"), "utf8")).toMatch(/^third/);
});

test.each(["dialogues.jsonl", "manifest.json", "report.json"])(
  "an export that dies at %s is noticed, and completed",
  (last) => {
    const documents = { "manifest.json": "new", "report.json": "new" };
    const folder = folderWith({
      "dialogues.jsonl": "old",
      "sft/test.jsonl": "old",
      "manifest.json": "old",
      "report.json": "old",
    });
    // No file can be renamed over a folder.
    rmSync(join(folder, last));
    mkdirSync(join(folder, last));
    expect(() => publishIn(folder, documents)).toThrow(/rename/);
    rmSync(join(folder, last), { recursive: true });
    expect(() => readManifest(folder)).toThrow(/halfway between two exports/);
    recoverFolder(folder);
    expect(allFiles(folder)).toEqual(allFiles(folderWith({ "dialogues.jsonl": "", ...documents })));
  },
);

test("an unfinished export takes the place of a smaller unfinished one only", () => {
  const report = (accepted: number) => JSON.stringify({ complete: false, accepted });
  const out = folderWith({ "report.json": report(9), "partial/report.json": report(5) });
  const where = (accepted: number, stop: Error) => destinationOf(out, { complete: false, accepted }, stop);
  const [budget, fatal] = [new Stopped("budget", ""), new Error()];
  const partial = join(out, "partial");
  expect([where(9, fatal), where(6, fatal), where(2, budget)]).toEqual([out, partial, partial]);
  expect([where(2, fatal), where(0, budget)]).toEqual([null, null]);
});

test("removing the partial export spares what else lies in its folder", () => {
  const out = folderWith({ "partial/manifest.json": "", "partial/sft/test.jsonl": "", "partial/notes.txt": "" });
  removePartial(out);
  expect(Object.keys(allFiles(out))).toEqual(["partial/notes.txt"]);
  expect(existsSync(join(out, "partial/sft"))).toBe(false);
});
