import type { Agent } from "./agent.ts";
import { ruling } from "./ruling.ts";

/** Says whether a finished dialogue holds together. */
export const dialogueVerifier = {
  name: "dialogue_verifier",
  role: "verifier",
  inputs: ["states", "problem", "tests", "buggy_code", "correct_code", "bugs", "plan", "dialogue"],
  output: ruling,
  maxTokens: 3000,
} as const satisfies Agent;
