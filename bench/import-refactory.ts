// Imports Refactory's data folder on Docker, and reports the counts, the time and the share of small fixes.
// Usage: npx tsx bench/import-refactory.ts REFACTORY/data OUT.jsonl
import { createReadStream, existsSync } from "node:fs";
import { createInterface } from "node:readline";
import Docker from "dockerode";
import type { AdmittedCase } from "../src/cases/case.ts";
import { importInputs } from "../src/index.ts";
import { isSmallFix } from "../src/inputs/complete/repair.ts";

const [data, out] = process.argv.slice(2);
if (!data || !out) throw new Error("Usage: npx tsx bench/import-refactory.ts REFACTORY/data OUT.jsonl");
if (existsSync(out)) console.error(`${out} exists, so this times a rerun.`);

// Containers aren't children of this process, so their CPU time has to be read from the engine while they live.
const docker = new Docker();
const containerSeconds = new Map<string, number>();
async function sampleContainers(): Promise<void> {
  for (const { Id } of await docker.listContainers({ filters: { label: [`tutorforge.sandbox=${process.pid}`] } })) {
    const { cpu_stats } = await docker.getContainer(Id).stats({ stream: false, "one-shot": true });
    containerSeconds.set(Id, Math.max(containerSeconds.get(Id) ?? 0, cpu_stats.cpu_usage.total_usage / 1e9));
  }
}

const sampler = setInterval(() => sampleContainers().catch(() => {}), 2000);
const start = performance.now();
const report = await importInputs({ inputs: [data], out, sandbox: "docker" }).finally(() => clearInterval(sampler));
const seconds = (performance.now() - start) / 1000;
const { user, system } = process.cpuUsage();

let [small, rewrites] = [0, 0];
for await (const line of createInterface({ input: createReadStream(out) })) {
  const kase: AdmittedCase = JSON.parse(line);
  if (isSmallFix(kase.buggy_code, kase.correct_code) && !kase.evidence.rewrite) small++;
  if (kase.evidence.rewrite) rewrites++;
}
console.log({
  valid_before_deduplication: report.cases + report.duplicates,
  cases: report.cases,
  errored: report.errored,
  rejected: Object.fromEntries(report.reasons.map(({ check, count }) => [check, count])),
  groups: report.groups,
  splits: report.splits,
  small_fix_share: small / report.cases,
  rewrite_share: rewrites / report.cases,
  seconds,
  cpu_seconds: { node: (user + system) / 1e6, containers: [...containerSeconds.values()].reduce((a, b) => a + b, 0) },
  peak_mb: process.resourceUsage().maxRSS / 1024,
});
