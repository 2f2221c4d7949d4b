import type { SolutionOrObstacle } from "../../agents/obstacle.ts";
import type { Finding } from "../core/records.ts";

const LEADS = {
  missing_datum: "A model finds that the problem lacks something.",
  underivable_gold: "The teacher finds that gold can't be derived.",
};

/** Why a model says that there can be no solution, or null. */
export function obstacleIn({ obstacle, explanation }: Omit<SolutionOrObstacle, "premises">): Finding | null {
  return obstacle in LEADS && obstacle !== "none"
    ? { check: obstacle, message: `${LEADS[obstacle]} ${explanation}`.trim() }
    : null;
}
