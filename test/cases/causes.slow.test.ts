import { afterAll, expect, test } from "vitest";
import { admitTask } from "../../src/cases/admit.ts";
import { causeKey } from "../../src/cases/causes.ts";
import { createScreen } from "../../src/inputs/complete/screen.ts";
import { withExamples } from "../../src/inputs/complete/tests.ts";
import { visibleCase } from "../../src/tutoring/case-text.ts";
import { sharedSandbox } from "../shared-sandbox.ts";
import { caseOf } from "./rig.ts";

const sandbox = await sharedSandbox();
afterAll(() => sandbox.close());

const [RIGHT, WRONG] = ["def f(n): return n + 1\n", "def f(n): return n\n"];
const TESTS = [{ call: "f(6 * 10**9)", expected: "6000000001" }];
const CLAMPED = "import sys\ndef f(n): return min(sys.maxsize, n + 1)\n";

function admit(fields) {
  const kase = caseOf({ correct_code: RIGHT, buggy_code: WRONG, tests: TESTS, ...fields });
  return admitTask.run("case", { case: kase }, { sandbox: async () => sandbox } as never);
}

test.each([
  [`import sklearn.tree\n${RIGHT}`, "has-packages", "--packages scikit-learn"],
  [`import gradebook\n${RIGHT}`, "has-modules", "Put gradebook.py beside the solution"],
  [`open('data/a.csv')\n${RIGHT}`, "has-files", "Put data/a.csv beside the solution"],
  ["def f(n): return successor(n)", "has-names", "Define or import successor"],
  ["#include <stdio.h>\nint f(int n) { return n + 1; }\n", "is-python", "Only Python is supported."],
  [CLAMPED, "needs-docker", "--sandbox docker"],
])("the correct program %j is refused for its real cause", async (correct_code, check, remedy) => {
  expect(await admit({ correct_code })).toMatchObject({ check, reason: expect.stringContaining(remedy) });
});

test.each([
  [CLAMPED, "needs-docker"],
  ["def f(n): return len(range(n + 1))", "needs-docker"],
  [`import numpy\n${RIGHT}`, "has-packages"],
  [`import threading\nthreading.Thread(target=int).start()\n${RIGHT}`, "runs-in-sandbox"],
  ["function f(n) {\n  return n + 1;\n}\n", "is-python"],
])("the student's program %j is not tutored as buggy", async (buggy_code, check) => {
  expect(await admit({ buggy_code })).toMatchObject({ status: "rejected", check });
});

test.each([
  `import maths\n${RIGHT}`,
  "import sys\ndef f(n): return min(sys.maxsize, n - 1)",
  "def f(n):\n  var m = n + 1;",
])("%j has a bug on any Python", async (buggy_code) => {
  expect((await admit({ buggy_code })).status).toBe("accepted");
});

test("two missing modules are two causes, and one is one", async () => {
  const codes = ["import a", "import b", "import a\nb = 1"];
  const refusals = await Promise.all(codes.map((correct_code) => admit({ correct_code })));
  expect(new Set(refusals.map((refusal) => causeKey({ ...refusal, stage: "evidence" }))).size).toBe(2);
});

test("the guards are relaxed for the correct program's needs, and not for the student's", async () => {
  const framed = (code: string): string => `import sys\nsys._getframe()\n${code}`;
  expect((await admit({ correct_code: framed(RIGHT) })).value.relaxed_guards).toBe(true);
  expect((await admit({ buggy_code: framed(WRONG) })).check).toBe("runs-in-sandbox");
  expect((await admit({})).value).not.toHaveProperty("relaxed_guards");
});

test("a program for an online judge gets the judge's imports", async () => {
  const program = (name: string): string => `class Solution:\n    def f(self, a, b):\n        return ${name}(a, b)\n`;
  const fields = { correct_code: program("gcd"), buggy_code: program("lcm") };
  const { value } = await admit({ ...fields, tests: [{ call: "Solution().f(4, 6)", expected: "2" }] });
  expect(value.evidence.failure.results[0].actual).toBe("12");
  const stated = caseOf({ ...fields, problem: "Input: a = 4, b = 6\nOutput: 2", tests: [] });
  expect((await withExamples(stated, fields.correct_code, sandbox)).tests).toHaveLength(1);
});

test("a prompt shows the start of each file, and names those that don't fit", async () => {
  const files = Array.from({ length: 60 }, (_, index) => ({ name: `${index}.csv`, content: "ann,12\n".repeat(500) }));
  const { tests } = visibleCase((await admit({ files, filename: "marks.py" })).value);
  expect(tests).toMatch(/^The program is the file marks\.py.*\nThe file 0\.csv:\n```\n(ann,12\n){10}… 490 more lines/);
  expect(tests).toMatch(/Files not shown: .*59\.csv\./);
});

test("the search for a fix sees the case's files, and its helpers see each variant", async () => {
  const files = [
    { name: "till.py", content: "from tax import gross\ndef bill(): return gross(int(open('net.txt').read()))" },
    { name: "net.txt", content: "10" },
  ];
  const kase = caseOf({ files, filename: "tax.py", tests: ["import till\nassert till.bill() == 12"] });
  const variants = [1, 2, 3].map((tax) => `def gross(net):\n    return net + ${tax}\n`);
  const screen = createScreen({ ...kase, evidence: { step_limits: [1000] } }, [], sandbox);
  expect((await screen.passing(variants)).map(({ code }) => code)).toEqual([variants[1]]);
});
