import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { importInputs } from "../../src/commands/import/import.ts";
import { UserError } from "../../src/core/errors.ts";
import { fileOf, jsonl, rowsOf } from "./rig.ts";

// Problems need no sandbox, so they try the command's own rules quickly.
const problems = (count: number, from = 0) =>
  Array.from({ length: count }, (_, n) => ({ id: `p${from + n}`, question: `Find x if x = ${from + n}.`, answer: 1 }));

function importOf(rows: unknown[]) {
  const input = fileOf("a.jsonl", jsonl(rows));
  const out = join(dirname(input), "out", "b.jsonl");
  const run = async (options = {}) => {
    const report = await importInputs({ inputs: [input], out, ...options });
    return { ...report, rows: existsSync(out) ? rowsOf(out) : [] };
  };
  return { input, out, run, rewrite: (next: unknown[]) => writeFileSync(input, jsonl(next)) };
}

const splitsOf = (rows) => Object.fromEntries(rows.map(({ id, split }) => [id, split]));

describe("splits", () => {
  test("problems go 80 to 20, and those that share a premise or a question stay together", async () => {
    const related = [
      { id: "a", premises: ["Owls fly.", "Pip is an owl."], question: "Does Pip fly?" },
      { id: "b", premises: ["owls  fly", "Bo is a bat."], question: "Does Bo fly?" },
      { id: "c", premises: ["Bo sleeps."], question: "does Bo fly" },
    ];
    const { splits, rows, files } = await importOf([...problems(47), ...related]).run();
    expect(splits.validation).toBe(0);
    expect(Math.abs(splits.test - 10)).toBeLessThanOrEqual(1);
    expect(rows.slice(0, 3).map(({ group }) => group)).toEqual(["a", "a", "a"]);
    expect(rowsOf(files.groups)[0]).toMatchObject({ id: "a", size: 3, joined_by: ["a premise", "the same question"] });
  });

  test("adding inputs moves no old one", async () => {
    const { run, rewrite } = importOf(problems(10));
    const before = splitsOf((await run()).rows);
    rewrite([...problems(90, 10), ...problems(10)]);
    const after = await run();
    expect(splitsOf(after.rows)).toMatchObject(before);
    expect(after.splits).toMatchObject({ train: 80, test: 20 });
  });

  test("an input that joins two groups across splits is reported", async () => {
    const rows = ["Owls fly.", "Bats fly."].map((premise, id) => ({ id, premises: [premise], question: `Q${id}?` }));
    const { run, rewrite } = importOf(rows);
    expect((await run()).splits).toMatchObject({ train: 1, test: 1 });
    rewrite([...rows, { id: "both", premises: ["Owls fly.", "Bats fly."], question: "Both?" }]);
    expect(await run()).toMatchObject({
      splits: { train: 3 },
      notes: [expect.stringMatching(/joins .* moved to train/)],
    });
  });

  test("the output imports to itself, even under another seed", async () => {
    const { run, out } = importOf(problems(20));
    await run();
    const again = join(dirname(out), "again.jsonl");
    await importInputs({ inputs: [out], out: again, seed: 5 });
    expect(readFileSync(again, "utf8")).toBe(readFileSync(out, "utf8"));
  });

  test("rows keep the split that they name, and an empty one is reported", async () => {
    const report = await importOf(problems(5).map((row) => ({ ...row, split: "Train" }))).run();
    expect(report).toMatchObject({ splits: { train: 5 }, notes: [expect.stringContaining("No problems are in test")] });
  });

  test("a group that is declared for a case and a problem has one split", async () => {
    const rows = [
      { ...problems(1)[0], group: "week1" },
      { correct_code: "x = 1", group: "week1", split: "validation" },
    ];
    expect((await importOf(rows).run()).rows).toMatchObject([{ id: "p0", split: "validation" }]);
  });

  test("a limit takes from each group in turn, and raising it ends where a whole import would", async () => {
    const rows = problems(40).map((row, n) => ({ ...row, group: `g${n % 10}` }));
    const { run } = importOf(rows);
    expect(await run({ limit: 10 })).toMatchObject({ accepted: 10, groups: 10 });
    expect((await run()).rows).toEqual((await importOf(rows.toReversed()).run()).rows);
  });
});

describe("nothing is lost", () => {
  test("duplicates and bad rows are in the rejects, and a repeated id is renamed", async () => {
    const [first, second] = problems(2);
    const { run } = importOf([first, { ...first, id: "copy" }, { ...second, id: "p0" }, { question: "" }]);
    const { rows, files, notes, duplicates } = await run();
    expect(rows.map(({ id }) => id)).toEqual(["p0", expect.stringMatching(/^p0~/)]);
    expect(notes).toEqual([expect.stringContaining('a.jsonl:3 repeats the id "p0"')]);
    expect(duplicates).toBe(1);
    expect(rowsOf(files.rejected).map(({ reason }) => reason)).toEqual([
      'a.jsonl:4: the row has no question. Put it in "question".',
      'a.jsonl:2 "copy": it repeats "p0" (a.jsonl:1), which was kept.',
    ]);
  });

  test("an input is never overwritten", async () => {
    const { input } = importOf(problems(1));
    for (const inputs of [[input], [dirname(input)]]) {
      await expect(importInputs({ inputs, out: input })).rejects.toThrow(/is an input/);
    }
    await expect(importInputs({ inputs: [input], out: dirname(input) })).rejects.toThrow(/must name a file/);
  });

  test("an output that is named for another format is refused", async () => {
    const { input } = importOf(problems(1));
    await expect(importInputs({ inputs: [input], out: `${input}.csv` })).rejects.toThrow(/ends in \.jsonl/);
  });

  test("the output isn't read back when it lies among the inputs", async () => {
    const { run, input } = importOf(problems(3));
    await run({ inputs: [dirname(input)] });
    expect(await run({ inputs: [dirname(input)] })).toMatchObject({ accepted: 3, rejected: 0 });
  });

  test("a file with nothing readable is the user's error, and leaves the last output", async () => {
    const { run, rewrite, out } = importOf(problems(3));
    await run();
    rewrite([{ name: "x" }]);
    await expect(run()).rejects.toThrow(UserError);
    expect(rowsOf(out)).toHaveLength(3);
  });

  test("an interrupted import leaves the last finished output", async () => {
    const { run, rewrite } = importOf(problems(3));
    await run();
    rewrite([...problems(1), { problem: "P.", buggy_code: "x", correct_code: "y", tests: ["assert z"] }]);
    const report = await run({ signal: AbortSignal.abort() });
    expect(report).toMatchObject({ complete: false, unfinished: 2, written: false });
    expect(report.rows).toHaveLength(3);
  });

  test("a dry run writes nothing", async () => {
    const { run, input } = importOf(problems(3));
    expect(await run({ dryRun: true })).toMatchObject({ accepted: 3, written: false, forecast: { calls: 0 } });
    expect(readdirSync(dirname(input))).toEqual(["a.jsonl"]);
  });

  test("a field that doesn't exist can't be mapped", async () => {
    await expect(importOf(problems(1)).run({ columns: { code: "x" } })).rejects.toThrow(/The fields are .*buggy_code/);
  });
});
