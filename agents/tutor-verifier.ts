import { z } from "zod";
import type { Agent } from "./agent.ts";
import { ruling } from "./ruling.ts";

/** Says whether a tutor turn is right, fits the dialogue and keeps the fix back, and writes what it states as code. */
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
  output: z.object({
    observations: ruling.shape.observations,
    edits: z.array(z.object({ quote: z.string(), before: z.string(), after: z.string() })).catch([]),
    values: z
      .array(
        z.object({
          quote: z.string(),
          expression: z.string(),
          value: z.string(),
          program: z.enum(["latest", "correct"]).catch("latest"),
        }),
      )
      .catch([]),
    findings: ruling.shape.findings,
    verdict: ruling.shape.verdict,
  }),
  maxTokens: 3000,
} as const satisfies Agent;
