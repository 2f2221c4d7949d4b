import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { generate, importInputs } from "../../src/index.ts";
import { startStandIn } from "../stand-in/server.ts";
import { csv, fileOf, folderOf, jsonl, rowsOf } from "./rig.ts";

// Every import starts a sandbox, and Docker's starts sooner.
const sandbox = process.env.TUTORFORGE_IMAGE ? "docker" : "embedded";
const TOTAL = "def total(xs):\n    result = 0\n    for x in xs:\n        result += x\n    return result\n";
const TASKS = [
  ["total", "Add up a list.", TOTAL, "result = 0", "result = 1", "total([1, 2]) == 3"],
  ["shout", "Put a text in capitals.", "def shout(s):\n    return s.upper()\n", "upper", "lower", "shout('a') == 'A'"],
  ["odd", "Say whether n is odd.", "def odd(n):\n    return n % 2 == 1\n", "== 1", "== 0", "odd(3) == True"],
  ["last", "Give the last item.", "def last(xs):\n    return xs[-1]\n", "-1", "0", "last([4, 5]) == 5"],
];
const CASES = TASKS.map(([id, problem, correct_code, from, to, check]) => {
  return { id, problem, correct_code, buggy_code: correct_code.replace(from, to), tests: [`assert ${check}`] };
});
const [total, shout] = CASES;
const besides = (input: string, name = "out.jsonl"): string => join(dirname(input), "..", name);

test("bad cases are reported with their rows, the rest go on, and concurrency changes nothing", async () => {
  const input = fileOf(
    "a.jsonl",
    jsonl([
      { ...total, id: "wrong-test", tests: [{ call: "total([1])", expected: "5" }] },
      ...CASES,
      { ...shout, id: "no-bug", buggy_code: shout.correct_code },
      { ...total, id: "copy", buggy_code: `# mine\n${total.buggy_code.replaceAll("    ", "  ")}` },
      { ...total, id: "reworded", problem: "Sum the numbers." },
      { id: "program", correct_code: TOTAL },
    ]),
  );
  const one = await importInputs({ inputs: [input], out: besides(input), sandbox, concurrency: 1 });
  expect(one).toMatchObject({ complete: true, cases: 5, groups: 4 });
  expect(Object.values(one.splits)).not.toContain(0);
  expect(rowsOf(one.files.rejected).map(({ reason }) => reason)).toEqual([
    'a.jsonl:7 "copy": it repeats "total" (a.jsonl:2), which was kept.',
    expect.stringMatching(/^a.jsonl:6 "no-bug": .*passes every test/),
    expect.stringMatching(/^a.jsonl:9 "program": .*--inject/),
    expect.stringMatching(/^a.jsonl:1 "wrong-test": the correct code fails test 1 \(expected 5, got 1\)/),
  ]);
  const many = await importInputs({ inputs: [input], out: besides(input, "b.jsonl"), sandbox, concurrency: 32 });
  for (const file of ["out", "rejected", "groups"]) {
    expect(readFileSync(many.files[file], "utf8")).toBe(readFileSync(one.files[file], "utf8"));
  }

  const run = await generate({ inputs: [one.files.out], out: besides(input, "run"), sandbox, seed: 9 });
  expect(rowsOf(join(run.folder, "cases.jsonl")).map(({ rules: _rules, ...row }) => row)).toEqual(
    rowsOf(one.files.out),
  );
});

test("a limit counts valid cases, and groups that one file declares stay apart", async () => {
  const rows = [
    { ...total, group: "mine" },
    { ...total, id: "twin", problem: "Sum the numbers.", group: "yours" },
    ...CASES.slice(1).map((kase) => ({ ...kase, buggy_code: kase.correct_code })),
  ];
  const input = fileOf("a.jsonl", jsonl(rows));
  const report = await importInputs({ inputs: [input], out: besides(input), sandbox, limit: 2 });
  expect(rowsOf(report.files.out).map(({ group }) => group)).toEqual(["mine", "yours"]);
  expect(report.notes).toContainEqual(expect.stringContaining('"total" and "twin" (the same program)'));
});

test("a teacher's folder and a spreadsheet of the same task give fixes in the students' own words", async () => {
  const classmate =
    "def total(nums):\n    acc = 0\n    i = 0\n    while i < len(nums):\n        acc += nums[i]\n        i += 1\n    return acc\n";
  const mine = classmate.replaceAll("acc", "so_far");
  const folder = folderOf({
    "week1/README.md": "Add up a list.",
    "week1/solution.py": TOTAL,
    "week1/test_total.py":
      "import pytest\nfrom solution import total\n@pytest.mark.parametrize('xs,n', [([], 0), ([1, 2], 3)])\ndef test_it(xs, n):\n    assert total(xs) == n\n",
    "week1/submissions/ada.py": classmate,
    "week1/submissions/bo.py": mine.replace("i = 0", "i = 1"),
    "marks.csv": csv([
      ["Question", "Answer", "Solution", "Tests"],
      ["Sum the numbers.", total.buggy_code, TOTAL, "assert total([]) == 0\nassert total([5]) == 5"],
    ]),
  });
  const report = await importInputs({
    inputs: [folder],
    out: join(folder, "..", "o.jsonl"),
    sandbox,
    columns: { buggy_code: "Answer" },
  });
  expect(report).toMatchObject({ cases: 2, groups: 1, rejected: 1 });
  expect(rowsOf(report.files.out)).toMatchObject([
    { source: "marks", correct_code: TOTAL, tests: [{ kind: "call" }, { kind: "call" }] },
    {
      source: "week1",
      correct_code: mine,
      origins: expect.arrayContaining([{ name: "correct_code", value: "derived" }]),
    },
  ]);
});

test("a program's mutants are distinct, and share its group and split", async () => {
  const program = { task_id: 1, text: "Sum the numbers.", code: TOTAL, test_list: ["assert total([1, 2, 4]) == 7"] };
  const input = fileOf("a.jsonl", jsonl([{ ...program, challenge_test_list: [] }, total]));
  const report = await importInputs({ inputs: [input], out: besides(input), sandbox, inject: 3 });
  const rows = rowsOf(report.files.out);
  expect(rows.filter(({ source }) => source === "MBPP")).toHaveLength(3);
  expect(report).toMatchObject({ groups: 1, injected: rows.length - 1, splits: { train: rows.length } });
  expect(new Set(rows.map(({ problem, buggy_code }) => problem + buggy_code)).size).toBe(rows.length);
});

test("embeddings join tasks that share no word and no code, and are asked for once", async () => {
  const server = createServer(async (request, response) => {
    const [text] = (await json(request)).input;
    const embedding = /Add up|somme/.test(text) ? [1, 0.01 * text.length, 0] : [0, 0, 1];
    response.setHeader("content-type", "application/json").end(JSON.stringify({ data: [{ embedding }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const [correct_code, buggy_code] = ["f = sum\n", "f = max\n"];
  const french = {
    id: "somme",
    problem: "Calculez la somme.",
    correct_code,
    buggy_code,
    tests: ["assert f([7, 1]) == 8"],
  };
  const input = fileOf("a.jsonl", jsonl([total, shout, french]));
  const options = { inputs: [input], out: besides(input), sandbox };
  const config = {
    roles: { embedding: { name: "vectors", base_url: `http://127.0.0.1:${server.address().port}/v1` } },
  };
  expect(await importInputs(options)).toMatchObject({ groups: 3 });
  expect(await importInputs({ ...options, config })).toMatchObject({ groups: 2, calls: { made: 3 } });
  expect(await importInputs({ ...options, config })).toMatchObject({ groups: 2, calls: { made: 0 } });
});

test("with a model, a dry run counts the calls, a budget stops them, and raising it continues", async () => {
  const server = await startStandIn({
    answer: () => ({ statement: "Write total(xs), which gives the sum of a list of numbers." }),
  });
  onTestFinished(() => server.close());
  const input = fileOf("a.jsonl", jsonl([{ ...total, problem: "", bugs: ["It starts at one."] }]));
  const config = { model: { name: "writer", base_url: server.url, price: { input: 1, output: 1 } } };
  const run = (options = {}) => importInputs({ inputs: [input], out: besides(input), sandbox, config, ...options });
  expect(await run({ dryRun: true })).toMatchObject({ forecast: { calls: 1, cost_usd: expect.any(Number) } });
  expect(await run({ budget: 0 })).toMatchObject({ complete: false, unfinished: 1, written: false });
  expect(server.stats.requests).toBe(0);
  expect(await run({ budget: 1 })).toMatchObject({ complete: true, cases: 1, calls: { made: 1 } });
  expect(await run()).toMatchObject({ cases: 1, calls: { made: 0 } });
});
