import { afterAll, describe, expect, test } from "vitest";
import { admitCase } from "../../src/cases/admit.ts";
import { AdmittedCase } from "../../src/cases/case.ts";
import { applyFixes } from "../../src/cases/fixes.ts";
import { admitted, caseOf, countingSandbox, edited } from "./rig.ts";

const sandbox = await countingSandbox();
afterAll(() => sandbox.close());

const CORRECT = `def score(values, bonus):
    total = 0
    for i in range(0, len(values)):
        if values[i] > 0:
            total = total + values[i]
    count = len(values)
    return divmod(total + bonus, count)
`;
const TESTS = [
  { call: "score([4, -1, 7], 2)", expected: "(4, 1)" },
  { call: "score([5], 0)", expected: "(5, 0)" },
];
const row = (buggy_code, more = {}) => caseOf({ buggy_code, correct_code: CORRECT, tests: TESTS, ...more });
const bugsOf = async (buggy_code, more = {}) => (await admitted(row(buggy_code, more), sandbox)).evidence.bugs;
const ONE_BUG = edited(CORRECT, "total = 0", "total = 1");

describe("admission", () => {
  test("a test that the correct code fails is named and set aside, and the case goes on", async () => {
    const kase = await admitted(
      row(ONE_BUG, { tests: [{ call: "score([2], 0)", expected: "(3, 0)" }, ...TESTS] }),
      sandbox,
    );
    expect(AdmittedCase.parse(kase).tests).toHaveLength(2);
    expect(kase.evidence.set_aside[0].reason).toBe("the correct code fails test 1 (expected (3, 0), got (2, 0))");
    const { evidence, ...fields } = kase;
    expect((await admitted({ ...fields, group: "other" }, sandbox)).evidence).toEqual({ ...evidence, set_aside: [] });
  });

  test("a case is refused, with the remedy, when no sound test shows a bug", async () => {
    expect(await admitCase(row(CORRECT), sandbox)).toMatchObject({ check: "buggy-code-fails" });
    expect(await admitCase(row(ONE_BUG, { tests: [] }), sandbox)).toMatchObject({ check: "has-tests" });
    expect(await admitCase(row(ONE_BUG, { tests: [{ call: "score([2], 0)", expected: "1" }] }), sandbox)).toEqual({
      check: "correct-code-passes",
      reason:
        "the correct code fails test 1 (expected 1, got (2, 0)). The solution and the test disagree, so correct whichever is wrong.",
    });
  });

  test("swapped programs, and a function that is tested by its output, get their own remedies", async () => {
    expect((await admitCase(row(CORRECT, { correct_code: ONE_BUG }), sandbox)).reason).toMatch(/may be swapped\.$/);
    const tests = [{ stdin: "[5], 0", stdout: "(5, 0)" }];
    expect((await admitCase(row(ONE_BUG, { tests }), sandbox)).reason).toMatch(/it prints nothing\. Test a function/);
  });

  test("a test may take ten times the reference's steps, and one that needs over a million is set aside", async () => {
    const correct_code = "def f(n):\n    for i in range(n):\n        pass\n    return n\n";
    const tests = [1, 50_000, 1_100_000].map((n) => ({ call: `f(${n})`, expected: `${n}` }));
    const { evidence } = await admitted(
      row(edited(correct_code, "return n", "return i"), { correct_code, tests }),
      sandbox,
    );
    expect(evidence.step_limits[0]).toBe(100_000);
    expect(Math.round(evidence.step_limits[1] / 10_000)).toBe(50);
    expect(evidence.set_aside[0].reason).toMatch(/over a million steps.*test 3/);
  });
});

describe("hunks are not bugs", () => {
  test.each([
    ["swapped arguments", ["divmod(total + bonus, count)", "divmod(count, total + bonus)"]],
    ["a pair of brackets", ["len(values)\n    return", "values\n    return"]],
    ["a moved statement", ["    total = 0\n", "", "        if", "        total = 0\n        if"]],
    ["a re-indented block", ["    count =", "        count =", "    return", "        return"]],
    ["a missing header and its body's indentation", ["        if values[i] > 0:\n    ", ""]],
    ["a name that is wrong throughout", ["len(values)):", "sum(values)):", "= len(", "= sum("]],
    ["a variable and its use", ["    count = len(values)\n", "", "bonus, count", "bonus, 2"]],
    ["a reworded condition", ["values[i] > 0", "abs(values[i]) == 1"]],
    ["a stray indentation", ["    count =", "      count ="]],
    ["a bracket that is never closed", ["= len(values)", "= len(values"]],
  ])("%s is one bug", async (_, pairs) => {
    const kase = await admitted(row(edited(CORRECT, ...pairs)), sandbox);
    expect(kase.evidence.bugs).toHaveLength(1);
    expect(applyFixes(kase, kase.buggy_code, [1])).toBe(CORRECT);
  });

  test.each([
    ["a table that lacks its rows", "[[n, 1], [2, n]]", "[n, 1, 2, n]", "t[0][0] * t[1][0]"],
    ["a list in the wrong order", "[1, 5, 25, 50]", "[50, 25, 5, 1]", "t[0] + 2 * t[1] + 7 * t[2] + n * t[3]"],
  ])("%s is one bug", async (_, right, wrong, result) => {
    const program = (table) => `def f(n):\n    t = ${table}\n    return ${result}\n`;
    const tests = [{ call: "f(3)", expected: right.startsWith("[[") ? "6" : "336" }];
    expect(await bugsOf(program(wrong), { correct_code: program(right), tests })).toHaveLength(1);
  });

  test("one slip in two places is one bug, and the same wrong number in unlike lines is two", async () => {
    const colons = await bugsOf(edited(CORRECT, "values)):", "values))", "> 0:", "> 0"));
    expect(colons.map(({ edits }) => edits.map(({ line }) => line))).toEqual([[3, 4]]);
    const tests = [...TESTS, { call: "score([3, 9], 0)", expected: "(6, 0)" }];
    expect(await bugsOf(edited(ONE_BUG, "range(0", "range(1"), { tests })).toHaveLength(2);
  });

  test("two independent bugs on one line stay two", async () => {
    const bugs = await bugsOf(edited(CORRECT, "range(0, len(values))", "range(1, len(values) - 1)"));
    expect(bugs.map(({ line, after }) => [line, after.trim()])).toEqual([
      [3, "for i in range(0, len(values) - 1):"],
      [3, "for i in range(1, len(values)):"],
    ]);
  });

  test("comments, docstrings, spacing, other names and edits that the repair doesn't need are left out", async () => {
    const buggy = edited(
      CORRECT,
      "):\n",
      '):\n    """Scores."""\n\n',
      "> 0:",
      ">= 0:  # not negative",
      "+ values[i]",
      "+ 1",
    )
      .replaceAll("values", "xs")
      .replaceAll("    ", "\t");
    expect(await bugsOf(buggy)).toMatchObject([
      {
        line: 7,
        edits: [{ line: 7, column: 19, remove: "1", insert: "xs[i]" }],
        test: 1,
        result: { actual: "(1, 0)" },
      },
    ]);
  });

  test("a syntax error comes first, and hides no other bug's evidence", async () => {
    const bugs = await bugsOf(edited(ONE_BUG, "> 0:", "> 0"));
    expect(bugs.map(({ id, line, result }) => [id, line, result.verdict])).toEqual([
      [1, 4, "syntax"],
      [2, 2, "wrong"],
    ]);
  });

  test("a line that is missing from the end of a file with no last line end is a pure insertion", async () => {
    const kase = await admitted(row(edited(CORRECT, "\n    return divmod(total + bonus, count)\n", "")), sandbox);
    expect(kase.evidence.bugs).toMatchObject([{ line: 6, before: "", edits: [{ line: 6, column: 23, remove: "" }] }]);
    expect(applyFixes(kase, kase.buggy_code, [1])).toBe(CORRECT.trimEnd());
  });

  test("columns count code points", async () => {
    const correct_code = 'def f(n):\n    return len("😀") + n\n';
    const more = { correct_code, tests: [{ call: "f(2)", expected: "3" }] };
    const kase = await admitted(row(edited(correct_code, "+", "-"), more), sandbox);
    expect(kase.evidence).toMatchObject({ rewrite: false, bugs: [{ edits: [{ column: 20, remove: "-" }] }] });
    expect(applyFixes(kase, kase.buggy_code, [1])).toBe(correct_code);
  });

  test("a program that must mostly change is a rewrite, with no bugs claimed", async () => {
    const { evidence } = await admitted(row("def score(values, bonus):\n    return max(values)\n"), sandbox);
    expect(evidence).toMatchObject({ rewrite: true, bugs: [] });
  });

  test("a fix that leaves the student's loop with nothing to do is a rewrite", async () => {
    const buggy =
      "def f(xs):\n    out = []\n    for x in xs:\n        if x > 0:\n            out.append(x)\n    return out\n";
    const more = {
      correct_code: "def f(xs):\n    return sorted(xs)\n",
      tests: [{ call: "f([2, 1])", expected: "[1, 2]" }],
    };
    expect((await admitted(row(buggy, more), sandbox)).evidence.rewrite).toBe(true);
  });

  test("one bug among a hundred harmless differences is found in a bounded number of runs", async () => {
    const program = (sign, last) =>
      `def f():\n${Array.from({ length: 100 }, (_, i) => `    v${i} = ${i} ${sign} 0\n`).join("")}    return v7 + ${last}\n`;
    const before = sandbox.runs;
    const bugs = await bugsOf(program("-", 2), {
      correct_code: program("+", 1),
      tests: [{ call: "f()", expected: "8" }],
    });
    expect(bugs).toMatchObject([{ line: 102 }]);
    expect(sandbox.runs - before).toBeLessThan(70);
  });
});
