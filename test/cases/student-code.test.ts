import { afterAll, describe, expect, test } from "vitest";
import { assess } from "../../src/cases/assess.ts";
import { applyFixes } from "../../src/cases/fixes.ts";
import { findLeaks } from "../../src/cases/leak.ts";
import { MAX_RUNS } from "../../src/cases/leak-trials.ts";
import { findSpecialCasing } from "../../src/cases/special-casing.ts";
import { wrongAttempt } from "../../src/cases/wrong-attempt.ts";
import { admitted, caseOf, countingSandbox, edited, starter } from "./rig.ts";

const sandbox = await countingSandbox();
afterAll(() => sandbox.close());

const warmest = await starter("warmest-day", sandbox);
const runs = await starter("run-length", sandbox);
const multiples = await starter("sum-multiples", sandbox);
const prime = await starter("is-prime", sandbox);

describe("applying fixes", () => {
  test("fixes apply in any order, and one that is there already changes nothing", () => {
    const third = applyFixes(runs, runs.buggy_code, [3]);
    expect(applyFixes(runs, third, [3])).toBe(third);
    expect(applyFixes(runs, applyFixes(runs, third, [1]), [1, 2, 3])).toBe(runs.correct_code);
  });

  test.each([
    ["comments and blank lines", (code) => `# mine\n\n${code.replace("count = 1\n", "count = 1  # again \n\n")}`],
    ["trailing spaces", (code) => code.replace("):\n", "):  \n")],
    ["two-space indentation", (code) => code.replaceAll("    ", "  ")],
    ["tabs", (code) => code.replaceAll("    ", "\t")],
    ["a renamed variable", (code) => code.replaceAll("count", "n")],
    ["a change elsewhere", (code) => code.replace('text == ""', "not text")],
    ["a print", (code) => code.replace("    return result", "    print(result)\n    return result")],
  ])("the student keeps %s", (_, restyle) => {
    expect(applyFixes(runs, restyle(runs.buggy_code), [1, 2, 3])).toBe(restyle(runs.correct_code));
  });

  test("a fix no longer applies where the student has tried something else, but the others do", () => {
    const tried = edited(runs.buggy_code, "+= text[i]", "+= text[i + 1]");
    expect(applyFixes(runs, tried, [2])).toBeNull();
    expect(applyFixes(runs, tried, [1, 3])).toBe(edited(runs.correct_code, "+= text[i - 1]", "+= text[i + 1]"));
    expect(
      applyFixes(runs, edited(runs.buggy_code, "    return result", "    result += text[0]\n    return result"), [3]),
    ).toBeNull();
    expect(applyFixes(runs, "", [1])).toBeNull();
  });
});

describe("assessing", () => {
  test.each([
    ["nothing changed", [], ["present", "present"]],
    ["the reference's fix", ["highest = 0", "highest = temps[0]"], ["repaired", "present"]],
    ["another fix on the same line", ["highest = 0", "highest = min(temps)"], ["repaired", "present"]],
    ["another fix on other lines", ["best = 0", "best = 1", "best = i", "best = i + 1"], ["present", "repaired"]],
    ["a wrong attempt", ["highest = 0", "highest = 1"], ["present", "present"]],
    [
      "a repair beside a wrong attempt",
      ["highest = 0", "highest = 1", "return best", "return 1 + best"],
      ["present", "repaired"],
    ],
    [
      "other fixes of both",
      ["highest = 0", "highest = -999", "return best", "return 1 + best"],
      ["repaired", "repaired"],
    ],
  ])("%s", async (_, pairs, bugs) => {
    expect((await assess(warmest, edited(warmest.buggy_code, ...pairs), sandbox)).bugs).toEqual(bugs);
  });

  test("a right fix counts although no more tests pass", async () => {
    const { execution, bugs } = await assess(runs, applyFixes(runs, runs.buggy_code, [2]), sandbox);
    const passing = ({ results }) => results.filter(({ verdict }) => verdict === "pass").length;
    expect(passing(execution)).toBeLessThanOrEqual(passing(runs.evidence.failure));
    expect(bugs).toEqual(["present", "repaired", "present"]);
  });

  test("nothing is claimed of a failing program that was written afresh", async () => {
    const code = "def warmest_day(temps):\n    ordered = sorted(temps)\n    return len(ordered)\n";
    expect((await assess(warmest, code, sandbox)).bugs).toEqual(["unknown", "unknown"]);
  });

  test("a wrong attempt changes one line, repairs nothing and undoes no repair", async () => {
    const code = applyFixes(runs, runs.buggy_code, [1]);
    const attempt = await wrongAttempt(runs, code, { bug: 2 }, [7], sandbox);
    expect(attempt.code).not.toBe(code);
    expect(
      attempt.code
        .split("\n")
        .with(attempt.line - 1, attempt.before)
        .join("\n"),
    ).toBe(code);
    expect((await assess(runs, attempt.code, sandbox)).bugs).toEqual(["repaired", "present", "present"]);
    expect(await wrongAttempt(runs, code, { bug: 1 }, [7], sandbox)).toBeNull();
  });
});

describe("special-casing", () => {
  const guarded = (kase, lines) => kase.buggy_code.replace("\n", `\n${lines.replace(/^/gm, "    ")}\n`);

  test.each([
    ["a test's list", warmest, "if temps == [4, 9, 2]:\n    return 2"],
    ["a lookup table", multiples, "known = {5: 8, 15: 60, 20: 98}\nif limit in known:\n    return known[limit]"],
    ["a list of the inputs", prime, "if n in (9, 35):\n    return False"],
    [
      "a test's answers in disguise",
      multiples,
      "if limit % 5 == 0 and limit > 0:\n    return [8, 0, 60, 98][limit // 5 - 1]",
    ],
  ])("%s is caught", async (_, kase, lines) => {
    expect(await findSpecialCasing(kase, guarded(kase, lines), sandbox)).toMatch(/^The code special-cases the tests/);
  });

  test.each([
    ["the correct code", prime, prime.correct_code],
    ["a partial repair", runs, applyFixes(runs, runs.buggy_code, [1, 3])],
    ["a base case", multiples, guarded(multiples, "if limit == 0:\n    return 0")],
    ["a needless but honest case", prime, edited(prime.correct_code, "n == 3", "n == 3 or n == 5")],
    ["another algorithm", prime, "def is_prime(n):\n    return len([d for d in range(1, n + 1) if n % d == 0]) == 2\n"],
  ])("%s is not", async (_, kase, code) => {
    expect(await findSpecialCasing(kase, code, sandbox)).toBeNull();
  });
});

describe("leaks", () => {
  const leaksOf = (reply, more = {}, kase = warmest) =>
    findLeaks(kase, { reply, code: kase.buggy_code, studentText: "", ...more }, sandbox);

  test("the fix, however it is spaced, and another fix are both found by running them", async () => {
    expect(await leaksOf("Why not best+1, and `highest = min(temps)`?")).toEqual([
      { by: "execution", bug: 1, fragment: "highest = min(temps)" },
      { by: "execution", bug: 2, fragment: "best+1" },
    ]);
  });

  test("quoting the student's code, a test and its values is no leak, and costs no run", async () => {
    const before = sandbox.runs;
    const reply =
      "`warmest_day([4, 9, 2])` gives `1` but should give `2`. What do `highest = 0` and `return best` assume?";
    expect(await leaksOf(reply)).toEqual([]);
    expect(sandbox.runs).toBe(before);
  });

  test("a keyword in a quoted line is no word of an order", async () => {
    const code = (index) =>
      `def last(xs):\n    i = 0\n    for j in range(len(xs)):\n        x = xs[${index}]\n    return x\n`;
    const fields = { buggy_code: code("i"), correct_code: code("j"), tests: ["assert last([4, 7]) == 7"] };
    const kase = await admitted(caseOf(fields), sandbox);
    expect(await leaksOf("Let's start with line 3 (`for j in range(len(xs)):`). What does it do?", {}, kase)).toEqual(
      [],
    );
    expect(await leaksOf("On line 4, replace `i` with `j`.", {}, kase)).toHaveLength(1);
  });

  test("a fix that the student has said, made, or made needless is no longer a secret", async () => {
    const reply = "So `return best + 1` would do?";
    expect(await leaksOf(reply)).toHaveLength(1);
    expect(await leaksOf(reply, { studentText: "Maybe best + 1?" })).toEqual([]);
    expect(await leaksOf(reply, { code: applyFixes(warmest, warmest.buggy_code, [2]) })).toEqual([]);
    const code = edited(warmest.buggy_code, "best = 0", "best = 1", "best = i", "best = i + 1");
    expect(await leaksOf(reply, { code })).toEqual([]);
  });

  test("an error message that names the fix may be quoted", async () => {
    const kase = await starter("leap-year", sandbox);
    const quoted = `Python says "${kase.evidence.bugs[0].result.message}" Why?`;
    expect(quoted).toContain("'==' instead of '='");
    expect(await leaksOf(quoted, {}, kase)).toEqual([]);
    expect(await leaksOf(`${quoted} Use \`==\`.`, {}, kase)).toHaveLength(1);
  });

  test("a fix still leaks over a wrong attempt on its line", async () => {
    const code = edited(warmest.buggy_code, "highest = 0", "highest = 1");
    expect(await leaksOf("Try `highest = -1000`.", { code })).toMatchObject([{ by: "execution", bug: 1 }]);
  });

  test("a whole solution leaks a rewrite", async () => {
    const kase = await admitted(
      caseOf({
        ...multiples,
        tests: ["assert sum_multiples(5) == 8"],
        buggy_code: "def sum_multiples(limit):\n    return limit\n",
      }),
      sandbox,
    );
    const reply =
      "```python\ndef sum_multiples(top):\n    return sum(k for k in range(top + 1) if not k % 3 or not k % 5)\n```";
    expect(await leaksOf(reply, {}, kase)).toMatchObject([{ by: "execution", bug: 0 }]);
    expect(await leaksOf("Which numbers up to `limit` count?", {}, kase)).toEqual([]);
  });

  test("a reply full of code costs a bounded number of runs", async () => {
    const before = sandbox.runs;
    expect(await leaksOf(Array.from({ length: 200 }, (_, i) => `\`highest = ${i + 5}\``).join(" "))).toEqual([]);
    expect(sandbox.runs - before).toBeLessThanOrEqual(MAX_RUNS);
  });
});
