// What the two experiments share: a trained model and its base, each behind llama.cpp on loopback.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { train } from "../../src/commands/train/train.ts";
import { packagePath } from "../../src/core/package.ts";
import { overlaid, type RecipeInput, readRecipe } from "../../src/training/recipe.ts";

export const CONFIG = packagePath("bench", "training", "config.yaml");

export interface Served {
  label: "trained" | "base";
  model: string;
  baseUrl: string;
}

export const percent = (count: number, of: number): string => `${count} of ${of} (${((100 * count) / of).toFixed(1)}%)`;

/** The value that occurs most often. */
export function commonest<T>(values: readonly T[]): T | undefined {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/** Trains on a corpus, or resumes, and then has `measure` try the trained model and its base in turn. */
export async function trainAndServe<Row>(
  corpus: string,
  changes: RecipeInput,
  measure: (served: Served) => Promise<Row>,
): Promise<Record<string, Row>> {
  const { settings, merged, training } = await train({
    ...{ dir: corpus, stage: "sft", merge: true },
    recipe: overlaid(readRecipe(packagePath("bench", "training", "recipe.yaml")), changes),
    onProgress: ({ done, total, note }) => console.error(`${done}/${total} ${note}`),
  });
  console.log(`Trained on ${training?.records} records, in ${training?.steps} steps.`);
  const rows: Record<string, Row> = {};
  for (const label of ["trained", "base"] as const) {
    const weights = label === "trained" ? String(merged) : settings.base_model;
    const env = { ...process.env, PYTHON: process.env.TUTORFORGE_PYTHON };
    const exports = String(
      execFileSync(packagePath(".ci", "llama.sh"), [join(corpus, "..", "llama"), weights], { env }),
    );
    const exported = (name: string): string => exports.match(`TUTORFORGE_TEST_${name}=(.*)`)?.[1] ?? "";
    try {
      rows[label] = await measure({ label, model: exported("MODEL"), baseUrl: exported("BASE_URL") });
    } finally {
      process.kill(Number(exported("SERVER_PID")));
    }
  }
  return rows;
}
