import type { Agent } from "./agent.ts";
import { solutionOrObstacle } from "./obstacle.ts";

export const logicTeacher = {
  name: "logic_teacher",
  role: "teacher",
  inputs: ["problem", "answer", "evidence", "source_explanation"],
  output: solutionOrObstacle,
  maxTokens: 2048,
} as const satisfies Agent;
