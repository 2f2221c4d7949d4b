// npx tsx bench/repairs.ts REFACTORY/data CASES.jsonl
// Whether the fixes in an import of Refactory hold on inputs that none of its tests has.
import { readFileSync } from "node:fs";
import type { AdmittedCase } from "../src/cases/case.ts";
import { silentLog } from "../src/core/log.ts";
import { groupBy } from "../src/core/splits.ts";
import { answered } from "../src/inputs/complete/examples.ts";
import { isSmallFix } from "../src/inputs/complete/repair.ts";
import { openSandbox } from "../src/sandbox/open.ts";
import type { Test } from "../src/sandbox/sandbox.ts";
import { SandboxSettings } from "../src/sandbox/settings.ts";
import { unseenCalls } from "./refactory-inputs.ts";

const [data, out] = process.argv.slice(2);
if (!data || !out) throw new Error("Usage: npx tsx bench/repairs.ts REFACTORY/data CASES.jsonl");

const cases: AdmittedCase[] = readFileSync(out, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const sandbox = await openSandbox(SandboxSettings.parse({}), { log: silentLog });
const holding = new Set<AdmittedCase>();
for (const [question, task] of groupBy(cases, ({ id }) => id.split("_")[1] as string)) {
  const reference = readFileSync(`${data}/question_${question}/code/reference/reference.py`, "utf8");
  const setup = task[0]?.setup ?? "";
  const asserts: string[] = [];
  for (const input of unseenCalls(reference, 30)) {
    const { expected } = (await answered({ kind: "call", input }, { setup, correct_code: reference }, sandbox)) as Test;
    asserts.push(`assert ${input} == ${expected}`);
  }
  const tests = [{ kind: "statements" as const, input: asserts.join("\n"), expected: "" }];
  for (const kase of task) {
    const [result] = await sandbox.run({ code: kase.correct_code, setup, tests, stepLimits: [300_000] });
    if (result?.verdict === "pass") holding.add(kase);
  }
}
await sandbox.close();

const share = (has: (kase: AdmittedCase) => boolean): string =>
  `${cases.filter(has).length} (${((100 * cases.filter(has).length) / cases.length).toFixed(1)}%)`;
const isSmall = (kase: AdmittedCase): boolean =>
  !kase.evidence.rewrite && isSmallFix(kase.buggy_code, kase.correct_code);
console.log({
  cases: cases.length,
  small_fix_that_holds: share((kase) => isSmall(kase) && holding.has(kase)),
  any_fix_that_holds: share((kase) => holding.has(kase)),
  bugs: [1, 2, 3].map((count) => `${count}: ${share(({ evidence }) => evidence.bugs.length === count)}`),
});
