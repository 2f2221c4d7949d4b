import { describe, expect, test } from "vitest";
import { PreferenceRecord, SftRecord } from "../../src/core/training-records.ts";
import { AnswerRow } from "../../src/reasoning/answer-row.ts";
import { RlvrRecord, reasoningRecords } from "../../src/reasoning/records.ts";
import { reward } from "../../src/reasoning/reward.ts";
import {
  charge,
  chargeSolution,
  derived,
  disagreementsIn,
  owlSolution,
  owls,
  settings,
  teach,
  templates,
} from "./rig.ts";

const prose = { ...owls, premises_fol: [], question_fol: "", explanation: "SOURCE NOTE" };
const formulas = { premises_fol: owls.premises_fol, goals_fol: ["Quiet(pip)"] };

describe("offline", () => {
  test("the record is the expert's own derivation", async () => {
    const row = await derived(owls);
    expect(await disagreementsIn(owls, row)).toEqual([]);
    expect(await disagreementsIn(charge, await derived(charge))).toEqual([]);
    expect(AnswerRow.parse(row)).toMatchObject({
      premises: [1, 2, 3],
      trace: owlSolution.trace,
      explanation: expect.stringContaining("Premise 3 says “Pip is an owl”"),
      verification: { level: "proved", sound_steps: 2 },
      provenance: { models: [{ name: "logic_teacher", value: "offline" }], judges: [] },
    });
    expect((await teach(charge)).row).toMatchObject({
      answer: "330",
      si_value: 0.00033,
      verification: { level: "proved" },
    });
  });

  test.each([
    [{ ...owls, answer: "no" }, "disputed_gold", /Gold is no.*1, 2, 3 ⊢ Quiet\(pip\)/],
    [{ ...charge, answer: "3300" }, "disputed_gold", /Gold is 3300 µC.*Q = C \* V/],
    [{ ...owls, premises_fol: owls.premises_fol.with(3, "¬Owl(pip)") }, "inconsistent_premises", /3 and 4/],
    [{ ...owls, premises_fol: owls.premises_fol.slice(0, 3) }, "unaligned_formulas", /4 premises but 3/],
    [{ ...owls, answer: "" }, "no_gold", /solve/],
    [{ ...owls, answer: "perhaps" }, "unreadable_gold", /yes, no, uncertain/],
    [prose, "no_formulas", /Without a model/],
  ])("case %# is rejected with its reason", async (problem, check, reason) => {
    expect((await teach(problem)).outcome).toMatchObject({
      status: "rejected",
      check,
      reason: expect.stringMatching(reason),
    });
  });
});

describe("a teacher's draft is revised", () => {
  test.each([
    ["gold_locked", owls, { answer: "no" }],
    ["unsupported_premise", owls, { premises: [1, 3] }],
    ["unsupported_premise", owls, { premises: [1, 2, 3, 4] }],
    ["unsupported_premise", owls, { explanation: "By premise 9, yes." }],
    ["unsupported_premise", owls, { trace: ["3 ⊢ Hunts(pip)", owlSolution.trace[1]] }],
    ["wrong_formula", owls, { trace: ["Pip hunts", owlSolution.trace[1]] }],
    ["answer_conflict", owls, { explanation: "Pip hunts, so the answer is no." }],
    ["answer_conflict", owls, { trace: [owlSolution.trace[0]] }],
    ["explanation_stands_alone", owls, { explanation: "The given answer says so." }],
    ["unit_inconsistency", charge, { unit: "µF" }],
    ["wrong_formula", charge, { trace: [] }],
    ["wrong_arithmetic", charge, { trace: ["Q = C * V = (33 µF) * (10 V) = 350 µC"] }],
    ["answer_conflict", charge, { explanation: "With 10 V across it, the charge is 3.3 × 10^-3 C." }],
  ])("for %s (case %#), and is told why", async (check, problem, fault) => {
    const good = problem === owls ? owlSolution : chargeSolution;
    const { row, requests } = await teach(problem, [{ ...good, ...fault }, good]);
    const finding = row.rejected_drafts[0].findings.find((found) => found.check === check);
    expect(requests[1].text).toContain(finding.message);
    expect(row).toMatchObject({ ...good, provenance: { drafts: 2 } });
  });

  test("until the attempts run out, and every draft is kept", async () => {
    const { outcome } = await teach(charge, [{ ...chargeSolution, answer: "33" }]);
    expect([outcome.status, outcome.check, outcome.drafts.length]).toEqual(["rejected", "gold_locked", 4]);
  });

  test("and gold is locked even with its check off", async () => {
    const { row } = await teach(
      charge,
      [{ ...chargeSolution, answer: "33" }],
      {},
      { gold_locked: "off", answer_conflict: "off" },
    );
    expect(row.answer).toBe("330");
    expect(row.provenance.checks).not.toContain("gold_locked");
  });
});

describe("where formulas are missing", () => {
  test("a model writes them without gold, is shown the parser's error, and the record says so", async () => {
    const { row, requests } = await teach(prose, [{ ...formulas, goals_fol: ["Quiet(pip) ∧"] }, formulas, owlSolution]);
    expect(requests.map(({ agent }) => agent)).toEqual(["formalizer", "formalizer", "logic_teacher"]);
    expect(requests[1].text).toContain("column 13");
    expect(row.verification).toMatchObject({ level: "formalized", ...formulas });
    expect(await disagreementsIn(prose, row)).toEqual([]);
    const other = await teach({ ...prose, answer: "no", gold_premises: [4], explanation: "" }, [formulas, "?"]);
    expect(other.requests[0]).toEqual(requests[0]);
  });

  test("formulas that prove nothing don't overrule gold", async () => {
    const script = [
      { ...formulas, goals_fol: ["Silent(pip)"] },
      { ...owlSolution, trace: [] },
    ];
    const { row } = await teach(prose, script);
    expect(row).toMatchObject({
      answer: "yes",
      verification: { level: "unverified", notes: [expect.stringContaining("finds uncertain")] },
    });
    expect((await teach(prose, script, { unverified: "set_aside" })).outcome.check).toBe("unverified");
  });

  test("a model never replaces the source's own", async () => {
    const { row } = await teach({ ...owls, question_fol: "" }, [
      { ...formulas, premises_fol: ["A", "B", "C", "D"] },
      owlSolution,
    ]);
    expect(row.verification.premises_fol).toEqual(owls.premises_fol);
  });
});

test("disputed gold costs no call, unless it is to be kept, and then it is marked", async () => {
  const wrong = { ...owls, answer: "no" };
  const script = [{ ...owlSolution, answer: "no", explanation: "He isn't.", trace: [] }];
  expect((await teach(wrong, script)).requests).toEqual([]);
  expect((await teach(wrong, script, { disputed_gold: "keep" })).row.verification.level).toBe("unverified");
});

describe("records", () => {
  test("weigh the answer, pair each revision, and keep gold out of the prompt", async () => {
    const bad = { ...owlSolution, premises: [1] };
    const { row } = await teach(owls, ["no JSON", bad, bad, owlSolution]);
    const { sft, calibration, preference, rlvr } = reasoningRecords(owls, row, templates, settings);
    const record = SftRecord.parse(sft[0]);
    expect(JSON.parse(record.completion[0].content)).toEqual(owlSolution);
    expect(record.segments.map(({ text }) => text).join("")).toBe(record.completion[0].content);
    const weightOf = ({ segments }, name) => segments.find(({ field }) => field === name).weight;
    expect(["answer", "unit", "premises", "trace"].map((name) => weightOf(record, name))).toEqual([4, 3, 2, 1]);
    expect(weightOf(calibration[0], "answer") / weightOf(calibration[0], "trace")).toBe(80);
    expect(preference.map((pair) => JSON.parse(PreferenceRecord.parse(pair).rejected[0].content))).toEqual([bad]);
    expect(record.verified_by[0]).toBe("proved");
    const otherGold = { ...owls, answer: "no", gold_premises: [4], explanation: "SOURCE NOTE" };
    expect(reasoningRecords(otherGold, row, templates, settings).sft[0].prompt).toEqual(
      RlvrRecord.parse(rlvr[0]).prompt,
    );
  });

  test.each([
    [owls, { answer: "no" }, "gold_locked"],
    [owls, { premises: [1, 2] }, "unsupported_premise"],
    [owls, { trace: ["4 ⊢ Quiet(pip)"] }, "unsupported_premise"],
    [owls, { task: "physics" }, "route"],
    [charge, { si_value: 330 }, "si_value"],
    [charge, { trace: ["Q = C * V = (33 µF) * (20 V) = 330 µC"] }, "wrong_arithmetic"],
  ])("are re-proved, which catches tampering (case %#)", async (problem, change, check) => {
    const row = await derived(problem);
    expect((await disagreementsIn(problem, { ...row, ...change })).map((found) => found.check)).toContain(check);
  });

  test("don't hold once the problem has changed under them", async () => {
    const row = await derived(owls);
    const findings = await disagreementsIn({ ...owls, question_fol: "Quiet(rex)" }, row);
    expect(findings.map(({ check }) => check)).toEqual(["level"]);
  });
});

describe("the reward", () => {
  async function score(problem, completion, overrides = {}) {
    const [record] = reasoningRecords(problem, await derived(problem), templates, settings).rlvr;
    const text = typeof completion === "string" ? completion : JSON.stringify(completion);
    return reward(record, text, { ...settings, working_reward: null, ...overrides });
  }

  test("sums its parts with the paper's weights", async () => {
    const { total, parts } = await score(owls, owlSolution);
    expect(parts).toEqual({ exact: 1, dense: 1, p2: 1, p3: 0.5, format: 1 });
    expect(total).toBeCloseTo(0.95);
    expect((await score(owls, { ...owlSolution, answer: "no", premises: [1, 4] })).parts).toMatchObject({
      exact: 0,
      p2: 0.4,
      p3: 0,
    });
  });

  test("gives a near miss some credit, and a power of ten next to none", async () => {
    const dense = async (answer) => (await score(charge, { ...chargeSolution, answer })).parts.dense;
    expect(await dense("300")).toBeGreaterThan(0.5);
    expect(await dense("3300")).toBeLessThan(0.05);
    expect((await score(charge, { ...chargeSolution, answer: "3.3×10⁻⁴", unit: "C" })).parts).toMatchObject({
      exact: 1,
      p2: 1,
    });
  });

  test("pays nothing for padding, which the paper's count does", async () => {
    const padding = [
      "3 ⊢ Owl(pip)",
      "1, 3 ⊢ Owl(pip) ∧ ∀x (Owl(x) → Hunts(x))",
      "2, 3 ⊢ Owl(pip) ∨ Z",
      "4 ⊢ Barks(rex)",
      "⊬ Z",
      "so",
    ];
    const padded = { ...owlSolution, trace: [...padding, "1, 2, 3 ⊢ Quiet(pip)", "1, 2, 3 ⊢ ¬¬Quiet(pip)"] };
    expect((await score(owls, padded)).parts.p3).toBe(0.25);
    expect((await score(owls, padded, { depth: "counted" })).parts.p3).toBe(1);
    expect(
      (await score(charge, { ...chargeSolution, trace: Array(4).fill(chargeSolution.trace[0]) })).parts.p3,
    ).toBeLessThanOrEqual(0.25);
  });

  test("reads an answer in a broken format, without the format's credit", async () => {
    expect((await score(charge, 'Sure! {"answer": 330, "unit": "µC", "expl')).parts).toMatchObject({
      exact: 1,
      format: 0,
    });
    for (const text of ["", "330", "null", "{".repeat(50_000)]) expect((await score(charge, text)).total).toBe(0);
  });
});
