import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { injectCases } from "../../../src/inputs/inject/inject.ts";
import { type Mutation, mutate } from "../../../src/inputs/inject/mutations.ts";
import { admitted, countingSandbox } from "../../cases/rig.ts";
import { call, draft, originsOf, workbench } from "../complete/rig.ts";

const sandbox = await countingSandbox();
afterAll(() => sandbox.close());

const MEAN = draft({
  id: "mean",
  problem: "Return the mean of the positive numbers, or 0.",
  correct_code: `def mean(xs):  # 平均 😀
  total=0
  count=0
  for i in range(len(xs)):
    if xs[i]>0:  # strictly
      total+=xs[i]
      count+=1
  if count==0:
    return 0
  return total/count`,
  tests: [call("mean([1, 2])", "1.5"), call("mean([0, 4, -1])", "4"), call("mean([])", "0")],
  source: "course",
  license: "MIT",
});

async function inject(program, count: number, seed = 0) {
  return injectCases(program, count, await workbench(sandbox, { seed }));
}

test("each mutant has the bugs that it describes, and the program's formatting, group, source and licence", async () => {
  const { value: cases } = await inject(MEAN, 6);
  expect(cases.map(({ bugs }) => bugs.length)).toEqual([1, 1, 1, 2, 2, 3]);
  expect(new Set(cases.map(({ id }) => id)).size).toBe(6);
  expect(new Set(cases.slice(0, 3).map(({ id }) => id.split("/")[1])).size).toBe(3);
  for (const kase of cases) {
    expect((await admitted(kase, sandbox)).evidence.bugs).toHaveLength(kase.bugs.length);
    expect(kase).toMatchObject({ correct_code: MEAN.correct_code, group: "mean", source: "course", license: "MIT" });
    expect(kase.buggy_code).toMatch(/^def mean\(xs\): {2}# 平均 😀\n.*# strictly/s);
    expect(originsOf(kase)).toMatchObject({ buggy_code: "derived", bugs: "derived", correct_code: "copied" });
    for (const bug of kase.bugs) expect(bug).toMatch(/`.*The student /);
  }
});

test("a documented function needs neither a statement nor tests of its own", async () => {
  const correct_code = 'def half(n):\n    """Halve a number.\n\n    >>> half(3)\n    1.5\n    """\n    return n / 2\n';
  const { value: cases } = await inject(draft({ correct_code }), 1);
  expect(cases).toMatchObject([{ problem: "Halve a number.\n\n>>> half(3)\n1.5", tests: [call("half(3)", "1.5")] }]);
});

test("the seed alone decides the mutants", async () => {
  const ids = async (seed: number) => (await inject(MEAN, 1, seed)).value.map(({ id }) => id);
  expect(await ids(1)).toEqual(await ids(1));
  expect(await ids(1)).not.toEqual(await ids(2));
});

test("a mistake that no test shows, and two that cancel, make no case", async () => {
  const correct_code = "def f(a, b):\n    c = a + 1\n    return c < b - 1\n";
  const { value: cases } = await inject(
    draft({ problem: "Compare.", correct_code, tests: [call("f(1, 9)", "True")] }),
    50,
  );
  expect(cases.map(({ id }) => id.split("/")[1]).sort()).toEqual(["print-for-return", "reversed-comparison"]);

  const twice = "def f(a):\n    b = a + 1\n    b -= 1\n    return b\n";
  const { value: pairs } = await inject(
    draft({ problem: "Echo.", correct_code: twice, tests: [call("f(1)", "1")] }),
    50,
  );
  const programs = pairs.map(({ buggy_code }) => buggy_code);
  expect(programs).toContain(twice.replace("a + 1", "a"));
  expect(programs).toContain(twice.replace("-=", "-"));
  expect(programs).not.toContain(twice.replace("a + 1", "a").replace("-=", "-"));
});

test.each([
  [{ tests: [] }, /no tests/],
  [{ problem: "" }, /no problem statement/],
  [{ tests: [call("mean([1])", "2")] }, /fails test 1/],
  [{ correct_code: "def mean(:" }, /doesn't parse/],
  [{ correct_code: "x = 1", tests: [call("x", "1")] }, /no known mistake/],
  [{ correct_code: "x = 1\n".repeat(401) }, /over 400 lines/],
])("a program that can't be used is refused with the reason: %#", async (change, reason) => {
  expect((await inject({ ...MEAN, ...change }, 3)).reason).toMatch(reason);
});

/** A kind, the body of a function, and one change that the kind makes in it. */
const KINDS = [
  ["boundary-comparison", "return a<b", "<", "<="],
  ["reversed-comparison", "return (a) >= (b)", ">=", "<="],
  ["inverted-condition", "return a not in b", "not in", "in"],
  ["and-for-or", "return a or b", "or", "and"],
  ["incomplete-condition", "return a and b", "a and b", "b"],
  ["range-end", "return range(1, a + 1)", "a + 1", "a"],
  ["slice-end", "return a[:b]", ":b", ":b - 1"],
  ["counting-from-one", "return 'é', a[-1]", "-1", "len(a)"],
  ["missing-step", "return f(a - 1)", "a - 1", "a"],
  ["division-kind", "a //= b", "//=", "/="],
  ["quotient-for-remainder", "return a % 10", "%", "//"],
  ["caret-for-power", "return a ** 2", "**", "^"],
  ["wrong-direction", "a -= 1", "-=", "+="],
  ["missing-brackets", "return (a + b) / 2", "(a + b)", "a + b"],
  ["max-for-min", "return min(a)", "min", "max"],
  ["swapped-arguments", "return f(b, 1)", "b, 1", "1, b"],
  ["index-for-element", "for i in range(len(a)): pass", "range(len(a))", "a"],
  ["wrong-loop-variable", "for i in a:\n for j in b:\n  go(a[j])", "a[j]", "a[i]"],
  ["uncalled-method", "return a.lower()", "lower()", "lower"],
  ["missing-conversion", "return int(input())", "int(input())", "input()"],
  ["alias-for-copy", "c = a[:]", "a[:]", "a"],
  ["append-for-extend", "a.extend(b)", "extend", "append"],
  ["print-for-return", "return a, b", "return a, b", "print(a, b)"],
  ["missing-return", "return f(b, a)", "return ", ""],
  ["return-in-loop", "for x in a:\n go(x)\nreturn b", "return", " return"],
  ["outside-block", "for x in a:\n go(x)\n b += x", " b +=", "b +="],
  ["overwritten-accumulator", "for x in a:\n b = b + x", "b + x", "x"],
  ["wrong-start-value", "c = a[0]\nfor x in a: go(c)", "a[0]", "0"],
  ["reset-in-loop", "c = []\nfor x in a:\n c += x", " c +=", " c = []\n c +="],
  ["missing-initialization", "c = 0\nfor x in a: c += x", "c = 0\n", ""],
  ["missing-update", "while a:\n a -= 1\n go()", " a -= 1\n", ""],
  ["missing-special-case", "if not a:\n return 0\ngo()", "if not a:\n return 0\n", ""],
  ["if-for-elif", "if a: go()\nelif b: go()", "elif", "if"],
  ["break-for-continue", "for x in a: continue", "continue", "break"],
  ["discarded-result", "a = a.strip()", "a = ", ""],
  ["in-place-result", "a.sort()", "a.", "a = a."],
  ["assignment-for-comparison", "if a == b: go()", "==", "="],
  ["stepwise-swap", "a, b = b, a", "a, b = b, a", "a = b\nb = a"],
];

const inFunction = (body: string) => `def f(a, b):\n${body.replace(/^/gm, " ")}\n`;
const mistakesIn = (code: string) => sandbox.analyze<Mutation[]>("mistakes", { code });

test.each(KINDS)("%s is made as a novice makes it", async (kind, body, from, to) => {
  const code = inFunction(body);
  const made = (await mistakesIn(code)).filter((mutation) => mutation.kind === kind);
  expect(made.map((mutation) => mutate(code, [mutation]))).toContain(inFunction(body.replace(from, to)));
});

test("the manual lists every kind", () => {
  const manual = readFileSync(new URL("../../../docs/injection.md", import.meta.url), "utf8");
  expect([...manual.matchAll(/^\| `([a-z-]+)` +\|/gm)].map(([, kind]) => kind)).toEqual(KINDS.map(([kind]) => kind));
});

test("f-strings, annotations and asserts are left alone", async () => {
  expect(await mistakesIn("a: x[0] = f'{b < 1}'\nassert a < 2\n")).toEqual([]);
});
