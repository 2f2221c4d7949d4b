import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { packagePath } from "../../src/core/package.ts";
import { generate, solve } from "../../src/index.ts";
import { disagreementsIn } from "../reasoning/rig.ts";
import { answer } from "../stand-in/answers.ts";
import { startStandIn } from "../stand-in/server.ts";

const folder = mkdtempSync(join(tmpdir(), "reasoning-"));
const at = (...parts) => join(folder, ...parts);
const rowsOf = (...parts) =>
  readFileSync(at(...parts), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const inputs = [packagePath("datasets", "starter", "problems.jsonl")];
const server = await startStandIn({ answer, record: true });
const model = { model: "m", baseUrl: server.url };

afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

test("the experts settle every starter problem, from the premises that gold names, and each row re-proves", async () => {
  const report = await generate({ inputs, out: at("offline") });
  expect(report.answers).toMatchObject({ rejected: 0, by_task: { logic: 20, physics: 20 }, by_level: { proved: 40 } });
  const problems = rowsOf("offline", "problems.jsonl");
  for (const [index, row] of rowsOf("offline", "answers.jsonl").entries()) {
    expect([row.id, row.premises]).toEqual([problems[index].id, problems[index].gold_premises]);
    expect(await disagreementsIn(problems[index], row)).toEqual([]);
  }
});

test("solve asks with exactly the prompts of the corpus that a manifest describes", async () => {
  mkdirSync(at("prompts"));
  writeFileSync(at("prompts", "reasoner.md"), "Our own words.\n<!-- user -->\n{{problem}}");
  const options = { inputs, out: at("taught"), prompts: at("prompts"), limit: 8, ...model };
  expect(await generate(options)).toMatchObject({ accepted: 8, calls: { made: 16 } });
  const reweighed = await generate({ ...options, config: { reasoning: { weights: { answer: 9 } } } });
  expect(reweighed.calls).toEqual({ made: 0, reused: 16 });
  const records = rowsOf("taught", "sft", "test.jsonl");
  expect(records[0].segments[1]).toMatchObject({ field: "answer", weight: 9 });

  server.requests.length = 0;
  const held = { inputs: [at("taught", "problems.jsonl")], split: "test", manifest: at("taught") };
  const report = await solve({ ...held, out: at("solved.jsonl"), ...model });
  expect(report.scores.all.ablation).toMatchObject({ greedy: 1, intervened: 0 });
  const distinct = (prompts) => new Set(prompts.map((messages) => JSON.stringify(messages)));
  expect(distinct(server.requests.map(({ messages }) => messages))).toEqual(
    distinct(records.map(({ prompt }) => prompt)),
  );
  expect(records[0].prompt[0].content).toBe("Our own words.");
});

test("a user's formulas are found beside the config, and travel in the manifest without their path", async () => {
  const quantities = [
    { symbol: "Y", name: "luminous yield", unit: "W" },
    { symbol: "G_l", name: "lamp rating", unit: "W" },
  ];
  writeFileSync(
    at("lamps.json"),
    JSON.stringify({ quantities, formulas: [{ name: "Yield", equation: "Y = G_l / 4" }] }),
  );
  writeFileSync(at("config.yaml"), "reasoning:\n  formulas: [lamps.json]\n");
  const problem = {
    id: "lamp",
    question: "The lamp rating is 60 W. Find the luminous yield.",
    answer: "15",
    unit: "W",
  };
  writeFileSync(at("lamp.jsonl"), JSON.stringify(problem));
  const lamp = { inputs: [at("lamp.jsonl")] };
  expect((await generate({ ...lamp, out: at("lamp"), config: at("config.yaml") })).accepted).toBe(1);
  expect(readFileSync(at("lamp", "manifest.json"), "utf8")).not.toContain("lamps.json");
  expect((await solve({ ...lamp, out: at("without.jsonl") })).answered).toBe(0);
  expect((await solve({ ...lamp, out: at("with.jsonl"), manifest: at("lamp") })).scores.all.p1).toBe(1);
});
