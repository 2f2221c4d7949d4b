import { expect, test } from "vitest";
import { generate, importInputs } from "../../src/index.ts";
import { casesFile, fileOf, freshPath, rowsIn, smallCase, useScratch } from "../generate/rig.ts";

useScratch();

const charge = (id: string, volts: number, more = {}) => ({
  id,
  question: `A 2 F capacitor is charged to ${volts} V. Find its charge.`,
  ...{ answer: String(2 * volts), unit: "C", ...more },
});
const PROBLEMS = [charge("seen", 3, { group: "sheet" }), charge("sibling", 4, { group: "sheet" }), charge("fresh", 5)];

test("generate leaves out the whole group of a benchmark's row, and goes by content and not by id", async () => {
  const benchmark = casesFile([charge("fresh", 3), { id: "broken" }]);
  const out = freshPath();
  const { notes } = await generate({ inputs: [casesFile(PROBLEMS)], exclude: [benchmark], out });
  expect(rowsIn(out, "problems.jsonl").map(({ id }) => id)).toEqual(["fresh"]);
  expect(rowsIn(out, "rejected.jsonl")).toMatchObject(
    ["seen", "sibling"].map((id) => ({
      id,
      check: "excluded",
      reason: expect.stringContaining("cases.jsonl:1, which"),
    })),
  );
  expect(notes).toContainEqual(expect.stringContaining("--exclude couldn't read 1 row"));
});

test("import leaves out other bugs in a benchmark's task, even those declared apart, without running them", async () => {
  const bug = (id: string, sign: string) => ({
    ...smallCase(1),
    ...{ id, group: id, buggy_code: `def add(x):\n    return x ${sign} 1\n` },
  });
  const inputs = [casesFile([bug("times", "*"), bug("over", "/")]), casesFile(PROBLEMS)];
  const report = await importInputs({ inputs, exclude: [casesFile([bug("theirs", "-")])], out: freshPath("a.jsonl") });
  expect(report).toMatchObject({ cases: 0, problems: 3, reasons: [{ check: "excluded", count: 2 }] });
});

test("a benchmark that can't be read stops the run, and is never written over", async () => {
  const [inputs, benchmark] = [[casesFile(PROBLEMS)], casesFile([charge("b", 3)])];
  const exclude = [fileOf("other.jsonl", '{"colour": "red"}')];
  await expect(generate({ inputs, exclude, out: freshPath() })).rejects.toThrow(/--exclude: .*other.jsonl/s);
  await expect(importInputs({ inputs, exclude: [benchmark], out: benchmark })).rejects.toThrow(/is an input/);
});
