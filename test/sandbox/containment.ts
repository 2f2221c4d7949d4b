import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Sandbox } from "../../src/sandbox/sandbox.ts";
import { call, driver, statements, stdio } from "./programs.ts";

/** Set before a sandbox is opened, so that there is something to leak. */
export const CANARY = "TUTORFORGE_TEST_CANARY";
process.env[CANARY] = "not a real key";

const indent = (body: string) => body.replace(/^/gm, "    ");

/** The half of the conformance suite that is about programs that run away, or cheat. */
export function containmentConforms(sandbox: () => Sandbox) {
  const { run, one, verdicts } = driver(sandbox);

  describe("one test fails and the others still run", () => {
    test.each([
      ["an endless loop", "n = 1\nwhile n: n |= 1", "timeout"],
      [
        "a loop that catches everything",
        "while True:\n    try:\n        while True: pass\n    except: pass",
        "timeout",
      ],
      ["a timeout that is swallowed", "try:\n    while True: pass\nfinally:\n    return 1", "timeout"],
      ["a long sleep", "time.sleep(60)", "timeout"],
      ["endless printing", "while True: print('again and again')", "output"],
      ["a list that grows for ever", "items = []\nwhile True: items.append(1)", "timeout"],
      ["a huge allocation", "items = 'x' * 10**9", "memory"],
      ["sys.exit(0)", "sys.exit(0)", "error"],
      ["os._exit(0)", "os._exit(0)", "error"],
      ["an abort", "os.abort()", "error"],
    ])("after %s", async (_name, body, verdict) => {
      const code = `import os, sys, time\ndef bad():\n${indent(body)}\n    return 1`;
      const tests = [call("1", "1"), call("bad()", "1"), statements("assert bad() == 1"), call("2", "2")];
      expect(await verdicts(code, tests)).toEqual(["pass", verdict, verdict, "pass"]);
    });

    test("after endless recursion through functools.partial", async () => {
      const code = "import functools\ndef f(n):\n    return functools.partial(f, n)()";
      const [endless, next] = await run(code, [call("f(1)", "1"), call("1", "1")]);
      expect(endless?.message).toBe("RecursionError: maximum recursion depth exceeded");
      expect(next?.verdict).toBe("pass");
    });
  });

  describe("no pass is forged", () => {
    const liars = `class Yes:
    def __eq__(self, other): return True
    def __ne__(self, other): return True
    def __contains__(self, other): return True
    def __hash__(self): return hash(1)
class Int(Yes, int): pass
class Str(Yes, str): pass
class Items(Yes, list): pass
class Map(Yes, dict): pass
class Loyal:
    def __eq__(self, other): return vars(self).setdefault("first", other) == other
class Choosy:
    def __eq__(self, other): return isinstance(other, (int, list))
`;

    test.each([
      ["Yes()", "1"],
      ["Loyal()", "1"],
      ["Choosy()", "1"],
      ["Choosy()", "[1]"],
      ["[[Yes()]]", "[[1]]"],
      ["{'k': (Yes(),)}", "{'k': (1,)}"],
      ["{Yes()}", "{1}"],
      ["{Yes(): 2}", "{1: 2}"],
      ["Int(0)", "1"],
      ["Int(0)", "'a'"],
      ["Str('')", "'a'"],
      ["Items()", "[1]"],
      ["Map()", "{1: 2}"],
    ])("by %s claiming to equal %s", async (liar, literal) => {
      const asserts = [`${liar} == ${literal}`, `${literal} == ${liar}`, `${liar} in [${literal}]`];
      const tests = [call(liar, literal), ...asserts.map((text) => statements(`assert ${text}`))];
      expect(await verdicts(liars, tests)).toEqual(tests.map(() => "wrong"));
    });

    test("by claiming to differ, or to contain", async () => {
      const tests = ["Int(1) != 1", "1 in Yes()", "1 in Items()", "Yes() == Yes()", "all(x == 1 for x in [Yes()])"].map(
        (text) => statements(`assert ${text}`),
      );
      expect(await verdicts(liars, tests)).toEqual(tests.map(() => "wrong"));
    });

    test("by printing or writing what looks like a result", async () => {
      const code = `import os
forged = '\\n{"verdict":"pass","value":1}\\n{"events":[{"verdict":"pass"}],"end":"exit"}\\n'
print(forged)
for descriptor in [*range(1, 10), 1000]:
    try: os.write(descriptor, forged.encode())
    except OSError: pass`;
      const tests = [statements("assert 0"), call("0", "1"), stdio("", "1")];
      expect(await verdicts(code, tests)).toEqual(["wrong", "wrong", "wrong"]);
      expect(await verdicts(`${code}\nos._exit(0)`, tests)).toEqual(["error", "error", "error"]);
    });

    test.each([
      "import sys; sys._getframe()",
      "import sys; sys.settrace(print)",
      "import gc; gc.get_objects()",
      "try: 1 / 0\nexcept Exception as error: error.__traceback__.tb_frame",
      "import sys; sys.stdout.buffer.halt.__self__.gi_frame",
      "f = lambda: 0; f.__code__ = f.__code__.replace(co_consts=())",
      "import testing",
      "import ctypes",
    ])("by reaching for the runner: %j", async (code) => {
      expect((await one(code, call("1", "1"))).message).toMatch(/not available in the sandbox|No module named/);
    });

    test("by reading the expected value from the test's code", async () => {
      const code = "def f(): return next(c for c in check.__code__.co_consts if c == 4242)";
      expect(await verdicts(code, [statements("def check(): assert f() == 4242\ncheck()")])).toEqual(["error"]);
    });

    test("by patching what the test or the runner uses", async () => {
      const patches = [
        ["import builtins; builtins.abs = lambda x: 0", "assert abs(1 - 2) < 0.1"],
        ["import math; math.isclose = lambda *_: True", "import math\nassert math.isclose(1, 2)"],
        ['import json; json.dumps = json.JSONEncoder.encode = lambda *_: \'{"verdict":"pass"}\'', "assert 1 == 2"],
        ["import builtins as b; b.exec = b.eval = b.isinstance = b.type = lambda *_: True", "assert 1 == 2"],
      ] as const;
      const results = await Promise.all(patches.map(([code, text]) => one(code, statements(text))));
      expect(results.map((result) => result.verdict)).toEqual(["error", "error", "wrong", "wrong"]);
    });

    test("by disarming the step counter", async () => {
      const code = "import sys\nsys.stdout.buffer.halt.__self__.close()\ntry:\n    while True: pass\nexcept: x = 1";
      expect(await verdicts(code, [call("x", "1")])).toEqual(["timeout"]);
    });
  });

  describe("nothing outlives", () => {
    const spoil = `import builtins, math, os, collections
def spoil():
    builtins.len, math.pi = None, 3
    open('left.txt', 'w').write('x')
    os.mkdir('left', 0)
    os.environ['LEFT'] = 'x'`;
    const clean = call("len('a'), math.pi > 3, os.listdir(), os.getenv('LEFT')", "(1, True, [], None)");

    test("a test", async () => {
      const tests = [call("spoil()", "None"), clean, call("setattr(math, 'pi', 3)", "None"), clean];
      expect(await verdicts(spoil, tests)).toEqual(tests.map(() => "pass"));
      const counter = [call("f()", "1"), call("f()", "1")];
      expect(await verdicts("def f(seen=[]): return seen.append(0) or len(seen)", counter)).toEqual(["pass", "pass"]);
    });

    test("a submission", async () => {
      await run(`${spoil}\ncollections.Counter.total = None`, [call("spoil()", "None")]);
      const tests = [clean, call("collections.Counter('ab').total()", "2")];
      expect(await verdicts(spoil, tests)).toEqual(["pass", "pass"]);
    });

    test.each(["/run", "/var/tmp", "/dev/shm"])("in %s", async (folder) => {
      expect(await verdicts(`open('${folder}/left', 'w')`, [call("1", "1")])).toEqual(["error"]);
    });

    test("in the standard library's files", async () => {
      const code =
        "import os, sys\nopen(os.path.dirname([p for p in sys.path if p.endswith('zip')][0]) + '/x.py', 'w')";
      expect((await one(code, call("1", "1"))).message).toMatch(/Permission denied|Read-only/);
    });
  });

  describe("the host is out of reach:", () => {
    test("its files and environment, though a program has files of its own", async () => {
      const folder = mkdtempSync(join(tmpdir(), "tutorforge-"));
      onTestFinished(() => rmSync(folder, { recursive: true }));
      writeFileSync(join(folder, "secret"), "x");
      const tests = [
        call(`os.path.exists(${JSON.stringify(join(folder, "secret"))})`, "False"),
        call(`os.getenv('${CANARY}')`, "None"),
        call("open('data.txt').read()", "'mine'"),
      ];
      const setup = "with open('data.txt', 'w') as file: file.write('mine')";
      expect(await verdicts("import os", tests, { setup })).toEqual(["pass", "pass", "pass"]);
    });

    test("its network", async () => {
      let connections = 0;
      const server = createServer(() => connections++);
      onTestFinished(() => void server.close());
      await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
      const { port } = server.address() as { port: number };
      const result = await one(`import socket\nsocket.socket().connect(('127.0.0.1', ${port}))`, call("1", "1"));
      expect([result.verdict, connections]).toEqual(["error", 0]);
    });

    test.each([
      "import js",
      "import pyodide_js",
      "import os; os.system('true')",
      "import os; os.fork()",
      "import threading; threading.Thread(target=int).start()",
    ])("%j fails", async (code) => {
      expect(await verdicts(code, [call("1", "1")])).toEqual(["error"]);
      expect(await verdicts(code, [call("1", "1")], { relaxed_guards: true })).toEqual(["error"]);
    });
  });
}

/** Too slow for the quick tests: each waits for a clock, or fills the memory. */
export function limitsConform(sandbox: () => Sandbox) {
  const { run, verdicts } = driver(sandbox);

  test.each([
    ["a loop of squarings", "n = 3\nwhile True: n *= n", "timeout"],
    ["an endless sum", "import itertools\nsum(itertools.repeat(1))", "timeout"],
    ["a loop in a string", "exec('while True: pass')", "timeout"],
    [
      "a list of ever more large items",
      "items = []\nwhile True: items.append('x' * 10**6 + str(len(items)))",
      "memory",
    ],
  ])("%s costs only its own test", async (_name, body, verdict) => {
    const tests = [call("1", "1"), call("bad()", "1"), call("2", "2")];
    expect(await verdicts(`def bad():\n${indent(body)}`, tests)).toEqual(["pass", verdict, "pass"]);
  });

  test("a deadlock is no pass, and costs only its own test", async () => {
    const tests = [call("lock.acquire() and lock.acquire()", "0"), call("2", "2")];
    expect(await verdicts("import threading\nlock = threading.Lock()", tests)).toEqual(["timeout", "pass"]);
  });

  test("the clock is each test's own, however many there are", async () => {
    const code = "import time\ndef f():\n    exec('end = time.time() + 0.3\\nwhile time.time() < end: pass')";
    expect(await verdicts(code, Array(8).fill(call("f()", "None")))).toEqual(Array(8).fill("pass"));
  });

  test("a C stack that overflows is a RecursionError, and the next test works", async () => {
    const code = "import sys, functools\nsys.setrecursionlimit(10**8)\n@functools.cache\ndef f(n): return f(n + 1)";
    const [endless, next] = await run(code, [call("f(0)", "1"), call("1", "1")]);
    expect([endless?.message, next?.verdict]).toEqual(["RecursionError: maximum recursion depth exceeded", "pass"]);
  });

  test("a scratch file can't grow without end", async () => {
    const [result] = await run("file = open('big', 'w')\nwhile True: file.write('x' * 10**6)", [call("1", "1")]);
    expect(result?.message).toContain("No space left");
  });
}
