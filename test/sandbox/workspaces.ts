import { describe, expect, test } from "vitest";
import type { Sandbox } from "../../src/sandbox/sandbox.ts";
import { call, driver, statements, stdio } from "./programs.ts";

const filesOf = (files: Record<string, string>) => Object.entries(files).map(([name, content]) => ({ name, content }));

/** The part of the conformance suite that is about programs of several files. */
export function workspacesConform(sandbox: () => Sandbox) {
  const { one, verdicts } = driver(sandbox);

  describe("a case's files", () => {
    test("are fresh for every test, and gone for the next submission", async () => {
      const files = filesOf({ "data/marks.csv": "é,1\n", "tally.py": "seen = []" });
      const code = `import tally
def take():
    tally.seen.append(1)
    text = open('data/marks.csv').read()
    open('data/marks.csv', 'w').close()
    return text, len(tally.seen)`;
      const take = call("take()", "('é,1\\n', 1)");
      expect(await verdicts(code, [take, take], { files })).toEqual(["pass", "pass"]);
      expect((await one(code, take)).message).toBe("ModuleNotFoundError: No module named 'tally'");
    });

    test("a test imports a fresh program by its name", async () => {
      const check = statements("from stats import seen\nseen.append(__name__)\nassert seen == ['stats']");
      expect(await verdicts("seen = []", [check, check], { filename: "stats.py" })).toEqual(["pass", "pass"]);
    });

    test("the program may be part of a package, and its lines are the ones reported", async () => {
      const files = filesOf({ "shop/__init__.py": "from .cart import total", "shop/tax.py": "RATE = 0" });
      const code = "from .tax import RATE\ndef total():\n    return 1 / RATE";
      const result = await one(code, statements("import shop\nshop.total()"), { files, filename: "shop/cart.py" });
      expect(result).toMatchObject({ verdict: "error", line: 3 });
    });

    test("a stdio test runs the main file, which imports the program", async () => {
      const files = filesOf({ "app.py": "import area\nif __name__ == '__main__': print(area.square(int(input())))" });
      const code = "def square(n): return n * n\nif __name__ == '__main__': print('demo')";
      const more = { files, filename: "area.py", main: "app.py" };
      expect(await verdicts(code, [stdio("3", "9"), call("square(4)", "16")], more)).toEqual(["pass", "pass"]);
    });

    test.each([
      [{ files: filesOf({ data: "", "data/a.csv": "" }) }, "data is both a file and a folder"],
      [{ files: filesOf({ "a.csv": "x".repeat(9 << 20) }) }, "over 8 MB"],
      [{ main: "app.py" }, '"main" is app.py'],
    ])("are refused where they can't be laid out (%#)", async (more, why) => {
      expect((await one("", stdio("", ""), more)).message).toContain(why);
    });

    test("a helper's steps are counted, and it comes before the standard library", async () => {
      await one("import queue", call("1", "1"));
      const files = filesOf({ "queue.py": "def spin():\n    while True: pass" });
      expect((await one("import queue", call("queue.spin()", "1"), { files })).message).toContain("100,000 steps");
    });
  });

  test("frames are there only where the guards are relaxed", async () => {
    const frame = [call("sys._getframe().f_lineno", "1")];
    expect(await verdicts("import sys", frame, { relaxed_guards: true })).toEqual(["pass"]);
    expect(await verdicts("import sys", frame)).toEqual(["error"]);
  });
}
