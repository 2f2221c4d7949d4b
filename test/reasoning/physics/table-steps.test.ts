import { expect, test } from "vitest";
import { parseStep } from "../../../src/reasoning/physics/step.ts";
import { checkByTable } from "../../../src/reasoning/physics/table-steps/working.ts";

const CHARGE = "A 47 µF capacitor is charged to 12 V. Find its charge.";
const POWER = "A 4 Ω resistor is connected to 12 V. Find the power.";
/** The solver abstains on this one, so only the table and the arithmetic can judge. */
const UNREAD = "In a workshop a 4 Ω resistor glows on a 12 V supply. Find the power.";

const check = (question, lines, answer) => checkByTable(question, lines.map(parseStep), { answer, unit: "" });
const flags = (report) => report.findings.map(({ flag, step }) => `${flag} ${step}`);

test.each([
  "Q = C * V = (47 µF) * (12 V) = 564 µC",
  "Q = CU = 47 uF × 12 V = 5.64e-4 C",
  "q = C \\cdot V = 4.7 \\times 10^{-5} \\cdot 12 = 0.564 \\text{ mC}",
  "Q = C V = 47 * 12 = 564 µC",
])("a right step is verified however it is written: %s", (line) => {
  expect(check(CHARGE, [line], "564 µC")).toEqual({ findings: [], soundSteps: 1, verified: true });
});

test.each([
  ["Q = C / V = (47 µF) / (12 V) = 3.92 µC", "wrong_formula 1"],
  ["Q = C * V / 2 = (47 µF) * (12 V) / 2 = 282 µC", "wrong_formula 1"],
  ["Q = C / V = (47 µF) * (12 V) = 564 µC", "wrong_formula 1"],
  ["W = C * V^2 / 2 = (47 µF) * (12 V)^2 / 2 = 3.384 mJ", "wrong_formula null"],
  ["Q = C * V = (47 µF) * (12 V) = 564 µJ", "unit_inconsistency 1"],
  ["Q = C * V = (47 µF) * (12 V) = 564 C", "unit_inconsistency 1"],
  ["Q = C * V = (47 mF) * (12 V) = 564 mC", "unit_inconsistency 1"],
  ["Q = C * V = 47 * 12 = 564 C", "unit_inconsistency 1"],
  ["Q = C + V = (47 µF) + (12 V) = 59 µC", "unit_inconsistency 1"],
  ["Q = C * V = (47 µF) * (12 V) = 654 µC", "wrong_arithmetic 1"],
  ["Q = C * V = 47e-6 * 12 = 654 µC", "wrong_arithmetic 1"],
  ["Q = C * V = (47 µF) * (13 V) = 611 µC", "wrong_arithmetic 1"],
])("%s is flagged as %s", (line, flag) => {
  const report = check(CHARGE, [line], parseStep(line).result);
  expect([flags(report), report.verified]).toEqual([[flag], false]);
});

test("an answer that isn't the last result is a conflict", () => {
  const lines = ["I = V / R = 12 V / 4 Ω = 3 A", "P = V * I = 12 V * 3 A = 36 W"];
  expect(flags(check(POWER, lines, "3 A"))).toEqual(["answer_conflict null"]);
});

test("a mistake is blamed on its own step, not on those that carry it on", () => {
  const lines = ["I = V / R = 12 V / 4 Ω = 5 A", "P = V * I = 12 V * 5 A = 60 W"];
  expect(flags(check(POWER, lines, "60 W"))).toEqual(["wrong_arithmetic 1"]);
});

test.each([POWER, UNREAD])("padding earns nothing: %s", (question) => {
  const [current, power] = ["I = V / R = 12 V / 4 Ω = 3 A", "P = V * I = 12 V * 3 A = 36 W"];
  const padding = ["V = V = 12 V = 12 V", current, current, "R = V / I = 12 V / 3 A = 4 Ω", "x = 1 + 1 = 1 + 1 = 2"];
  expect(check(question, [current, power], "36 W")).toMatchObject({ soundSteps: 2, verified: true });
  expect(check(question, [...padding, power, power], "36 W")).toMatchObject({ soundSteps: 2, verified: true });
  const direct = "P = V^2 / R = (12 V)^2 / 4 Ω = 36 W";
  expect(check(question, [current, direct], "36 W").soundSteps).toBe(1);
  expect(check(question, [direct, "I = P / V = 36 W / 12 V = 3 A", power], "36 W").soundSteps).toBe(1);
});

test.each(["Q = Q = 564 µC = 564 µC", "Q = a * b = 282 * 2 = 564 µC"])(
  "the answer out of thin air isn't sound: %s",
  (line) => {
    expect(check(CHARGE, [line], "564 µC")).toMatchObject({ soundSteps: 0, verified: false });
  },
);

test("physics beyond the table is recomputed, but neither faulted nor verified", () => {
  const question = "A solid sphere of mass 2 kg rolls at 5 m/s. Find its kinetic energy.";
  const line = "K = 7/10 m v^2 = 7/10 * (2 kg) * (5 m/s)^2 = 35 J";
  expect(check(question, [line], "35 J")).toEqual({ findings: [], soundSteps: 0, verified: false });
  expect(flags(check(question, [line.replace("35", "45")], "45 J"))).toEqual(["wrong_arithmetic 1"]);
});

test("rounded constants are accepted, by value or by symbol", () => {
  const question = "What is the electric field 30 cm from a point charge of 5 nC?";
  for (const k of ["9e9 N*m^2/C^2", "k"]) {
    expect(check(question, [`E = k Q / r^2 = ${k} * (5 nC) / (0.3 m)^2 = 500 N/C`], "500 N/C").verified).toBe(true);
  }
});

test.each([
  "process.exit(1)",
  'import("fs")',
  "constructor.constructor",
  "9^9^9^9",
  "1 / 0",
  "(".repeat(500),
  "1+".repeat(1e5),
])("text that isn't finite arithmetic is a finding (%#)", (substitution) => {
  const report = checkByTable(CHARGE, [{ formula: "Q = C * V", substitution, result: "1 C" }], {
    answer: "1",
    unit: "C",
  });
  expect(report.findings[0].message).toContain("can't be recomputed");
});

test("a step with scores of symbols and numbers is recomputed without trying every pairing", () => {
  const numbers = Array.from({ length: 26 }, (_, index) => index + 3);
  const line = `x = ${[..."abcdefghijklmnopqrstuvwxyz"].join(" * ")} = ${numbers.join(" + ")} = 403`;
  expect(check(UNREAD, [line], "403")).toEqual({ findings: [], soundSteps: 0, verified: false });
});

test("an endless working is refused, and an empty one is not verified", () => {
  expect(flags(check(POWER, Array(500).fill("I = V / R = 12 V / 4 Ω = 3 A"), "3 A"))).toEqual([
    "wrong_arithmetic null",
  ]);
  expect(check(POWER, [], "36 W")).toEqual({ findings: [], soundSteps: 0, verified: false });
});
