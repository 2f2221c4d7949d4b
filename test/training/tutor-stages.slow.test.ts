import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { packagePath } from "../../src/core/package.ts";
import { generate, train } from "../../src/index.ts";
import { leakingAnswer } from "../stand-in/answers.ts";
import { startStandIn } from "../stand-in/server.ts";

const python = process.env.TUTORFORGE_PYTHON ?? "";
const CASE = {
  id: "half",
  problem: "Write half(n), which returns half of n.",
  buggy_code: "def half(n):\n    return n // 2\n",
  correct_code: "def half(n):\n    return n / 2\n",
  tests: ["assert half(3) == 1.5", "assert half(4) == 2"],
};
const recipe = {
  device: "cpu",
  lora: { rank: 32, dropout: 0 },
  sft: { learning_rate: 5e-3, epochs: 100 },
  dpo: { learning_rate: 1e-4, epochs: 3 },
  rlvr: { learning_rate: 1e-4, batch_size: 1, samples: 8, temperature: 1, max_tokens: 120, iterations: 1 },
};

let root: string;
let dir: string;
const weightsIn = ({ out }) => readFileSync(join(out, "adapter_model.safetensors"));

describe.skipIf(!python)("a tiny tutor on the CPU (needs TUTORFORGE_PYTHON: see .ci/trainer.sh)", () => {
  beforeAll(async () => {
    root = mkdtempSync(join(tmpdir(), "tutor-stages-"));
    dir = join(root, "run");
    writeFileSync(join(root, "cases.jsonl"), JSON.stringify(CASE));
    const standIn = await startStandIn({ answer: leakingAnswer });
    const config = { tutoring: { variants: { quick: { correct: 0.7, incorrect: 0.3 } } } };
    const model = { model: "stand-in", baseUrl: standIn.url };
    await generate({ inputs: [join(root, "cases.jsonl")], out: dir, config, sandbox: "embedded", ...model });
    await standIn.close();
    const baseModel = join(root, "tiny");
    execFileSync(python, [packagePath("trainer", "tests", "tiny_model.py"), baseModel, join(dir, "sft/train.jsonl")]);
    await train({ dir, stage: "sft", baseModel, recipe: { ...recipe, tasks: ["tutoring"] } });
  }, 300_000);

  afterAll(() => rmSync(root, { recursive: true }));

  test("dpo learns the run's pairs, and rlvr goes on from it with the rewards of execution", async () => {
    const dpo = await train({ dir, stage: "dpo" });
    const losses = dpo.training.history.map(({ loss }) => loss);
    expect(losses[0]).toBeCloseTo(Math.LN2, 3);
    expect(losses.at(-1)).toBeLessThan(losses[0] - 0.01);

    const rlvr = await train({ dir, stage: "rlvr", sandbox: "embedded" });
    const { records, groups, flat_groups, history } = rlvr.training;
    expect(groups).toBe(records);
    expect(flat_groups).toBeLessThan(groups);
    expect(Math.max(...history.map(({ reward }) => reward))).toBeGreaterThan(0);
    expect(weightsIn(rlvr).equals(weightsIn(dpo))).toBe(false);
  });
});
