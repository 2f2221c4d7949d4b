import { afterAll, expect, test } from "vitest";
import { completeCase } from "../../../src/inputs/complete/complete.ts";
import { countingSandbox } from "../../cases/rig.ts";
import { draft, workbench } from "./rig.ts";

const sandbox = await countingSandbox();
afterAll(() => sandbox.close());

const REFERENCE = "def positives(xs):\n    return len([x for x in xs if x > 0])\n";

const testsOf = async (problem: string, correct_code = REFERENCE, buggy_code = "broken(") => {
  const { runner } = await workbench(sandbox);
  const lacking = draft({ problem, buggy_code, correct_code, bugs: ["Broken."] });
  const { value, reason } = await completeCase(lacking, { runner, describe: false });
  return value?.tests.map(({ input, expected }) => [input, expected]) ?? reason;
};

test.each([
  ">>> positives([0, 5])\n1\n",
  "positives([0, 5]) -> 1",
  "- `positives([0,5])` should return `1`, because zero doesn't count.",
  "For positives(numbers): positives([0, 5]) == 1.",
  "Try positives([0, 5]) by hand.",
  "例如，positives([0, 5]) 返回 1。",
  "Example 1:\nInput: numbers = [0,5]\nOutput: 1\nExplanation: 5 is the only one.",
  `Input${" ".repeat(2000)}Output\nInput: [0, 5]\nOutput: 1`,
  "**Input:** numbers = [0,5] Output: 1",
  "Input:\n[0, 5]\nOutput: just the one",
  "<p><strong>输入：</strong>numbers = [0,&nbsp;5]<br><strong>输出：</strong>1</p>",
])("form %# gives its test", async (problem) => {
  expect(await testsOf(problem)).toEqual([["positives([0, 5])", "1"]]);
});

test("an example that the correct program contradicts makes no test", async () => {
  expect(await testsOf("positives([1]) -> 7\npositives([2]) -> 1")).toEqual([["positives([2])", "1"]]);
});

test("an example's text is never run as code", async () => {
  expect(await testsOf("Input: numbers = [len('ab')]\nOutput: 1")).toMatch(/no example/);
});

test.each([
  "Input\nTwo lines, a number on each.\nOutput\nTheir sum.\n\nSample Input 1\n2\n3\n\nSample Output 1\n5\n\nHint: add.",
  "### Sample input\n```text\n2\n3\n```\n### Sample output\n```\n5\n```",
  "输入格式：\n两个整数\n输出格式：\n和\n输入样例：\n2\n3\n输出样例：\n5",
  "【样例输入】\n2\n3\n【样例输出】\n5\n【样例说明】\n相加",
])("%j gives its input and output", async (problem) => {
  expect(await testsOf(problem, "print(int(input('a? ')) + int(input()))")).toEqual([["2\n3\n", "5\n"]]);
});

const solution = (...lines: string[]) => `class Solution:\n    ${lines.join("\n        ")}\n`;

test("JSON's words, big integers and named arguments in another order are read", async () => {
  const code = solution("def has(self, nums: List[int], k: int) -> bool:", "return k in nums");
  const big = "123456789012345678901234567890";
  expect(await testsOf(`Input: k = ${big}, nums = [null]\nOutput: false`, code)).toEqual([
    [`Solution().has([None], ${big})`, "False"],
  ]);
});

test("linked lists and trees are built and read back", async () => {
  const tail = solution("def tail(self, head: Optional[ListNode]) -> Optional[ListNode]:", "return head.next");
  expect(await testsOf("Input: head = [1,2]\nOutput: [2]\n\nInput: head = [1]\nOutput: []", tail)).toEqual([
    ["list_values(Solution().tail(linked_list([1, 2])))", "[2]"],
    ["list_values(Solution().tail(linked_list([1])))", "[]"],
  ]);
  const left = solution("def leftTree(self, root):", "return root.left");
  expect(await testsOf("Input: root = [1,2,3,null,4]\nOutput: [2,null,4]", left)).toEqual([
    ["tree_values(Solution().leftTree(binary_tree([1, 2, 3, None, 4])))", "[2, None, 4]"],
  ]);
});

test("a function that changes its argument is tested on the argument", async () => {
  const code = solution("def flip(self, nums: List[int]) -> None:", "nums.reverse()");
  expect(await testsOf("Input: nums = [1,2]\nOutput: [2,1]", code)).toEqual([
    ["nums = [1, 2]\nSolution().flip(nums)\nassert nums == [2, 1]", ""],
  ]);
});
