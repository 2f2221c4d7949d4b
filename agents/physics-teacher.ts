import type { Agent } from "./agent.ts";
import { solutionOrObstacle } from "./obstacle.ts";

export const physicsTeacher = {
  name: "physics_teacher",
  role: "teacher",
  inputs: ["step_format", "problem", "answer", "unit", "evidence", "source_explanation"],
  output: solutionOrObstacle,
  maxTokens: 2048,
} as const satisfies Agent;
