import { afterAll, describe, expect, test } from "vitest";
import { completeCase } from "../../../src/inputs/complete/complete.ts";
import { savePool } from "../../../src/inputs/draft.ts";
import { admitted, countingSandbox } from "../../cases/rig.ts";
import { call, draft, originsOf, workbench } from "./rig.ts";

const sandbox = await countingSandbox();
afterAll(() => sandbox.close());

const PROBLEM = "Write positives(numbers), which counts the numbers above zero.";
const BUGGY = `def positives(numbers):
  n=0   # so far
  for k in range(len(numbers)):
    if numbers[k]>=0:
      n=n+1
  return n
`;
const FIXED = BUGGY.replace(">=", ">");
/** No small edits mend this one. */
const MUDDLED = BUGGY.replace("numbers[k]>=0", "str(k).isalpha()").replace("n=n+1", "print(k, 'is positive')");
const REFERENCE = "def positives(xs):\n    return len([x for x in xs if x > 0])\n";
const CLASSMATE = `def positives(xs):
    count = 0
    for i in range(0, len(xs)):
        if xs[i] > 0:
            count += 1
    return count
`;
const TESTS = [call("positives([1, 2])", "2"), call("positives([0, -1, 3])", "1"), call("positives([])", "0")];
const WHOLE = { problem: PROBLEM, buggy_code: BUGGY, correct_code: FIXED, tests: TESTS };

async function complete({ pool = [], ...fields }, answers = undefined, describe = false) {
  const bench = await workbench(sandbox, { answers });
  const address = await savePool(bench.store, pool);
  const settled = await completeCase(draft({ ...fields, pool: address }), { runner: bench.runner, describe });
  return { ...bench, ...settled };
}

describe("without a model", () => {
  test("a classmate's program lends only what the repair needs", async () => {
    const { value } = await complete({ ...WHOLE, correct_code: "", reference: REFERENCE, pool: [CLASSMATE] });
    expect(value.correct_code).toBe(FIXED);
    expect(value.bugs).toEqual([expect.stringMatching(/line 4.*returns `2`, but should return `1`/)]);
    expect(originsOf(value)).toMatchObject({ correct_code: "derived", bugs: "derived", tests: "copied" });
  });

  test("a submission that is said to be correct but isn't lends nothing", async () => {
    const pool = [BUGGY.replace(">=0", ">=2"), CLASSMATE];
    expect((await complete({ ...WHOLE, correct_code: "", pool })).value.correct_code).toBe(FIXED);
  });

  test("each function borrows from the classmate who wrote it most alike", async () => {
    const program = (low: string, high: string) => `def low(xs):\n    ${low}\n\ndef high(xs):\n    ${high}\n`;
    const pool = [
      program("return sorted(xs)[0]", "return -min(-x for x in xs)"),
      program("return -max(-x for x in xs)", "return sorted(xs)[-1]"),
    ];
    const buggy_code = program("return sorted(xs)[1]", "return sorted(xs)[-2]");
    const tests = [call("low([2, 1, 3])", "1"), call("high([2, 1, 3])", "3")];
    const { value } = await complete({ problem: "Find both ends.", buggy_code, tests, pool });
    expect(value.correct_code).toBe(program("return sorted(xs)[0]", "return sorted(xs)[-1]"));
  });

  test("an example in the statement becomes a test that the correct program has confirmed", async () => {
    const { value } = await complete({ ...WHOLE, tests: [], problem: "positives([0, 5]) -> 1" });
    expect(value.tests).toEqual([call("positives([0, 5])", "1")]);
    expect(originsOf(value)).toMatchObject({ tests: "derived", "tests.expected": "executed" });
  });

  test("a program with syntax errors is repaired", async () => {
    const buggy_code = FIXED.replace("len(numbers)):", "len(numbers))").replace("  return", "   return");
    const { value } = await complete({ ...WHOLE, buggy_code, correct_code: "", pool: [CLASSMATE] });
    expect(value.correct_code).toBe(FIXED);
  });

  test("a program with nothing to build on becomes a rewrite, with no bugs claimed", async () => {
    const buggy_code = "def positives(numbers):\n    pass\n";
    const { value } = await complete({ ...WHOLE, buggy_code, correct_code: "", reference: CLASSMATE });
    expect((await admitted(value, sandbox)).evidence.rewrite).toBe(true);
    expect(value.bugs).toEqual([]);
  });

  test("a one-liner that leaves the student's loop idle is no repair", async () => {
    const { value } = await complete({ ...WHOLE, buggy_code: MUDDLED, correct_code: "", reference: REFERENCE });
    expect(value.correct_code).toMatch(/return len\(/);
    expect(value.correct_code).not.toContain("range");
    expect(originsOf(value)["correct_code.doubt"]).toBe("large");
  });

  test("a docstring stands in for the statement", async () => {
    const correct_code = FIXED.replace("\n", '\n  """Count the numbers\n  above zero."""\n');
    const { value } = await complete({ ...WHOLE, problem: "", correct_code });
    expect(value.problem).toBe("Count the numbers\nabove zero.");
    expect(originsOf(value).problem).toBe("derived");
  });

  test.each([
    [{ problem: "" }, /no problem statement.*--model/],
    [{ tests: [] }, /no tests.*--model/],
    [{ tests: [], problem: "positives([4]) -> 1" }, /no example that shows the bug.*--model/],
    [{ correct_code: "" }, /no correct program.*--model/],
    [{ correct_code: "", reference: REFERENCE, buggy_code: FIXED }, /passes every test/],
    [{ correct_code: "", reference: "def positives(xs): return -1" }, /correct code fails test 1/],
  ])("what can't be derived is refused with the remedy: %j", async (lack, reason) => {
    expect(await complete({ ...WHOLE, ...lack })).toMatchObject({
      status: "rejected",
      reason: expect.stringMatching(reason),
    });
  });

  test("a finished draft isn't run again, even when its row has moved", async () => {
    const fields = { ...WHOLE, correct_code: "", reference: CLASSMATE };
    const { runner, value } = await complete(fields);
    const runs = sandbox.runs;
    const again = await completeCase(draft({ ...fields, place: "cases.jsonl:9" }), { runner, describe: false });
    expect([again.value, sandbox.runs]).toEqual([value, runs]);
  });
});

describe("with a model", () => {
  const inputs = (...inputs: string[]) => ({ difference: "Zero.", inputs });
  const fix = (code: string) => ({ diagnosis: "Zero is counted.", code });
  const described = (line: number, description: string) => ({ bugs: [{ line, description }] });

  test("a draft that lacks only descriptions costs nothing unless they are asked for", async () => {
    const runs = sandbox.runs;
    const { value, models } = await complete(WHOLE, {});
    expect([value.bugs, models.counts().made, sandbox.runs]).toEqual([[], 0, runs]);
  });

  test("a statement is rewritten until it names the function, hides the solution and has true examples", async () => {
    const statements = [
      "Count the numbers that are above zero.",
      `${PROBLEM} Use: if numbers[k] > 0: and count.`,
      `${PROBLEM}\npositives([0]) -> 1`,
      `${PROBLEM}\npositives([0]) -> 0`,
    ];
    const answers = { statement_writer: statements.map((statement) => ({ statement })) };
    const { value, prompts } = await complete({ ...WHOLE, problem: "" }, answers);
    expect([value.problem, originsOf(value).problem]).toEqual([statements[3], "generated"]);
    expect(prompts("statement_writer").slice(1)).toEqual(
      [/never names `positives`/, /quotes the solution/, /not what the solution gives/].map((part) =>
        expect.stringMatching(part),
      ),
    );
  });

  test("test inputs must show the bug, and their expected values come from the correct program", async () => {
    const easy = ["positives([1])", "positives([-1])", "positives([2, 3])"];
    const useless = ["positives([0]) == 1", "positives(7)", "40 + 2"];
    const answers = {
      test_writer: [inputs(...useless), inputs(...easy), inputs(...useless, ...easy, "positives([0])")],
    };
    const { value, prompts } = await complete({ ...WHOLE, tests: [] }, answers);
    expect(value.tests).toEqual([...easy, "positives([0])"].map((input, index) => call(input, "1020"[index])));
    expect(originsOf(value)).toMatchObject({ tests: "generated", "tests.expected": "executed" });
    expect(prompts("test_writer").slice(1)).toEqual(
      [/TypeError/, /where they differ/].map((part) => expect.stringMatching(part)),
    );
  });

  test("the solution's prompts stay out of the expected output", async () => {
    const programs = { correct_code: "print(int(input('n? ')) * 2)\n", buggy_code: "print(input('Number: ') * 2)\n" };
    const { value } = await complete(
      { problem: "Double a number.", ...programs },
      { test_writer: [inputs("1", "2", "0")] },
    );
    expect(value.tests[0]).toEqual({ kind: "stdio", input: "1\n", expected: "2\n" });
  });

  test("a case whose inputs never show a bug is rejected with every draft", async () => {
    const answers = { test_writer: [inputs("positives([1])", "positives([-1])", "positives([])")] };
    const { check, drafts } = await complete({ ...WHOLE, tests: [] }, answers);
    expect([check, drafts.length]).toEqual(["tests_show_bug", 4]);
  });

  test("a fix must pass without singling out a test, and loses the model's tidying", async () => {
    const cheat = BUGGY.replace("  n=0", "  if numbers == [0, -1, 3]:\n    return 1\n  n=0");
    const answers = { fixer: [fix(BUGGY), fix(cheat), fix(`\`\`\`python\n${CLASSMATE}\`\`\``)] };
    const { value, prompts } = await complete({ ...WHOLE, correct_code: "" }, answers);
    expect([value.correct_code, originsOf(value).correct_code]).toEqual([FIXED, "generated"]);
    expect(prompts("fixer").slice(1)).toEqual(
      [/still fails/, /special-cases/].map((part) => expect.stringMatching(part)),
    );
  });

  test("a doubtful fix gives way to the model's, but not to the reference pasted in", async () => {
    const answers = { fixer: [fix(REFERENCE), fix(FIXED)] };
    const doubtful = { ...WHOLE, buggy_code: MUDDLED, correct_code: "", reference: REFERENCE };
    const { value, prompts } = await complete(doubtful, answers);
    expect([value.correct_code, originsOf(value).correct_code]).toEqual([FIXED, "generated"]);
    expect(originsOf(value)).not.toHaveProperty(["correct_code.doubt"]);
    expect(prompts("fixer")[1]).toMatch(/rewrites over half/);
  });

  test("no model is paid for a fix that a classmate's program gives", async () => {
    const { value, models } = await complete({ ...WHOLE, correct_code: "", pool: [CLASSMATE] }, {});
    expect([value.correct_code, models.counts().made]).toEqual([FIXED, 0]);
  });

  test("descriptions must agree with the evidence and quote the program", async () => {
    const right = "`numbers[k]>=0` counts zero as positive.";
    const drafts = [described(2, right), described(4, "`tally` counts zero as positive."), described(4, right)];
    const { value, prompts } = await complete(WHOLE, { bug_describer: drafts }, true);
    expect([value.bugs, originsOf(value).bugs]).toEqual([[right], "generated"]);
    expect(prompts("bug_describer").slice(1)).toEqual(
      [/at line 4, not/, /`tally` is quoted/].map((part) => expect.stringMatching(part)),
    );
  });

  test("the evidence describes the bugs when the model can't", async () => {
    const { value } = await complete(WHOLE, { bug_describer: ["Sorry."] }, true);
    expect([value.bugs.length, originsOf(value).bugs]).toEqual([1, "derived"]);
  });
});
