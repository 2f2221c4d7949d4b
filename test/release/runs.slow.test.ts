import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { generate, verify } from "../../src/index.ts";
import { copyOf, dataIn, frozen, ROOT, refusingEndpoint, rowsOf } from "./rig.ts";

test("the command that made the release's run resumes it with no call, and the result verifies", async () => {
  const at = copyOf("run", "inputs");
  const { baseUrl, requests } = await refusingEndpoint();
  async function tutorforge(line) {
    const args = [join(ROOT, "dist/src/cli/main.js"), ...line.split(" "), "--sandbox", "embedded", "--json"];
    return JSON.parse((await promisify(execFile)(process.execPath, args, { cwd: at() })).stdout);
  }
  const inputs = "inputs/run/cases.jsonl inputs/run/problems.jsonl";
  const report = await tutorforge(`generate ${inputs} --config inputs/run/config.yaml --out run --base-url ${baseUrl}`);
  expect(requests).toEqual([]);
  expect(report).toMatchObject({ complete: true, calls: { made: 0 } });
  expect(dataIn(at("run"))).toMatchObject(dataIn(frozen("run")));
  expect(await tutorforge("verify run")).toMatchObject({ agrees: true, checked: { dialogues: 8, answers: 5 } });
});

test.each([
  ["model-written", "run", { cases: 4, dialogues: 8, answers: 5, records: 89 }],
  ["offline", "offline", { cases: 1, dialogues: 1, answers: 2 }],
])("the release's %s run verifies as it was written", async (_, name, checked) => {
  const report = await verify({ dir: copyOf(name)(name), sandbox: "embedded" });
  expect(report.disagreements).toEqual([]);
  expect(report).toMatchObject({ agrees: true, checked });
});

test("generate admits every row of the release's import, in its group and split", async () => {
  const at = copyOf("import");
  const config = { tutoring: { variants: { quick: { correct: 1 } } } };
  const report = await generate({ inputs: [at("import", "cases.jsonl")], config, out: at("out"), sandbox: "embedded" });
  expect(report).toMatchObject({ complete: true, inputs: { cases: 6, problems: 2, rejected: 0 } });
  const places = (rows) => Object.fromEntries(rows.map(({ id, group, split }) => [id, { group, split }]));
  const admitted = ["cases.jsonl", "problems.jsonl"].flatMap((file) => rowsOf(at("out", file)));
  expect(places(admitted)).toEqual(places(rowsOf(frozen("import", "cases.jsonl"))));
});
