// Trains a small model on logic problems with as many of each label, serves it, and has it solve held-out groups that
// are balanced too. Run again, it resumes.
// Usage: TUTORFORGE_PYTHON=... npx tsx bench/training/logic-experiment.ts PROBLEMS OUT
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { countBy, groupBy, sortBy } from "es-toolkit/array";
import { contentHash } from "../../src/core/hash.ts";
import type { ProblemRow } from "../../src/corpus/files.ts";
import { readRecords } from "../../src/corpus/reader.ts";
import { generate, solve } from "../../src/index.ts";
import { CONFIG, percent, trainAndServe } from "./served.ts";

const EPOCHS = 2;
const [problems, folder] = process.argv.slice(2);
if (!problems || !folder) throw new Error("Give PROBLEMS and OUT.");
const [out, whole, corpus] = [resolve(folder), resolve(folder, "whole"), resolve(folder, "corpus")];

/** Of each label, as many as the rarest has, chosen by their hashes. */
function balanced(rows: ProblemRow[]): ProblemRow[] {
  const byLabel = Object.values(groupBy(sortBy(rows, [({ id }) => contentHash(id)]), ({ answer }) => answer));
  return byLabel.flatMap((alike) => alike.slice(0, Math.min(...byLabel.map(({ length }) => length))));
}

await generate({ inputs: [problems], out: whole });
const [answered, rows] = [new Set<string>(), [] as ProblemRow[]];
for await (const { row } of readRecords(whole, "rlvr")) answered.add(row.source_id);
for await (const { row } of readRecords(whole, "problems")) if (answered.has(row.id)) rows.push(row);
const chosen = Object.values(groupBy(rows, ({ split }) => split)).flatMap(balanced);
writeFileSync(join(out, "balanced.jsonl"), chosen.map((row) => `${JSON.stringify(row)}\n`).join(""));
await generate({ inputs: [join(out, "balanced.jsonl")], out: corpus });

const gold = new Map<string, string>();
for await (const { row } of readRecords(corpus, "problems")) if (row.split === "test") gold.set(row.id, row.answer);
console.log("Held out:", countBy([...gold.values()], String));

const table = await trainAndServe(corpus, { sft: { epochs: EPOCHS } }, async ({ label, model, baseUrl }) => {
  const solved = join(out, `solved-${label}.jsonl`);
  const asked = { model, baseUrl, maxTokens: 400, manifest: corpus, config: CONFIG, concurrency: 1 };
  await solve({ ...asked, inputs: [join(corpus, "problems.jsonl")], split: "test", out: solved });
  const lines = readFileSync(solved, "utf8").trim().split("\n");
  const answers: { id: string; answer: string | null }[] = lines.map((line) => JSON.parse(line));
  const right = answers.filter(({ id, answer }) => gold.get(id) === answer).length;
  return { right: percent(right, gold.size), answers: countBy(answers, ({ answer }) => String(answer)) };
});
console.log(table);
