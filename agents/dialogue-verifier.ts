import { z } from "zod";
import type { Agent } from "./agent.ts";
import { ruling } from "./ruling.ts";

/** Says whether a finished dialogue holds together, and names the first turn at fault. */
export const dialogueVerifier = {
  name: "dialogue_verifier",
  role: "verifier",
  inputs: ["states", "problem", "tests", "buggy_code", "correct_code", "bugs", "plan", "dialogue"],
  // A user's own template may not ask for the turn.
  output: z.preprocess((answer) => ({ turn: null, ...Object(answer) }), ruling.extend({ turn: z.int().nullable() })),
  maxTokens: 3000,
} as const satisfies Agent;
