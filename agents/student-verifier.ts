import type { Agent } from "./agent.ts";
import { ruling } from "./ruling.ts";

/** Says whether a student turn shows its drawn state. */
export const studentVerifier = {
  name: "student_verifier",
  role: "verifier",
  inputs: [
    "states",
    "problem",
    "tests",
    "buggy_code",
    "correct_code",
    "bugs",
    "profile",
    "history",
    "focus",
    "state",
    "turn",
    "result",
  ],
  output: ruling,
  maxTokens: 3000,
} as const satisfies Agent;
