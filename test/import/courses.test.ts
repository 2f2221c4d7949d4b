import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { attemptOf } from "../../src/inputs/readers/course/attempts.ts";
import { isThin } from "../../src/inputs/thin-statements.ts";
import { csv, fileOf, folderOf, jsonl, read } from "./rig.ts";

const STATEMENT = "Write triple(n), which returns three times n.";
const RIGHT = "def triple(n):\n    return n * 3\n";
const WRONG = "def triple(n):\n    return n + 3\n";
const WORSE = "def triple(n):\n    return n\n";
const STUB = "def triple(n):\n    pass\n";
const TESTS = "from triple import triple\ndef test_two():\n    assert triple(2) == 6\n";

const notebook = (...cells: string[]) =>
  JSON.stringify({
    cells: cells.map((source) => ({ cell_type: source.startsWith("Write") ? "markdown" : "code", source })),
  });

describe("an assignment's folder", () => {
  test.each([
    ["README.md", "hw1_solution.py", "hw1_tests.py", "Student Work/ann.py"],
    ["Lab 2 handout.txt", "reference/triple.py", "tests/unit/test_it.py", "handins/ann/triple.py"],
    ["docs/spec.rst", "instructor/triple.py", "autograder/checks.py", "submissions/late/ann/src/triple.py"],
    ["triple.md", "ModelAnswer.py", "grader.py", "assignment_77_export/submission_5/triple.py"],
    ["hw3.md", "answer_key.py", "triple_doctests.txt", "student_work/ann.py"],
    ["enunciado.md", "triple.py", "test_triple.py", "entregas/ann.py.txt"],
  ])("is read as %s, %s, %s and %s", async (statement, solution, tests, submission) => {
    const files = { [statement]: STATEMENT, [solution]: RIGHT, [tests]: TESTS, [submission]: WRONG };
    const { cases, faults, notes } = await read(folderOf(files));
    const draft = { problem: STATEMENT, reference: RIGHT, buggy_code: WRONG };
    expect(cases).toMatchObject([{ draft, testFiles: { files: [{ code: TESTS }] } }]);
    expect([...faults, ...notes.filter((note) => note.includes("passed over"))]).toEqual([]);
  });

  test("starter code and the teacher's tools are no submissions, and guesses and leftovers are told", async () => {
    const { drafts, notes, faults } = await read(
      folderOf({
        ...{ "README.md": STATEMENT, "solution.py": RIGHT, "test_triple.py": TESTS, "triple.py": STUB },
        ...{ "starter/solution.py": STUB, "make_sheet.py": "print(1)", "slides.pdf": "%PDF" },
        ...{ "submissions/ann/triple.py": WRONG, "submissions/ann/scratch.py": "print(2)" },
        ...{ "submissions/ann/test_mine.py": TESTS, "submissions/Bo.java": "class Bo {}", "submissions/cy.zip": "PK" },
      }),
    );
    expect(drafts).toMatchObject([{ buggy_code: WRONG, reference: RIGHT }]);
    expect(faults).toEqual([expect.stringMatching(/only Python is supported/), expect.stringMatching(/Unpack it/)]);
    expect(notes).toEqual([
      "in: triple.py was taken as starter code.",
      expect.stringMatching(/^in: passed over make_sheet.py, slides.pdf, 2 files in submissions\/ \(.py\)\./),
    ]);
  });

  test("a case carries the helpers and the data that the task uses, and no other file", async () => {
    const solution = "from units import SCALE\ndef triple(n):\n    return n * SCALE\n";
    const { drafts } = await read(
      folderOf({
        ...{ "solution.py": solution, "units.py": "SCALE = 3\n", "tests.py": "assert open('data/a.csv')" },
        ...{ "data/a.csv": "1\n", "marks.csv": "ann,7\n", "submissions/ann.py": WRONG },
      }),
    );
    expect(drafts.map(({ files }) => files.map(({ name }) => name))).toEqual([["units.py", "data/a.csv"]]);
  });

  test.each([
    ["tests/input1.txt", "tests/output1.txt"],
    ["inputs/a.txt", "expected/a.txt"],
    ["cases/01/input.txt", "cases/01/expected_output.txt"],
    ["io/a.in", "io/a.ans"],
  ])("%s and %s are a test", async (input, output) => {
    const { drafts } = await read(folderOf({ "solution.py": "print(input())", [input]: "1\n", [output]: "2\n" }));
    expect(drafts).toMatchObject([{ problem: "", tests: [{ kind: "stdio", input: "1\n", expected: "2\n" }] }]);
  });

  test("a test in a folder finds data from its own place, and a solution's doctests are handed over", async () => {
    const check = "assert open(join(dirname(__file__), '..', 'data', 'a.txt'))\n";
    const docstring = '"""\n    >>> triple(1)\n    3\n    """';
    const { cases } = await read(
      folderOf({
        ...{ "a/solution.py": RIGHT, "a/tests/test_it.py": check, "a/data/a.txt": "1" },
        "b/solution.py": RIGHT.replace("return", `${docstring}\n    return`),
      }),
    );
    expect(cases[0].draft.files.map(({ name }) => name)).toEqual(["data/a.txt", "tests/.keep"]);
    expect(cases.map(({ testFiles }) => testFiles.files[0].code)).toEqual([
      check.replace("__file__", '"tests/test_it.py"'),
      `def examples():\n    ${docstring}\n`,
    ]);
  });

  test("a statement and programs are enough", async () => {
    const { drafts, notes } = await read(folderOf({ "task.md": STATEMENT, "ann.py": WRONG, "bo.py": WORSE }));
    expect(drafts).toMatchObject([WRONG, WORSE].map((buggy_code) => ({ buggy_code, reference: "", tests: [] })));
    expect(notes).toEqual([expect.stringContaining("2 programs in no folder of submissions")]);
  });

  test("notebooks lose their magics, and the solution's gives the statement and the tests", async () => {
    const cells = ["%matplotlib inline\n!pip install x", "%%bash\nls", `%%time\n${WRONG}`, "triple?", "assert False"];
    const text = 'note = """\n%s stays\n"""\nif note:\n    %time n = 1\n    !ls';
    const { cases, faults } = await read(
      folderOf({
        "solution.ipynb": notebook(STATEMENT, RIGHT, "assert triple(2) == 6"),
        "submissions/ann.ipynb": notebook(...cells, text),
        "submissions/bo.ipynb": "{",
      }),
    );
    const buggy_code = `${WRONG}\nnote = """\n%s stays\n"""\nif note:\n    n = 1\n    pass\n`;
    expect(cases).toMatchObject([
      {
        draft: { problem: STATEMENT, reference: RIGHT, buggy_code },
        testFiles: { files: [{ code: "assert triple(2) == 6" }] },
      },
    ]);
    expect(faults).toEqual([expect.stringContaining("is not a notebook")]);
  });
});

describe("a course", () => {
  const tasksOf = async (files: Record<string, string>) =>
    (await read(folderOf(files))).cases.map(({ task, draft }) => [
      task,
      draft.problem,
      draft.reference,
      draft.buggy_code,
    ]);
  const both = [
    ["hw1", "One", RIGHT, WRONG],
    ["hw2", "Two", WRONG, WORSE],
  ];

  test("may be kept by role, or with its submissions apart", async () => {
    const handedIn = { "submissions/hw1/ann.py": WRONG, "submissions/hw2/ann.py": WORSE };
    const byRole = { "hw1.md": "One", "hw2.md": "Two", "solutions/hw1.py": RIGHT, "solutions/hw02_sol.py": WRONG };
    const apart = {
      "hw1/README.md": "One",
      "hw2/README.md": "Two",
      "hw1/solution.py": RIGHT,
      "hw2/solution.py": WRONG,
    };
    expect(await tasksOf({ ...byRole, ...handedIn })).toEqual(both);
    expect(await tasksOf({ ...apart, ...handedIn })).toEqual(both);
  });

  test("is not taken for one assignment because of an assignment's name", async () => {
    const own = (name: string) => ({
      ...{ [`${name}/README.md`]: "One", [`${name}/solution.py`]: RIGHT, [`${name}/submissions/a.py`]: WRONG },
    });
    const tasks = await tasksOf({ "README.md": "Welcome", ...own("3_student_records"), ...own("4_unit_tests") });
    expect(tasks.map(([task]) => task)).toEqual(["3_student_records", "4_unit_tests"]);
  });

  test("takes its source and licence from the settings, unless a row has its own", async () => {
    const rows = jsonl([{ buggy_code: WRONG, license: "MIT" }]);
    const folder = folderOf({ "a.jsonl": rows, "hw1/solution.py": RIGHT });
    const { drafts } = await read(folder, { source: "CS1", license: "CC0-1.0" });
    expect(drafts).toMatchObject(["MIT", "CC0-1.0"].map((license) => ({ source: "CS1", license })));
  });
});

describe("tables in a course", () => {
  const head = ["Assignment", "Student Name", "Section", "Attempt", "Code"];
  const rows = [
    ["hw1", "Ann Quill", "B", 2, RIGHT],
    ["hw1", "Ann Quill", "B", 1, WRONG],
  ];

  test("an assignment's submissions and tests may be in tables", async () => {
    const tests = JSON.stringify({ tests: [{ input: "1", expected_output: "3" }] });
    const { cases, notes } = await read(
      folderOf({ "solution.py": RIGHT, "tests.json": tests, "export.csv": csv([head, ...rows]) }),
    );
    expect(cases[1]).toMatchObject({
      draft: { buggy_code: WRONG, reference: RIGHT, people: ["Ann Quill"], tests: [{ kind: "stdio", expected: "3" }] },
      laterAttempts: [cases[0].draft.id],
      metadata: expect.arrayContaining([{ name: "Section", value: "B" }]),
    });
    expect(notes).toEqual([]);
  });

  test("a course's one table goes to the assignments that its rows name", async () => {
    const { cases, notes } = await read(
      folderOf({
        ...{ "HW01_triple/solution.py": RIGHT, "HW02/solution.py": STUB, "requirements.txt": "numpy" },
        "submissions.csv": csv([head, ...rows, ["hw2", "Bo Li", "A", 1, WORSE], ["hw9", "Bo Li", "A", 1, WORSE]]),
      }),
    );
    expect(cases.map(({ task, draft }) => [task, draft.buggy_code])).toEqual([
      ["HW01_triple", RIGHT],
      ["HW01_triple", WRONG],
      ["HW02", WORSE],
    ]);
    expect(notes).toEqual([expect.stringContaining("rows of hw9"), expect.stringContaining("in/requirements.txt")]);
  });
});

describe("a student's attempts", () => {
  test.each([
    ["ann.py", "ann_v2.py", "ann_v10.py", "ann_final.py"],
    ["ann.py", "ann (1).py", "ann (2).py"],
    ["s1/attempt1/main.py", "s1/attempt2/main.py"],
    ["ann/1.py", "ann/2.py"],
    ["ann/2025-03-01T09-30/a.py", "ann/2025-03-01T14-05/a.py"],
    ["leeann_41_9001_hw.py", "leeann_LATE_41_9377_hw-1.py"],
  ])("%s comes before %s", (...paths) => {
    const attempts = paths.map((path) => attemptOf(`submissions/${path}`));
    expect(new Set(attempts.map(({ student }) => student)).size).toBe(1);
    const orders = attempts.map(({ order }) => order);
    expect([...new Set(orders)].sort()).toEqual(orders);
  });

  test("numbered students are different people", () => {
    const paths = ["student_1.py", "student_2.py", "s1/a.py", "s2/a.py", "1.py", "2.py"];
    expect(new Set(paths.map((path) => attemptOf(`submissions/${path}`).student)).size).toBe(paths.length);
  });

  test("Gradescope's metadata says whose they are, and which came first", async () => {
    const entry = (id: number, day: number) =>
      `submission_${id}:\n  :submitters:\n  - :name: Ann Quill\n    :sid: '0042'\n    :email: aq@example.edu\n` +
      `  :created_at: 2025-03-0${day} 10:00:00.000000000 Z\n  :results:\n    tests:\n    - name: Two\n`;
    const { cases, notes } = await read(
      folderOf({
        "README.md": STATEMENT,
        "export/submission_metadata.yml": entry(7, 2) + entry(8, 1),
        ...{ "export/submission_7/triple.py": RIGHT, "export/submission_8/triple.py": WRONG },
      }),
    );
    expect(cases[1].draft.people).toEqual(["Ann Quill", "0042", "aq@example.edu"]);
    expect(cases.map(({ laterAttempts }) => laterAttempts)).toEqual([undefined, [cases[0].draft.id]]);
    expect(notes).toEqual([]);
  });
});

describe("platforms", () => {
  const events = csv([
    ["Order", "SubjectID", "EventType", "ProblemID", "CodeStateID"],
    ...[
      [10, "u7", "Submit", "p1", "b"],
      [9, "u7", "Submit", "p1", "a"],
      [8, "u7", "File.Edit", "p1", "c"],
    ],
  ]);

  test("ProgSnap2 with a table of code takes a problem's files from Resources", async () => {
    const { cases, notes } = await read(
      folderOf({
        "MainTable.csv": events,
        "CodeStates/CodeStates.csv": csv([
          ["CodeStateID", "Code"],
          ["a", WRONG],
          ["b", RIGHT],
          ["c", STUB],
        ]),
        "LinkTables/Problem.csv": csv([
          ["ProblemID", "Description"],
          ["p1", STATEMENT],
        ]),
        "Resources/p1/tests.py": TESTS,
      }),
    );
    expect(cases).toMatchObject([
      { task: "p1", draft: { buggy_code: RIGHT, people: ["u7"] } },
      { draft: { buggy_code: WRONG, problem: STATEMENT }, laterAttempts: [cases[0].draft.id], testFiles: {} },
    ]);
    expect(notes).toEqual([expect.stringMatching(/is ProgSnap2.*p1 \(no solution\)/)]);
  });

  test("ProgSnap2 with folders of code says what it lacks", async () => {
    const { drafts, faults, notes } = await read(folderOf({ "MainTable.csv": events, "CodeStates/a/x.py": WRONG }));
    expect(drafts).toMatchObject([{ buggy_code: WRONG }]);
    expect(faults).toEqual([expect.stringContaining("CodeStates holds no program")]);
    expect(notes).toEqual([expect.stringContaining("no statement, no tests, no solution")]);
  });

  test("an Exercism exercise gives its example, and not its stub", async () => {
    const folder = folderOf({
      ...{ ".docs/instructions.md": STATEMENT, ".docs/instructions.append.md": "Be brief.", ".meta/example.py": RIGHT },
      ...{ "triple.py": STUB, "triple_test.py": TESTS },
    });
    const draft = { problem: `${STATEMENT}\n\nBe brief.`, correct_code: RIGHT, buggy_code: "", license: "" };
    expect((await read(join(folder))).cases).toMatchObject([{ draft, testFiles: { files: [{ code: TESTS }] } }]);
  });
});

describe("rows", () => {
  test("extra columns are kept, unless they may tell of a person", async () => {
    const row = { buggy_code: WRONG, Course: "Data Structures", week: 3, student: "quill", by: "Ann Quill" };
    const more = { contact: "aq@example.edu", feedback: "good", section: "quill's", submitted_at: "2025-03-01" };
    const { cases } = await read(fileOf("a.jsonl", jsonl([{ ...row, ...more }])));
    expect(cases[0].metadata).toEqual([
      { name: "Course", value: "Data Structures" },
      { name: "week", value: "3" },
    ]);
  });

  test("a row's files are read, and another language is refused", async () => {
    const files = [{ name: "a.txt", content: "1" }];
    const rows = [{ files, filename: "m.py" }, { files: [{ name: "../a", content: "" }] }, { language: "Java" }];
    const { drafts, faults } = await read(fileOf("a.jsonl", jsonl(rows.map((row) => ({ buggy_code: WRONG, ...row })))));
    expect(drafts).toMatchObject([{ files, filename: "m.py" }]);
    expect(faults).toEqual([expect.stringContaining("files.0.name"), expect.stringContaining("only Python")]);
  });
});

test("a statement is thin if it is only a title, or points elsewhere", () => {
  const thin = ["# Homework 3", "# Lab 2\n\nSee the handout from Tuesday's lecture.", "TODO"];
  expect([...thin, STATEMENT, "返回列表中最大的数字。", ""].filter(isThin)).toEqual(thin);
});
