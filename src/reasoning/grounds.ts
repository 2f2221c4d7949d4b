import { z } from "zod";
import type { Finding } from "../core/records.ts";
import { TaskName } from "./router.ts";

/** All that checking a solution's working takes. It holds no gold. */
export const Grounds = z.strictObject({
  task: TaskName,
  question: z.string(),
  options: z.array(z.string()),
  premises_fol: z.array(z.string()),
  goals_fol: z.array(z.string()),
});
export type Grounds = z.infer<typeof Grounds>;

export interface Audit {
  /** Each is named for one of the verifier's flags. */
  findings: Finding[];
  /** The distinct steps that check out and do work toward the solution's answer. */
  soundSteps: number;
  /** The working checks, and reaches the solution's own answer. Working that can't be checked has no finding either. */
  confirmed: boolean;
}
