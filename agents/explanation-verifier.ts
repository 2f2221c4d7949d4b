import type { Agent } from "./agent.ts";
import { ruling } from "./ruling.ts";

/** Says whether a solution's prose is true, which no solver can read. */
export const explanationVerifier = {
  name: "explanation_verifier",
  role: "verifier",
  inputs: ["problem", "answer", "trace", "explanation"],
  output: ruling,
  maxTokens: 2048,
} as const satisfies Agent;
