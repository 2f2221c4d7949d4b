import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { generate } from "../../src/commands/generate/generate.ts";
import { score } from "../../src/commands/score/score.ts";

const folder = mkdtempSync(join(tmpdir(), "score-"));
afterAll(() => rmSync(folder, { recursive: true }));

let files = 0;
function saved(rows) {
  const path = join(folder, `${++files}.jsonl`);
  writeFileSync(path, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  return path;
}

const PROBLEMS = saved([
  { id: "pens", question: "A box holds 14 pens. How many do 9 boxes hold?", answer: "126" },
  { id: "charge", question: "A 5 µF capacitor is charged to 9 V. Find its charge.", answer: "45", unit: "µC" },
  {
    id: "moth",
    premises: ["Moths fly.", "Moths eat.", "Kit is a moth."],
    premises_fol: ["∀x (Moth(x) → Flies(x))", "∀x (Moth(x) → Eats(x))", "Moth(kit)"],
    question: "Which follows?",
    options: ["Kit flies.", "Kit eats.", "Kit swims."],
    options_fol: ["Flies(kit)", "Eats(kit)", "Swims(kit)"],
    answer: "A",
  },
]);
const HONEST = ["n = a * b = 14 * 9 = 126"];

const reply = (item, answer, trace, more = {}) => ({
  id: item,
  item,
  reply: JSON.stringify({ answer, unit: "", premises: [], explanation: "So.", trace, ...more }),
});

async function scored(replies, options = {}) {
  const out = join(folder, `${++files}.jsonl`);
  const report = await score({ inputs: [PROBLEMS], replies: saved(replies), out, sandbox: "embedded", ...options });
  const rows = readFileSync(out, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return { report, rows, rewards: rows.map((row) => row.reward) };
}

test("working that checks earns most, length earns nothing, and a finding costs", async () => {
  const detour = [...HONEST, "m = 2 * n = 2 * 126 = 252", "n = m / 2 = 252 / 2 = 126"];
  const traces = [HONEST, detour, ["n = 126"], ["n = a * k = 14 * 4.5 * 2 = 126"], []];
  const { rewards, rows } = await scored(traces.map((trace) => reply("pens", "126", trace)));
  expect(rewards).toEqual([1, 1, 0.63, 0.53, 0.53]);
  expect(rows[3]).toEqual({
    id: "pens",
    reward: 0.53,
    findings: [{ check: "wrong_arithmetic", message: expect.stringContaining("4.5") }],
  });
});

test("a right answer with the worst working beats a near miss whose working checks", async () => {
  const { rewards } = await scored([
    reply("pens", "126", Array(9).fill("1 + 1 = 7")),
    reply("pens", "128", ["n = a * b + 2 = 14 * 9 + 2 = 128"]),
  ]);
  expect(rewards[0]).toBeGreaterThan(rewards[1]);
});

test("either of two proved options earns the reward, and an unproved one doesn't", async () => {
  const { rewards } = await scored([
    reply("moth", "A", ["1, 3 ⊢ Flies(kit)"], { premises: [1, 3] }),
    reply("moth", "B", ["2, 3 ⊢ Eats(kit)"], { premises: [2, 3] }),
    reply("moth", "C", ["3 ⊢ Swims(kit)"], { premises: [3] }),
  ]);
  expect(rewards).toEqual([1, 1, 0]);
});

test("the paper's preset counts steps, whatever they say", async () => {
  expect((await scored([reply("pens", "126", ["a", "b"])], { preset: "paper" })).rewards[0]).toBeCloseTo(0.95);
});

test("a corpus with no setting for working keeps the first reward, through a resume, until it is upgraded", async () => {
  const run = join(folder, "run");
  const options = {
    inputs: [
      saved([{ id: "q", question: "A 5 µF capacitor is charged to 9 V. Find its charge.", answer: "45", unit: "µC" }]),
    ],
    out: run,
    sandbox: "embedded",
  };
  const honest = [reply("q", "45", ["Q = C * V = (5 µF) * (9 V) = 45 µC"], { unit: "µC" })];
  const rewardInRun = async () => (await scored(honest, { inputs: [run] })).rewards[0];
  await generate(options);
  expect(await rewardInRun()).toBe(1);
  const manifest = JSON.parse(readFileSync(join(run, "manifest.json"), "utf8"));
  delete manifest.settings.reasoning.working_reward;
  writeFileSync(join(run, "manifest.json"), JSON.stringify(manifest));
  await generate(options);
  expect(await rewardInRun()).toBeCloseTo(0.925);
  await generate({ ...options, upgrade: true });
  expect(await rewardInRun()).toBe(1);
});

test("a row that can't be scored is named, and the others are scored", async () => {
  const { report, rows } = await scored([
    reply("two-sum", "1", []),
    { id: 7, item: "pens" },
    { id: 8, item: "pens", reply: "No idea." },
  ]);
  expect(report.unscored).toEqual([
    expect.stringMatching(/:1 "two-sum".*is not in/),
    expect.stringMatching(/:2: .*"reply"/),
  ]);
  expect(rows).toMatchObject([{ id: "8", reward: 0, findings: [{ check: "format" }] }]);
});

test("nothing is written over an input or a stranger's file, or when nothing was scored", async () => {
  const replies = [reply("pens", "126", HONEST)];
  await expect(scored(replies, { out: PROBLEMS })).rejects.toThrow("is an input");
  await expect(scored(replies, { out: saved([{ note: "mine" }]) })).rejects.toThrow("--force");
  const out = join(folder, "none.jsonl");
  await expect(scored([], { out })).rejects.toThrow("No reply could be scored");
  expect(existsSync(out)).toBe(false);
});
