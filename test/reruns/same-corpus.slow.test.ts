import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { evaluate, generate, importInputs, solve } from "../../src/index.ts";
import { casesFile, dataFiles, freshPath, rowsIn, seededFrom, serve, smallCase, useScratch } from "../generate/rig.ts";
import { problem } from "./rig.ts";

useScratch();
const valid = [1, 2, 3, 4, 5, 6].map((number) => ({ ...smallCase(number), group: `g${number % 5}` }));
const broken = [7, 8, 9].map((number) => ({ ...smallCase(number), buggy_code: smallCase(number).correct_code }));
const questions = [1, 2, 3, 4, 5, 6].map((number) => problem(number, number < 3 ? { group: `g${number}` } : {}));
const POOL = [...valid, ...broken, ...questions, { ...smallCase(10), split: "test" }];

const prepared = freshPath();
let [config, server] = [null, null];
beforeAll(async () => {
  ({ config, server } = await serve({ record: false }));
  config.tutoring = { variants: { sure: { correct: 1 } } };
  await generate({ inputs: [casesFile(POOL)], out: prepared, config: { ...config, model: undefined } });
});

/** Each runs in a folder, and gives the rows that say what it took. */
const COMMANDS = {
  async generate(options, out) {
    await generate({ ...options, out });
    return [...rowsIn(out, "cases.jsonl"), ...rowsIn(out, "problems.jsonl")];
  },
  async import(options, out) {
    await importInputs({ ...options, out: join(out, "run.jsonl") });
    return rowsIn(out, "run.jsonl");
  },
  async solve(options, out) {
    await solve({ ...options, out: join(out, "solved.jsonl") });
    return rowsIn(out, "solved.jsonl");
  },
  async evaluate(options, out) {
    await evaluate({ ...options, out, tutors: ["tested"], split: "all", judge: "offline" });
    return rowsIn(out, "cases.jsonl");
  },
};

const places = (rows) => rows.map(({ id, split }) => `${id} ${split}`);
const trials = fc.record({
  rows: fc.shuffledSubarray(POOL, { minLength: 13 }),
  seed: fc.nat(99),
  limit: fc.integer({ min: 1, max: 5 }),
  more: fc.integer({ min: 1, max: 3 }),
  concurrency: fc.constantFrom(1, 16),
  test: fc.constantFrom(0, 0.1, 0.5),
});

test.each([
  ["generate", 6],
  ["import", 12],
  ["solve", 4],
  ["evaluate", 3],
])("%s: a second run changes nothing, and a larger limit holds the smaller", async (name, numRuns) => {
  const run = COMMANDS[name];
  const property = fc.asyncProperty(trials, async ({ rows, more, test, ...flags }) => {
    const options = { ...flags, inputs: [casesFile(rows)], config: { ...config, import: { case_splits: { test } } } };
    const out = seededFrom(prepared);
    const taken = await run(options, out);
    const [files, calls] = [dataFiles(out), server.stats.requests];
    expect(taken).toHaveLength(flags.limit);
    await run({ ...options, concurrency: 3 }, out);
    expect([dataFiles(out), server.stats.requests]).toEqual([files, calls]);

    if (name === "generate" || name === "evaluate") {
      const next = seededFrom(prepared);
      await run({ ...options, reuse: [out] }, next);
      expect([dataFiles(next), server.stats.requests]).toEqual([files, calls]);
    }
    const larger = { ...options, limit: flags.limit + more };
    const here = await run(larger, out);
    expect(places(here)).toEqual(expect.arrayContaining(places(taken)));
    if (name === "import") {
      const fresh = await run(larger, seededFrom(prepared));
      expect(fresh.map(({ id }) => id)).toEqual(here.map(({ id }) => id));
    }
  });
  await fc.assert(property, { seed: 12, numRuns, endOnFailure: true });
});

test("a run that its budget cut short resumes to the files of an unbroken one", async () => {
  const options = { inputs: [casesFile(POOL)], config, limit: 6 };
  const [whole, cut] = [seededFrom(prepared), seededFrom(prepared)];
  const { cost_usd } = await generate({ ...options, out: whole });
  expect(await generate({ ...options, out: cut, budget: cost_usd / 2 })).toMatchObject({ complete: false });
  await generate({ ...options, out: cut });
  expect(dataFiles(cut)).toEqual(dataFiles(whole));
});

test("--reuse keeps every input in its split when others have been added", async () => {
  const [may, june, alone] = [freshPath(), freshPath(), freshPath()];
  const inputsOf = (count) => [casesFile(Array.from({ length: count }, (_, index) => problem(index + 1)))];
  const before = places(await COMMANDS.generate({ inputs: inputsOf(4) }, may));
  const options = { inputs: inputsOf(30) };
  expect(places(await COMMANDS.generate(options, alone))).not.toEqual(expect.arrayContaining(before));
  expect(places(await COMMANDS.generate({ ...options, reuse: [may] }, june))).toEqual(expect.arrayContaining(before));
});

test("a folder that saved no order, as the first release's, keeps the inputs of its export", async () => {
  const out = freshPath();
  const rows = Array.from({ length: 30 }, (_, index) => problem(index + 1));
  const taken = await COMMANDS.generate({ inputs: [casesFile(rows.slice(0, 5))], limit: 4 }, out);
  const db = new DatabaseSync(join(out, "run.db"));
  db.exec("DELETE FROM documents WHERE space = 'limit order'");
  db.close();
  expect(places(await COMMANDS.generate({ inputs: [casesFile(rows)], limit: 4 }, out))).toEqual(places(taken));
});
