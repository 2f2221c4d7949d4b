/**
 * Derives the answers to 200 logic problems at concurrency 64, round after round, and prints the memory
 * after each. Exits with 1 if an answer changes, or if memory grows once Z3 has warmed up.
 * Usage: npx tsx --expose-gc bench/logic-memory.ts PROBLEMS [ROUNDS]
 */
import { contentHash } from "../src/core/hash.ts";
import { forEachConcurrently } from "../src/engine/pool.ts";
import { readProblems } from "../src/inputs/problems.ts";
import { consultExpert } from "../src/reasoning/experts.ts";
import { NO_FORMULAS } from "../src/reasoning/physics/formula-schema.ts";

const PROBLEMS = 200;
const CONCURRENCY = 64;
const ALLOWED_GROWTH = 1.1;

const [path, rounds = "4"] = process.argv.slice(2);
if (path === undefined) throw new Error("Give the path of a file of logic problems, such as FOLIO's validation file.");
const logic = (await readProblems([path])).problems.filter(({ premises_fol }) => premises_fol.length > 0);
const problems = Array.from({ length: PROBLEMS }, (_, index) => ({ index, problem: logic[index % logic.length] }));

const sizes: number[] = [];
const results = new Set<string>();
for (let round = 1; round <= Number(rounds); round++) {
  const opinions: unknown[] = [];
  const start = performance.now();
  await forEachConcurrently(problems, CONCURRENCY, async ({ index, problem }) => {
    opinions[index] = await consultExpert(problem, "logic", NO_FORMULAS);
  });
  const seconds = (performance.now() - start) / 1000;
  results.add(contentHash(opinions));
  globalThis.gc?.();
  sizes.push(Math.round(process.memoryUsage().rss / 2 ** 20));
  console.log(`round ${round}: ${PROBLEMS} problems in ${seconds.toFixed(1)} s, ${sizes.at(-1)} MB resident`);
}
const grew = sizes.at(-1) > ALLOWED_GROWTH * sizes[0];
console.log(
  `Memory ${grew ? "grew" : "is flat"}, and the answers ${results.size === 1 ? "were the same" : "changed"}.`,
);
process.exitCode = grew || results.size > 1 ? 1 : 0;
