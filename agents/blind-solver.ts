import { z } from "zod";
import type { Agent } from "./agent.ts";

/** Works a problem out for itself. It has no placeholder for gold or the source's notes, so no prompt can show them. */
export const blindSolver = {
  name: "blind_solver",
  role: "teacher",
  inputs: ["step_format", "problem"],
  // It isn't given the answer, so it writes its working first.
  output: z.object({
    obstacle: z.enum(["none", "missing_datum"]).catch("none"),
    trace: z.array(z.string()),
    explanation: z.string(),
    answer: z.string(),
    unit: z.string(),
  }),
  maxTokens: 3072,
} as const satisfies Agent;
