// npx tsx bench/injection.ts OUT.jsonl INPUT...
// Imports with --inject 25, and counts the cases that injection made.
import { readFileSync } from "node:fs";
import type { AdmittedCase } from "../src/cases/case.ts";
import { importInputs } from "../src/commands/import/import.ts";
import { groupBy } from "../src/core/splits.ts";

const [out, ...inputs] = process.argv.slice(2);
if (!out || inputs.length === 0) throw new Error("Usage: npx tsx bench/injection.ts OUT.jsonl INPUT...");

const started = performance.now();
const report = await importInputs({ inputs, out, inject: 25 });
const seconds = Math.round((performance.now() - started) / 1000);
const mutants = readFileSync(out, "utf8")
  .trim()
  .split("\n")
  .map((line): AdmittedCase & { split: string } => JSON.parse(line))
  .filter(({ origins }) => origins.some(({ name, value }) => name === "buggy_code" && value === "derived"));

const programs = [...groupBy(mutants, ({ correct_code }) => correct_code).values()];
const mistakes = mutants.flatMap(({ id }) => id.split("/").at(-2)?.split("+") ?? []);
const kinds = [...groupBy(mistakes, String)].sort(([, a], [, b]) => b.length - a.length);
console.log({
  seconds,
  programs: programs.length,
  cases: report.injected,
  by_bugs: [1, 2, 3].map((count) => mutants.filter(({ evidence }) => evidence.bugs.length === count).length),
  miscounted: mutants.filter(({ bugs, evidence }) => bugs.length !== evidence.bugs.length).length,
  kinds: kinds.length,
  commonest: kinds.slice(0, 3).map(([kind, { length }]) => ({
    kind,
    of_bugs: (length / mistakes.length).toFixed(3),
    of_cases: (length / mutants.length).toFixed(3),
  })),
  programs_in_two_splits: programs.filter((cases) => new Set(cases.map(({ split }) => split)).size > 1).length,
});
