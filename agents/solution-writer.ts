import { z } from "zod";
import type { Agent } from "./agent.ts";

export const solutionWriter = {
  name: "solution_writer",
  role: "author",
  inputs: ["problem", "setup", "files"],
  output: z.object({ requirements: z.string(), code: z.string(), inputs: z.array(z.string()).min(1).max(12) }),
  maxTokens: 3000,
} as const satisfies Agent;
