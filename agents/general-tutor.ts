import type { Agent } from "./agent.ts";
import { tutor } from "./tutor.ts";

/** A general model as a tutor: it sees what a trained one does, but for the plan. */
export const generalTutor = {
  name: "general_tutor",
  role: "tutor",
  inputs: ["states", "problem", "tests", "buggy_code", "history", "latest_code", "result"],
  output: tutor.output.omit({ decisions: true }),
  maxTokens: 3000,
} as const satisfies Agent;
