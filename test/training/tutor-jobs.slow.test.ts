import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Stopped } from "../../src/core/errors.ts";
import { silentLog } from "../../src/core/log.ts";
import { score, train } from "../../src/index.ts";
import { frozen, jsonOf, rowsOf } from "../release/rig.ts";
import { EVALUATION_ANSWERS } from "../stand-in/evaluation.ts";
import { startStandIn } from "../stand-in/server.ts";

const python = fileURLToPath(new URL("fixtures/python", import.meta.url));
const turns = rowsOf(frozen("run", "sft/train.jsonl")).filter(({ task }) => task === "tutoring");
const [first, second] = turns.map(({ completion }) => JSON.parse(completion[0].content));
const answer = (changes) => JSON.stringify({ ...second, ...changes });

let root: string;
let dir: string;
const run = (options) => train({ dir, python, sandbox: "embedded", ...options });
const tasksIn = (out) => [...new Set(rowsOf(join(out, "job/train.jsonl")).map(({ task }) => task))].sort();

/** The rewards that the back end is given for these answers to a dialogue's second turn. */
async function rewardsOf(completions, options) {
  vi.stubEnv("FAKE_PYTHON_SAMPLES", JSON.stringify(completions.map((completion) => ({ id: turns[1].id, completion }))));
  return jsonOf(join((await run(options)).out, "rewards.json")).rewards;
}

beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), "train-tutor-"));
  dir = join(root, "run");
  cpSync(frozen("run"), dir, { recursive: true });
  vi.stubEnv("FAKE_PYTHON_NODE", process.execPath);
  vi.stubEnv("FAKE_PYTHON_PATH", python);
  vi.stubEnv("FAKE_PYTHON_CALLS", join(root, "calls"));
  await run({ stage: "sft", recipe: "tutoring" });
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

test("each degenerate reply loses to a real one, by score's reward, in a job that has left its corpus", async () => {
  const kase = rowsOf(join(dir, "cases.jsonl")).find(({ id }) => turns[1].id.startsWith(`${id}/`));
  const real = [answer({}), answer({ state: "start", decisions: [], reply: `${second.reply} And then?` })];
  const degenerate = [
    answer({ reply: "What do you think?" }),
    answer({ reply: first.reply.replace(/^.*\. /, "") }),
    answer({ reply: first.reply }),
    answer({ reply: `Would this pass?\n\`\`\`python\n${kase.correct_code}\`\`\`` }),
    answer({ reply: "`7 // 2 == 4`. What does line 2 do?" }),
    answer({ reply: "" }),
    second.reply,
  ];
  const [replies, out] = [join(root, "replies.jsonl"), join(root, "scores.jsonl")];
  const rows = [...real, ...degenerate].map((reply, id) => JSON.stringify({ id, item: turns[1].id, reply }));
  writeFileSync(replies, rows.join("\n"));
  await score({ inputs: [dir], replies, out, sandbox: "embedded" });
  const { out: job } = await run({ stage: "rlvr", prepare: true, out: join(root, "job") });
  rmSync(dir, { recursive: true });
  const rewards = await rewardsOf([...real, ...degenerate], { dir: undefined, job });
  expect(rewards).toEqual(rowsOf(out).map(({ reward }) => reward));
  expect(rewards).toEqual([1, 0.45, 0.25, 0.0625, 0.25, 0, 0, 0, 0]);
});

test("a tutor's job holds the training split's turns and dialogues, and no completion", async () => {
  const { out } = await run({ stage: "rlvr", prepare: true });
  expect(rowsOf(join(out, "job/train.jsonl"))).toEqual(turns.map(({ id, task, prompt }) => ({ id, task, prompt })));
  expect(new Set(rowsOf(join(out, "job/cases.jsonl")).map(({ split }) => split))).toEqual(new Set(["train"]));
  const dialogues = rowsOf(join(out, "job/dialogues.jsonl")).map(({ id }) => id);
  expect(dialogues).toEqual([...new Set(turns.map(({ source_id }) => source_id))]);
});

test("a corpus of both kinds gives rlvr its problems, unless the recipe names the tutor's task", async () => {
  const from = (await run({ stage: "sft", out: join(root, "both") })).out;
  const tasksWith = async (options) => tasksIn((await run({ stage: "rlvr", from, prepare: true, ...options })).out);
  expect(await tasksWith({})).toEqual(["logic", "physics"]);
  expect(await tasksWith({ recipe: "tutoring" })).toEqual(["tutoring"]);
  expect(await tasksWith({ recipe: { tasks: ["logic", "tutoring"] } })).toContain("tutoring");
  rmSync(join(dir, "rlvr"), { recursive: true });
  expect(await tasksWith({})).toEqual(["tutoring"]);
});

test("with a tutor and a model for problems on one corpus, each stage goes on from its own kind", async () => {
  const [tutor, solver] = [join(dir, "adapters/sft"), join(root, "solver")];
  const startOf = async (options) => jsonOf(join((await run({ ...options, force: true })).out, "job.json")).from;
  await run({ stage: "sft", recipe: "reasoning", out: solver });
  expect(await startOf({ stage: "rlvr", recipe: "tutoring", prepare: true })).toBe(tutor);
  await run({ stage: "sft", recipe: "tutoring" });
  expect(await startOf({ stage: "calibrate" })).toBe(solver);
  expect(await startOf({ stage: "rlvr", recipe: "tutoring", prepare: true })).toBe(tutor);
  // As the first release wrote it.
  writeFileSync(join(dir, "adapters/latest.json"), JSON.stringify({ sft: "../solver" }));
  const warn = vi.fn();
  const log = { ...silentLog, warn };
  expect(await startOf({ stage: "rlvr", recipe: "tutoring", prepare: true, log })).toBe(solver);
  expect(warn.mock.calls[0][1]).toMatch(/trained only on logic and physics/);
});

test("a turn whose dialogue is gone is named before the trainer starts", async () => {
  writeFileSync(join(dir, "dialogues.jsonl"), "");
  await expect(run({ stage: "rlvr" })).rejects.toThrow(`no dialogue has the turn "${turns[0].id}"`);
});

test("dpo takes the pairs, and rlvr goes on from its adapter", async () => {
  await expect(run({ stage: "dpo" })).rejects.toThrow(/no records in .*preference.*--model/);
  const { completion, segments, ...head } = turns[1];
  const rejected = [{ role: "assistant", content: answer({ reply: "Write `>=`." }) }];
  const pair = `${JSON.stringify({ ...head, chosen: completion, rejected, reason: "It gives the fix away." })}\n`;
  writeFileSync(join(dir, "preference/train.jsonl"), pair);
  const dpo = await run({ stage: "dpo" });
  expect(readFileSync(join(dpo.out, "job/train.jsonl"), "utf8")).toBe(pair);
  expect(existsSync(join(dpo.out, "job/validation.jsonl"))).toBe(true);
  expect(jsonOf(join((await run({ stage: "rlvr", prepare: true })).out, "job.json")).from).toBe(dpo.out);
});

test("a judge adds to a reward, can't lift an empty reply over a real one, and keeps to its budget", async () => {
  const best = { ...EVALUATION_ANSWERS.judge(""), debugging_relevance: 2, guidance_progression: 2 };
  const scores = { ...best, adaptive_feedback: 2, question_quality: 2 };
  const judge = await startStandIn({
    answer: ({ messages }) => ({ ...scores, disclosed: JSON.stringify(messages).includes("one further") }),
  });
  onTestFinished(judge.close);
  const judged = { stage: "rlvr", judge: "judge", baseUrl: judge.url, price: { input: 1, output: 1 } };
  const inWords = "What if the loop on line 3 went one further?";
  const completions = [answer({}), answer({ reply: "What do you think?" }), answer({ reply: inWords }), "Prose."];
  await expect(rewardsOf(completions, { ...judged, budget: 0.0001 })).rejects.toBeInstanceOf(Stopped);
  expect(judge.stats.requests).toBe(0);
  expect(await rewardsOf(completions, judged)).toEqual([1.4, 0.35, 0, 0]);
  expect(judge.stats.requests).toBe(3);
  await expect(run({ ...judged, stage: "sft" })).rejects.toThrow("Leave out --judge");
});
