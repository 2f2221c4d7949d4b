import { describe, expect, test } from "vitest";
import { compareExperiment } from "../../src/commands/verify/executions.ts";
import { openingState } from "../../src/tutoring/dialogue-state.ts";
import { executeTurn } from "../../src/tutoring/student-turn.ts";
import { dialogueTask } from "../../src/tutoring/tasks.ts";
import { tutoringRecords } from "../../src/tutoring/training-records.ts";
import { sharedSandbox } from "../shared-sandbox.ts";
import { admitted, averageCase, mixOf, PLAN, program, taskContextOf, templates } from "./rig.ts";

const sandbox = await sharedSandbox();
const kase = await averageCase();
const withPrint = (code) => code.replace("    return", '    print("sum", total)\n    return');
const send = (answer, dialogue = openingState(kase, PLAN)) =>
  executeTurn({ message: "Look.", code: null, ...answer }, dialogue, sandbox);

test.each([
  ["an expression", "7 // 2", "3", ""],
  ["several, as pasted from the prompt", ">>> xs = ['a']\n>>> xs * 2\n>>> len(xs)", "['a', 'a']\n1", ""],
  ["a call of the program", "average([2, 6, 10])", "6", ""],
  ["a call that fails in the program", "average([])", "", expect.stringMatching(/^ZeroDivisionError.* \(line 5\)$/)],
  ["a function's own variable", "total", "", "NameError: name 'total' is not defined"],
  ["what isn't Python", "7 //", "", expect.stringMatching(/^SyntaxError/)],
  ["an endless loop", "print(1)\nwhile True: pass", "1", expect.stringMatching(/^Timed out/)],
])("a student who tries %s gets its real output", async (_, run, output, error) => {
  expect((await send({ run })).experiment).toMatchObject({ output, error });
});

test("an expression is answered beside a program that doesn't parse, and by the program's own `sum`", async () => {
  const beside = async (code, run) => (await send({ run }, { ...openingState(kase, PLAN), code })).experiment.output;
  expect(await beside("def average(xs)\n", "'2' * 3")).toBe("'222'");
  expect(await beside("def sum(xs):\n    return -1\n", "sum([5])")).toBe("-1");
});

test("added prints are run on a copy, and those beside a real change on the new program", async () => {
  expect(await send({ code: withPrint(program()), run: "average([9])" })).toMatchObject({
    code: null,
    experiment: { program: withPrint(program()), output: "sum 10\n10" },
  });
  const code = withPrint(program({ start: "50" }));
  expect(await send({ code })).toMatchObject({ code, experiment: { program: null, output: "sum 54\n54" } });
});

describe("where tests read the output", async () => {
  const silent = "n = int(input())\nhalf = n // 2\nrest = n - half\nprint(half)\n";
  const reading = await admitted({
    problem: "Print both halves of a number.",
    buggy_code: silent,
    correct_code: `${silent}print(rest)\n`,
    tests: [{ stdin: "9\n", stdout: "4\n5\n" }],
  });
  const dialogue = openingState(reading, PLAN);

  test("a print is tried on a test's input, and the program's variables can be asked for", async () => {
    expect(await send({ code: `${silent}print(n)\n`, run: "rest * 2" }, dialogue)).toMatchObject({
      code: null,
      experiment: { stdin: "9\n", output: "4\n9\n10", error: "" },
    });
  });

  test("the print that was missing is a repair", async () => {
    const turn = await send({ code: reading.correct_code }, dialogue);
    expect(turn).toMatchObject({ code: reading.correct_code, experiment: null });
  });
});

test("verify runs an experiment again, and refuses an output that was edited", async () => {
  const { experiment } = await send({ run: "average([2, 6, 10])" });
  const said = [];
  const findings = { disagree: (_, message) => said.push(message), remark: () => {} };
  for (const stored of [experiment, { ...experiment, output: "7" }]) {
    await compareExperiment(stored, { kase, code: program() }, { sandbox, exact: sandbox }, findings);
  }
  expect(said).toEqual(['experiment.output is "7", but running it gives "6".']);
});

describe("in a dialogue", () => {
  async function play(modes) {
    const student = (_, usual) => ({ ...usual(), run: "1000 + 234" });
    const context = taskContextOf({ student }, modes);
    const profile = { background: "New.", misconceptions: ["None."] };
    const settings = { max_rounds: 14, attempts: 1 };
    const input = { case: kase, plan: PLAN, profile, mix: mixOf({ correct: 1 }), settings };
    const { value } = await dialogueTask.run("mean/quick", input, context);
    return { turns: value.value.turns, provenance: value.provenance, requests: context.requests };
  }

  test("the output reaches the tutor, the verifiers and the records", async () => {
    const { turns, provenance, requests } = await play({});
    const settings = { templates, checks: [], settings: { weights: {}, planning_repeats: 0 } };
    const { sft } = tutoringRecords(kase, { id: "mean/quick", plan: PLAN, turns, provenance }, settings);
    const firsts = ["student_verifier", "tutor", "tutor_verifier", "dialogue_verifier"].map(
      (name) => requests.find(({ agent }) => agent === name).messages,
    );
    for (const prompt of [...firsts, sft[0].prompt])
      expect(prompt.at(-1).content).toContain("Output:\n```text\n1234\n");
  });

  test("nothing is run where experiments are off", async () => {
    const { turns } = await play({ experiments: "off" });
    expect(new Set(turns.map(({ experiment }) => experiment))).toEqual(new Set([null]));
  });
});
