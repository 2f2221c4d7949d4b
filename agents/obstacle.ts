import { z } from "zod";
import { reasoner } from "./reasoner.ts";

/** A solution, or why there can be none. A template that doesn't ask for `obstacle` gets "none". */
export const solutionOrObstacle = reasoner.output.extend({
  obstacle: z.enum(["none", "missing_datum", "underivable_gold"]).catch("none"),
});
export type SolutionOrObstacle = z.infer<typeof solutionOrObstacle>;
