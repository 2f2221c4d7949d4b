import { expect, test } from "vitest";
import { sameAnswer } from "../../../src/reasoning/answers/equivalence.ts";
import { brokenUnit, plainAnswer } from "../../../src/reasoning/answers/plain.ts";

test.each([
  ["**0.75**", "", "0.75", ""],
  ["12", " $\\mathrm{~kPa}$", "12", "kPa"],
  ["4.2", "$10^{-3} \\mathrm{~m} / \\mathrm{s}$", "4.2 × 10^-3", "m/s"],
  ["7", "$10^5$", "7 × 10^5", ""],
  ["$\\frac{2}{5}$", "", "2/5", ""],
  ["6.4 × 10^5", "µC", "6.4 × 10^5", "µC"],
])("%s %s is written plainly", (answer, unit, ...plain) => {
  expect(Object.values(plainAnswer({ answer, unit }))).toEqual(plain);
});

test.each([
  ["2 1/2", "2.5", true],
  ["-2\\frac{1}{2} m", "-250 cm", true],
  ["2\\frac{1}{2}", "1", false],
  ["9.8 ± 0.2 m/s", "9.8 m/s", true],
  ["(9.8 ± 0.2) m/s", "9.8 m/s", true],
  ["9.8 ± 0.2 m/s", "9.8 ± 0.9 m/s", false],
  ["9.8 ± 0.2 m/s", "0.2 m/s", false],
  ["No, the lamp stays dark", "no", true],
  ["No, the lamp stays dark", "yes", false],
  ["Yes, or no", "yes", false],
  ["No current flows", "no", false],
  ["18 dollars", "$18", true],
])("%s and %s are the same: %s", (a, b, same) => {
  expect(sameAnswer({ answer: a, unit: "" }, { answer: b, unit: "" })).toBe(same);
});

test.each([
  ["A gas expands. Calculate $\\Delta S$ for the gas.", "$\\mathrm{K}^{-1}$", true],
  ["A gas expands. Calculate $\\Delta S$ for the gas.", "J/(mol*K)", false],
  ["Find the pressure of the gas.", "m^3", true],
  ["Find the pressure coefficient of the gas.", "K^-1", false],
  ["How fast is it?", "m/", true],
])("in %s, the unit %s is broken: %s", (question, unit, isBroken) => {
  expect(brokenUnit({ question, answer: "3", unit }) !== null).toBe(isBroken);
});
