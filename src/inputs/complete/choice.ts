import { uniqBy } from "es-toolkit/array";
import { mergeRepeats } from "../../python/change-groups.ts";
import { leavesLoopIdle, trapsInChangedBranches } from "../../python/repair/bypass.ts";
import { addedClutter, tidied } from "../../python/repair/clutter.ts";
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
  /** It leaves code that does nothing, or turns a condition into one that is never met. */
  cluttered: boolean;
}

export interface Trials {
  screen: Screen;
  findFailure: FailureFinder;
}

const OVERFIT_COST = 20;
/** On top of that, where the student had it right. */
const BREAKING_COST = 40;
const BYPASS_COST = 30;
const DEAD_BRANCH_COST = 12;
const MAX_TRAPS = 6;
const MAX_WEIGHED = 8;

async function weigh(buggy: string, code: string, { screen, findFailure }: Trials): Promise<WeighedFix | null> {
  if (await findFailure(code)) return null;
  const traps = trapsInChangedBranches(buggy, code).slice(0, MAX_TRAPS);
  const passing = await screen.passing([code, ...traps], buggy);
  const screened = passing.find((one) => one.code === code);
  const hasDeadBranch = passing.some((one) => one !== screened && one.holds === screened?.holds);
  const overfits = screened?.holds === false;
  const bypasses = await leavesLoopIdle(buggy, code, async (hollowed) => !(await findFailure(hollowed)));
  const wrongness = OVERFIT_COST * Number(overfits) + BREAKING_COST * Number(screened?.breaks === true);
  const idleness = BYPASS_COST * Number(bypasses) + DEAD_BRANCH_COST * Number(hasDeadBranch);
  const cluttered = hasDeadBranch || addedClutter(buggy, code) > 0;
  return { code, cost: fixSize(buggy, code) + wrongness + idleness, overfits, bypasses, cluttered };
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
  const withTidied = candidates.flatMap((one) => [one, { ...one, code: tidied(buggy, one.code) }]);
  const ranked = uniqBy(withTidied, ({ code }) => code)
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
export type Doubt = "overfits" | "bypasses" | "cluttered" | "large" | "scattered";

const MAX_SURE_SIZE = 14;
const MAX_SURE_PARTS = 2;

export function doubtAbout(buggy: string, { code, overfits, bypasses, cluttered }: WeighedFix): Doubt | null {
  if (overfits) return "overfits";
  if (bypasses) return "bypasses";
  if (fixSize(buggy, code) > MAX_SURE_SIZE) return "large";
  if (cluttered) return "cluttered";
  return mergeRepeats(partsOfFix(buggy, code)).length > MAX_SURE_PARTS ? "scattered" : null;
}
