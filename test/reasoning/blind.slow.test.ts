import { writeFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { decide } from "../../src/commands/solve/decide.ts";
import { checksWith } from "../../src/config/plugins.ts";
import { answerInput, answerTask } from "../../src/reasoning/answer-task.ts";
import { NO_FORMULAS } from "../../src/reasoning/physics/formula-schema.ts";
import { canonicalProblem } from "../../src/reasoning/problem.ts";
import { reasoningRecords } from "../../src/reasoning/records.ts";
import {
  ACCEPT,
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

/** The solver can't read it. */
const flash = canonicalProblem({
  ...charge,
  question: "Kim's 33 µF flash capacitor sits at 10 V in a 2 kg camera. What would a coulombmeter read?",
  explanation: "SOURCE NOTE",
});
const wrongGold = { ...flash, answer: "1650", unit: "µJ" };
const energy = {
  ...chargeSolution,
  answer: "1650",
  unit: "µJ",
  explanation: "It reads the energy, which is 1650 µJ.",
  trace: ["W = C * V^2 / 2 = (33 µF) * (10 V)^2 / 2 = 1650 µJ"],
};
const guess = { ...chargeSolution, answer: "12", explanation: "I guess.", trace: [] };
const REJECT = { observations: "", findings: ["That is not Newton's law."], verdict: "reject" };
const levelOf = ({ row }) => row.verification.level;
const pairsOf = (problem, row) => reasoningRecords(problem, row, templates, settings).preference;
const faultsIn = async (...given) => (await disagreementsIn(...given)).map(({ check }) => check);

describe("a blind solution", () => {
  test("that reaches gold with working that checks is the record, and no teacher is asked", async () => {
    const { row, asked } = await teach(flash, [chargeSolution]);
    expect(asked).toEqual(["blind_solver", "explanation_verifier"]);
    expect(row).toMatchObject({
      ...chargeSolution,
      verification: { level: "reproduced" },
      provenance: { drafts: 1, judges: ["explanation_verifier"], checks: expect.arrayContaining(["gold_locked"]) },
    });
    expect(await disagreementsIn(flash, row)).toEqual([]);
    expect(await faultsIn(flash, { ...row, trace: [] })).toContain("level");
  });

  test("is asked the same whatever gold is, and a second is a call of its own", async () => {
    const [right] = (await teach(flash, [chargeSolution])).requests;
    const { requests } = await teach({ ...wrongGold, explanation: "" }, [chargeSolution]);
    expect(requests.map(({ text }) => text)).toEqual([right.text, right.text]);
    expect(requests[0].attempt).not.toBe(requests[1].attempt);
  });

  test.each([
    ["a wrong guess", guess],
    ["a right guess", { ...chargeSolution, trace: [] }],
    ["no solution", "?"],
  ])("that is %s leaves it to the teacher, whose working confirms nothing", async (_, blind) => {
    const { row, asked } = await teach(flash, [blind, chargeSolution]);
    expect(asked).toEqual(["blind_solver", "physics_teacher", "explanation_verifier"]);
    expect(row.verification.level).toBe("recomputed");
    expect(await disagreementsIn(flash, row)).toEqual([]);
    const relabelled = { ...row, verification: { ...row.verification, level: "reproduced" } };
    expect(await faultsIn(flash, relabelled)).toEqual(["level"]);
  });

  test("is held to a plug-in's check on the teacher, and to the verifier", async () => {
    const dir = await mkdtemp(join(tmpdir(), "blind-"));
    onTestFinished(() => rm(dir, { recursive: true }));
    const run = '({ explanation }) => (explanation.includes("!") ? ["Be calm."] : [])';
    writeFileSync(
      join(dir, "p.mjs"),
      `export default { checks: [{ name: "calm", version: 1, on: "teacher", run: ${run} }] }`,
    );
    const script = [{ ...chargeSolution, explanation: "It is 330 µC!" }, chargeSolution];
    for (const more of [{ checks: await checksWith([join(dir, "p.mjs")]) }, { rulings: [REJECT, ACCEPT] }]) {
      const { row } = await teach(flash, script, { attempts: 1 }, {}, more);
      expect(row).toMatchObject({
        ...chargeSolution,
        verification: { level: "recomputed" },
        provenance: { drafts: 2 },
      });
    }
  });

  test("isn't asked for when it is off, or when the expert has proved gold", async () => {
    const off = await teach(flash, [chargeSolution], {}, { blind_solver: "off", explanation_verifier: "off" });
    expect([off.asked, levelOf(off), off.row.provenance.judges]).toEqual([["physics_teacher"], "recomputed", []]);
    expect((await teach(charge, [chargeSolution])).asked).toEqual(["physics_teacher", "explanation_verifier"]);
    const blindCalls = (problem) => answerTask.expect(answerInput(problem, settings, NO_FORMULAS)).calls.blind_solver;
    expect([charge, flash].map(blindCalls)).toEqual([0, 1]);
  });
});

describe("gold", () => {
  test("is set aside, with both, when two blind solutions agree against it", async () => {
    const { outcome, asked } = await teach(wrongGold, [chargeSolution]);
    expect(asked).toEqual(["blind_solver", "blind_solver"]);
    expect(outcome).toMatchObject({ status: "rejected", check: "disputed_gold" });
    expect(outcome.drafts.map(({ text }) => JSON.parse(text))).toEqual([chargeSolution, chargeSolution]);
  });

  test("is unverified while one checked solution stands against it, and a second try never confirms it", async () => {
    expect(levelOf(await teach(wrongGold, [chargeSolution, { ...chargeSolution, trace: [] }, energy]))).toBe(
      "unverified",
    );
    expect(levelOf(await teach(flash, [energy, chargeSolution]))).toBe("recomputed");
    const script = [chargeSolution, chargeSolution, energy];
    expect(levelOf(await teach(wrongGold, script, { disputed_gold: "keep" }))).toBe("unverified");
    expect(levelOf(await teach(wrongGold, script, {}, { blind_solver: "record" }))).toBe("unverified");
  });

  test("is set aside when two formalizations prove another answer, but not when one does", async () => {
    const problem = { ...owls, question_fol: "", answer: "no" };
    const formulas = (goal) => ({ premises_fol: [], goals_fol: [goal] });
    const { outcome, requests } = await teach(problem, [formulas("Quiet(pip)")]);
    expect([outcome.check, outcome.drafts.length]).toEqual(["disputed_gold", 2]);
    expect(requests[1].text).toBe(requests[0].text);
    expect(requests[1].attempt).not.toBe(requests[0].attempt);
    const taught = { ...owlSolution, answer: "no", explanation: "He isn't.", trace: [] };
    expect(levelOf(await teach(problem, [formulas("Quiet(pip)"), formulas("Silent(pip)"), taught]))).toBe("unverified");
  });

  test("isn't disputed by a lack of proof, or by rounding", async () => {
    expect((await teach({ ...owls, question_fol: "Silent(pip)" })).outcome.check).toBe("cannot_prove");
    expect((await teach({ ...charge, answer: "334" })).outcome.check).toBe("near_gold");
    // 1.7867 is written 1.79, which is too far from 1.78.
    const question = "A 5.36 V battery is connected across a 3 Ω resistor. Find the current.";
    const cut = canonicalProblem({ id: "cut", question, answer: "1.78", unit: "A" });
    const { row } = await teach(cut);
    expect(row).toMatchObject({ answer: "1.78", verification: { level: "proved" } });
    expect(await disagreementsIn(cut, row)).toEqual([]);
  });

  test("is set aside at once when a model says that a datum is missing, or that it can't be derived", async () => {
    const missing = await teach(flash, [{ ...guess, obstacle: "missing_datum", explanation: "No figure." }]);
    expect(missing.asked).toEqual(["blind_solver"]);
    expect(missing.outcome).toMatchObject({ check: "missing_datum", reason: expect.stringContaining("No figure.") });
    const declined = { ...guess, obstacle: "underivable_gold" };
    const { outcome, asked } = await teach(wrongGold, [guess, declined]);
    expect([outcome.check, asked]).toEqual(["underivable_gold", ["blind_solver", "physics_teacher"]]);
    expect(levelOf(await teach(charge, [declined, chargeSolution]))).toBe("proved");
  });
});

test("the verifier's findings go to the teacher, and the records say that it passed the last draft", async () => {
  const script = [{ ...owlSolution, explanation: "Pip is a fish. The answer is yes." }, owlSolution];
  const { row, requests, judged } = await teach(owls, script, {}, {}, { rulings: [REJECT, ACCEPT] });
  expect(judged[0].text).toContain("Pip is a fish");
  expect(requests[1].text).toContain(REJECT.findings[0]);
  expect(reasoningRecords(owls, row, templates, settings).sft[0].verified_by).toContain("explanation_verifier");
  expect(pairsOf(owls, row)).toEqual([]);
});

test("a target is plain text, but for a row of the first release", async () => {
  const marked = { ...charge, answer: "**330**", unit: "$\\mu \\mathrm{C}$" };
  const { row } = await teach(marked);
  expect(`${row.answer} ${row.unit}`.normalize("NFKC")).toBe("330 μC");
  expect(await disagreementsIn(marked, row)).toEqual([]);
  const released = { ...row, answer: marked.answer, unit: marked.unit, rules: undefined };
  expect(await disagreementsIn(marked, released)).toEqual([]);
});

test("gold whose unit can't be what is asked for is set aside with no call", async () => {
  const problem = { ...charge, question: "Ice melts in a flask. Calculate the entropy change.", unit: "1/K" };
  const { outcome, asked } = await teach(problem, [chargeSolution]);
  expect([outcome.check, asked]).toEqual(["broken_unit", []]);
});

test("a pair needs a confirmed fault and confirmed gold, but for a row of the first release", async () => {
  const slip = { ...chargeSolution, trace: ["Q = C * V = (33 µF) * (10 V) = 350 µC"] };
  const unread = { ...chargeSolution, trace: ["Multiply them."] };
  const untraced = { ...chargeSolution, trace: ["Q = C * V * k = (33 µF) * (13.7 V) * 0.73 = 330 µC"] };
  const { row } = await teach(charge, [slip, unread, untraced, chargeSolution]);
  expect(pairsOf(charge, row).map(({ rejected }) => JSON.parse(rejected[0].content))).toEqual([slip]);
  expect(pairsOf(charge, { ...row, rules: undefined })).toHaveLength(3);
  const recomputed = (await teach(flash, [guess, slip, chargeSolution])).row;
  expect([recomputed.rejected_drafts.length, pairsOf(flash, recomputed)]).toEqual([1, []]);
});

test("an answer doesn't verify below the expert's level, or against the expert", async () => {
  const proved = await derived(charge);
  const lowered = { ...proved, verification: { ...proved.verification, level: "unverified" } };
  const wrong = { ...owls, answer: "no" };
  const keep = { disputed_gold: "keep" };
  const { row } = await teach(wrong, [{ ...owlSolution, answer: "no", explanation: "He isn't.", trace: [] }], keep);
  for (const rules of [proved.rules, undefined]) {
    expect(await faultsIn(charge, { ...lowered, rules })).toEqual(["level"]);
    expect(await faultsIn(wrong, { ...row, rules })).toEqual(["level"]);
    expect(await faultsIn(wrong, { ...row, rules }, keep)).toEqual([]);
  }
});

test("in solve, a lack of proof is not sure, and doesn't override the vote", () => {
  const candidate = (answer) => ({ solution: { ...owlSolution, answer }, soundSteps: 0, faults: 0 });
  const decided = (answer, responses) => {
    const expert = candidate(answer);
    const opinion = { kind: "answer", solutions: [expert.solution], confidence: 1, notes: [] };
    return decide(owls, { route: { task: "logic" }, responses, opinion, expert }, 0.98).row;
  };
  expect(decided("uncertain", [])).toMatchObject({ answer: "uncertain", confidence: 0.8 });
  expect(decided("uncertain", [candidate("yes")])).toMatchObject({ answer: "yes", decided_by: "vote" });
  expect(decided("no", [candidate("yes")])).toMatchObject({ answer: "no", confidence: 1 });
});
