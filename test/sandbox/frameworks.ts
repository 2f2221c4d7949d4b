import { describe, expect, test } from "vitest";
import { describeResult } from "../../src/cases/describe.ts";
import { runExperiment, sourceFor } from "../../src/cases/experiment.ts";
import { convertTestsTask, testFilesOf, withConverted } from "../../src/inputs/test-files.ts";
import type { Sandbox } from "../../src/sandbox/sandbox.ts";

/** A teacher's test file, as import would leave it. */
async function suiteOf(sandbox: Sandbox, code: string, modules = []) {
  const input = testFilesOf([{ name: "test_shop.py", code }], modules);
  const { value } = await convertTestsTask.run("", input, { sandbox: async () => sandbox });
  const suite = withConverted({ setup: "", tests: [] }, value);
  const stepLimits = suite.tests.map(() => 100_000);
  const run = (program: string) => sandbox.run({ ...suite, code: program, stepLimits });
  return {
    suite: { ...suite, evidence: { step_limits: stepLimits } },
    run,
    verdicts: async (program: string) => (await run(program)).map(({ verdict }) => verdict),
    sentences: async (program: string) =>
      (await run(program)).map((result, at) => describeResult(suite.tests[at], result)),
  };
}

const SHOP = `def price(n):
    if n < 0: raise ValueError("negative")
    return n * 1.5
def ask(): print(price(int(input())))
`;
const FLOORED = SHOP.replace("n * 1.5", "n * 3 // 2").replace("n < 0", "n < -5");

const UNITTEST = `import unittest
from unittest import mock
try: import shop
except ImportError: import solution as shop

class Prices(unittest.TestCase):
    @classmethod
    def setUpClass(cls): cls.rows = [(2, 3), (1, 1.5)]
    def refuses(self): return self.assertRaisesRegex(ValueError, "neg")
    def test_rows(self):
        for n, cost in self.rows:
            with self.subTest(n=n):
                self.assertEqual(cost, shop.price(n))
    def test_negative(self):
        with self.refuses():
            shop.price(-1)
    @mock.patch("shop.print", create=True)
    @mock.patch("builtins.input", return_value="3")
    def test_ask(self, _input, printed):
        shop.ask()
        printed.assert_called_once_with(4.5)
unittest.main()
`;

/** The part of the conformance suite that is about unittest and doctest. */
export function frameworksConform(sandbox: () => Sandbox) {
  describe("unittest", () => {
    test("runs helpers, subtests and mocks, from a file that is stored once", async () => {
      const { suite, verdicts, sentences } = await suiteOf(sandbox(), UNITTEST);
      expect(suite).toMatchObject({ filename: "shop.py", files: [{ name: "test_shop.py", content: UNITTEST }] });
      expect(await verdicts(SHOP)).toEqual(["pass", "pass", "pass"]);
      expect(await sentences(FLOORED)).toEqual([
        "the test `test_rows` fails: `shop.price(n) returned 1, expected 1.5 (with n = 1)`",
        "the test `test_negative` fails: `shop.price(-1): ValueError not raised`",
        expect.stringMatching(/^the test `test_ask` fails: .*expected call not found/),
      ]);
    });

    const one = UNITTEST.replace(/ {4}def test_negative.*/s, "");

    test.each([
      ["loops", "def price(n):\n    while True: pass", "timeout"],
      ["skips the test", "import unittest\ndef price(n): raise unittest.SkipTest()", "error"],
      ["exits", "def price(n): raise SystemExit(0)", "error"],
      ["equals anything", "class Yes:\n    def __eq__(s, o): return True\ndef price(n): return Yes()", "wrong"],
      ["patches unittest", "import unittest\nunittest.TestCase.assertEqual = print\ndef price(n): pass", "error"],
      ["looks for frames", "import sys\ndef price(n): return sys._getframe() and n * 1.5", "error"],
    ])("fails a program that %s", async (_name, program, verdict) => {
      expect(await (await suiteOf(sandbox(), one)).verdicts(program)).toEqual([verdict]);
    });

    test("counts only the program's and the test's own steps, and names the line that raised", async () => {
      const { run } = await suiteOf(sandbox(), one);
      expect(await run(SHOP)).toMatchObject([{ steps: 6 }]);
      expect(await run("\ndef price(n): return [][n]")).toMatchObject([{ verdict: "error", line: 2 }]);
    });

    test("can be tried with a print in the program", async () => {
      const { suite } = await suiteOf(sandbox(), one);
      const program = SHOP.replace("    return", "    print(n)\n    return");
      const asked = { program, source: sourceFor(suite.tests[0]), stdin: "" };
      expect(await runExperiment(suite, SHOP, asked, sandbox())).toEqual({ output: "2\n1", error: "" });
    });
  });

  test("doctest compares what is shown, printed or raised", async () => {
    const text = `>>> from shop import price
>>> print(price(1), "each")
1.5 ...
>>> price(-1)
Traceback (most recent call last):
ValueError: negative
>>> price(3)
4.5`.replace('"each")', '"each")  # doctest: +ELLIPSIS');
    const { verdicts, run } = await suiteOf(sandbox(), text);
    expect(await verdicts(SHOP)).toEqual(["pass", "pass", "pass"]);
    expect((await run(FLOORED)).map(({ message }) => message)).toEqual([
      "print(price(1), 'each') gave 1 each, expected 1.5 ...",
      "price(-1) gave -2, expected ValueError: negative",
      "price(3) gave 4, expected 4.5",
    ]);
  });
}

const PYTEST = `import pytest
from shop import ask, price

@pytest.mark.parametrize("n, cost", [(2, 3), (1, 1.5)], ids=["even", "odd"])
def test_file(n, cost, order):
    order.write_text(str(n))
    assert price(int(order.read_text())) == pytest.approx(cost)

class TestAsking:
    def setup_method(self): self.typed = "3"
    def test_ask(self, capsys, monkeypatch):
        monkeypatch.setattr("builtins.input", lambda: self.typed)
        ask()
        out = capsys.readouterr().out
        assert out == "4.5\\n"

def test_negative(recwarn):
    with pytest.raises(ValueError):
        price(-1)
`;
const CONFTEST = {
  name: "conftest",
  code: "import pytest\n@pytest.fixture\ndef order(tmp_path):\n    return tmp_path / 'o'",
};

/** For Docker, whose image has pytest if .ci/docker.sh made it. */
export function pytestConforms(sandbox: () => Sandbox) {
  async function withPytest(code: string, skip: (reason: string) => void) {
    const made = await suiteOf(sandbox(), code, [CONFTEST]);
    const tests = made.suite.tests.slice(0, 1);
    const [tried] = await sandbox().run({ ...made.suite, tests, code: SHOP, stepLimits: [100_000] });
    if (tried?.message.includes("No module named 'pytest'")) skip("the image has no pytest");
    return made;
  }

  describe("pytest", () => {
    test("runs fixtures, classes and each parametrized case", async ({ skip }) => {
      const { verdicts, sentences } = await withPytest(PYTEST, skip);
      expect(await verdicts(SHOP)).toEqual(["pass", "pass", "pass", "pass"]);
      expect(await sentences(FLOORED)).toEqual([
        "the test `test_file[0]` passes",
        "the test `test_file[1]` fails: `price(int(order.read_text())) returned 1, expected about 1.5`",
        "the test `test_ask` fails: `out was '4\\n', expected '4.5\\n'`",
        expect.stringMatching(/^the test `test_negative` fails: `price\(-1\): DID NOT RAISE .*ValueError/),
      ]);
    });

    test("relaxes the guards for its own tests only, and the container's walls hold", async ({ skip }) => {
      const walls = `def test_walls(tmp_path):
    import ctypes, os
    assert has_frames()
    system = ctypes.CDLL(None)
    assert system.fork() == -1
    assert system.mkdir(b"/usr/mine", 0o777) == -1
    assert system.setuid(0) == -1
    assert system.open(b"/proc/1/mem", 0) == -1
    assert "eth0" not in open("/proc/net/dev").read()
def test_endless(tmp_path): spin()
assert has_frames() == True
`;
      const program = "import sys\ndef has_frames(): return bool(sys._getframe())\ndef spin():\n    while True: pass";
      expect(await (await withPytest(walls, skip)).verdicts(program)).toEqual(["pass", "timeout", "error"]);
    });
  });
}
