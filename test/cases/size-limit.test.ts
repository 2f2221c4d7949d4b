import { expect, test } from "vitest";
import { admitTask } from "../../src/cases/admit.ts";
import { tooDifferent } from "../../src/cases/size-limit.ts";

const program = (lines, line) => `def f(x):\n${Array.from({ length: lines }, (_, n) => `    ${line(n)}\n`).join("")}`;

test("programs that differ in too many lines are refused before anything is run", async () => {
  const kase = { buggy_code: program(5000, () => "x -= 1"), correct_code: program(5000, () => "x += 1") };
  const outcome = await admitTask.run("big", { case: kase }, { sandbox: () => expect.unreachable() });
  expect(outcome).toMatchObject({ status: "rejected", reason: expect.stringMatching(/^5,000 lines.*limit is 1,000/) });
});

test("a long program with a small fault is within the limit", () => {
  const buggy = program(5000, (n) => `x += ${n === 7 ? 0 : n}`);
  expect(
    tooDifferent(
      buggy,
      program(5000, (n) => `x += ${n}`),
    ),
  ).toBeNull();
});
