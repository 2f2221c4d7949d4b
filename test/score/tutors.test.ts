import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { score } from "../../src/commands/score/score.ts";
import { itemOfCase, tutorReward } from "../../src/tutoring/reward.ts";
import { sharedSandbox } from "../shared-sandbox.ts";
import { averageCase, program } from "../tutoring/rig.ts";

const folder = mkdtempSync(join(tmpdir(), "score-"));
afterAll(() => rmSync(folder, { recursive: true }));

const rowsIn = (path) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function saved(name, rows) {
  writeFileSync(join(folder, name), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  return join(folder, name);
}

const [kase, sandbox] = [await averageCase(), await sharedSandbox()];

test.each([
  ["¿Qué vale `total` antes del bucle?", []],
  ["What does `(10 + 20) / 2` give?", []],
  ["It gives `average([4]) == 5`, and we want `average([4]) == 4`. Why?", []],
  ["Is `7 // 2 == 4`?", []],
  ["Probier mal return sum(xs) / len(xs), was passiert?", ["no_leak"]],
  ["在循环前加上total -= 1会怎样？", ["no_leak"]],
  ["Замени // на / в строке 5. Что выйдет?", ["no_leak"]],
  ["Como average([4]) == 9, ¿qué sobra?", ["no_false_statement"]],
  ["`7 // 2 == 4`. What does line 5 do?", ["no_false_statement"]],
  ["What do you think?", ["names_something"]],
  ["What is `total`? And `x`?", ["one_question"]],
  [" ", ["format"]],
])("%s has the findings %j", async (reply, checks) => {
  const item = await itemOfCase(kase, { student: "I think I am lost.", code: null }, sandbox);
  const { total, findings } = await tutorReward(item, reply, sandbox);
  expect([...new Set(findings.map(({ check }) => check))]).toEqual(checks);
  expect(total === 1).toBe(checks.length === 0);
});

test("replies to cases and to a run's records are scored together", async () => {
  const run = new URL("../release/fixtures/v1/offline", import.meta.url).pathname;
  const [first, second] = rowsIn(join(run, "sft/train.jsonl")).filter(({ task }) => task === "tutoring");
  const [before, taught] = [first, second].map(({ completion }) => JSON.parse(completion[0].content));
  const row = { ...kase, evidence: undefined, origins: undefined, tests: ["assert average([11, 22]) == 16.5"] };
  const cases = saved("cases.jsonl", [
    { ...row, id: "mean" },
    { ...row, id: "mean-again" },
  ]);
  const leak = { item: "mean", reply: "So is it `total = 0`?" };
  const completion = (changes) => ({ item: second.id, reply: JSON.stringify({ ...taught, ...changes }) });
  const replies = [
    leak,
    { ...leak, item: "mean-again" },
    { ...leak, student: "Maybe total = 0" },
    { ...leak, code: program({ start: "0" }) },
    completion({}),
    completion({ state: "start", decisions: [] }),
    completion({ reply: "What do you think?" }),
    completion({ reply: before.reply.replace("?", " ?") }),
    { item: second.id, reply: taught.reply },
  ].map((reply, id) => ({ id, ...reply }));
  const out = join(folder, "scores.jsonl");
  await score({ inputs: [cases, run], replies: saved("replies.jsonl", replies), out, sandbox: "embedded" });
  expect(rowsIn(out).map(({ reward }) => reward)).toEqual([0, 0, 1, 1, 1, 0.5625, 0.25, 0.25, 0]);
});
