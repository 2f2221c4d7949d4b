import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { describeSolved, describeSolveForecast } from "../../src/cli/solve-summary.ts";
import { solve } from "../../src/commands/solve/solve.ts";
import { UserError } from "../../src/core/errors.ts";
import { RawResponse, type StandIn, startStandIn } from "../stand-in/server.ts";

const folder = mkdtempSync(join(tmpdir(), "solve-"));
let files = 0;
let server: StandIn;
let reply = model;

beforeAll(async () => {
  server = await startStandIn({
    record: true,
    answer: (request) => reply(request.messages.at(-1).content, request.body),
  });
});
afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

const current = (volts) => `A 4 Ω resistor is connected across ${volts} V. Find the current.`;
const PROBLEMS = [
  { id: "disputed", question: current(20), answer: "50", unit: "A", split: "train" },
  { id: "fixed", question: current(8), answer: "2", unit: "A", split: "test" },
  { id: "no-gold", question: current(12), split: "train" },
  { id: "voted", question: "How many legs has a tripod?", answer: "3", split: "test" },
];
const said = (answer, unit = "") => ({ answer, unit, premises: [], explanation: "So.", trace: ["a", "b"] });

function model(text, { temperature }) {
  if (text.includes("tripod")) return said(temperature === 0 ? "4" : "3");
  return said(text.includes("20 V") ? "50" : "7", "A");
}

function prepare(problems = PROBLEMS) {
  const input = join(folder, `${++files}.jsonl`);
  writeFileSync(input, problems.map((problem) => JSON.stringify(problem)).join("\n"));
  return { inputs: [input], out: join(folder, `${files}-out.jsonl`) };
}
const withModel = (options) => ({ ...options, model: "m", baseUrl: server.url });
const rowsOf = ({ out }) =>
  readFileSync(out, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const sent = () =>
  server.requests
    .splice(0)
    .map(({ body }) => JSON.stringify(body))
    .sort();

test("with no model the experts answer or abstain, and every problem gets a row", async () => {
  const report = await solve(prepare());
  expect(rowsOf(report).map(({ id, answer, si_value }) => [id, answer, si_value])).toEqual([
    ["disputed", "5", 5],
    ["fixed", "2", 2],
    ["no-gold", "3", 3],
    ["voted", null, null],
  ]);
  expect(report).toMatchObject({ model: null, answered: 3, abstained: 1, disputed: [{ id: "disputed" }] });
  expect(report.scores.all).toMatchObject({ problems: 3, p1: 1 / 3, p3: 1 / 6, ablation: null });
  expect(report.scores.undisputed).toMatchObject({ problems: 2, p1: 0.5, macro_p1: 0.5 });
});

test("a model's five responses vote, the solver overrides, and the ablation tells them apart", async () => {
  reply = model;
  const options = withModel(prepare());
  const report = await solve(options);
  const temperatures = server.requests.map(({ body }) => body.temperature);
  expect([0, 0.35].map((value) => temperatures.filter((found) => found === value).length)).toEqual([4, 16]);
  expect(report.scores.all.ablation).toEqual({
    greedy: 1 / 3,
    voting: 2 / 3,
    solver: 2 / 3,
    intervened: 2,
    fixed: 1,
    broke: 1,
  });
  expect(report.scores.undisputed.ablation).toMatchObject({ solver: 1, broke: 0 });
  expect(rowsOf(report).at(-1)).toMatchObject({ answer: "3", confidence: 0.8, decided_by: "vote" });
  expect(describeSolved(report)).toMatch(/Without disputed gold.*intervened/s);

  const again = await solve({ ...options, config: { reasoning: { override_confidence: 2 } } });
  expect(again.calls).toEqual({ made: 0, reused: 20 });
  expect(rowsOf(again)[1]).toMatchObject({ answer: "7", decided_by: "vote" });
});

test("gold changes neither a request nor a row", async () => {
  reply = model;
  sent();
  const rows = rowsOf(await solve(withModel(prepare())));
  const requests = sent();
  const blind = await solve(withModel(prepare(PROBLEMS.map(({ id, question }) => ({ id, question })))));
  expect([rowsOf(blind), sent(), blind.scores]).toEqual([rows, requests, null]);
});

test("a problem whose calls fail is unfinished and unscored, and the next run does only that one", async () => {
  reply = (text, body) =>
    text.includes("tripod") ? new RawResponse(400, { error: { message: "no" } }) : model(text, body);
  const options = { ...withModel(prepare(PROBLEMS.slice(2))), concurrency: 1 };
  const failed = await solve(options);
  expect([failed.unfinished, failed.scores, rowsOf(failed)[1].decided_by]).toEqual([1, null, "unfinished"]);
  reply = model;
  expect(await solve(options)).toMatchObject({ unfinished: 0, calls: { made: 5 } });
});

test("a budget stops the run before a call that could pass it", async () => {
  sent();
  const config = { model: { name: "m", base_url: server.url, price: { input: 1000, output: 1000 } } };
  expect(await solve({ ...prepare(), config, budget: 0.01 })).toMatchObject({
    unfinished: 4,
    stopped: expect.any(String),
  });
  expect(sent()).toEqual([]);
});

test("an unfinished run leaves a fuller file as it was", async () => {
  const options = prepare();
  const earlier = rowsOf(await solve(options));
  reply = () => new RawResponse(401, { error: { message: "wrong key" } });
  const failed = await solve(withModel(options));
  expect([failed.out, failed.unfinished, rowsOf(options)]).toEqual([`${options.out}.partial`, 4, earlier]);
});

test("--split takes the rows that name it, and says so when none does", async () => {
  expect(rowsOf(await solve({ ...prepare(), split: "test" })).map(({ id }) => id)).toEqual(["fixed", "voted"]);
  await expect(solve({ ...prepare([{ question: current(1) }]), split: "test" })).rejects.toThrow(/rows name none/);
});

test("an input is never overwritten", async () => {
  const { inputs } = prepare();
  await expect(solve({ inputs, out: inputs[0] })).rejects.toThrow(UserError);
});

test("a dry run counts the calls that aren't stored, and makes and writes nothing", async () => {
  reply = model;
  const options = withModel(prepare());
  const before = server.requests.length;
  const fresh = await solve({ ...options, dryRun: true });
  expect(fresh).toMatchObject({ problems: 4, stopped: null, calls: { made: 0 }, forecast: { calls: 20 } });
  expect(describeSolveForecast(fresh)).toMatch(/reasoner +m +20 /);
  expect([server.requests.length, existsSync(options.out), existsSync(`${options.out}.db`)]).toEqual([
    before,
    false,
    false,
  ]);

  await solve({ ...options, split: "test" });
  const rest = await solve({ ...options, dryRun: true });
  expect(rest).toMatchObject({ calls: { made: 0, reused: 10 }, forecast: { calls: 10 } });
  expect(rowsOf(options)).toHaveLength(2);
});

test("gold that names no option is reported, and is neither scored nor disputed", async () => {
  const options = prepare([{ id: "typo", question: current(8), options: ["1 A", "2 A"], answer: "E" }]);
  expect(await solve(options)).toMatchObject({
    problems: 1,
    scores: null,
    disputed: [],
    unreadable: [{ id: "typo", reason: expect.stringContaining('Its answer is "E"') }],
  });
});
