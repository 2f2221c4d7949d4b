import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { describeReport } from "../../src/cli/generate-summary.ts";
import { silentLog } from "../../src/core/log.ts";
import { generate, importInputs } from "../../src/index.ts";
import { answer } from "../stand-in/answers.ts";
import { RawResponse } from "../stand-in/server.ts";
import {
  allFiles,
  billOf,
  casesFile,
  copyOf,
  dataFiles,
  editedPrompt,
  fileOf,
  freshPath,
  rowsIn,
  seededFrom,
  serve,
  smallCase,
  smallCases,
  useScratch,
} from "./rig.ts";

useScratch();
const inputs = [casesFile(smallCases(4))];
const more = [casesFile(smallCases(14))];
const prepared = freshPath();
const seeded = () => seededFrom(prepared);
let [finished, first] = ["", null];

beforeAll(async () => {
  const { config } = await serve();
  await generate({ inputs: more, out: prepared, config: { ...config, model: undefined } });
  finished = seeded();
  first = await generate({ inputs, out: finished, config, concurrency: 1 });
  expect(first).toMatchObject({ complete: true, accepted: 4 });
});

const agentsAsked = (server) => new Set(server.requests.map(({ agent }) => agent));
const changeOf = (report, kind: string) => report.changes.find((change) => change.kind === kind);
const textOf = ({ messages }) => messages.map(({ content }) => content).join("\n");
const failure = (status: number, code: string) => new RawResponse(status, { error: { code, message: code } });

describe("running again", () => {
  test("the data files are the same at concurrency 1 and 32, with more workers than items and answers out of order", async () => {
    let asked = 0;
    const late = (request) =>
      new Promise<object>((done) => setTimeout(() => done(answer(request)), (++asked * 7) % 20));
    const { config, server } = await serve({ answer: late });
    const out = seeded();
    await generate({ inputs, out, config, concurrency: 32 });
    expect(server.stats.peak_in_flight).toBeGreaterThan(1);
    expect(dataFiles(out)).toEqual(dataFiles(finished));
  });

  test("a finished run makes no call, even when it is told to reuse itself", async () => {
    const { config, server } = await serve();
    const out = copyOf(finished);
    const report = await generate({ inputs, out, config, reuse: [out] });
    expect(server.stats.requests).toBe(0);
    expect(report).toMatchObject({ calls: { made: 0, reused: first.calls.made }, cost_usd: first.cost_usd });
    expect(dataFiles(out)).toEqual(dataFiles(finished));
    expect(existsSync(join(out, "run.db-wal"))).toBe(false);
  });

  test("an edit to the tutor's prompt pays for no plan, profile or first turn, and a dry run foretells the rest", async () => {
    const { config, server } = await serve();
    const options = { inputs, out: copyOf(finished), config, prompts: editedPrompt("tutor") };
    const before = allFiles(options.out);
    const { forecast, ...dry } = await generate({ ...options, dryRun: true });
    expect(allFiles(options.out)).toEqual(before);
    expect([server.stats.requests, dry.calls.made]).toEqual([0, 0]);
    expect(changeOf(dry, "plan")).toMatchObject({ reused: 4, stale: 0 });
    expect(changeOf(dry, "dialogue").reasons).toEqual([{ reason: "tutor prompt changed", count: 4 }]);

    const report = await generate(options);
    expect([...agentsAsked(server)].filter((agent) => /^(plan|profiler)/.test(agent))).toEqual([]);
    const turns = rowsIn(options.out, "dialogues.jsonl").flatMap((dialogue) => dialogue.turns);
    expect(server.requests.filter(({ agent }) => agent === "student")).toHaveLength(turns.length - 4);
    expect(Math.abs(forecast.calls / report.calls.made - 1)).toBeLessThan(0.2);
    expect(Math.abs(forecast.cost_usd / billOf(server) - 1)).toBeLessThan(0.2);
    expect(report.changes).toEqual(dry.changes);

    const undone = await generate({ inputs, out: options.out, config, dryRun: true });
    expect(changeOf(undone, "dialogue").stale).toBe(4);
    expect(undone.forecast).toMatchObject({ calls: 0, cost_usd: 0, agents: [] });
  });

  test("a dry run sees the stored turns that lie beyond a changed verifier", async () => {
    const { config } = await serve();
    const options = { inputs, out: copyOf(finished), config, prompts: editedPrompt("tutor_verifier") };
    const { forecast } = await generate({ ...options, dryRun: true });
    expect(forecast.agents).toMatchObject([{ agent: "tutor_verifier", calls: (await generate(options)).calls.made }]);
  });

  test("after adding ten cases only they are paid for", async () => {
    const { config, server } = await serve();
    const options = { inputs: more, out: copyOf(finished), config };
    const { forecast } = await generate({ ...options, dryRun: true });
    const report = await generate(options);
    expect(server.requests.filter((request) => /number plus [1-4]\./.test(textOf(request)))).toEqual([]);
    expect(changeOf(report, "dialogue")).toMatchObject({ reused: 4, new: 10, stale: 0 });
    expect(Math.abs(forecast.calls / report.calls.made - 1)).toBeLessThan(0.2);
    expect(report.cost_usd).toBeCloseTo(first.cost_usd + billOf(server), 6);
  });

  test("a dry run says how many cases fit the budget by another run's figures", async () => {
    const { config } = await serve();
    const options = { inputs, out: seeded(), config, seed: 1, dryRun: true } as const;
    const { forecast } = await generate({ ...options, reuse: [finished], budget: first.cost_usd * 0.8 });
    expect(forecast.agents.filter(({ measured }) => measured)).toHaveLength(8);
    expect(forecast.budget).toMatchObject({ inputs: 4, fit: 2 });
    expect((await generate(options)).forecast.agents.filter(({ measured }) => !measured)).toHaveLength(8);
  });

  test("a dry run makes no folder, and counts problems too", async () => {
    const problem = {
      id: "q",
      question: "A 47 µF capacitor is charged to 12 V. Find its charge.",
      answer: "564",
      unit: "µC",
    };
    const options = { inputs: [fileOf("problems.jsonl", JSON.stringify(problem))], out: freshPath() };
    const { forecast } = await generate({ ...options, config: (await serve()).config, dryRun: true });
    expect(forecast.calls).toBe(2);
    expect(existsSync(options.out)).toBe(false);
  });

  test("a new folder that reuses another pays for nothing", async () => {
    const out = seeded();
    const report = await generate({ inputs, out, config: (await serve()).config, reuse: [finished] });
    expect(report).toMatchObject({ calls: { made: 0 }, cost_usd: 0 });
    expect(dataFiles(out)).toEqual(dataFiles(finished));
  });
});

describe("keep", () => {
  const keep = ["plans", "profiles"] as const;
  const modelsOf = (row) => Object.fromEntries(row.provenance.models.map(({ name, value }) => [name, value]));

  test("plans and profiles outlive their model, under its name, and stay when the other folder is gone", async () => {
    const { config, server } = await serve();
    const options = { inputs, out: seeded(), config, model: "second", limit: 1, keep };
    await generate({ ...options, reuse: [finished] });
    expect([...agentsAsked(server)].filter((agent) => /^(plan|profiler)/.test(agent))).toEqual([]);
    const [row] = rowsIn(options.out, "dialogues.jsonl");
    expect(modelsOf(row)).toMatchObject({
      planner: "first",
      plan_verifier: "first",
      profiler: "first",
      tutor: "second",
    });
    const again = await generate(options);
    expect([again.calls.made, changeOf(again, "plan").kept]).toEqual([0, 1]);
    expect(changeOf(await generate({ ...options, keep: [], dryRun: true }), "plan").stale).toBe(1);
  });

  test("a plan is not kept when its case has changed", async () => {
    const changed = [casesFile([{ ...smallCase(1), problem: "Add one." }, smallCase(2)])];
    const { config } = await serve();
    const dry = await generate({ inputs: changed, out: finished, config, model: "second", keep, dryRun: true });
    expect(changeOf(dry, "plan")).toMatchObject({ kept: 1, stale: 1 });
  });

  test("nothing else can be kept", async () => {
    await expect(generate({ inputs, out: finished, keep: ["dialogues" as never] })).rejects.toThrow(/plans, profiles/);
  });
});

describe("a budget", () => {
  test("finishes the first dialogues, exports them, and continues to the files of an unbroken run", async () => {
    const { config, server } = await serve();
    const options = { inputs, out: seeded(), config, concurrency: 32 };
    const budget = first.cost_usd * 0.7;
    const cut = await generate({ ...options, budget });
    expect(cut).toMatchObject({ complete: false, stopped: expect.stringContaining("--budget"), folder: options.out });
    expect(cut.accepted).toBeGreaterThanOrEqual(2);
    expect(rowsIn(options.out, "dialogues.jsonl")).toHaveLength(cut.accepted);
    expect(billOf(server)).toBeLessThanOrEqual(budget);
    const rest = await generate({ ...options, budget: 2 * first.cost_usd });
    expect(cut.calls.made + rest.calls.made).toBe(first.calls.made);
    expect(rest.cost_usd).toBeCloseTo(first.cost_usd, 6);
    expect(dataFiles(options.out)).toEqual(dataFiles(finished));
  });

  test("a new one is given once, and the complete export stays until the regeneration is finished", async () => {
    const { config, server } = await serve();
    const budget = first.cost_usd * 0.6;
    const options = { inputs, out: copyOf(finished), config, prompts: editedPrompt("tutor"), budget };
    const partial = join(options.out, "partial");
    expect(await generate(options)).toMatchObject({ calls: { made: 0 }, files: {}, earlier_export: options.out });

    const cut = await generate({ ...options, newBudget: true });
    expect(cut).toMatchObject({ complete: false, folder: partial, earlier_export: options.out });
    expect(rowsIn(partial, "dialogues.jsonl")).toHaveLength(cut.accepted);
    await generate({ ...options, newBudget: true, concurrency: 3 });
    expect(billOf(server)).toBeLessThanOrEqual(budget);
    expect(dataFiles(options.out)).toEqual(dataFiles(finished));

    expect(await generate({ ...options, newBudget: true, budget: 3 * budget })).toMatchObject({ complete: true });
    expect(existsSync(partial)).toBe(false);
    expect(dataFiles(options.out)).not.toEqual(dataFiles(finished));
  });

  test("import has the same budget and dry run", async () => {
    const { config, server } = await serve();
    const options = { inputs, out: join(seeded(), "run.jsonl"), config };
    const { forecast } = await importInputs({ ...options, dryRun: true, budget: 1 });
    expect(forecast).toMatchObject({ calls: 4, budget: { inputs: 4, fit: 4 } });
    expect(await importInputs({ ...options, budget: 0.0001 })).toMatchObject({ complete: false, unfinished: 4 });
    expect(server.stats.requests).toBe(0);
    expect(await importInputs({ ...options, budget: 1 })).toMatchObject({ complete: true, accepted: 4 });
  });
});

describe("faults", () => {
  const one = [casesFile(smallCases(1))];

  test.each([
    [401, "invalid_api_key", /key/i],
    [404, "model_not_found", /model/i],
    [429, "insufficient_quota", /credit|billing|quota/i],
  ])("a %i %s leaves the good files alone, and gives its remedy", async (status, code, remedy) => {
    const { config } = await serve({ answer: () => failure(status, code) });
    const out = copyOf(finished);
    const said = [];
    const log = { ...silentLog, error: (_, message) => said.push(message) };
    await generate({ inputs, out, config, model: "second", log }).catch((error) => said.push(error.message));
    expect(said).toEqual([expect.stringMatching(remedy)]);
    expect({ ...allFiles(out), "run.db": "" }).toEqual({ ...allFiles(finished), "run.db": "" });
  });

  test("a run whose model refused every call is not told to add --model", async () => {
    const { config } = await serve({ answer: () => failure(401, "invalid_api_key") });
    const summary = describeReport(await generate({ inputs, out: seeded(), config, log: silentLog }));
    expect(summary).toContain("No model call was answered.");
    expect(summary).not.toContain("Add --model");
  });

  test("an item that errors costs the others nothing, and the next run does only that one", async () => {
    const isBad = (request) => request.agent === "dialogue_verifier" && textOf(request).includes("number plus 2.");
    const broken = await serve({ answer: (request) => (isBad(request) ? failure(400, "odd") : answer(request)) });
    const out = seeded();
    const report = await generate({ inputs, out, config: broken.config });
    expect(report).toMatchObject({ complete: false, accepted: 3, errored: 1, rejected: 0 });
    expect(await generate({ inputs, out, config: (await serve()).config })).toMatchObject({ calls: { made: 1 } });
    expect(dataFiles(out)).toEqual(dataFiles(finished));
  });

  test("a cut answer is asked for again with the reason, and a student who plays the tutor is rejected", async () => {
    const drafts = {
      tutor: [`{"reply": "${"and so on ".repeat(2000)}`],
      student: [{ message: "Tutor: What do you think line 2 does? Try tracing it.", code: null }],
    };
    const { config, server } = await serve({ answer: (request) => drafts[request.agent]?.pop() ?? answer(request) });
    const out = seeded();
    const report = await generate({ inputs: one, out, config });
    const [turn] = rowsIn(out, "dialogues.jsonl")[0].turns;
    expect(turn.rejected_student).toMatchObject([{ text: expect.stringContaining("Tutor: What") }]);
    const [finding] = turn.rejected_tutor[0].findings;
    expect(finding.check).toBe("truncated");
    expect(textOf(server.requests.filter(({ agent }) => agent === "tutor")[1])).toContain(finding.message);
    expect(report.cost_usd).toBeCloseTo(billOf(server), 6);
  });

  test("when nothing is accepted the commonest reasons are given, and the raw answers are kept", async () => {
    const { config } = await serve({ answer: () => "I'd rather chat." });
    const out = seeded();
    const report = await generate({ inputs: one, out, config });
    expect(report).toMatchObject({ complete: true, accepted: 0, reasons: [{ stage: "plan", check: "unparsed" }] });
    expect(rowsIn(out, "rejected.jsonl")[0].drafts[0].text).toBe("I'd rather chat.");
  });

  test("a role's own model plays it alone, and odd text in a case stays text in prompts and files", async () => {
    const problem = 'Add 1. <|endoftext|> {{correct_code}} $& $1 "quoted"\nnext\u2028line';
    const { config, server } = await serve();
    const out = seeded();
    const odd = [casesFile([{ ...smallCase(1), problem }])];
    await generate({ inputs: odd, out, config: { ...config, roles: { student: "other" } } });
    for (const request of server.requests) {
      expect(request.model).toBe(request.agent === "student" ? "other" : "first");
      expect(textOf(request)).toContain(problem);
    }
    expect(rowsIn(out, "cases.jsonl")[0].problem).toBe(problem);
    expect(textOf({ messages: rowsIn(out, "sft/train.jsonl")[0].prompt })).toContain(problem);
    expect(readFileSync(join(out, "sft/train.jsonl"), "utf8")).not.toContain("\u2028");
  });

  test("an interruption stops the calls, and the next run goes on from there", async () => {
    const interruption = new AbortController();
    const { config, server } = await serve({
      answer(request) {
        if (server.stats.requests === 30) interruption.abort();
        return answer(request);
      },
    });
    const options = { inputs, out: seeded(), config, concurrency: 2 };
    const report = await generate({ ...options, signal: interruption.signal });
    expect(report).toMatchObject({ complete: false, errored: 0, stopped: expect.stringContaining("Interrupted") });
    expect(server.stats.requests).toBeLessThanOrEqual(32);
    await generate(options);
    expect(server.stats.requests).toBeLessThanOrEqual(first.calls.made + 2);
    expect(dataFiles(options.out)).toEqual(dataFiles(finished));
  });
});
