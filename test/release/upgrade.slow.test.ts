import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { answer } from "../stand-in/answers.ts";
import { startStandIn } from "../stand-in/server.ts";
import { copyOf, frozen, jsonOf, ROOT, refusingEndpoint, rowsOf, textOf } from "./rig.ts";

const later = mkdtempSync(join(tmpdir(), "tutorforge-later-"));
let library = null;

function edit(file, from, to) {
  const text = textOf(join(later, file));
  expect(text).toMatch(from);
  writeFileSync(join(later, file), text.replace(from, to));
}

/** This build as a later release: another version, a changed prompt, a stricter check, a new one, and other draws. */
beforeAll(async () => {
  for (const part of ["dist", "prompts", "schemas", "formulas", "sandbox", "package.json"]) {
    cpSync(join(ROOT, part), join(later, part), { recursive: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(later, "node_modules"));
  edit("package.json", /"version": "/, "$&9");
  edit("prompts/logic_teacher.md", /\.\s/, ". Take care over every word. ");
  const added = '{ name: "brief", version: 1, run: ({ reply }) => (reply.length > 9000 ? ["Too long."] : []) },';
  edit("dist/src/tutoring/checks/tutor-checks.js", /TUTOR_CHECKS = \[/, `$&${added}`);
  edit(
    "dist/src/tutoring/checks/plan-checks.js",
    /(name: "profile_shape",\s+version: )(\d+),\s+run: .*=> \[/,
    (whole, lead, version) =>
      `${whole.replace(lead + version, `${lead}${version}0`)}...(/^Later/.test(background) ? [] : ["Say when."]),`,
  );
  edit("dist/src/tutoring/tasks.js", /kind: "dialogue",\s+version: \d+/, "$&0");
  edit("dist/src/tutoring/draws.js", /, "state"\]/g, ', "another draw"]');
  library = await import(pathToFileURL(join(later, "dist/src/index.js")).href);
});
afterAll(() => rmSync(later, { recursive: true, force: true }));

function generate(at, options) {
  const files = readdirSync(at("inputs", "run")).filter((file) => file.endsWith(".jsonl"));
  const inputs = files.sort().map((file) => at("inputs", "run", file));
  const config = at("inputs", "run", "config.yaml");
  return library.generate({ inputs, config, out: at("run"), sandbox: "embedded", ...options });
}

const changesOf = ({ changes }, kind) => changes.find((change) => change.kind === kind);
const withoutRules = (path) => rowsOf(path).map(({ rules: _rules, ...row }) => row);

async function expectOldItems(folder) {
  for (const file of ["dialogues.jsonl", "answers.jsonl", "rejected.jsonl"]) {
    expect(withoutRules(join(folder, file))).toMatchObject(rowsOf(frozen("run", file)));
  }
  expect(rowsOf(join(folder, "dialogues.jsonl")).flatMap(({ rules }) => rules ?? [])).toEqual([]);
}

test("under other rules the run keeps its items with no call, and verifies with remarks", async () => {
  const at = copyOf("run", "inputs");
  const { baseUrl, requests } = await refusingEndpoint();
  const before = await library.verify({ dir: at("run"), sandbox: "embedded" });
  const report = await generate(at, { baseUrl });
  expect([requests, report.complete, report.accepted]).toEqual([
    [],
    true,
    jsonOf(frozen("run", "report.json")).accepted,
  ]);
  expect(changesOf(report, "dialogue")).toMatchObject({ outdated: 9, stale: 0 });
  await expectOldItems(at("run"));
  for (const verified of [before, await library.verify({ dir: at("run"), sandbox: "embedded" })]) {
    expect(verified.disagreements).toEqual([]);
    expect(verified.remarks.map(({ check }) => check)).toEqual(expect.arrayContaining(["profile_shape", "state"]));
    expect(verified.notes.join()).toMatch(/other rules/);
  }
});

test("an old row's execution must still agree", async () => {
  const at = copyOf("run");
  const path = at("run", "dialogues.jsonl");
  writeFileSync(path, textOf(path).replace('"verdict":"pass"', '"verdict":"wrong"'));
  const { disagreements } = await library.verify({ dir: at("run"), sandbox: "embedded" });
  expect(disagreements.map(({ check }) => check)).toContain("execution");
});

test("--reuse carries the old items into a new folder", async () => {
  const at = copyOf("run", "inputs");
  const { baseUrl, requests } = await refusingEndpoint();
  await generate(at, { baseUrl, out: at("next"), reuse: [at("run")] });
  expect(requests).toEqual([]);
  expect(rowsOf(at("next", "dialogues.jsonl")).map(({ turns }) => turns)).toMatchObject(
    rowsOf(frozen("run", "dialogues.jsonl")).map(({ turns }) => turns),
  );
});

test("the user's own prompt makes its items stale, and only those", async () => {
  const at = copyOf("run", "inputs");
  mkdirSync(at("prompts"));
  writeFileSync(at("prompts", "logic_teacher.md"), "Solve {{problem}}");
  const report = await generate(at, {
    baseUrl: (await refusingEndpoint()).baseUrl,
    prompts: at("prompts"),
    dryRun: true,
  });
  expect(changesOf(report, "answer").reasons).toMatchObject([{ reason: "logic_teacher prompt changed" }]);
  expect(changesOf(report, "dialogue").stale).toBe(0);
});

test("--upgrade is priced by a dry run, makes the items again, and names their rules", async () => {
  const at = copyOf("run", "inputs");
  const timely = (request) => ({
    ...answer(request),
    ...(request.agent === "profiler" && { background: "Later on." }),
  });
  const server = await startStandIn({ answer: timely });
  onTestFinished(server.close);
  const priced = await generate(at, { baseUrl: server.url, upgrade: true, dryRun: true });
  expect([server.stats.requests, priced.forecast.calls > 0]).toEqual([0, true]);
  expect(changesOf(priced, "profile").reasons.map(({ reason }) => reason)).toContain("profile_shape check changed");

  const report = await generate(at, { baseUrl: server.url, upgrade: true });
  expect([report.complete, report.calls.made > 0]).toEqual([true, true]);
  const names = rowsOf(at("run", "dialogues.jsonl"))[0].rules.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["profile_shape check", "dialogue task", "brief check"]));
  const verified = await library.verify({ dir: at("run"), sandbox: "embedded" });
  expect([verified.disagreements, verified.remarks]).toEqual([[], []]);
  const again = await generate(at, { baseUrl: server.url, upgrade: true });
  expect(again.changes.filter((change) => change.stale + change.outdated + change.new > 0)).toEqual([]);
});
