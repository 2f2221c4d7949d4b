import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { describeVerification } from "../../src/cli/verify-summary.ts";
import { verifyIn } from "../../src/commands/verify/verify.ts";
import { loadConfig } from "../../src/config/load.ts";
import { packagePath } from "../../src/core/package.ts";
import { generate, UserError, view } from "../../src/index.ts";
import { casesFile, copyOf, fileOf, freshPath, rowsIn, serve, smallCase, useScratch } from "../generate/rig.ts";
import { charge } from "../reasoning/rig.ts";
import { sharedSandbox } from "../shared-sandbox.ts";
import { answer } from "../stand-in/answers.ts";

useScratch();
const FROM_THE_DOCS = /```js\n(.*?)```/s.exec(readFileSync(packagePath("docs", "extending.md"), "utf8"))[1];
const pluginOf = (...checks) => fileOf("rules.mjs", `export default { checks: [${checks.join(", ")}] };`);
const inputs = [casesFile([smallCase(1), charge])];
const verify = (dir, plugins = []) => verifyIn(sharedSandbox, { dir, config: { plugins } });

/** A tutor that shouts until it is told not to. */
function shouting(request) {
  const usual = answer(request);
  const wasTold = request.messages.at(-1).content.includes("Don't use exclamation marks.");
  return request.agent === "tutor" && !wasTold ? { ...usual, reply: `Wow! ${usual.reply}` } : usual;
}

describe("the plug-in in the docs", () => {
  const plugin = fileOf("house-rules.mjs", FROM_THE_DOCS);
  const out = freshPath();
  let [config, report] = [null, null];
  const again = (more, dir = copyOf(out)) => generate({ inputs, out: dir, config: { ...config, ...more } });
  const dialogueChanges = ({ changes }) => changes.find(({ kind }) => kind === "dialogue");

  beforeAll(async () => {
    config = { ...(await serve({ answer: shouting })).config, plugins: [plugin] };
    const file = fileOf("run.yaml", JSON.stringify({ ...config, plugins: [`./${basename(plugin)}`] }));
    report = await generate({ inputs, out, config: file });
  });

  test("regenerates drafts, and is named in the rows, the records, the report and the manifest", () => {
    const [{ turns, provenance, rules }] = rowsIn(out, "dialogues.jsonl");
    expect(turns.filter(({ tutor }) => tutor.includes("!"))).toEqual([]);
    expect(turns[0].rejected_tutor[0].findings).toEqual([
      { check: "no_shouting", message: "Don't use exclamation marks." },
    ]);
    expect(provenance.checks.at(-1)).toBe("no_shouting");
    expect(rules).toContainEqual({ name: "no_shouting check", value: "1" });
    expect(rowsIn(out, "answers.jsonl")[0].rules.map(({ name }) => name)).not.toContain("no_shouting check");
    const claimants = rowsIn(out, "sft/train.jsonl").filter(({ verified_by }) => verified_by.includes("no_shouting"));
    expect(new Set(claimants.map(({ task }) => task))).toEqual(new Set(["tutoring"]));
    expect(report.checks).toContainEqual({
      check: "no_shouting",
      caught: turns.length,
      alone: turns.length,
      let_through: 0,
    });
    const manifest = readFileSync(join(out, "manifest.json"), "utf8");
    expect(JSON.parse(manifest).check_list).toContainEqual({
      name: "no_shouting",
      version: 1,
      on: "tutor",
      plugin: true,
    });
    expect(manifest).not.toContain("house-rules");
  });

  test("can be filtered by in the viewer", async () => {
    const viewer = await view({ dir: out, port: 0 });
    const listed = await (await fetch(`${viewer.url}api/dialogues?caught=no_shouting&limit=5`)).json();
    await viewer.close();
    expect(listed.matches).toBe(1);
  });

  test("is left out of verify, which says so, unless the user names it", async () => {
    const [without, named] = [await verify(out), await verify(out, [plugin])];
    expect([without.agrees, without.not_repeated.plugins]).toEqual([true, ["no_shouting"]]);
    expect(describeVerification(without)).toMatch(/Left out the plug-in checks no_shouting/);
    expect([named.agrees, named.not_repeated.plugins]).toEqual([true, []]);
  });

  test("is repeated by verify, where only the version that the run had counts", async () => {
    const strict = (version) =>
      pluginOf(`{ name: "no_shouting", version: ${version}, on: "tutor", run: () => ["No."] }`);
    expect((await verify(out, [strict(1)])).disagreements[0]).toMatchObject({ check: "no_shouting" });
    const other = await verify(out, [strict(2)]);
    expect([other.agrees, other.remarks[0].check, other.not_repeated.plugins]).toEqual([
      true,
      "no_shouting",
      ["no_shouting"],
    ]);
  });

  test("can't be escaped by a row that drops it from its rules", async () => {
    const dir = copyOf(out);
    writeFileSync(join(dir, "dialogues.jsonl"), JSON.stringify({ ...rowsIn(dir, "dialogues.jsonl")[0], rules: [] }));
    expect((await verify(dir)).disagreements.map(({ check }) => check)).toContain("rules");
  });

  test("makes nothing stale by moving, and its own task stale by a new version", async () => {
    expect(dialogueChanges(await again({ plugins: [fileOf("moved.mjs", FROM_THE_DOCS)] }))).toMatchObject({
      reused: 1,
    });
    const raised = await again({ plugins: [fileOf("v2.mjs", FROM_THE_DOCS.replace("version: 1", "version: 2"))] });
    expect(raised.changes.filter(({ stale }) => stale > 0)).toMatchObject([
      { kind: "dialogue", reasons: [{ reason: "no_shouting plug-in changed", count: 1 }] },
    ]);
    expect(raised.calls.made).toBe(0);
  });

  test("can be set only to record", async () => {
    const dir = copyOf(out);
    const { checks, dialogues } = await again({ checks: { no_shouting: "record" } }, dir);
    expect(checks).toMatchObject([{ check: "no_shouting", let_through: dialogues.turns }]);
    expect((await verify(dir, [plugin])).disagreements).toEqual([]);
  });

  test("every agent's check is given the same in verify as in the run, and can't change a record", async () => {
    const agents = ["planner", "profiler", "student", "tutor", "teacher"];
    const seeing = (on) => `{ name: "sees_${on}", version: 1, on: "${on}", run(...given) {
      globalThis.seen.add(JSON.stringify(["${on}", given]));
      for (const key in given[0]) given[0][key] = null;
      return [];
    } }`;
    const [plugins, dir] = [[plugin, pluginOf(...agents.map(seeing))], copyOf(out)];
    globalThis.seen = new Set();
    expect((await again({ plugins }, dir)).calls.made).toBe(0);
    const inRun = [...globalThis.seen].filter((given) => !given.includes('"reply":"Wow!'));
    globalThis.seen = new Set();
    expect((await verify(dir, plugins)).disagreements).toEqual([]);
    expect(globalThis.seen).toEqual(new Set(inRun));
    expect(new Set(inRun.map((given) => JSON.parse(given)[0]))).toEqual(new Set(agents));
  });

  test.each([
    ["({ nothing }) => nothing.at(0)", /rules\.mjs(:1)?: the check "odd" threw/],
    ["() => false", /rules\.mjs: the check "odd" must return a list/],
  ])("beside the check %s, the run stops and rejects nothing", async (run, message) => {
    const dir = copyOf(out);
    const plugins = [plugin, pluginOf(`{ name: "odd", version: 1, on: "tutor", run: ${run} }`)];
    await expect(again({ plugins }, dir)).rejects.toThrow(message);
    expect(dialogueChanges(await again({}, dir))).toMatchObject({ reused: 1 });
  });
});

test.each([
  ["export default {", /can't be loaded/],
  ["export const checks = [];", /its default export: it must be \{ checks/],
  ['export default { checks: [{ name: "a", on: "tutor", run() {} }] }', /checks\[0\]\.version: give it a whole number/],
  [
    'export default { checks: [{ name: "a", version: 1, on: "tuter", run() {} }] }',
    /checks\[0\]\.on: name one of .*tutor/,
  ],
  ['export default { checks: [{ name: "no_leak", version: 1, on: "tutor", run() {} }] }', /"no_leak" is taken/],
])("the plug-in %j is refused with its file and the remedy", async (code, message) => {
  const error = await loadConfig({ config: { plugins: [fileOf("bad.mjs", code)] } }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(message);
  expect(error.message).toContain("bad.mjs");
});
