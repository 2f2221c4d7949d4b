import { sum } from "es-toolkit/math";
import type { Dialogue } from "../../tutoring/dialogue.ts";
import { learnerOf, type TutoringSettings } from "../../tutoring/settings.ts";
import { advances, drawnStates, type Mix, mixOf, shareOf } from "../../tutoring/states.ts";
import type { VariantReport } from "./report.ts";
import { wilsonInterval } from "./wilson.ts";

export interface VariantCounts {
  /** The accepted turns in each drawn state. */
  states: Mix;
  dialogues: number;
  redraws: number;
  longestStall: number;
}

export const noCounts = (): VariantCounts => ({ states: mixOf(() => 0), dialogues: 0, redraws: 0, longestStall: 0 });

export function countDialogue(counts: VariantCounts, { turns, draws = [] }: Dialogue): void {
  counts.dialogues++;
  counts.redraws += draws.filter(({ redrawn }) => redrawn).length;
  let stall = 0;
  for (const { state } of turns.slice(1)) {
    counts.states[state] = shareOf(counts.states, state) + 1;
    stall = advances(state) ? 0 : stall + 1;
    counts.longestStall = Math.max(counts.longestStall, stall);
  }
}

export function variantReport(settings: TutoringSettings, variant: string, counts: VariantCounts): VariantReport {
  const { dialogues } = counts;
  const { mix, maxStall } = learnerOf(settings, variant);
  const states = drawnStates(settings.states, counts.states);
  const turns = sum(Object.values(counts.states));
  const intervals = states.map((state) => [state, wilsonInterval(shareOf(counts.states, state), turns)]);
  return {
    requested: mixOf((state) => shareOf(settings.variants[variant] as Mix, state), states),
    accepted: mixOf((state) => (turns === 0 ? 0 : shareOf(counts.states, state) / turns), states),
    drawn: mixOf((state) => shareOf(mix, state), states),
    intervals: Object.fromEntries(intervals),
    dialogues,
    mean_rounds: dialogues === 0 ? 0 : turns / dialogues + 1,
    max_stall: maxStall,
    longest_stall: counts.longestStall,
    redraws: counts.redraws,
  };
}
