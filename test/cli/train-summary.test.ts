import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { describeTraining } from "../../src/cli/train-summary.ts";

const commandFor = (out, flags) => describeTraining({ stage: "sft", out, training: null }, flags).split("with: ")[1];

test("the command for a prepared job repeats the flags that the job doesn't hold", () => {
  expect(commandFor("/runs/a", {})).toBe("tutorforge train --job /runs/a");
  expect(commandFor("/runs/a", { maxSteps: 3, merge: true })).toBe(
    "tutorforge train --job /runs/a --max-steps 3 --merge",
  );
});

test.each(["/my runs/a", "/runs/it's", "/runs/$HOME `id` *"])("a shell reads the folder %s as it is", (out) => {
  const script = `tutorforge() { printf %s "$3"; }; ${commandFor(out, {})}`;
  expect(execFileSync("sh", ["-c", script], { encoding: "utf8" })).toBe(out);
});

test("rlvr says that nothing was learned only if every group was flat", () => {
  const history = [{ loss: 0, reward: 0 }];
  const training = { history, steps: 1, total_steps: 1, records: 2, left_out: [], validation_loss: null, groups: 2 };
  const summaryWith = (flat_groups) =>
    describeTraining({ stage: "rlvr", out: "a", settings: {}, training: { ...training, flat_groups } }, {});
  expect(summaryWith(2)).toContain("nothing was learned");
  expect(summaryWith(1)).not.toContain("nothing was learned");
});
