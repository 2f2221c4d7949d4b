import type { Agent } from "./agent.ts";
import { ruling } from "./ruling.ts";

/** Says whether a plan is consistent and technically right. */
export const planVerifier = {
  name: "plan_verifier",
  role: "verifier",
  inputs: ["problem", "tests", "buggy_code", "failure", "correct_code", "bugs", "plan"],
  output: ruling,
  maxTokens: 3000,
} as const satisfies Agent;
