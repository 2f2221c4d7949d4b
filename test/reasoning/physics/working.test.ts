import fc from "fast-check";
import { expect, test } from "vitest";
import { audit } from "../../../src/reasoning/audit.ts";
import { NO_FORMULAS } from "../../../src/reasoning/physics/formula-schema.ts";
import { checkWorking } from "../../../src/reasoning/physics/working/working.ts";
import { REFUTED, RIGHT, UNCHECKED } from "./workings.ts";

const check = (question, answer, lines) => checkWorking(question, lines, { answer, unit: "" });

test.each(RIGHT)("right working is confirmed: %s", (question, answer, ...lines) => {
  const { findings, support } = check(question, answer, lines);
  expect([findings, support]).toEqual([[], "checked"]);
});

test.each(REFUTED)("%s refutes: %s %s %s", (flag, question, answer, ...lines) => {
  const { findings, support } = check(question, answer, lines);
  expect([findings.map((finding) => finding.flag), support]).toEqual([[flag], "unchecked"]);
});

test.each(UNCHECKED)("what can't be checked is neither refuted nor confirmed (%#)", (question, answer, ...lines) => {
  expect(check(question, answer, lines)).toMatchObject({ findings: [], support: "unchecked" });
});

test("an invented factor is named, with the remedy", () => {
  const [{ message }] = check("A rope is 8 m long. How far does it sag?", "2.96 m", [
    "s = L * k = (8 m) * 0.37 = 2.96 m",
  ]).findings;
  expect(message).toMatch(/^Step 1: It uses 0.37, .* earlier step .*standard value/);
});

test("a property of a material is taken as recalled, which confirms nothing", () => {
  const lines = [
    "c_lead = 128 J/(kg*K) (standard value)",
    "Q = m * c_lead * ΔT = (3 kg) * (128 J/(kg*K)) * (15 K) = 5760 J",
  ];
  expect(check("How much heat warms 3 kg of lead by 15 K?", "5760 J", lines)).toMatchObject({
    findings: [],
    support: "recalled",
  });
});

test("a mistake is blamed on its own step, not on those that carry it on", () => {
  const { findings } = check("A 4 Ω lamp is on 12 V.", "60 W", [
    "I = V / R = 12 V / 4 Ω = 5 A",
    "P = V * I = 12 V * 5 A = 60 W",
  ]);
  expect(findings.map(({ message }) => message.slice(0, 6))).toEqual(["Step 1"]);
});

test("where the solver knows the answer, a wrong law is refuted though its numbers check", async () => {
  const question = "A 47 µF capacitor is charged to 12 V. Find its charge.";
  const trace = ["Q = C * V / 2 = (47 µF) * (12 V) / 2 = 282 µC"];
  const solution = { answer: "282", unit: "µC", premises: [], explanation: "", trace };
  const grounds = { task: "physics", question, options: [], premises_fol: [], goals_fol: [] };
  expect(await audit(solution, grounds, NO_FORMULAS)).toMatchObject({
    findings: [{ check: "wrong_formula" }],
    confirmed: false,
  });
});

test("working with its characters dropped or swapped never throws", () => {
  const damage = fc.array(fc.tuple(fc.nat(80), fc.constantFrom("", "(", ")", "=", "^", "0", "/", "e", "-", " ")), {
    maxLength: 4,
  });
  fc.assert(
    fc.property(fc.constantFrom(...RIGHT), damage, ([question, answer, ...lines], edits) => {
      const damaged = lines.map((line) =>
        edits.reduce((text, [at, put]) => text.slice(0, at) + put + text.slice(at + 1), line),
      );
      const { findings, support } = check(question, answer, damaged);
      expect(findings.length === 0 || support === "unchecked").toBe(true);
    }),
    { seed: 1, numRuns: 150 },
  );
});
