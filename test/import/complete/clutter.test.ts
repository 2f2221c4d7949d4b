import { expect, test } from "vitest";
import { probesNear } from "../../../src/inputs/complete/probes.ts";
import { addedClutter, tidied } from "../../../src/python/repair/clutter.ts";
import { call } from "./rig.ts";

const program = (body: string): string => `def f(xs):\n${body.replace(/^/gm, "    ")}\n`;

test.each([
  ["an unused value", "n = len(xs)\nreturn n", "n = len(xs)\nreturn xs", "return xs"],
  ["a bare constant", "if xs:\n  g()\nelse:\n  return 2", "if xs:\n  g()\nelse:\n  (2)", "if xs:\n  g()"],
  ["an idle operand", "if xs == 0 or None:\n  g()", "if not xs or None:\n  g()", "if not xs:\n  g()"],
  [
    "a loop over nothing",
    "ys = []\nys += xs\nfor y in ys:\n  g(y)\ng(xs)",
    "ys = []\nfor y in ys:\n  g(y)\ng(xs)",
    "g(xs)",
  ],
])("%s that a fix leaves is clutter, and is tidied", (_, buggy, fixed, tidy) => {
  expect(addedClutter(program(buggy), program(fixed))).toBeGreaterThan(0);
  expect(tidied(program(buggy), program(fixed))).toBe(program(tidy));
});

test.each([
  ["the student's own unused variable", "n = 0\nreturn 1", "n = 0\nreturn 2"],
  ["a variable that an f-string reads", "n = 0\nreturn n", "n = 0\nreturn f'{n}'"],
  ["a call, and a stored item", "return xs", "xs.sort()\nxs[0] += 1\nreturn xs"],
  ["a global", "global n\nn = 0", "global n\nn = 1"],
])("%s is no clutter", (_, buggy, fixed) => {
  expect(addedClutter(program(buggy), program(fixed))).toBe(0);
});

test("probes have one item and ties, and repeated items only where a test has them", () => {
  const probes = (input: string): string[] => probesNear([call(input, "0")]).map((text) => text.replace(/, ]/, "]"));
  expect(probes("f(4, [6, 2, 9])")).toEqual(expect.arrayContaining(["f(6, [6])", "f(9, [6, 2, 9])"]));
  expect(probes("f([6, 2, 9])")).not.toContain("f([6, 2, 2, 6])");
  expect(probes("f([6, 2, 9, 6])")).toEqual(expect.arrayContaining(["f([6, 2, 2, 6])", "f([6, 6, 6, 6])"]));
});
