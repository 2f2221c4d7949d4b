import { expect, test } from "vitest";
import { assess } from "../../src/cases/assess.ts";
import { runChecks } from "../../src/engine/checks.ts";
import { STUDENT_CHECKS } from "../../src/tutoring/checks/student-checks.ts";
import { openingState } from "../../src/tutoring/dialogue-state.ts";
import { executeTurn } from "../../src/tutoring/student-turn.ts";
import { sharedSandbox } from "../shared-sandbox.ts";
import { admitted, caseOf, edited } from "./rig.ts";

const sandbox = await sharedSandbox();
const BUGGY = `def evens(numbers):
    kept = []
    for number in numbers:
        if n % 2 == 0:
            kept += n
    return kept
`;
const correct_code = edited(BUGGY, "if n", "if number", "+= n", "+= [number]");
const tests = [{ call: "evens([1, 2])", expected: "[2]" }];
const kase = await admitted(caseOf({ buggy_code: BUGGY, correct_code, tests }), sandbox);

async function statesThatAllow(code: string): Promise<string[]> {
  const plan = { steps: [{ id: 1, kind: "repair", bugs: kase.evidence.bugs.map(({ id }) => id) }] };
  const dialogue = { ...openingState(kase, plan), assessment: await assess(kase, BUGGY, sandbox) };
  const turn = await executeTurn({ message: "I changed it.", code }, dialogue, sandbox);
  const checks = STUDENT_CHECKS.filter(({ name }) => name === "code_matches_state");
  const allowed: string[] = [];
  for (const state of ["correct", "incorrect"]) {
    if ((await runChecks(checks, turn, { dialogue, state, sandbox }, {})).length === 0) allowed.push(state);
  }
  return allowed;
}

test.each([
  ["the right name, in a line that needs more", ["if n", "if number", "+= n", "+= number"], "correct"],
  ["the right name in one of its places", ["+= n", "+= number"], "correct"],
  ["another wrong name", ["+= n", "+= numbers"], "incorrect"],
  ["a right name and a new mistake", ["+= n", "+= number", "== 0", "== 1"], "incorrect"],
  ["one bracket of the two", ["+= n", "+= [n"], "incorrect"],
])("%s is allowed in one state", async (_, pairs, state) => {
  expect(await statesThatAllow(edited(BUGGY, ...pairs))).toEqual([state]);
});
