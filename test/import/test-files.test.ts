import { afterAll, expect, test } from "vitest";
import { admitTask } from "../../src/cases/admit.ts";
import { describeResult } from "../../src/cases/describe.ts";
import { createScreen } from "../../src/inputs/complete/screen.ts";
import { withExamples } from "../../src/inputs/complete/tests.ts";
import { caseFromRow } from "../../src/inputs/readers/case-rows.ts";
import { cellsOf } from "../../src/inputs/readers/cells.ts";
import { convertTestsTask, testFilesOf, withConverted } from "../../src/inputs/test-files.ts";
import { caseOf, countingSandbox } from "../cases/rig.ts";

const sandbox = await countingSandbox();
afterAll(() => sandbox.close());

async function convert(code: string, modules = []) {
  const input = testFilesOf([{ name: "test_a.py", code }], modules);
  const outcome = await convertTestsTask.run("", input, { sandbox: async () => sandbox });
  return outcome.value ?? outcome;
}

async function verdicts(tests: string, code: string, modules = []) {
  const converted = await convert(tests, modules);
  expect(converted.left_out).toEqual([]);
  const results = await sandbox.run({ ...converted, code, stepLimits: converted.tests.map(() => 100_000) });
  return results.map(({ verdict }) => verdict === "pass");
}

const calls = async (code: string) => (await convert(code)).tests.map((t) => `${t.kind} ${t.input} ${t.expected}`);

test("simple tests become calls, however the program is imported", async () => {
  const code = `
import pytest, solution as s
from solution import half as h
ROWS = [(2, 1), pytest.param(4, 2, id="four"), pytest.param(5, 9, marks=pytest.mark.xfail)]

@pytest.mark.parametrize("n, expected", ROWS)
def test_rows(n, expected):
    assert s.half(n) == expected

def test_named():
    """A docstring."""
    result = h(8)
    assert 4 == result

@pytest.mark.skip
def test_skipped():
    assert h(1) == 7

if __name__ == "__main__":
    pytest.main()
`;
  expect(await calls(code)).toEqual(["call half(2) 1", "call half(4) 2", "call half(8) 4"]);
});

test("a chain of conditions is split, and big integers stay whole", async () => {
  const big = "170141183460469231731687303715884105727";
  expect(await calls(`assert f(1)==2 and f(127)==${big}`)).toEqual(["call f(1) 2", `call f(127) ${big}`]);
});

test("HumanEval's check function is written out", async () => {
  const code = "METADATA = {}\ndef check(candidate):\n    assert True\n    assert candidate(1) == 2\ncheck(double)";
  expect(await calls(code)).toEqual(["call double(1) 2"]);
});

test("approx and raises pass a right program and fail a wrong one", async () => {
  const tests = `
import pytest
from pytest import approx
def test_scalar(): assert third(1) == approx(0.3333333)
def test_loose(): assert third(1) == pytest.approx(0.3, abs=0.05)
def test_list(): assert [third(1), third(2)] == approx([0.333, 0.667], rel=0.01)
def test_dict(): assert {"a": third(1)} == approx({"a": 1 / 3})
def test_raises():
    with pytest.raises(ValueError):
        third(-1)
def test_message():
    with pytest.raises(ValueError, match="neg") as info:
        third(-1)
    assert "ative" in str(info.value)
`;
  const right = "def third(n):\n    if n < 0: raise ValueError('negative')\n    return n / 3";
  expect(await verdicts(tests, right)).toEqual(Array(6).fill(true));
  expect(await verdicts(tests, "def third(n): return n // 3")).toEqual(Array(6).fill(false));
});

test("unittest classes and fixtures are read", async () => {
  const tests = `
import unittest
class Halves(unittest.TestCase):
    def setUp(self): self.n = 4
    def test_equal(self): self.assertEqual(half(self.n), 2)
    def test_close(self): self.assertAlmostEqual(half(1), 0.5, places=2)
    def test_raises(self): self.assertRaises(TypeError, half, None)
def test_fixture(six): assert half(six) == 3
`;
  const modules = [{ name: "conftest", code: "import pytest\n@pytest.fixture\ndef six():\n    return 6" }];
  expect(await verdicts(tests, "def half(n): return n / 2", modules)).toEqual([true, true, true, true]);
  expect(await verdicts(tests, "def half(n): return 0", modules)).toEqual([false, false, false, false]);
});

test("a test finds the file's objects as earlier tests left them", async () => {
  const tests = `
from node import Node
a = Node()
items = [1, 2]
def test_one():
    a.next = a
    assert loops(a)
def test_two(): assert loops(a)
assert items.pop() == 2
assert items.pop() == 1
`;
  const modules = [{ name: "node", code: "class Node:\n    next = None" }];
  expect(await verdicts(tests, "def loops(n): return n.next is n", modules)).toEqual([true, true, true, true]);
});

test("a parameter that the program changes is still one object", async () => {
  const tests = "@pytest.mark.parametrize('xs', [[2, 1]])\ndef test_it(xs):\n    order(xs)\n    assert xs == [1, 2]";
  expect(await verdicts(tests, "def order(xs): xs.sort()")).toEqual([true]);
});

test("approx reads as about a value", async () => {
  const { tests } = await convert("from pytest import approx\ndef test_a(): assert approx(1.5, abs=0.1) == half(3)");
  const [result] = await sandbox.run({ code: "def half(n): return n // 2", setup: "", tests, stepLimits: [1000] });
  expect(describeResult(tests[0], result)).toBe("`half(3)` returns `1`, but should return about `1.5`");
});

test("a unittest method stays a call only if it is that simple", async () => {
  const code = `import unittest
class A(unittest.TestCase):
    def test_plain(self): self.assertEqual(2, half(4))
    def test_is(self): self.assertIs(even(4), True)
class B(A):
    def setUp(self): reset()
`;
  expect((await convert(code)).tests.map(({ name, input }) => name ?? input)).toEqual([
    "half(4)",
    "test_a.py::A::test_is",
    "test_a.py::B::test_plain",
    "test_a.py::B::test_is",
  ]);
});

test("asserts build on each other, through an object or through the program's own state", async () => {
  const tests = "seen = {}\nassert count(seen, 'a') == 1\nassert count(seen, 'a') == 2\nassert seen == {'a': 2}";
  const count = "def count(seen, key):\n    seen[key] = seen.get(key, 0) + 1\n    return seen[key]";
  expect(await verdicts(tests, count)).toEqual([true, true, true]);
  const ticket = "n = 0\ndef ticket():\n    global n\n    n += 1\n    return n";
  expect(await verdicts("assert ticket() == 1\nassert ticket() == 2", ticket)).toEqual([true, true]);
});

test("tests under a main guard are found, with what they set up", async () => {
  const tests = `def main():
    xs = []
    xs.append(4)
    assert half(xs[0]) == 2
    print("ok")
if __name__ == "__main__":
    main()`;
  expect(await verdicts(tests, "def half(n): return n / 2")).toEqual([true]);
  expect(await verdicts(tests, "def half(n): return n")).toEqual([false]);
});

test("a solution's doctests are examples", async () => {
  const solution = 'def twice(n):\n    """Doubles.\n\n    >>> twice(3)\n    6\n    """\n    return 2 * n\n';
  const { tests } = await withExamples(caseOf({ problem: "Double it.", tests: [] }), solution, sandbox);
  expect(tests).toEqual([{ kind: "call", input: "twice(3)", expected: "6" }]);
});

test("a package's import and its prefix are kept", async () => {
  const { tests } = await convert("import numpy as np\nfrom stats import mean\nassert mean(np.ones(2)) == 1");
  expect(tests[0].input).toBe("import numpy as np\nassert mean(np.ones(2)) == 1");
});

async function admission(tests: string[], correct_code = "def sign(n): return 1") {
  const row = { buggy_code: "def sign(n): return 0", correct_code, tests };
  const { draft, testFiles } = caseFromRow(cellsOf(row), "");
  const context = { sandbox: async () => sandbox };
  const { value } = await convertTestsTask.run("", testFiles, context);
  return { ...value, ...(await admitTask.run("", { case: withConverted(draft, value) }, context)) };
}

test("tests that could never fail are run as they were meant, and most failing refuses the correct program", async () => {
  const tests = [
    "assert sign(5) == 1",
    "def test_low():\n    return sign(-1) == -1",
    "class T(unittest.TestCase):\n    def test_it(self): self.assertLess(sign(-2), 0)",
    "assert (sign(-3) == -1,\n  'below zero')",
    "print('fourth:', sign(-4) == -1)",
    "try:\n    assert sign(-5) == -1\nexcept AssertionError:\n    print('failed')",
    "print(sign(-6))",
  ];
  expect(await admission(tests)).toMatchObject({
    check: "correct-code-passes",
    reason: expect.stringContaining("2 more tests too"),
    left_out: [expect.stringMatching(/^test 7 was left out, since nothing in it can fail/)],
  });
  const { value } = await admission(tests, "def sign(n): return 1 if n > 0 else -1");
  expect([value.tests.length, value.evidence.set_aside]).toEqual([6, []]);
});

test("a test that needs pytest gets a remedy where there is none", async () => {
  const { reason } = await admission(["def test_out(capsys):\n    assert not capsys.readouterr().out"]);
  expect(reason).toMatch(/--packages pytest, which needs Docker/);
});

test("a fix is found by tests that only unittest can run", async () => {
  const code = "class T(unittest.TestCase):\n    def test_it(self): self.assertIs(adult(18), True)";
  const suite = withConverted({ setup: "", tests: [], evidence: { step_limits: [1000] } }, await convert(code));
  const variants = ["<", ">", ">="].map((sign) => `def adult(age): return age ${sign} 18`);
  expect(await createScreen(suite, [], sandbox).passing(variants)).toMatchObject([{ code: variants[2] }]);
});

test("a file that isn't Python is refused with its line", async () => {
  expect((await convert("assert f(1) == 1\nassert f(")).reason).toMatch(/^test_a.py, line 2, is not Python/);
});
