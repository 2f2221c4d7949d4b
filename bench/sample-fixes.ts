// npx tsx bench/sample-fixes.ts REFACTORY/data SEED COUNT OUT_FOLDER [ID_PATTERN]
// Imports a random sample of Refactory's wrong programs with no model, and writes OUT_FOLDER/fixes.jsonl for a reader.
// OUT_FOLDER/sample and OUT_FOLDER/doubtful hold the sample, and its doubtful part, as inputs for `import --model`.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { AdmittedCase } from "../src/cases/case.ts";
import { shuffled } from "../src/core/random.ts";
import { importInputs } from "../src/index.ts";

const [data, seed, count, out, pattern = ""] = process.argv.slice(2);
if (!data || !seed || !(Number(count) > 0) || !out) {
  throw new Error("Usage: npx tsx bench/sample-fixes.ts REFACTORY/data SEED COUNT OUT_FOLDER [ID_PATTERN]");
}
if (existsSync(out)) throw new Error(`${out} exists. Name a new folder.`);

const idOf = (file: string): string => basename(file, ".py");
const wrong = readdirSync(data, { recursive: true, encoding: "utf8" }).filter(
  (file) => basename(dirname(file)) === "wrong" && new RegExp(pattern).test(idOf(file)),
);
const sample = shuffled(wrong, [seed], idOf).slice(0, Number(count));

/** The exercises of these programs, without their other wrong programs. */
function copy(from: string, files: readonly string[], to: string): void {
  const kept = new Set(files.map(idOf));
  const filter = (path: string): boolean => basename(dirname(path)) !== "wrong" || kept.has(idOf(path));
  mkdirSync(to, { recursive: true });
  for (const exercise of new Set(files.map((file) => dirname(dirname(dirname(file)))))) {
    cpSync(join(from, exercise), join(to, exercise), { recursive: true, filter });
  }
}

copy(data, sample, join(out, "sample"));
const start = performance.now();
const report = await importInputs({ inputs: [join(out, "sample")], out: join(out, "cases.jsonl") });
const seconds = (performance.now() - start) / 1000;

const rows = readFileSync(join(out, "cases.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => {
    const { id, buggy_code, correct_code, evidence, origins }: AdmittedCase = JSON.parse(line);
    const doubt = origins.find(({ name }) => name === "correct_code.doubt")?.value ?? "";
    const bugs = evidence.bugs.map(({ line, before, after }) => ({ line, before, after }));
    return { id, buggy_code, fix: correct_code, bugs, rewrite: evidence.rewrite, doubtful: doubt !== "", doubt };
  });
writeFileSync(join(out, "fixes.jsonl"), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
const doubtful = sample.filter((file) => rows.some((row) => row.doubtful && row.id === idOf(file)));
copy(data, doubtful, join(out, "doubtful"));

console.log({
  cases: rows.length,
  rejected: Object.fromEntries(report.reasons.map(({ check, count }) => [check, count])),
  doubtful: doubtful.length,
  rewrites: rows.filter(({ rewrite }) => rewrite).length,
  bugs: [1, 2, 3].map((bugs) => `${bugs}: ${rows.filter((row) => row.bugs.length === bugs).length}`),
  seconds,
});
