import { expect, test, vi } from "vitest";
import { OutsideError } from "../../src/core/errors.ts";
import { reward } from "../../src/reasoning/reward.ts";
import { owlSolution, owls, settings } from "./rig.ts";

vi.mock("z3-solver", () => ({ init: () => Promise.reject(new Error("out of memory")) }));

test("when Z3 fails, the reward throws rather than scoring zero", async () => {
  const record = { ...owls, task: "logic", goals_fol: [owls.question_fol], premises: [1, 2, 3] };
  await expect(reward(record, JSON.stringify(owlSolution), settings)).rejects.toThrow(OutsideError);
});
