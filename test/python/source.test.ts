import fc from "fast-check";
import { expect, test } from "vitest";
import { changesBetween } from "../../src/python/changes.ts";
import { readProgram } from "../../src/python/program.ts";
import { spliced } from "../../src/python/splice.ts";
import { STARTER } from "../cases/rig.ts";

const shape = (code) => readProgram(code).lines.map(({ depth, key }) => `${depth} ${key}`);

test("a statement runs on through brackets, backslashes and long strings, but not past a bracket left open", () => {
  const code = "x = [1,  # one\n  2]\ny = 1 + \\\n  2\nz = '''a\n# b'''\nw = f(1\nreturn w\n";
  expect(shape(code)).toEqual(["0 x = [ 1 , 2 ]", "0 y = 1 + 2", "0 z = '''a\n# b'''", "0 w = f ( 1", "0 return w"]);
});

test("comments, docstrings, quotes, spacing and the width of indentation make no difference", () => {
  const other = 'def f( a ):\n  "Doc."\n\n  # why\n  if a:\n    return a+"x"  \n';
  expect(changesBetween(readProgram("def f(a):\n    if a:\n        return a + 'x'"), readProgram(other))).toEqual([]);
});

test("the changes between any two programs turn the first into the second", () => {
  const programs = STARTER.flatMap((kase) => [kase.buggy_code, kase.correct_code]);
  const turns = (a, b) => {
    const first = readProgram(a);
    expect(shape(spliced(first.text, changesBetween(first, readProgram(b))))).toEqual(shape(b));
  };
  fc.assert(fc.property(fc.constantFrom(...programs), fc.constantFrom(...programs), turns), { seed: 1, numRuns: 200 });
});

test("any text can be read and compared", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab1 \t\n\\'\"#([]):=😀"), maxLength: 40 });
  const reads = (a, b) => {
    expect(changesBetween(readProgram(a), readProgram(b)).every(({ start, end }) => start <= end)).toBe(true);
  };
  fc.assert(fc.property(text, text, reads), { seed: 1, numRuns: 300 });
});
