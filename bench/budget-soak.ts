// The soak of test/billing, on every service and with more seeds: npx tsx bench/budget-soak.ts [SEEDS] [SERVICE]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DIALOGUES, prepareJobs, SERVICES } from "../test/billing/runs.ts";
import { soak } from "../test/billing/soak.ts";

const KILLS = 4;
const [seeds = "5", only = ""] = process.argv.slice(2);
const root = mkdtempSync(join(tmpdir(), "tutorforge-soak-"));
try {
  const newJob = await prepareJobs(root);
  for (const [name, service] of Object.entries(SERVICES).filter(([name]) => name.includes(only))) {
    for (let seed = 1; seed <= Number(seeds); seed++) {
      const { runs, accepted, faults } = await soak(newJob, service, seed, KILLS);
      const nearest = Math.max(...runs.map(({ billed, budget }) => billed / budget));
      const ends = runs.map(({ end }) => end).join(", ");
      console.log(
        `${name}, seed ${seed}: billed at most ${(100 * nearest).toFixed(1)}% of the budget; ${faults} faults; ${ends}`,
      );
      if (nearest > 1 || accepted < DIALOGUES) process.exitCode = 1;
    }
  }
} finally {
  rmSync(root, { recursive: true });
}
