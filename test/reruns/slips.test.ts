import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { describeReport } from "../../src/cli/generate-summary.ts";
import { silentLog } from "../../src/core/log.ts";
import { evaluate, generate, importInputs, solve, verify } from "../../src/index.ts";
import {
  allFiles,
  casesFile,
  copyOf,
  dataFiles,
  fileOf,
  freshPath,
  rowsIn,
  serve,
  useScratch,
} from "../generate/rig.ts";
import { copyOf as copyOfRelease, refusingEndpoint } from "../release/rig.ts";
import { problems, textAt } from "./rig.ts";

useScratch();
const inputs = [casesFile(problems(4))];
const paid = freshPath();
let [config, server] = [null, null];
beforeAll(async () => {
  ({ config, server } = await serve());
  expect(await generate({ inputs, out: paid, config })).toMatchObject({ accepted: 4 });
});

test("a forgotten model is refused, and --model offline keeps the model's export", async () => {
  const out = copyOf(paid);
  await expect(generate({ inputs, out })).rejects.toThrow(/made with a model.*--model offline/);
  expect(allFiles(out)).toEqual(allFiles(paid));
  const warnings = [];
  await generate({ inputs, out, dryRun: true, log: { ...silentLog, warn: (_, text) => warnings.push(text) } });
  expect(warnings).toEqual([expect.stringContaining("would be refused")]);

  await generate({ inputs, out, model: "offline" });
  await generate({ inputs, out });
  await generate({ inputs, out, force: true });
  expect(dataFiles(join(out, "previous"))).toEqual(dataFiles(paid));
  expect(dataFiles(out)).not.toEqual(dataFiles(paid));
});

test("inputs that give nothing replace nothing, even when forced", async () => {
  const out = copyOf(paid);
  const junk = [casesFile([{ id: "junk", problem: "Nothing.", correct_code: "x = 1" }])];
  const report = await generate({ inputs: junk, out, config, force: true });
  expect(dataFiles(out)).toEqual(dataFiles(paid));
  expect(rowsIn(out, "partial/rejected.jsonl")).toMatchObject([{ id: "junk" }]);
  expect(describeReport(report)).toContain(`The earlier export in ${out} is kept.`);
});

test("fewer inputs say what goes, and the replaced export stays in previous/", async () => {
  const options = { inputs: [casesFile(problems(3))], out: copyOf(paid), config };
  const note = 'This run removes 1 answer of the earlier output: "ohm-4".';
  expect((await generate({ ...options, dryRun: true })).notes).toContain(note);
  expect(describeReport(await generate(options))).toContain(note);
  expect((await generate(options)).notes).toEqual([]);
  expect(dataFiles(join(options.out, "previous"))).toEqual(dataFiles(paid));
  expect(await verify({ dir: options.out, sandbox: "embedded" })).toMatchObject({ agrees: true });
  expect(await importInputs({ inputs: [options.out], out: freshPath("again.jsonl") })).toMatchObject({
    accepted: 3,
    rejected: 0,
  });

  await generate({ ...options, limit: 1 });
  expect(rowsIn(options.out, "previous/answers.jsonl")).toHaveLength(3);
  expect(await generate({ ...options, inputs })).toMatchObject({ accepted: 4, calls: { made: 0 } });
});

test.each([
  ["missing", (path) => rmSync(path)],
  ["empty", (path) => writeFileSync(path, "")],
  ["damaged", (path) => writeFileSync(path, "not a database, and long enough to have a header")],
  ["damaged", (path) => writeFileSync(path, readFileSync(path).fill(7, 8192, 12288))],
])("a run.db that is %s is refused before any call", async (state, spoil) => {
  const out = copyOf(paid);
  spoil(join(out, "run.db"));
  const [before, calls] = [allFiles(out), server.stats.requests];
  await expect(generate({ inputs, out, config })).rejects.toThrow(new RegExp(`run.db is ${state}.*--force`));
  expect([allFiles(out), server.stats.requests]).toEqual([before, calls]);
  rmSync(join(out, "run.db"), { force: true });
  expect(await generate({ inputs, out, config, force: true })).toMatchObject({ accepted: 4 });
});

test("forgotten plug-ins are refused, unless the config says that there are none", async () => {
  const plugin = fileOf(
    "rules.mjs",
    'export default { checks: [{ name: "house", version: 1, on: "teacher", run: () => [] }] };',
  );
  const out = copyOf(paid);
  await generate({ inputs, out, config: { ...config, plugins: [plugin] } });
  await expect(generate({ inputs, out, config })).rejects.toThrow(/plug-ins \(house\).*plugins: \[\]/);
  await generate({ inputs, out: copyOf(out), config, force: true });
  await generate({ inputs, out, config: { ...config, plugins: [] } });
  expect(await generate({ inputs, out, config })).toMatchObject({ complete: true });
});

test("a run that was cut short says so first", async () => {
  const report = await generate({ inputs, out: freshPath(), config, budget: 0 });
  expect(describeReport(report).split("\n")[0]).toBe("Unfinished: the run was cut short, with 4 items not done.");
});

test.each([importInputs, solve])("%o keeps the file that fewer inputs replace", async (command) => {
  const out = join(freshPath(), "out.jsonl");
  await command({ inputs, out });
  const whole = textAt(out);
  expect((await command({ inputs, out, limit: 1 })).notes.join()).toMatch(/removes 3 rows.*out\.jsonl\.previous/);
  await command({ inputs, out, limit: 1 });
  expect(textAt(`${out}.previous`)).toBe(whole);
});

test("solve refuses a forgotten model, and a lost database", async () => {
  const { model } = await serve({
    answer: () => ({ answer: "3", unit: "", premises: [], explanation: "So.", trace: [] }),
  });
  const options = { inputs: [casesFile([{ question: "How many legs has a tripod?" }])], out: freshPath("out.jsonl") };
  await solve({ ...options, config: { model } });
  await expect(solve(options)).rejects.toThrow(/--model offline/);
  rmSync(`${options.out}.db`);
  await expect(solve({ ...options, config: { model } })).rejects.toThrow(/is missing/);
});

test.each([
  [
    "import",
    "cases.db",
    (at) => ({ inputs: [at("inputs", "import", "marks.csv")], out: at("import", "cases.jsonl") }),
    importInputs,
  ],
  ["evaluation", "run.db", (at) => ({ inputs: [at("run")], out: at("evaluation"), tutors: ["offline"] }), evaluate],
])("the release's %s survives a forgotten model, and a lost database", async (name, database, optionsAt, command) => {
  const at = copyOfRelease(name, "run", "inputs");
  const { baseUrl, requests } = await refusingEndpoint();
  const options = { ...optionsAt(at), sandbox: "embedded", baseUrl };
  await expect(command(options)).rejects.toThrow(/--model offline/);
  rmSync(at(name, database));
  await expect(command({ ...options, model: "any" })).rejects.toThrow(/is missing/);
  expect(requests).toEqual([]);
});
