import fc from "fast-check";
import { expect, test } from "vitest";
import { indexSolutions, nearestSolutions } from "../../../src/inputs/complete/nearest.ts";
import { isSmallFix } from "../../../src/inputs/complete/repair.ts";
import { readProgram } from "../../../src/python/program.ts";
import { graftsOf, withChanges } from "../../../src/python/repair/graft.ts";

const grafted = (code: string, donor: string) => withChanges(code, graftsOf(code, [donor])[0]);

test("a donor's lines arrive in the student's variables, indentation and spacing, under the student's comments", () => {
  const student = "def f(xs):\n\t# add up\n\tt=0\n\tfor x in xs:\n\t\tt=x  # one more\n";
  const donor = "def f(values):\n  total = 0\n  for v in values:\n    total += v  # theirs\n  return total\n";
  expect(grafted(student, donor)).toBe(
    "def f(xs):\n\t# add up\n\tt=0\n\tfor x in xs:\n\t\tt+=x  # one more\n\treturn t\n",
  );
});

test("two variables whose names the donor has the other way round are told apart by their use", () => {
  const student = "def f(n):\n    a = []\n    for b in range(n):\n        a.append(b)\n";
  const donor = "def f(n):\n    b = []\n    for a in range(n):\n        b.append(a)\n    return f'{b}'\n";
  expect(grafted(student, donor)).toBe(`${student}    return f'{a}'\n`);
});

test("a keyword argument and an attribute keep their names", () => {
  const donor = "def f(key):\n    return sorted(key.key, key=len)\n";
  expect(grafted("def f(box):\n    return box\n", donor)).toBe("def f(box):\n    return sorted(box.key, key=len)\n");
});

test.each([
  ["print(total)", "return total"],
  ["return seq", "return len(seq)"],
  ["out += [x]", "out.append(x)"],
  ["if a[i]==b: pass", "if a[i] in b: pass"],
  ["go(a)", "return go(a)"],
])("`%s` becomes `%s`, spaced as people write it", (own, theirs) => {
  expect(grafted(`def f():\n    ${own}`, `def f():\n    ${theirs}`)).toBe(`def f():\n    ${theirs}`);
});

test("operands that change places are one piece, and unrelated edits of a line are two", () => {
  const pieces = (own: string, theirs: string) => graftsOf(own, [theirs])[0][0].pieces.length;
  expect(pieces("go(xs[-1] <= x)", "go(x > xs[-1])")).toBe(1);
  expect(pieces("go(1, xs, 2)", "go(3, xs, 4)")).toBe(2);
});

test("a line that only moves keeps its comment", () => {
  const student = "def f(xs):\n    for x in xs:\n        go(x)\n        return  xs # done\n";
  const donor = "def f(xs):\n    for x in xs:\n        go(x)\n    return xs\n";
  expect(grafted(student, donor)).toBe("def f(xs):\n    for x in xs:\n        go(x)\n    return  xs # done\n");
});

test("a function of the student's that the donor does without is left alone", () => {
  const helper = "def size(xs):\n    return len(xs)\n\n";
  const student = `${helper}def f(xs):\n    return size(xs) - 1\n`;
  expect(grafted(student, "def f(xs):\n    return len(xs)\n")).toBe(`${helper}def f(xs):\n    return len(xs)\n`);
});

test("a whole graft has the donor's statements, whatever the two programs are", () => {
  const simple = fc.constantFrom("go(1)", "go(2, [3])", "return 4", "return not go(5)", "pass", "stop('😀')");
  const { block } = fc.letrec((tie) => ({
    statement: fc.oneof(
      { maxDepth: 3 },
      simple.map((line) => [line]),
      fc
        .tuple(fc.constantFrom("if go(1):", "while 2:", "else:"), tie("block"))
        .map(([head, body]) => [head, ...body.map((line) => `  ${line}`)]),
    ),
    block: fc.array(tie("statement"), { minLength: 1, maxLength: 3 }).map((statements) => statements.flat()),
  }));
  const shape = (code: string) => readProgram(code).lines.map(({ depth, key }) => `${depth} ${key}`);
  const holds = (own, theirs) => {
    expect(shape(grafted(own.join("\n"), theirs.join("\n")))).toEqual(shape(theirs.join("\n")));
  };
  fc.assert(fc.property(block, block, holds), { seed: 3, numRuns: 150 });
});

test("the nearest solution is the one built alike, whatever its names, and a renamed copy counts once", () => {
  const loop = "def f(a):\n    s = 0\n    for v in a:\n        s += v\n    return s\n";
  const builtin = "def f(xs):\n    return sum(xs)\n";
  const index = indexSolutions([builtin, loop, loop.replaceAll(/\bs\b/g, "acc")]);
  const student = "def f(xs):\n    t = 1\n    for x in xs:\n        t += x\n    return t\n";
  expect(nearestSolutions(index, student, 5)).toEqual([loop, builtin]);
});

test("a small fix has at most three hunks of at most three lines", () => {
  const program = (text: string) => [...text].join("\n");
  expect(isSmallFix(program("a-b-c-d"), program("A-B-C-d"))).toBe(true);
  expect(isSmallFix(program("a-b-c-d"), program("A-B-C-D"))).toBe(false);
  expect(isSmallFix(program("a"), program("abcd"))).toBe(true);
  expect(isSmallFix(program("a"), program("abcde"))).toBe(false);
});
