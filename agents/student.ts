import { z } from "zod";
import type { Agent } from "./agent.ts";

/** Writes one student turn in a drawn state. */
export const student = {
  name: "student",
  role: "student",
  inputs: [
    "states",
    "problem",
    "tests",
    "buggy_code",
    "correct_code",
    "bugs",
    "profile",
    "earlier_attempt",
    "history",
    "latest_code",
    "result",
    "focus",
    "state",
    "code_rule",
    "experiments",
  ],
  output: z.object({ message: z.string(), code: z.string().nullable(), run: z.string().nullable().catch(null) }),
  maxTokens: 4000,
} as const satisfies Agent;
