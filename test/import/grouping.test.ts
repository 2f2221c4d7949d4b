import { expect, test } from "vitest";
import { featuresOf } from "../../src/inputs/grouping/features.ts";
import { linksAmong, withoutBoilerplate } from "../../src/inputs/grouping/similarity.ts";
import { STARTER } from "../cases/rig.ts";

type Task = [statement: string, code?: string, calls?: [string, string][]];

function links(...tasks: Task[]) {
  const features = tasks.map(([statement, code = "", calls = []]) =>
    featuresOf(
      statement,
      code,
      calls.map(([input, expected]) => ({ kind: "call", input, expected })),
    ),
  );
  return [...linksAmong(withoutBoilerplate(features))];
}

const VOWELS =
  'def count_vowels(text):\n    n = 0\n    for c in text:\n        if c in "aeiou":\n            n += 1\n    return n\n';
const VOWELS_SHORT = "def tally(s):\n    return sum(s.count(v) for v in 'aeiou')\n";
const EVENS = "def evens(xs):\n    n = 0\n    for x in xs:\n        if x % 2 == 0:\n            n += 1\n    return n\n";

test.each<[string, Task, Task]>([
  [
    "renamed, commented and reworded beyond recognition",
    ["Count the vowels.", VOWELS],
    [
      "¿Cuántas vocales hay?",
      VOWELS.replace(/\bn\b/g, "total").replace("count_vowels", "f").replace(":\n", ":  # go\n"),
    ],
  ],
  [
    "reworded, with another solution",
    ["Write a function that counts the lowercase vowels in a string.", VOWELS],
    ["Given a string, return the count of its lowercase vowels.", VOWELS_SHORT],
  ],
  [
    "loosely reworded, with one function name",
    ["Return how many vowels a word has.", VOWELS],
    ["Count the vowels in the word.", VOWELS_SHORT.replace("tally", "countVowels")],
  ],
  [
    "reworded and renamed, with the same tests",
    [
      "Count the vowels.",
      VOWELS,
      [
        ["count_vowels('banana')", "3"],
        ["count_vowels('rhythm')", "0"],
      ],
    ],
    [
      "How many of a, e, i, o, u?",
      VOWELS_SHORT,
      [
        ['tally("banana")', "3"],
        ['tally("rhythm")', "0"],
      ],
    ],
  ],
  [
    "reworded in Chinese",
    ["编写程序，输入一个字符串，统计其中元音字母的个数并输出。"],
    ["请输入字符串，统计字符串中元音字母的个数。"],
  ],
])("one task is recognized when %s", (_, a, b) => {
  expect(links(a, b)).not.toEqual([]);
});

test.each<[string, Task, Task]>([
  ["the same loop", ["Count the vowels in a text.", VOWELS], ["Count the even numbers in a list.", EVENS]],
  ["a Chinese frame", ["编写程序，输入一个整数，输出它的阶乘。"], ["编写程序，输入一个整数，输出它的各位数字之和。"]],
  [
    "a trivial test",
    [
      "Count vowels.",
      VOWELS,
      [
        ["f('')", "0"],
        ["f([])", "0"],
      ],
    ],
    [
      "Count evens.",
      EVENS,
      [
        ["g('')", "0"],
        ["g([])", "0"],
      ],
    ],
  ],
])("tasks that share only %s stay apart", (_, a, b) => {
  expect(links(a, b)).toEqual([]);
});

test("the starter tasks stay apart, even under one statement that says nothing", () => {
  const tasks = [...new Map(STARTER.map((kase) => [kase.group, kase])).values()];
  for (const statement of [undefined, "This program has a bug. Find it, and make every test pass."]) {
    const features = tasks.map((kase) => featuresOf(statement ?? kase.problem, kase.correct_code, kase.tests));
    expect([...linksAmong(withoutBoilerplate(features))]).toEqual([]);
  }
});
