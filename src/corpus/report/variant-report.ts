import { sum } from "es-toolkit/math";
import { drawnMix, type TutoringSettings } from "../../tutoring/settings.ts";
import { DrawnState, type Mix, mixOf } from "../../tutoring/states.ts";
import type { VariantReport } from "./report.ts";

const Z_95 = 1.959964;

export function wilsonInterval(count: number, total: number): [number, number] {
  if (total === 0) return [0, 1];
  const middle = (count + Z_95 ** 2 / 2) / (total + Z_95 ** 2);
  const reach = (Z_95 * Math.sqrt((count * (total - count)) / total + Z_95 ** 2 / 4)) / (total + Z_95 ** 2);
  return [count === 0 ? 0 : middle - reach, count === total ? 1 : middle + reach];
}

/** `states` counts the accepted turns of each drawn state. */
export function variantReport(
  settings: TutoringSettings,
  variant: string,
  { states, dialogues }: { states: Mix; dialogues: number },
): VariantReport {
  const turns = sum(Object.values(states));
  const intervals = DrawnState.options.map((state) => [state, wilsonInterval(states[state], turns)]);
  return {
    requested: settings.variants[variant] as Mix,
    accepted: mixOf((state) => (turns === 0 ? 0 : states[state] / turns)),
    drawn: drawnMix(settings, variant),
    intervals: Object.fromEntries(intervals),
    dialogues,
    mean_rounds: dialogues === 0 ? 0 : turns / dialogues + 1,
  };
}
