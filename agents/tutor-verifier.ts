import type { Agent } from "./agent.ts";
import { ruling } from "./ruling.ts";

/** Says whether a tutor turn is right, fits the dialogue and keeps the fix back. */
export const tutorVerifier = {
  name: "tutor_verifier",
  role: "verifier",
  inputs: [
    "states",
    "problem",
    "tests",
    "buggy_code",
    "correct_code",
    "bugs",
    "plan",
    "history",
    "latest_code",
    "result",
    "progress",
    "repairs",
    "turn",
  ],
  output: ruling,
  maxTokens: 3000,
} as const satisfies Agent;
