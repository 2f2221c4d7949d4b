import type { Agent } from "./agent.ts";
import { tutor } from "./tutor.ts";

/** The tutor as it is trained and deployed: it has neither the correct code nor bug descriptions. */
export const trainedTutor = {
  name: "trained_tutor",
  role: "tutor",
  inputs: ["states", "problem", "tests", "buggy_code", "plan", "history", "latest_code", "result", "progress"],
  output: tutor.output,
  maxTokens: 3000,
} as const satisfies Agent;
