// npx tsx bench/exercism.ts CHECKOUT OUT.jsonl [COUNT]
// Imports a seeded random sample of Exercism's Python practice exercises with --inject 1, in Docker.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { AdmittedCase } from "../src/cases/case.ts";
import { importInputs } from "../src/commands/import/import.ts";
import { contentHash } from "../src/core/hash.ts";
import { groupBy } from "../src/core/splits.ts";

const [checkout, out, count] = process.argv.slice(2);
if (!checkout || !out) throw new Error("Usage: npx tsx bench/exercism.ts CHECKOUT OUT.jsonl [COUNT]");

const practice = join(checkout, "exercises", "practice");
const exercises = readdirSync(practice)
  .sort((a, b) => contentHash(a).localeCompare(contentHash(b)))
  .slice(0, count ? Number(count) : undefined);
const inputs = exercises.map((name) => join(practice, name));
await importInputs({ inputs, out, inject: 1, config: { sandbox: { backend: "docker" } } });

const cases = readFileSync(out, "utf8")
  .trim()
  .split("\n")
  .map((line): AdmittedCase => JSON.parse(line));
const imported = new Set(cases.map(({ id }) => id.split("/")[0]));
const tests = cases.flatMap((kase) => kase.tests);
console.log({
  exercises: exercises.length,
  imported: imported.size,
  left_out: exercises.filter((name) => !imported.has(name)),
  tests: Object.fromEntries([...groupBy(tests, ({ kind }) => kind)].map(([kind, { length }]) => [kind, length])),
  tests_set_aside: cases.flatMap(({ evidence }) => evidence.set_aside).length,
});
