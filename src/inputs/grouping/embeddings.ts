import { Stopped } from "../../core/errors.ts";
import type { Models } from "../../models/models.ts";
import type { SimilarPair } from "./similarity.ts";

const BATCH = 64;

function unit(vector: readonly number[]): Float32Array {
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0)) || 1;
  return Float32Array.from(vector, (value) => value / length);
}

/** Adds up the squared distance, and so can stop early: most pairs are seen to be far apart within a few terms. */
function isWithin(a: Float32Array, b: Float32Array, squaredDistance: number): boolean {
  let sum = 0;
  for (let index = 0; index < a.length && sum <= squaredDistance; index++) {
    sum += ((a[index] as number) - (b[index] as number)) ** 2;
  }
  return sum <= squaredDistance;
}

/** A dry run goes on to the last batch, so that every call is counted. */
function noneInDryRun(error: unknown): number[][] {
  if (error instanceof Stopped && error.why === "dry-run") return [];
  throw error;
}

/** Links the tasks whose statements' embeddings have at least the given cosine. Null if a dry run lacks some. */
export async function linksByMeaning(
  tasks: readonly number[],
  statementOf: (task: number) => Promise<string>,
  models: Models,
  similarity: number,
): Promise<SimilarPair[] | null> {
  const vectors: Float32Array[] = [];
  for (let start = 0; start < tasks.length; start += BATCH) {
    const statements = await Promise.all(tasks.slice(start, start + BATCH).map(statementOf));
    vectors.push(...(await models.embed(statements).catch(noneInDryRun)).map(unit));
  }
  if (vectors.length < tasks.length) return null;
  const links: SimilarPair[] = [];
  for (const [b, vector] of vectors.entries()) {
    for (let a = 0; a < b; a++) {
      if (!isWithin(vectors[a] as Float32Array, vector, 2 - 2 * similarity)) continue;
      links.push({ a: tasks[a] as number, b: tasks[b] as number, why: "statements that mean the same" });
    }
  }
  return links;
}
