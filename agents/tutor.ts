import { z } from "zod";
import type { Agent } from "./agent.ts";
import { STATES } from "./learner-states.ts";

/** Reads the learner's state, decides each open step, and replies. */
export const tutor = {
  name: "tutor",
  role: "tutor",
  inputs: [
    "states",
    "problem",
    "tests",
    "buggy_code",
    "correct_code",
    "bugs",
    "plan",
    "earlier_attempt",
    "history",
    "latest_code",
    "result",
    "progress",
    "repairs",
    "experiments",
  ],
  output: z.object({
    state: z.enum(STATES),
    decisions: z.array(z.object({ step: z.int(), demonstrated: z.boolean() })),
    reply: z.string(),
  }),
  maxTokens: 3000,
} as const satisfies Agent;
