import fc from "fast-check";
import { expect, test } from "vitest";
import { sameAnswer } from "../../../src/reasoning/answers/equivalence.ts";
import { solvePhysics } from "../../../src/reasoning/physics/solve.ts";
import { formatStep } from "../../../src/reasoning/physics/step.ts";
import { checkWorking } from "../../../src/reasoning/physics/working/working.ts";
import { ANSWERED } from "./questions.ts";
import { TRAPS } from "./traps.ts";

const isRight = (solution, answer) => answer !== null && sameAnswer(solution, { answer, unit: "" });

test.each(ANSWERED)("it answers, by steps that recompute: %s", (question, answer) => {
  const solution = solvePhysics(question);
  expect(solution).toSatisfy((own) => own.kind === "answer" && isRight(own, answer));
  const steps = solution.steps.map(formatStep);
  expect(checkWorking(question, steps, solution)).toMatchObject({ findings: [], support: "checked" });
});

test.each(TRAPS)("it is right or silent: %s", (question, answer) => {
  expect(solvePhysics(question)).toSatisfy((own) => own.kind === "abstention" || isRight(own, answer));
});

test("an answer carries its SI value, its steps and an explanation", () => {
  expect(solvePhysics("A 47 µF capacitor is charged to 12 V. Find its charge.")).toEqual({
    kind: "answer",
    answer: "564",
    unit: "μC",
    si_value: 0.000564,
    confidence: 0.99,
    steps: [{ formula: "Q = C * V", substitution: "(47 μF) * (12 V)", result: "564 μC" }],
    explanation:
      "Given: C = 47 μF, V = 12 V. Charge on a capacitor: Q = C * V = (47 μF) * (12 V) = 564 μC. So the charge is 564 μC.",
  });
});

test.each([
  ["Find the current in mA.", "3333", "mA"],
  ["Find the current (kA).", "0.003333", "kA"],
  ["Find the current. Give your answer to two decimal places.", "3.33", "A"],
  ["Find the current, to 2 significant figures.", "3.3", "A"],
  ["Find the current (unit: mA, round the result to one decimal place).", "3333.3", "mA"],
  ["Find the current to the nearest whole number.", "3", "A"],
])("it honours the request in: %s", (ask, answer, unit) => {
  const question = `A 3 Ω resistor is connected to 10 V. ${ask}`;
  const solution = solvePhysics(question);
  expect(solution).toMatchObject({ answer, unit });
  expect(checkWorking(question, solution.steps.map(formatStep), solution).support).toBe("checked");
});

test.each([
  ["A 2 kg, 3 Ω resistor is connected to 6 V. Find the current.", "2 kg goes unused"],
  ["A 3 Ω resistor is connected to 6 V and cooled. Find the current.", '"cooled"'],
  ["A resistor of 10 Ω carries 2 A at 30 V. Find the power.", "Two routes to the power disagree"],
  ["A 3 Ω resistor is connected to 6 V. Find the current in J.", "can't be given in J"],
  ["Charges q1 = 1 nC and q2 = 2 nC are 9 cm apart. Find the field 2 cm from q1 and 3 cm from q2.", "triangle"],
  [`${"A resistor is hot. ".repeat(200)} Find the current.`, "longer than"],
])("an abstention gives its reason (%#)", (question, reason) => {
  expect(solvePhysics(question).reason).toContain(reason);
});

test("an assumption is stated, and keeps the confidence below the override", () => {
  const solution = solvePhysics("A coil of area 2 cm² is in a magnetic field of 0.5 T. Find the magnetic flux.");
  expect(solution).toMatchObject({ confidence: 0.95, explanation: expect.stringContaining("assuming that") });
});

test("a question with its words shuffled or dropped never throws, and any answer to it is finite", () => {
  const garbled = fc
    .constantFrom(...ANSWERED.map(([question]) => question.split(" ")))
    .chain((words) => fc.oneof(fc.subarray(words, { minLength: words.length - 3 }), fc.shuffledSubarray(words)));
  fc.assert(
    fc.property(garbled, (words) => {
      const solution = solvePhysics(words.join(" "));
      return solution.kind === "abstention" ? solution.reason !== "" : Number.isFinite(solution.si_value);
    }),
    { seed: 1, numRuns: 150 },
  );
});
