import { mergeRepeats } from "../../python/change-groups.ts";
import { leavesLoopIdle } from "../../python/repair/bypass.ts";
import { fixSize, partsOfFix } from "../../python/repair/fix-size.ts";
import type { FailureFinder } from "./first-failure.ts";
import type { Screen } from "./screen.ts";

/** A program that passes every test, weighed as a fix of the student's. */
export interface WeighedFix {
  code: string;
  /** Its size, and more for each of the faults below. The lowest is best. */
  cost: number;
  /** It differs from the correct programs on an input near the tests'. */
  overfits: boolean;
  /** It leaves a loop of the student's with nothing to do. */
  bypasses: boolean;
}

export interface Trials {
  screen: Screen;
  findFailure: FailureFinder;
}

const OVERFIT_COST = 20;
const BYPASS_COST = 30;
const MAX_WEIGHED = 8;

async function weigh(buggy: string, code: string, { screen, findFailure }: Trials): Promise<WeighedFix | null> {
  if (await findFailure(code)) return null;
  const [screened] = await screen.passing([code]);
  const overfits = screened?.holds === false;
  const bypasses = await leavesLoopIdle(buggy, code, async (hollowed) => !(await findFailure(hollowed)));
  const cost = fixSize(buggy, code) + OVERFIT_COST * Number(overfits) + BYPASS_COST * Number(bypasses);
  return { code, cost, overfits, bypasses };
}

/** A program to be weighed. `holds` is false where it is already known to overfit. */
export interface FixCandidate {
  code: string;
  holds?: boolean;
}

/** The best of the candidates that really pass, unless `best` is as good. Of equals, the earlier wins. */
export async function chooseFix(
  buggy: string,
  candidates: readonly FixCandidate[],
  trials: Trials,
  best: WeighedFix | null = null,
): Promise<WeighedFix | null> {
  const ranked = candidates
    .map(({ code, holds }) => ({ code, least: fixSize(buggy, code) + (holds === false ? OVERFIT_COST : 0) }))
    .sort((a, b) => a.least - b.least);
  let chosen = best;
  for (const { code, least } of ranked.slice(0, MAX_WEIGHED)) {
    if (chosen && least >= chosen.cost) break;
    const fix = await weigh(buggy, code, trials);
    if (fix && (!chosen || fix.cost < chosen.cost)) chosen = fix;
  }
  return chosen;
}

/** Why a derived fix may not be the student's real mistake. */
export type Doubt = "overfits" | "bypasses" | "large" | "scattered";

const MAX_SURE_SIZE = 14;
const MAX_SURE_PARTS = 2;

export function doubtAbout(buggy: string, { code, overfits, bypasses }: WeighedFix): Doubt | null {
  if (overfits) return "overfits";
  if (bypasses) return "bypasses";
  if (fixSize(buggy, code) > MAX_SURE_SIZE) return "large";
  return mergeRepeats(partsOfFix(buggy, code)).length > MAX_SURE_PARTS ? "scattered" : null;
}
