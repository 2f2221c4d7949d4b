import { describe, expect, test } from "vitest";
import { importInputs } from "../../src/index.ts";
import { judgeImports } from "../../src/python/judge-imports.ts";
import { csv, fileOf, folderOf, jsonl, read, rowsOf } from "./rig.ts";

const rows = (...given: unknown[]) => read(fileOf("mine.jsonl", jsonl(given)));
const table = (text: string) => read(fileOf("mine.csv", text));
const [BUGGY, CORRECT] = ["def half(n):\n    return n * 2\n", "def half(n):\n    return n / 2\n"];
const CASE = { problem: "Halve n.", buggy_code: BUGGY, correct_code: CORRECT, tests: ["assert half(6) == 3"] };

describe("sources and licences", () => {
  test.each([
    { problem_text: "Find v.", answer: "2" },
    { problem_text: "Find v.", answer_number: "2" },
    { premises: ["Ice is cold."], conclusion: "Ice is hot.", label: "False" },
    { question: "Find v.", cot: "v = s/t", answer: "2", unit: "m/s" },
    { questionId: 1, question: "Halve n.", studentAnswer: BUGGY },
    { func_code: BUGGY, assignment_id: 1 },
    { text: "Halve n.", code: CORRECT, test_list: CASE.tests },
    { prompt: "def half(n):\n", canonical_solution: "    return n / 2\n", entry_point: "half" },
    { problem_text: "Halve n.", buggy_code: BUGGY },
  ])("a row that only shares a set's column names is the user's own: %j", async (row) => {
    const { problems, drafts } = await rows({ id: "q", ...row }, { id: "r", ...row, source: "midterm" });
    expect([...problems, ...drafts]).toMatchObject([
      { id: "q", source: "mine", license: "" },
      { id: "r", source: "midterm", license: "" },
    ]);
  });
});

describe("a problem in several columns", () => {
  const asked = { question: "Which is a metal?", answer: "B" };

  test.each([
    { A: "wood", B: "tin", C: "" },
    { "Option A": "wood", "Option B": "tin" },
    { choice1: "wood", choice2: "tin" },
    { choices: ["wood", "tin"] },
    { options: ["wood", "tin"], figure: false, rules: [{ name: "teacher", value: "2" }] },
    { options: { A: "wood", B: "tin" } },
  ])("options are read from %j", async (columns) => {
    expect(await rows({ ...asked, ...columns })).toMatchObject({ problems: [{ options: ["wood", "tin"] }], notes: [] });
  });

  test.each([
    [{ first: "wood", second: "tin" }, "has no options"],
    [{ A: "wood", B: "", C: "tin" }, "option B is empty"],
    [{ options: ["wood", "tin"], answer: 1 }, "from 0 or from 1"],
    [{ options: ["wood", "tin"], figure: "metals.png" }, '"figure" can\'t be read'],
    [{ options: ["wood", "tin"], Answer: "A" }, '"answer" and "Answer"'],
  ])("%j is refused", async (columns, reason) => {
    expect(await rows({ ...asked, ...columns })).toMatchObject({
      problems: [],
      faults: [expect.stringContaining(reason)],
    });
  });

  test("a context gives premises, and True or False as options a question of yes or no", async () => {
    const context = "Dr. Oak is 1.8 m tall. Whoever is tall can reach.";
    const row = { context, question: "Oak can reach.", options: ["A) False", "B) True", "C) Unknown"], answer: "B" };
    const { problems } = await rows(
      { ...row, id: "ProofWriter_1", explanation: ["Tall.", "So."] },
      { ...row, premises: ["P."] },
    );
    expect(problems).toMatchObject([
      { premises: ["Dr. Oak is 1.8 m tall.", "Whoever is tall can reach."], options: [], answer: "yes" },
      { premises: ["P."], question: `${context}\nOak can reach.` },
    ]);
    expect(problems[0]).toMatchObject({ source: "ProofWriter", explanation: "Tall.\nSo." });
  });

  test("a worked answer is parted into gold and explanation", async () => {
    const { problems } = await rows({ question: "How many?", answer: "Twice 600 is 1,200.\n#### 1,200" });
    expect(problems).toMatchObject([{ answer: "1200", explanation: "Twice 600 is 1,200." }]);
  });

  test("columns that hold something and were not read are named", async () => {
    const { notes } = await table("question,answer,hint,blank,tests run\nFind v.,2,Divide.,,3");
    expect(notes).toEqual([expect.stringContaining('kept as metadata: "hint", "tests run".')]);
  });

  test("a row that we wrote reads back as it stands", async () => {
    const { problems } = await rows({ question: "Q?", answer: "7" });
    const written = { ...problems[0], id: "q", answer: "2,5", group: "g" };
    const again = await rows({ ...written, split: "test", rules: [{ name: "teacher", value: "2" }] });
    expect(again).toMatchObject({ problems: [written], notes: [] });
  });
});

test("generated problems that share a sentence stay in different groups, unless they share them all", async () => {
  const given = [
    ["Ann is red. Bo is big.", "Ann is big."],
    ["Bo is big. Ann is red.", "Bo is red."],
    ["Ann is red. Cy is cold.", "Ann is big."],
  ].map(([context, question], n) => ({
    id: `ProofWriter_${n}`,
    context,
    question,
    options: ["True", "False"],
    answer: "A",
  }));
  const path = fileOf("dev.json", JSON.stringify(given));
  await importInputs({ inputs: [path], out: `${path}.out.jsonl`, sandbox: "embedded" });
  const groups = rowsOf(`${path}.out.groups.jsonl`).map(({ members }) => members.map(({ id }) => id.at(-1)).join());
  expect(groups.sort()).toEqual(["0,1", "2"]);
});

describe("a case in several columns", () => {
  test("bodies go under their header", async () => {
    const bodies = { buggy_code: "    return n * 2\n", correct_code: "    return n / 2\n" };
    const { drafts, faults } = await rows(
      { ...CASE, ...bodies, signature: "def half(n)" },
      { ...CASE, signature: "def half(n):" },
      { ...CASE, ...bodies, signature: "half(n)" },
    );
    expect(drafts).toMatchObject([CASE, CASE].map(({ tests: _, ...programs }) => programs));
    expect(faults).toEqual([expect.stringContaining('"signature" has no "def" line')]);
  });

  test("examples and constraints join the statement", async () => {
    const { drafts } = await rows({ ...CASE, examples: [{ input: "n = 6", output: 3 }], constraints: "n > 0" });
    expect(drafts[0].problem).toBe("Halve n.\n\nExamples:\nInput: n = 6\nOutput: 3\n\nConstraints:\nn > 0");
  });

  test("tests that pandas printed are read, or refused", async () => {
    const cells = [
      "[{'call': 'f(\\'\\xe9\\')', 'expected': None}, 'assert f(1)']",
      "[{'call': 'f()', 'expected': (1, 2)}]",
    ];
    const { drafts, faults } = await table(csv([["buggy_code", "tests"], ...cells.map((tests) => [BUGGY, tests])]));
    expect(drafts[0].tests).toMatchObject([{ input: "f('é')", expected: "None" }, { input: "assert f(1)" }]);
    expect(faults).toEqual([expect.stringContaining("Write it as JSON")]);
  });

  test("HumanEvalFix, DebugBench, McMiner and MBPP's setup", async () => {
    const header = "def half(n):\n";
    const bodies = { buggy_solution: BUGGY.replace(header, ""), canonical_solution: CORRECT.replace(header, "") };
    const floored = "def half(n):\n    return floor(n / 2)\n";
    const { drafts } = await rows(
      { task_id: "Python/1", prompt: header, declaration: header, entry_point: "half", bug_type: "x", ...bodies },
      {
        slug: "h",
        oracle_code: floored,
        buggy_code: `\n${BUGGY}`,
        examples: [],
        constraints: "",
        content: "",
        level: "",
      },
      { id: 1, description: "", title: "", tags: [], source: "MBPP", solutions: [CORRECT, floored], unit_tests: "" },
      { code: CORRECT, test_list: ["assert n == 3"], test_setup_code: "n = half(6)" },
    );
    expect(drafts).toMatchObject([
      { source: "HumanEvalFix", license: "MIT", buggy_code: BUGGY, correct_code: CORRECT },
      { source: "DebugBench", buggy_code: BUGGY, setup: "from math import floor\n" },
      { source: "McMiner", license: "CC-BY-4.0", buggy_code: "", correct_code: CORRECT },
      { setup: "", tests: [{ input: "n = half(6)\nassert n == 3" }] },
    ]);
  });

  test("only the names that a program leaves undefined are imported for it", () => {
    expect(judgeImports("count = 0\nseen.add(heapq.nlargest(1, Counter(s)))")).toBe(
      "from collections import Counter\nimport heapq\n",
    );
  });
});

test("a split's other names are understood, and a doubtful one is refused", async () => {
  const names = ["Training", "DEV", "val", "held-out", "test set", "", "eval"];
  const { splits, faults } = await rows(...names.map((split) => ({ question: "Q?", split })));
  expect(splits).toEqual(["train", "validation", "validation", "test", "test", undefined]);
  expect(faults).toEqual([expect.stringContaining('which split "eval" is')]);
});

test.each([
  [";", ["3,142"], ["3.142"]],
  [";", ["1 234,5", "1,5 V, 2,5 A"], ["1234.5", "1.5 V, 2.5 A"]],
  [",", ["3,142", "0,5", "-1.234,5", "2,5 × 10^3"], ["3.142", "0.5", "-1234.5", "2.5 × 10^3"]],
  [",", ["3,142", "0.5", "(3,4)", "1,2,3"], ["3,142", "0.5", "(3,4)", "1,2,3"]],
  [";", ["3.142", "0.5"], ["3.142", "0.5"]],
  [";", ["3,142", "0.5"], ["0.5"]],
  [";", ["3.142", "0,5"], ["0.5"]],
])("answers parted by %s: %j are read as %j, and any other refused", async (delimiter, given, wanted) => {
  const { problems, faults, notes } = await table(
    csv([["question", "answer"], ...given.map((answer) => ["Q?", answer])], delimiter),
  );
  expect(problems.map(({ answer }) => answer)).toEqual(wanted);
  expect(faults).toEqual(given.slice(wanted.length).map(() => expect.stringContaining("two readings")));
  if (given[0] === "3,142" && faults.length === 0) expect(notes).toEqual([expect.stringContaining('"3,142"')]);
});

test("a course may mix UTF-8 with one other encoding, and without --encoding only those files are left out", async () => {
  const program = (word: string) => `${BUGGY}# ${word}\n`;
  const course = folderOf({
    "statement.md": "Halve n, s'il vous plaît.",
    "solution.py": CORRECT,
    "submissions/a.py": Buffer.from(program("moitié"), "latin1"),
    "submissions/b.py": program("à deux"),
  });
  expect(await read(course)).toMatchObject({
    drafts: [{ buggy_code: program("à deux") }],
    faults: [expect.stringMatching(/submissions\/a.py.*line 3.*--encoding/)],
  });
  expect((await read(course, { encoding: "latin1" })).drafts).toMatchObject([
    { buggy_code: program("moitié"), problem: "Halve n, s'il vous plaît." },
    { buggy_code: program("à deux") },
  ]);
  await expect(read(course, { encoding: "western" })).rejects.toThrow("No encoding has this name");
});
