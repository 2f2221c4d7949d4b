// Trains a small model on a corpus's logic and physics records, with and without field weights, and scores it and its
// base on the held-out groups. Run again, it resumes. OUT/answers-*.json keep every answer.
// Usage: TUTORFORGE_PYTHON=... npx tsx bench/training/experiment.ts CORPUS OUT [STEPS]
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { recordsOf } from "../../src/commands/train/corpus.ts";
import { train } from "../../src/commands/train/train.ts";
import { packagePath } from "../../src/core/package.ts";
import { RlvrRecord } from "../../src/reasoning/records.ts";
import { reward } from "../../src/reasoning/reward.ts";
import { ReasoningSettings } from "../../src/reasoning/settings.ts";
import { equivalent } from "../../src/reasoning/solution.ts";
import { readRecipe } from "../../src/training/recipe.ts";

const MAX_TOKENS = 256;
const recipe = readRecipe(packagePath("bench", "training", "recipe.yaml"));
const [corpus = "", out = "", steps] = process.argv.slice(2);
const python = process.env.TUTORFORGE_PYTHON ?? "";
if (!corpus || !out || !python) throw new Error("Give CORPUS and OUT, and set TUTORFORGE_PYTHON.");

async function questionsOf(split: string): Promise<RlvrRecord[]> {
  const [path, records] = [join(corpus, "rlvr", `${split}.jsonl`), [] as RlvrRecord[]];
  if (existsSync(path)) for await (const [record] of recordsOf(path, RlvrRecord)) records.push(record);
  return records;
}

mkdirSync(out, { recursive: true });
const heldOut = [...(await questionsOf("validation")), ...(await questionsOf("test"))];
const trainedOn = await questionsOf("train");

function answersOf(name: string, adapter?: string): string[] {
  const path = join(out, `answers-${name}.json`);
  if (!existsSync(path)) {
    const script = packagePath("bench", "training", "answer.py");
    const args = [script, String(recipe.base_model), String(MAX_TOKENS), ...(adapter ? [adapter] : [])];
    const input = JSON.stringify(heldOut.map(({ prompt }) => prompt));
    writeFileSync(path, execFileSync(python, args, { input, stdio: "pipe" }));
  }
  return JSON.parse(readFileSync(path, "utf8"));
}

/** P1 and P2 are read leniently, so an answer in broken JSON still counts. */
async function scoresOf(answers: string[]): Promise<Record<string, string>> {
  const sums = { valid: 0, right: 0, p2: 0, reward: 0 };
  for (const [index, record] of heldOut.entries()) {
    const { parts, total } = await reward(record, answers[index] ?? "", ReasoningSettings.parse({}));
    sums.valid += parts.format;
    sums.right += parts.exact;
    sums.p2 += parts.p2;
    sums.reward += total;
  }
  const share = (sum: number): string => `${sum}/${heldOut.length} (${((100 * sum) / heldOut.length).toFixed(1)}%)`;
  const mean = (sum: number): string => (sum / heldOut.length).toFixed(3);
  return { valid: share(sums.valid), P1: share(sums.right), P2: mean(sums.p2), reward: mean(sums.reward) };
}

/** What P1 a model gets by learning nothing but the commonest answer of each task. */
function commonestAnswerHits(): number {
  const hits = (record: RlvrRecord, among: RlvrRecord[]): number =>
    among.filter((other) => other.task === record.task && equivalent(record, other, other)).length;
  const ranked = trainedOn
    .map((record) => ({ record, count: hits(record, trainedOn) }))
    .sort((a, b) => a.count - b.count);
  const commonest = new Map(ranked.map(({ record }) => [record.task, record]));
  return [...commonest.values()].reduce((sum, record) => sum + hits(record, heldOut), 0);
}

const table: Record<string, Record<string, string | number | undefined>> = { base: await scoresOf(answersOf("base")) };
for (const [name, weighted] of Object.entries({ weighted: true, unweighted: false })) {
  const report = await train({
    dir: corpus,
    stage: "sft",
    recipe: { ...recipe, field_weights: weighted },
    out: join(out, name),
    maxSteps: steps === undefined ? undefined : Number(steps),
    onProgress: ({ done, total, note }) => console.error(`${name} ${done}/${total} ${note}`),
  });
  const taken = report.training?.steps;
  table[name] = { steps: taken, ...(await scoresOf(answersOf(`${name}-${taken}`, report.out))) };
}
console.table(table);
const groups = new Set(heldOut.map(({ group }) => group)).size;
console.log(
  `${heldOut.length} held-out problems in ${groups} groups; the commonest answer gets ${commonestAnswerHits()}.`,
);
