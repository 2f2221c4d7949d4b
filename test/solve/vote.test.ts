import { expect, test } from "vitest";
import { vote } from "../../src/reasoning/vote.ts";

const physics = { task: "physics", options: [] };
const said = (answer, soundSteps = 0) => ({
  solution: { answer, unit: "", premises: [], explanation: "Because.", trace: [] },
  soundSteps,
  faults: 0,
});
const outcome = (responses, kind = physics) => {
  const result = vote(responses, kind);
  return result && [result.winner.solution.answer, result.votes];
};

test("the largest cluster beats the greedy response, however its members are written", () => {
  expect(outcome(["2 A", "47 µF", "2 A", "4.7e-5 F", "0.047 mF"].map((answer) => said(answer)))).toEqual(["47 µF", 3]);
});

test("tiny numbers that differ don't share a cluster", () => {
  expect(outcome(["3×10^-19 C", "7×10^-19 C", "7e-19 C"].map((answer) => said(answer)))).toEqual(["7×10^-19 C", 2]);
});

test("a tie goes to the greedy response's cluster, even against a better structure", () => {
  expect(outcome([said("1 V"), said("2 V", 3), said("2 V"), said("1 V"), said("3 V")])).toEqual(["1 V", 2]);
});

test("a tie without the greedy response goes to the better structure", () => {
  expect(outcome([said("9 V"), said("1 V"), said("1 V"), said("2 V"), said("2.0 V", 1)])).toEqual(["2.0 V", 2]);
  expect(outcome([null, said("1 V"), said("2 V", 1)])).toEqual(["2 V", 1]);
});

test("logic answers are clustered by their label", () => {
  expect(
    outcome(
      ["no", "True", "Yes."].map((answer) => said(answer)),
      { task: "logic", options: [] },
    ),
  ).toEqual(["True", 2]);
});

test("responses without an answer don't vote", () => {
  expect(outcome([null, null])).toBeNull();
});
