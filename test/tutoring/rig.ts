import { createAgentRunner } from "../../src/engine/agents.ts";
import type { CheckModes } from "../../src/engine/checks.ts";
import { loadTemplates } from "../../src/engine/prompts.ts";
import type { TaskContext } from "../../src/engine/task.ts";
import type { ModelRequest, Models } from "../../src/models/models.ts";
import { BUILT_IN_CHECKS, PROMPTS } from "../../src/registry.ts";
import type { Plan } from "../../src/tutoring/dialogue.ts";
import { admitted as admit, caseOf } from "../cases/rig.ts";
import { sharedSandbox } from "../shared-sandbox.ts";
import { answer } from "../stand-in/answers.ts";

export const templates = loadTemplates(PROMPTS);

export const admitted = async (fields) => admit(caseOf(fields), await sharedSandbox());

/** A program with two bugs, either of which can be mended. */
export const program = ({ start = "1", divide = "//" } = {}) =>
  `def average(xs):\n    total = ${start}\n    for x in xs:\n        total += x\n    return total ${divide} len(xs)\n`;
export const FIXED = program({ start: "0", divide: "/" });

export const averageCase = () =>
  admitted({
    problem: "Return the mean of a list.",
    buggy_code: program(),
    correct_code: FIXED,
    bugs: ["The running sum has a head start."],
    tests: [
      { call: "average([4])", expected: "4" },
      { call: "average([11, 22])", expected: "16.5" },
      { call: "average([13, 17, 30])", expected: "20" },
    ],
  });

export const PLAN: Plan = {
  summary: "The result is off.",
  steps: [
    { id: 1, kind: "conceptual", objective: "Trace the sum.", bugs: [1] },
    { id: 2, kind: "repair", objective: "Mend the sum.", bugs: [1] },
    { id: 3, kind: "conceptual", objective: "Look at the division.", bugs: [2] },
    { id: 4, kind: "repair", objective: "Mend the division.", bugs: [2] },
  ],
};

export const mixOf = (shares) => ({
  correct: 0,
  comprehension: 0,
  incorrect: 0,
  question: 0,
  confusion: 0,
  irrelevant: 0,
  ...shares,
});

type Script = Record<string, (request: ModelRequest<unknown>, usual: () => object) => object | string>;

/** A context whose model answers by the script and else as the stand-in does. With no script, the cast is offline. */
export function taskContextOf(
  script: Script | null,
  modes: CheckModes = {},
): TaskContext & { requests: ModelRequest<unknown>[] } {
  const requests: ModelRequest<unknown>[] = [];
  const models: Models = {
    identity: () => script && { label: "scripted", fingerprint: "scripted" },
    async complete(request) {
      requests.push(request);
      const usual = () => answer(request);
      const given = script?.[request.agent]?.(request, usual) ?? usual();
      if (typeof given === "string") return { ok: false, failure: "unparsed", reason: "It is not JSON.", raw: given };
      return { ok: true, value: request.output.parse(given) };
    },
    embed: async () => [],
    counts: () => ({ made: requests.length, reused: 0 }),
  };
  return {
    agents: createAgentRunner(models, templates, 0),
    checks: BUILT_IN_CHECKS,
    modes,
    sandbox: sharedSandbox,
    requests,
  };
}
