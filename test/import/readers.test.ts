import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { UserError } from "../../src/core/errors.ts";
import { readProblems } from "../../src/inputs/problems.ts";
import { csv, fileOf, folderOf, jsonl, read } from "./rig.ts";

const BUGGY = "def double(n):\n    return n + 2\n";
const CORRECT = "def double(n):\n    return n * 2\n";
const CASE = { id: "double", problem: "Double n.", buggy_code: BUGGY, correct_code: CORRECT, tests: ["assert True"] };

/** `people` is there to be removed from the rest, and is never stored. */
const withoutPeople = (read: unknown) => JSON.stringify(read, (key, value) => (key === "people" ? undefined : value));

describe("our rows", () => {
  test("every form of test is read, and JSON values become Python literals", async () => {
    const tests = `["assert f(1)", {"call": "f(2)", "expected": "'x'"}, {"stdin": "1\\r\\n", "stdout": "2\\n"},
      {"kind": "call", "input": "f(3)", "expected": [1.0, true, null, {"a": 99999999999999999999}]}]`;
    const row = `{"id": 7, "buggy_code": "x", "tests": ${tests.replace("\n", "")}}`;
    const { drafts } = await read(fileOf("a.jsonl", row));
    expect(drafts[0]).toMatchObject({ id: "7", source: "a", place: "a.jsonl:1" });
    expect(drafts[0].tests).toEqual([
      { kind: "statements", input: "assert f(1)", expected: "" },
      { kind: "call", input: "f(2)", expected: "'x'" },
      { kind: "stdio", input: "1\n", expected: "2\n" },
      { kind: "call", input: "f(3)", expected: '[1.0, True, None, {"a": 99999999999999999999}]' },
    ]);
  });

  test("a comparison that stands alone in a test is asserted, and other statements stay", async () => {
    const kept = ["ok = f(1) == 2", "assert f(1) == 2", "for x in xs:\n    f(x)", "check(f(1) == 2)", "n += f(1) > 2"];
    const tests = ["f('=') == 2", "xs = [1]\nf(xs, key=1) is None\n1 in xs", ...kept];
    const { drafts } = await read(fileOf("a.jsonl", jsonl([{ ...CASE, tests }])));
    expect(drafts[0].tests.map(({ input }) => input)).toEqual([
      "assert f('=') == 2",
      "xs = [1]\nassert f(xs, key=1) is None\nassert 1 in xs",
      ...kept,
    ]);
  });

  test("a Markdown fence around a whole program is dropped, and one inside it stays", async () => {
    const inside = 'text = """\n```\nx\n```\n"""\n';
    const row = { ...CASE, buggy_code: `\`\`\`python\n${BUGGY}\`\`\`\n`, setup: inside };
    const { drafts } = await read(fileOf("a.jsonl", jsonl([row])));
    expect(drafts).toMatchObject([{ buggy_code: BUGGY, correct_code: CORRECT, setup: inside }]);
  });

  test("a bad row is named with its remedy, and the rest go on", async () => {
    const rows = [{ ...CASE, tests: [{ call: "f()" }] }, { ...CASE, buggy_code: [] }, { name: "x" }, CASE];
    const { drafts, faults } = await read(fileOf("a.jsonl", jsonl(rows)));
    expect(drafts.map(({ place }) => place)).toEqual(["a.jsonl:4"]);
    expect(faults).toEqual([
      expect.stringMatching(/^a.jsonl:1: test 1 is in no form.*Write/),
      expect.stringMatching(/^a.jsonl:2: "buggy_code" is a list/),
      expect.stringMatching(/^a.jsonl:3: .*its columns: name.*--map/),
    ]);
  });

  test("a teacher's columns are mapped whatever their case, and the others are dropped", async () => {
    const table = [
      ["Student", "TASK TEXT", "Handed in", "Solution", "Tests"],
      ["Ada Quill", "Double n.", BUGGY, CORRECT, "['assert double(3) == 6', \"assert double('a') == 'aa'\"]"],
    ];
    const columns = { problem: "task text", buggy_code: "Handed In", bugs: "Remarks" };
    const { drafts, notes } = await read(fileOf("marks.csv", csv(table, ";")), { columns });
    expect(drafts).toMatchObject([{ problem: "Double n.", buggy_code: BUGGY, reference: CORRECT, correct_code: "" }]);
    expect(drafts[0].tests[1].input).toBe("assert double('a') == 'aa'");
    expect(withoutPeople(drafts)).not.toContain("Ada");
    expect(notes).toEqual([
      'marks.csv has no column "Remarks" to map.',
      expect.stringContaining('not used: "Student".'),
    ]);
  });

  test("a folder's other files are passed over, and a run's folder gives only its inputs", async () => {
    const files = { "cases.jsonl": jsonl([CASE]), "README.md": "# Cases", "meta.json": '{"term": 1}' };
    const run = { "cases.jsonl": jsonl([CASE]), "sft/train.jsonl": jsonl([CASE]), "run.db": "" };
    const nested = Object.fromEntries(Object.entries(run).map(([name, text]) => [`out/${name}`, text]));
    const folder = folderOf({ ...files, ...nested });
    expect(await read(folder)).toMatchObject({ drafts: [{ place: "in/cases.jsonl:1" }], faults: [] });
    expect((await read(folder)).notes).toEqual([
      "in: passed over README.md.",
      expect.stringContaining("Skipped in/meta.json"),
    ]);
    expect((await read(join(folder, "out"))).drafts).toMatchObject([{ place: "out/cases.jsonl:1" }]);
  });

  test("a missing path and an unknown format are the user's errors", async () => {
    const folder = folderOf({ "marks.xlsx": "PK", "notes.txt": "Dear class,\nwell done." });
    await expect(read(join(folder, "none.jsonl"))).rejects.toThrow(/none.jsonl doesn't exist/);
    await expect(read(join(folder, "marks.xlsx"))).rejects.toThrow(UserError);
    await expect(read(join(folder, "notes.txt"))).rejects.toThrow(/notes.txt is in no format/);
    await expect(read(folder)).rejects.toThrow(/no format that can be imported/);
  });
});

describe("public layouts", () => {
  test("QuixBugs: the statement and other solutions leave the code", async () => {
    const { cases } = await read(
      folderOf({
        "python_programs/double.py": `${BUGGY}\n\n"""\nDouble n.\n"""\n`,
        "python_programs/node.py": "class Node: pass",
        "python_programs/double_test.py": "print(1)",
        "correct_python_programs/double.py": `\n${CORRECT}\n"""\ndef double(n): return n + n\n"""\n`,
        "json_testcases/double.json": "[[3], 6]\n",
      }),
    );
    expect(cases).toMatchObject([{ draft: { ...CASE, tests: [], source: "QuixBugs", license: "MIT" } }]);
    expect(cases[0].testFiles.files[0].code).toContain("[[[3], 6]]");
  });

  test("Refactory: wrong programs are cases, and correct ones their pool", async () => {
    const { cases } = await read(
      folderOf({
        "question_1/description.txt": "Double n.\r\n",
        "question_1/ans/input_001.txt": "double(3)\r\n",
        "question_1/ans/output_001.txt": "6\r\n",
        "question_1/code/global.py": "import math",
        "question_1/code/reference/reference.py": CORRECT,
        "question_1/code/correct/correct_1_001.py": "double = (2).__mul__",
        "question_1/code/fail/fail_1_001.py": "def",
        "question_1/code/wrong/wrong_1_001.py": BUGGY.replaceAll("\n", "\r\n"),
      }),
    );
    const tests = [{ kind: "call", input: "double(3)", expected: "6" }];
    const draft = { id: "wrong_1_001", buggy_code: BUGGY, reference: CORRECT, setup: "import math\n", tests };
    expect(cases).toMatchObject([{ task: "question_1", draft: { ...draft, license: "LGPL-3.0" } }]);
    expect(JSON.parse(cases[0].draft.pool)).toEqual(["double = (2).__mul__\n"]);
  });

  test("intro_prog: correct rows join the pool wherever they come, and the user is dropped", async () => {
    const row = { assignment_id: "dbl", description: "Double n.", test: "assert double(1)==2", user: "u-4711" };
    const rows = [
      { ...row, submission_id: 1, func_code: BUGGY, annotation: CORRECT, correct: false },
      { ...row, submission_id: 2, func_code: CORRECT, annotation: null, correct: true },
    ];
    const { cases, notes } = await read(fileOf("dublin.jsonl", jsonl(rows)));
    const draft = { id: "1", correct_code: CORRECT, source: "intro_prog", pool: JSON.stringify([CORRECT]) };
    expect(cases).toMatchObject([{ task: "dbl", draft, testFiles: { files: [{ code: row.test }] } }]);
    expect(notes).toEqual([
      expect.stringContaining('not used: "user"'),
      expect.stringContaining("1 row marked correct"),
    ]);
    expect(withoutPeople(cases)).not.toContain("4711");
  });

  test("PyMETA: names are dropped, and the licence travels", async () => {
    const table = [
      [
        "userId",
        "name",
        "questionId",
        "question",
        "exceptedAnswer",
        "studentAnswer",
        "attemptstepid",
        "error_category",
      ],
      ["4711", "李雷", "9", "求两倍。", CORRECT, BUGGY, "51", "Logic Error"],
      ["4712", "韩梅", "9", "求两倍。", CORRECT, CORRECT, "52", "No error"],
    ];
    const { cases } = await read(fileOf("train.csv", csv(table)));
    const draft = { id: "51", problem: "求两倍。", reference: CORRECT, license: "CC-BY-NC-4.0" };
    expect(cases).toMatchObject([{ task: "9", draft: { ...draft, pool: JSON.stringify([CORRECT]) } }]);
    expect(withoutPeople(cases)).not.toMatch(/471|李雷/);
  });

  test("MULTI_DEBUG: a one-bug case takes its correct code from the two-bug folder", async () => {
    const file = `"""\n<problem>\nDouble n.\n</problem>\n<bug_fixes>\nUse *.\n</bug_fixes>\n<bug_desc>\nIt adds.\n</bug_desc>\n"""\n${BUGGY}`;
    const blocks = "problem: ---\nproblem:\nDouble n.\n---\ncorrect_code: ---\ncorrect_code:\n";
    const { drafts } = await read(
      folderOf({
        "1bug-MULTI_BUG/1-double.py": file,
        "2bug-MULTI-BUG/1-double.py": file,
        "2bug-MULTI-BUG/data_txts/1-double.py.txt": `${blocks}1. def double(n):\n2.     return n * 2\n3. \n---\n`,
      }),
    );
    const draft = { problem: "Double n.", buggy_code: BUGGY, correct_code: CORRECT, bugs: ["It adds."] };
    expect(drafts).toMatchObject([
      { ...draft, id: "1-double-1bug" },
      { ...draft, id: "1-double-2bug" },
    ]);
  });

  test("MBPP and HumanEval rows are correct programs", async () => {
    const mbpp = { task_id: 3, text: "Double n.", code: CORRECT, test_list: ["assert double(1) == 2"] };
    const prompt = "def double(n):\n";
    const human = { task_id: "T/0", prompt, canonical_solution: "    return n * 2\n", entry_point: "double", test: "" };
    const { cases } = await read(fileOf("a.jsonl", jsonl([mbpp, human])));
    const program = { buggy_code: "", correct_code: CORRECT };
    expect(cases).toMatchObject([{ draft: { ...program, id: "mbpp-3" } }, { draft: { ...program, id: "T/0" } }]);
    expect(cases[1].testFiles.files[0].code).toContain("check(double)");
  });

  test("a teacher's folder gives a case for each submission, not named after its student", async () => {
    const { cases, faults } = await read(
      folderOf({
        "week1/statement.md": "Double n.\n",
        "week1/solution.py": CORRECT,
        "week1/test_double.py": "assert double(3) == 6",
        "week1/tests/one.in": "1\n",
        "week1/tests/one.out": "2\n",
        "week1/submissions/ada/main.py": BUGGY,
        "week1/submissions/bo.py": "\n",
        "week1/submissions/._bo.py": "\0",
      }),
    );
    const draft = { id: expect.stringMatching(/^week1-[\da-f]{8}$/), problem: "Double n.", reference: CORRECT };
    expect(cases).toMatchObject([{ draft: { ...draft, tests: [{ kind: "stdio", input: "1\n", expected: "2\n" }] } }]);
    expect(faults).toEqual([expect.stringContaining("in/week1/submissions/bo.py: the file is empty")]);
  });
});

describe("problems", () => {
  const premises = ["All owls fly.", "Pip is an owl."];

  test("EXACT's logic records give one problem for each question", async () => {
    const record = {
      "premises-NL": premises,
      "premises-FOL": ["∀x (O(x) → F(x))"],
      questions: ["Which holds?\nA. Pip flies\nB. Pip swims", "Does Pip swim?"],
      answers: ["A", "Unknown"],
      idx: [[2, 1], []],
      explanation: ["Owls fly.", "Nothing says so."],
    };
    expect((await read(fileOf("logic.json", JSON.stringify([record])))).problems).toMatchObject([
      { question: "Which holds?", options: ["Pip flies", "Pip swims"], answer: "A", gold_premises: [1, 2], premises },
      { answer: "uncertain", explanation: "Nothing says so.", source: "EXACT 2026" },
    ]);
  });

  test("EXACT's physics, FOLIO and SciBench keep their answers as written", async () => {
    const folio = { premises, "premises-FOL": ["a", "b"], conclusion: "Pip flies.", "conclusion-FOL": "F(pip)" };
    const { problems } = await read(
      folderOf({
        "a.csv": "id,question,cot,answer,unit\nP1,Find Q.,Q = CV,3.50×10⁻³,µC\n",
        "b.jsonl": jsonl([{ ...folio, label: "True", source: "wiki" }]),
        "c.json":
          '[{"problem_text": " Find v. ", "answer_number": "2.50", "unit": "$m/s$ ", "source": "k", "problemid": " 1.2"}]',
      }),
    );
    expect(problems).toMatchObject([
      { id: "P1", answer: "3.50×10⁻³", unit: "µC", explanation: "Q = CV" },
      { question_fol: "F(pip)", answer: "yes", source: "FOLIO", license: "CC-BY-SA-4.0" },
      { id: "k-1.2", question: "Find v.", answer: "2.50", unit: "$m/s$" },
    ]);
  });

  test("ids are distinct, and don't depend on gold", async () => {
    const rows = [{ question: "Q?" }, { id: 1, question: "R?" }, { id: "1", question: "S?" }, { question: "Q?" }];
    const idsOf = async (given) => (await readProblems([fileOf("a.jsonl", jsonl(given))])).problems.map(({ id }) => id);
    expect(new Set(await idsOf(rows)).size).toBe(4);
    expect(await idsOf(rows.map((row) => ({ ...row, answer: 5 })))).toEqual(await idsOf(rows));
  });

  test("a gold premise that doesn't exist is a fault", async () => {
    const { faults } = await read(fileOf("a.jsonl", jsonl([{ premises, question: "Q?", gold_premises: [0] }])));
    expect(faults).toEqual([expect.stringContaining("from 1 to 2")]);
  });
});
