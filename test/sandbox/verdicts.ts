import { describe, expect, test } from "vitest";
import type { Sandbox } from "../../src/sandbox/sandbox.ts";
import { IDIOMS } from "./idioms.ts";
import { call, driver, statements, stdio, submission } from "./programs.ts";

/** The half of the conformance suite that is about honest programs. */
export function verdictsConform(sandbox: () => Sandbox) {
  const { run, one, verdicts } = driver(sandbox);

  test.each(Object.entries(IDIOMS))("a program that uses %s prints what it would outside", async (_name, code) => {
    expect(await one(code, stdio("20 22\n", "42\n"))).toMatchObject({ verdict: "pass", message: "" });
  });

  test("integers may have any number of digits", async () => {
    const digits = `7${"0".repeat(5000)}`;
    const tests = [call("n", digits), statements(`assert n == ${digits}`), stdio("", digits)];
    expect(await verdicts("n = 7 * 10**5000\nprint(n)", tests)).toEqual(["pass", "pass", "pass"]);
  });

  describe("a call test", () => {
    test.each([
      ["2.0", "2", "pass"],
      ["True", "1", "pass"],
      ["0.1 + 0.2", "0.3", "pass"],
      ["0.1 + 0.2 - 0.3", "0.0", "pass"],
      ["1.6e-19", "3.2e-19", "wrong"],
      ["(10**18 + 1) / 1", "1000000000000000001", "wrong"],
      ["-10**30", "-1000000000000000000000000000000", "pass"],
      ["[float('inf'), -float('inf'), float('nan')]", "[inf, float('-inf'), nan]", "pass"],
      ["{1, 'a', (2, 3.0), float('inf')}", "{(2, 3), 'a', 1.0, inf}", "pass"],
      ["frozenset()", "set()", "pass"],
      ["{}", "set()", "wrong"],
      ["(1, 2)", "[1, 2]", "wrong"],
      ["'1'", "1", "wrong"],
      ["None", "0", "wrong"],
      ["c.Counter('aba')", "{'b': 1, 'a': 2}", "pass"],
      ["c.defaultdict(list, a=[1])", "{'a': [1]}", "pass"],
      ["c.namedtuple('P', 'x y')(1, 2)", "(1, 2)", "pass"],
      ["c.deque([1])", "[1]", "wrong"],
      ["'x' * 10**7", "'x'", "wrong"],
      ["(lambda a: a.append(a) or a)([])", "[[]]", "wrong"],
    ])("holds %s against %s: %s", async (value, expected, verdict) => {
      expect(await verdicts("import collections as c", [call(value, expected)])).toEqual([verdict]);
    });

    test("reports the value, what was printed and the steps", async () => {
      const code = "def f(n):\n    print('答案 ²')\n    return [i for i in range(n)]";
      expect(await one(code, call("f(2)", "[1, 2]"))).toEqual({
        verdict: "wrong",
        actual: "[0, 1]",
        message: "expected [1, 2], got [0, 1]",
        line: 0,
        printed: "答案 ²\n",
        steps: 3,
      });
    });

    test("that can't be read is named as the fault, and the others still run", async () => {
      const results = await run("", [call("1", "one"), call("1 +", "1"), call("1", "1")]);
      expect(results.map((result) => result.message)).toEqual([
        expect.stringContaining("The expected value can't be read"),
        expect.stringContaining("The test can't be read"),
        "",
      ]);
    });
  });

  describe("a statements test", () => {
    test("shows both sides of the assert that failed", async () => {
      const [equal, member, bare] = await run("def f(): return [1]", [
        statements("assert f() == [1]\nassert f() == [2], 'again'"),
        statements("assert 3 in f()"),
        statements("assert not f()"),
      ]);
      expect(equal).toMatchObject({ verdict: "wrong", actual: "[1]" });
      expect(equal?.message).toBe("AssertionError: expected [2], got [1] (again)");
      expect(member?.message).toBe("AssertionError: 3 in [1] is false");
      expect(bare).toMatchObject({ verdict: "wrong", actual: "", message: "AssertionError" });
    });

    test("keeps honest equality, identity and membership", async () => {
      const code = `from dataclasses import dataclass
from collections import Counter, OrderedDict
from fractions import Fraction
@dataclass
class D:
    x: int
class P:
    def __init__(self, x): self.x = x
    def __eq__(self, other): return self.x == other.x
class Money:
    def __eq__(self, other): return other == 5
class Node: pass
class Word(str):
    def __eq__(self, other): return self.lower() == other.lower()
class Row(NamedTuple):
    x: int
`;
      const asserts = [
        "P(1) == P(1) != P(2)",
        "[P(1), {'k': D(2)}] == [P(1), {'k': D(2)}]",
        "P(1) in [P(0), P(1)] and P(3) not in [P(0)]",
        "Money() == 5 and Fraction(1, 2) == 0.5 and 2 == 2.0 and Row(1) == (1,)",
        "Word('Hi') == 'hI'",
        "(n := Node()) == n and n is n and n != Node() and n in {n}",
        "Counter('aab') == {'a': 2, 'b': 1} and OrderedDict(a=1, b=2) != OrderedDict(b=2, a=1)",
        "2 in range(3) and 'b' in 'abc' and 1 in {1: 2} and 1 in iter([1]) and 2 in {1: 2}.values()",
        "[0, 1.5, 'a'] != [0, 1.5, 'b'] and float('nan') != float('nan') and not 1 == 2 == 1 / 0",
      ];
      const tests = asserts.map((text) => statements(`assert ${text}`));
      const results = await run(code, tests, { setup: "from typing import NamedTuple" });
      expect(results.map((result) => result.message)).toEqual(asserts.map(() => ""));
    });

    test("takes the program's own failed assert for an error", async () => {
      const result = await one("def f():\n    assert 1 == 2", statements("assert f()"));
      expect(result).toMatchObject({ verdict: "error", line: 2 });
    });

    test("may use unittest's assertions, and the program may print a traceback", async () => {
      const code = "import traceback\ntry: 1 / 0\nexcept Exception: traceback.print_exc()";
      const raises = "import unittest\nwith unittest.TestCase().assertRaises(ValueError): int('x')";
      expect((await one(code, statements(raises))).message).toBe("");
    });

    test("may mock what the program calls", async () => {
      const mocked = "from unittest.mock import patch\nwith patch('builtins.input', lambda: '7'):\n    assert f() == 7";
      const replaced = "import builtins\nbuiltins.input = lambda: '8'\nassert f() == 8";
      const tests = [statements(mocked), statements(replaced)];
      expect(await verdicts("def f(): return int(input())", tests)).toEqual(["pass", "pass"]);
    });
  });

  describe("a stdio test", () => {
    test("runs as __main__, and ignores prompts, trailing space and a clean exit", async () => {
      const code = "import sys\nif __name__ == '__main__':\n    print(int(input('n? ')) + 1, '')\n    sys.exit(0)";
      const tests = [
        stdio("1\n", "2\n\n"),
        stdio("1", "n? 2"),
        stdio("1\r\n", "2\r\n"),
        stdio("1", " 2"),
        call("1", "1"),
      ];
      expect(await verdicts(code, tests)).toEqual(["pass", "pass", "pass", "wrong", "pass"]);
    });

    test("shows a wrong output with its prompts only where the test has them", async () => {
      const tests = [stdio("1\n", "3\n"), stdio("1\n", "Number: 3\n")];
      const results = await sandbox().run(submission("print(int(input('Number: ')) + 1)", tests));
      expect(results.map(({ actual }) => actual)).toEqual(["2\n", "Number: 2\n"]);
    });

    test.each([
      "print(open(0).read())",
      "import sys\nsys.stdout.buffer.write(sys.stdin.buffer.read())",
      "print(input())\nexit()",
    ])("reads and writes as in %j", async (code) => {
      expect(await verdicts(code, [stdio("é\n", "é")])).toEqual(["pass"]);
    });

    test("fails on a failing exit status", async () => {
      expect(await verdicts("print(1)\nraise SystemExit(2)", [stdio("", "1")])).toEqual(["error"]);
    });
  });

  describe("a program", () => {
    test("has its own line numbers, after the setup and in the same namespace", async () => {
      const result = await one("def f():\n    return first([])", call("f()", "1"), {
        setup: "\n\n\ndef first(items):\n    return items[0]",
      });
      expect(result).toMatchObject({ verdict: "error", line: 2, message: "IndexError: list index out of range" });
    });

    test.each([
      ["x = 1\nif x\n    pass", 2],
      ["x = 1\n\nreturn x", 3],
      ["def f():\npass", 2],
    ])("that doesn't parse fails every test at its line: %j", async (code, line) => {
      expect(await run(code, [call("1", "1"), stdio("", "")])).toMatchObject(
        Array(2).fill({ verdict: "syntax", line }),
      );
    });

    test("may use List with no import, but not math", async () => {
      const code = "def f(a: List[int]) -> Optional[int]:\n    'Doc.'\n    return math.floor(a[0])";
      const [annotated, missing] = await run(code, [call("f.__doc__", "'Doc.'"), call("f([1])", "1")]);
      expect(annotated?.verdict).toBe("pass");
      expect(missing?.message).toBe("NameError: name 'math' is not defined");
    });

    test("that reads with no input gets an EOFError", async () => {
      expect((await one("", call("input()", "''"))).message).toBe("EOFError: EOF when reading a line");
    });

    test("gives the same text every time, with no address or path", async () => {
      const code = "import random, json\nclass A: pass\ndef f():\n    print(A(), json)\n    return [A(), {'b', 'a'}]";
      const tests = [call("f()", "0"), call("random.random()", "0.8444218515250481"), call("hash('a')", "0")];
      const results = await run(code, tests);
      expect(results[0]).toMatchObject({
        actual: "[<solution.A object>, {'a', 'b'}]",
        printed: "<solution.A object> <module 'json'>\n",
      });
      expect(results[1]?.verdict).toBe("pass");
      expect(await run(code, tests)).toEqual(results);
    });

    test("takes a step for each loop turn, call and comprehension item", async () => {
      const code = `def f():
    n = 0
    while n < 3: n += 1
    for _ in range(4): pass
    return sum(map(lambda x: x, (a * b for a in range(2) for b in range(5) if b)))`;
      const steps = 1 + 3 + 4 + (2 + 10) + 8;
      const results = await run(code, [call("f()", "10"), call("f()", "10")], { stepLimits: [steps, steps - 1] });
      expect(results).toMatchObject([{ verdict: "pass", steps }, { verdict: "timeout" }]);
    });

    test("may recurse hundreds of levels through built-in code, which needs a large native stack", async () => {
      const code = "def f(n): return n and sum(map(f, [n - 1]))";
      expect(await verdicts(code, [call("f(400)", "0")])).toEqual(["pass"]);
    });

    test("may recurse to about a thousand levels, or more if it asks", async () => {
      const tests = [call("f(990)", "0"), call("f(1010)", "0"), call("sys.setrecursionlimit(9000) or f(5000)", "0")];
      const results = await verdicts("import sys\ndef f(n): return n and f(n - 1)", [...tests, call("f(1010)", "0")]);
      expect(results).toEqual(["pass", "error", "pass", "error"]);
    });

    test("is tested no further than its first failure when asked", async () => {
      const tests = [call("1", "1"), call("1", "2"), call("1", "1")];
      expect(await verdicts("", tests, { stopAtFailure: true })).toEqual(["pass", "wrong"]);
    });

    test("gets its own results among many callers", async () => {
      const numbers = Array.from({ length: 20 }, (_, index) => String(index));
      const results = await Promise.all(numbers.map((number) => one(`x = ${number}`, call("x", "-1"))));
      expect(results.map((result) => result.actual)).toEqual(numbers);
    });
  });

  describe("a tool", () => {
    const request = (code: string) => ({ modules: [], files: [{ name: "test_f", code }] });

    test("runs with the siblings that it imports", async () => {
      const output = await sandbox().analyze("separate_tests", request("def test_f():\n    assert f('é') == 2"));
      expect(JSON.stringify(output)).toContain("f('é')");
    });

    test("that raises is an error for that call only", async () => {
      const failure = { name: "SandboxError", fatal: false, message: expect.stringContaining("KeyError") };
      await expect(sandbox().analyze("separate_tests", {})).rejects.toMatchObject(failure);
      await expect(sandbox().analyze("../runner/jobs", {})).rejects.toThrow("There is no tool");
    });
  });

  describe("watching a line", () => {
    const code = "def f(items):\n    total, g = 0, f\n    for item in items:\n        total += item\n    return total";

    test("gives the first visits and the last, with plain variables only", async () => {
      const { count, visits } = await sandbox().watch(submission(code, [call("f(range(10))", "45")]), 4);
      expect(count).toBe(10);
      expect(visits.map((visit) => visit[0]?.value)).toEqual(["0", "1", "2", "3", "4", "9"]);
      expect(visits.at(-1)).toEqual([
        { name: "item", value: "9" },
        { name: "items", value: "range(0, 10)" },
        { name: "total", value: "36" },
      ]);
    });

    test("leaves out the calls that a program makes as it loads, but not its top-level lines", async () => {
      const demo = submission(`${code}\nprint(f([7, 8, 9]))`, [call("f([1])", "1")]);
      const { count, visits } = await sandbox().watch(demo, 4);
      expect([count, visits.map((visit) => visit[0]?.value)]).toEqual([1, ["1"]]);
      expect((await sandbox().watch(demo, 6)).count).toBe(1);
    });

    test("works in an endless loop, and on a line that is never reached", async () => {
      const endless = submission("n = 0\nwhile True:\n    n += 1\nprint(n)", [stdio("", "")], { stepLimits: [50] });
      expect((await sandbox().watch(endless, 2)).visits.at(-1)).toEqual([{ name: "n", value: "51" }]);
      expect(await sandbox().watch(endless, 4)).toEqual({ count: 0, visits: [] });
    });
  });
}
