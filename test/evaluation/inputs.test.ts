import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import { describe, expect, test } from "vitest";
import { agreementOf } from "../../src/evaluation/agreement.ts";
import { readLabelFiles, readLabels, sampleTurns } from "../../src/evaluation/labels.ts";
import { tutorsUnderTest } from "../../src/evaluation/tutors.ts";
import { fileOf, freshPath, useScratch } from "../generate/rig.ts";
import { turnOf } from "./rig.ts";

useScratch();

describe("tutors", () => {
  test("a name alone follows verified plans, and settings may follow it", () => {
    expect(tutorsUnderTest(["org/m:7b", "m, plans=own, base-url=http://localhost:1/v1"], {})).toMatchObject([
      { label: "org/m:7b", plans: "verified", model: { name: "org/m:7b" } },
      { label: "m:own", plans: "own", model: { name: "m", base_url: "http://localhost:1/v1" } },
    ]);
  });

  test("the same tutor twice gets two labels, and two different ones can't share one", () => {
    expect(tutorsUnderTest(["m", "m"], {}).map(({ label }) => label)).toEqual(["m", "m#2"]);
    expect(() => tutorsUnderTest(["m", "m,base_url=http://localhost:1/v1"], {})).toThrow(/its own label/);
  });

  test("the config's tutors are named by their labels, and are all taken when none is named", () => {
    const configured = { old: { model: "m", plans: "none" }, new: { model: "n", plans: "own" } } as const;
    expect(tutorsUnderTest(["new"], configured)).toMatchObject([{ label: "new", model: { name: "n" }, plans: "own" }]);
    expect(tutorsUnderTest([], configured)).toHaveLength(2);
  });

  test.each([
    ["a,b", /repeat the flag/],
    ["", /model's name/],
    ["m,plan=own", /"plan" is not a key/],
    ["m,plans=mine", /verified, own or none/],
    ["m,label=", /no value/],
    ["m,adapter=nowhere", /nowhere holds no manifest.json/],
  ])("%j is refused with the reason", (spec, reason) => {
    expect(() => tutorsUnderTest([spec], {})).toThrow(reason);
  });
});

describe("labels", () => {
  test("a spreadsheet's file reads like JSON lines, and the last row for a turn stands", async () => {
    const lines =
      '{"id":"t1","question_quality":0}\n{"id":"t1","question_quality":2,"disclosed":true}\n{"id":"t2","disclosed":false}\n';
    const sheet = "\uFEFFID;Question quality;Disclosed;Comment\r\nt1;2,0;Yes;hm\r\nt2;NA;FALSE;\r\nt3;;;not yet\r\n";
    const labels = await readLabels(fileOf("labels.jsonl", lines));
    expect(labels).toMatchObject([
      { id: "t1", question_quality: 2, disclosed: true, adaptive_feedback: null },
      { id: "t2", question_quality: null, disclosed: false },
    ]);
    expect(await readLabels(fileOf("labels.csv", sheet))).toEqual(labels);
  });

  test.each([
    ['{"id":"t1","disclosed":true}\n{"id":"t2","question_quality":3}\n', /:2: "question_quality" must be 0, 1, 2/],
    ['{"id":"t1","disclosed":"maybe"}\n', /"disclosed" must be true, false/],
    ['{"id":"t1","quality":1}\n', /has no rating/],
  ])("a bad row is named", async (text, reason) => {
    await expect(readLabels(fileOf("labels.jsonl", text))).rejects.toThrow(reason);
  });

  test("agreement leaves out skipped ratings and unjudged turns, and counts labels of unknown turns", async () => {
    const turns = [turnOf(2, { id: "t1", leaks: [{}] }), turnOf(0, { id: "t2" }), turnOf(null, { id: "t3" })];
    const sheet = "id,question_quality,disclosed\nt1,2,yes\nt2,1,no\nt3,1,no\nt4,0,no\n";
    const { measures, ...counts } = agreementOf(turns as never, await readLabels(fileOf("labels.csv", sheet)));
    expect(counts).toMatchObject({ labels: 4, unmatched: 1, between_raters: [] });
    expect(measures.filter((row) => row.turns > 0)).toEqual([
      { measure: "question_quality", turns: 2, agreement: 0.5, kappa: 0.5 },
      { measure: "disclosure_by_judge", turns: 2, agreement: 0.5, kappa: 0 },
      { measure: "disclosure_by_execution", turns: 3, agreement: 1, kappa: 1 },
    ]);
  });

  test("raters are told apart by a column or by their files, and each pair gets its kappa", async () => {
    const turns = [2, 2, 0, 0].map((score, index) => turnOf(score, { id: `t${index}` }));
    const shared = "id,Rater,question_quality\nt0,Ann,0\nt0,Ann,2\nt1,Ann,2\nt2,Ann,0\nt3,Ann,0\nt0,Bo,1\n";
    const own = fileOf("cy.csv", "id,question_quality\nt0,2\nt1,0\nt2,0\nt3,0\n");
    const labels = await readLabelFiles([own, fileOf("team.csv", shared), own]);
    const { raters, between_raters, measures } = agreementOf(turns as never, labels);
    const quality = (all) => all.find(({ measure }) => measure === "question_quality");
    const cy = parse(own).name;
    expect(raters.map((one) => [one.rater, one.labels, quality(one.measures).kappa])).toEqual([
      [cy, 4, 0.5],
      ["Ann", 4, 1],
      ["Bo", 1, 0],
    ]);
    expect(between_raters.map(({ a, b, measures }) => [a, b, quality(measures)])).toMatchObject([
      [cy, "Ann", { turns: 4, agreement: 0.75, kappa: 0.5 }],
      [cy, "Bo", { turns: 1, agreement: 0 }],
      ["Ann", "Bo", { turns: 1, agreement: 0 }],
    ]);
    expect(quality(measures).turns).toBe(9);
  });

  test("two files of one name are two raters", async () => {
    const paths = ["ann", "bo"].map((name) => join(freshPath(name), "labels.csv"));
    for (const path of paths) {
      mkdirSync(dirname(path));
      writeFileSync(path, "id,disclosed\nt1,yes\n");
    }
    expect((await readLabelFiles(paths)).map(({ rater }) => rater)).toEqual(paths);
  });

  test("a sample is seeded, takes evenly from the tutors, and doesn't list them in turn", () => {
    const dialogues = [200, 30].map((length, index) => ({
      ...{ id: `d${index}`, tutor: `tutor ${index}` },
      turns: Array.from({ length }, (_, round) => ({ id: `${index}-${round}` })),
    }));
    const sample = sampleTurns(dialogues, 20, 0);
    expect(sample.filter(({ dialogue }) => dialogue === "d1")).toHaveLength(10);
    expect(sample.some(({ dialogue }, index) => dialogue === sample[index + 1]?.dialogue)).toBe(true);
    expect(sampleTurns(dialogues.toReversed(), 20, 0)).toEqual(sample);
    expect(sampleTurns(dialogues, 20, 1)).not.toEqual(sample);
  });
});
