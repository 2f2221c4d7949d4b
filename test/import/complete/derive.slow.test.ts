import { expect, test } from "vitest";
import { testSuiteOf } from "../../../src/cases/admit.ts";
import { chooseFix, doubtAbout } from "../../../src/inputs/complete/choice.ts";
import { deriveFix, trialsFor } from "../../../src/inputs/complete/derive.ts";
import { shrunk } from "../../../src/inputs/complete/shrink.ts";
import { countingSandbox, edited } from "../../cases/rig.ts";
import { call } from "./rig.ts";

const sandbox = await countingSandbox();

/** It has no line to lend. */
const REFERENCE = "def by_length(words):\n    return sorted(words, key=len)\n";
const CORRECT = `def by_length(words):
    done = []  # shortest first
    while words:
        best = words[0]
        for word in words:
            if len(word) < len(best):
                best = word
        words.remove(best)
        done.append(best)
    return done
`;
const TESTS = [
  call("by_length(['pear', 'fig', 'banana', 'ox'])", "['ox', 'fig', 'pear', 'banana']"),
  call("by_length(['a', 'melon', 'ox'])", "['a', 'ox', 'melon']"),
  call("by_length([])", "[]"),
];

async function taskOf(solution = REFERENCE, tests = TESTS) {
  const { suite } = await testSuiteOf({ setup: "", tests, correct_code: solution }, sandbox);
  return { suite, solution, donors: [solution], sandbox };
}

test.each([
  ["a block outside its loop", ["        words.remove(best)\n    ", "    words.remove(best)\n"]],
  ["an assignment of None", ["done.append", "done = done.append"]],
  ["an operator", [") < len", ") > len"]],
  ["a name", ["remove(best)", "remove(word)"]],
  ["a missing return", ["    return done\n", ""]],
  ["a print for a return", ["return done", "print(done)"]],
  ["the wrong brackets", ["append(best)", "append[best]"]],
  ["a missing colon", ["in words:", "in words"]],
  ["two slips, one of which hides the other", ["best = words[0]", "best = wrds[0]", ") < len", ") > len"]],
])("%s is mended in the student's own program, beyond doubt", async (_, pairs) => {
  const buggy = edited(CORRECT, ...pairs);
  const fix = await deriveFix(buggy, await taskOf());
  expect([fix.code, doubtAbout(buggy, fix)]).toEqual([CORRECT, null]);
});

test("two borrowed changes that only undo each other are both left out", async () => {
  const buggy = edited(CORRECT, "remove(best)", "remove(word)");
  const borrowed = edited(CORRECT, ") < len", ") > len", "    return", "    done.reverse()\n    return");
  expect((await shrunk(buggy, borrowed, trialsFor(await taskOf()).screen)).at(-1)).toBe(CORRECT);
});

test("an edit that passes the tests by luck loses to one that agrees with the reference nearby", async () => {
  const correct = "def last(items):\n    return items[len(items) - 1]\n";
  const task = await taskOf("def last(xs):\n    return xs.pop()\n", [call("last([5, 2, 9, 5])", "5")]);
  const fix = await deriveFix(edited(correct, " - 1", ""), task);
  expect(fix.code).toMatch(/items\[(len\(items\) - 1|-1)\]/);
});

test("a program that reads its input is searched too", async () => {
  const correct = "n = int(input('n? '))\ntotal = 0\nfor k in range(n + 1):\n    total += k\nprint(total)\n";
  const tests = [3, 5].map((n) => ({ kind: "stdio", input: `${n}\n`, expected: `${(n * (n + 1)) / 2}\n` }));
  const task = await taskOf("m = int(input())\nprint(m * (m + 1) // 2)\n", tests);
  expect((await deriveFix(edited(correct, "total += k", "total = k"), task)).code).toBe(correct);
});

test("a hopeless program takes a bounded number of runs, and its fix is doubtful", async () => {
  const buggy = "def by_length(words):\n    while True:\n        words.reverse()\n";
  const task = await taskOf(CORRECT, TESTS.slice(0, 2));
  const before = sandbox.runs;
  expect(doubtAbout(buggy, await deriveFix(buggy, task))).toBe("large");
  expect(sandbox.runs - before).toBeLessThan(150);
});

const BELOW = "def below(limit, marks):\n    return sum(mark < limit for mark in marks)\n";
const BELOW_TESTS = [call("below(4, [2, 6, 9])", "1"), call("below(8, [3, 7])", "2")];
const COUNTING = `def below(limit, marks):
    count = 0
    for mark in marks:
        if mark < limit:
            count += 1
    return count
`;

test("a slip that only a tie shows is mended too, though one passing program shares it", async () => {
  const lax = edited(COUNTING, "<", "<=");
  const task = { ...(await taskOf(BELOW, BELOW_TESTS)), donors: [lax, COUNTING, BELOW] };
  expect((await deriveFix(edited(lax, "count = 0", "count = 1"), task)).code).toBe(COUNTING);
});

test("a fix that breaks what the student had right loses to one that is as wrong elsewhere", async () => {
  const buggy = edited(COUNTING, "    return count", "    return count if limit != 4 and len(marks) > 1 else -1");
  const incomplete = edited(buggy, "limit != 4 and ", "");
  const breaking = edited(buggy, "!= 4", "!= 3");
  const trials = trialsFor(await taskOf(BELOW, BELOW_TESTS));
  const fix = await chooseFix(buggy, [{ code: breaking }, { code: incomplete }], trials);
  expect([fix.code, doubtAbout(buggy, fix)]).toEqual([incomplete, "overfits"]);
});

test("a fix that shuts a faulty branch off is doubtful, and loses to one that removes it", async () => {
  const buggy = edited(COUNTING, "    count = 0", "    if len(marks) > 0:\n        return 0\n    count = 0");
  const shut = { code: edited(buggy, "> 0", "< 0") };
  const trials = trialsFor(await taskOf(BELOW, BELOW_TESTS));
  expect(doubtAbout(buggy, await chooseFix(buggy, [shut], trials))).toBe("cluttered");
  expect((await chooseFix(buggy, [shut, { code: COUNTING }], trials)).code).toBe(COUNTING);
});
