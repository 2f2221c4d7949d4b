import { afterAll, expect, test } from "vitest";
import { convertTestsTask, testFilesOf } from "../../src/inputs/test-files.ts";
import { countingSandbox } from "../cases/rig.ts";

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

test("a test that needs pytest itself is named and left out", async () => {
  expect(await convert("def test_out(capsys):\n    assert capsys.readouterr()\nassert f(1) == 1")).toMatchObject({
    tests: [{ input: "f(1)" }],
    left_out: ["test_a.py: test_out was left out, since it needs the fixture `capsys`."],
  });
});

test("a file that isn't Python is refused with its line", async () => {
  expect((await convert("assert f(1) == 1\nassert f(")).reason).toMatch(/^test_a.py, line 2, is not Python/);
});
