import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { describeDiff } from "../../src/cli/diff-summary.ts";
import { diff, generate, review, UserError } from "../../src/index.ts";
import { editRows } from "../exports/rig.ts";
import { casesFile, freshPath, useScratch } from "../generate/rig.ts";
import { copyOf, frozen, rowsOf } from "../release/rig.ts";

useScratch();

const charge = (id: string, volts: number, more = {}) => ({
  id,
  question: `A ${id.length} F capacitor is charged to ${volts} V. Find its charge.`,
  ...{ answer: String(id.length * volts), unit: "C", split: "train", ...more },
});

test("a regeneration's additions, removals, edits and moves each come with their reason", async () => {
  const [before, after] = [freshPath(), freshPath()];
  const first = [charge("same", 3), charge("gone", 5), charge("edited", 7), charge("moves", 9), charge("spoilt", 11)];
  await generate({ inputs: [casesFile(first)], out: before });
  cpSync(before, after, { recursive: true });
  const second = [first[0], charge("edited", 8), charge("moves", 9, { split: "test" }), charge("new", 13)];
  await generate({ inputs: [casesFile([...second, charge("spoilt", 11, { answer: "1" })])], out: after });

  const report = await diff({ before, after });
  expect(report).toMatchObject({ added: ["new"], removed: ["gone", "spoilt"], changed: ["edited"], moved: ["moves"] });
  expect(Object.fromEntries(report.reasons.map(({ id, why }) => [id, why.join()]))).toEqual({
    new: "its problem was not among the inputs",
    gone: "its problem is not among the inputs",
    spoilt: expect.stringMatching(/^it is rejected by \w+: ./),
    edited: "its problem changed (question, answer)",
    moves: expect.stringContaining("from train to test"),
  });
  expect([report.unchanged, report.before.yield.answers, report.after.yield.answers]).toEqual([1, 1, 0.8]);
  expect(describeDiff(report)).toMatch(
    /1 added, 2 removed, 1 changed, 1 moved, 1 unchanged.*Yield of answers +100% +80.0%/s,
  );
});

test("a dialogue is changed by its words, from the turn where they part, and not by its model alone", async () => {
  const [before, after] = [frozen("run"), copyOf("run")("run")];
  const [{ id, provenance }] = rowsOf(frozen("run", "dialogues.jsonl"));
  const model = provenance.models.find(({ name }) => name === "tutor").value;
  expect((await diff({ before, after })).reasons).toEqual([]);
  editRows(after, "dialogues.jsonl", (rows) => {
    for (const { provenance } of rows) provenance.models.find(({ name }) => name === "tutor").value = "second";
    rows[0].turns[1].tutor = "What does it return?";
  });
  expect((await diff({ before, after })).reasons).toEqual([
    {
      ...{ id, kind: "dialogue", change: "changed", parts: ["from turn 2"] },
      why: [`the model of tutor changed from ${model} to second`],
    },
  ]);
});

test("an item that a reviewer dropped is removed, though its row stays", async () => {
  const [before, after] = [frozen("run"), copyOf("run")("run")];
  const [{ id }] = rowsOf(frozen("run", "dialogues.jsonl"));
  await review({ dir: after, drop: [id], note: "It lectures.", reviewer: "Ada" });
  const { reasons } = await diff({ before, after });
  expect(reasons).toMatchObject([{ id, change: "removed", why: ["it is dropped by Ada: It lectures."] }]);
});

test("a folder that holds no corpus is named", async () => {
  await expect(diff({ before: freshPath("nothing"), after: freshPath() })).rejects.toThrow(UserError);
});
