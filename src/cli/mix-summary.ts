import { stringify } from "yaml";
import type { MixReport } from "../commands/mix/mix.ts";
import { plural } from "../core/text.ts";
import type { VariantOutlook } from "../tutoring/mix/outlook.ts";
import { DrawnState, type Mix } from "../tutoring/states.ts";
import { percent, section, table } from "./layout.ts";

function mixRow(label: string, mix: Mix): string[] {
  return [label, ...DrawnState.options.map((state) => percent(mix[state]))];
}

function advice({ calibration }: VariantOutlook, cap: number): string[] {
  if (!calibration?.feasible) return calibration ? [calibration.reason] : [];
  const advised = calibration.advised_round_cap ?? cap;
  return advised > cap
    ? [`Many dialogues are lost to the cap, those with long plans first. A cap of ${advised} gives a good yield.`]
    : [];
}

function variantLines(outlook: VariantOutlook, cap: number): string[] {
  const { requested, drawn, accepted, finish_rate, mean_rounds, calls } = outlook;
  return [
    `${percent(finish_rate)} of attempts finish, and ${percent(outlook.yield)} of dialogues are accepted, ` +
      `with ${mean_rounds.toFixed(1)} rounds. A dialogue takes ${Math.round(calls)} calls.`,
    ...table([
      ["", ...DrawnState.options],
      mixRow("requested", requested),
      ...(drawn === requested ? [] : [mixRow("drawn", drawn)]),
      mixRow("accepted", accepted),
    ]),
    ...advice(outlook, cap),
  ];
}

function configLines({ config, out, variants }: MixReport): string[] {
  if (out !== null) {
    const left = Object.keys(variants).filter((name) => variants[name]?.calibration?.feasible === false);
    const next =
      left.length === 0
        ? "Give it to generate with --config."
        : `It doesn't calibrate ${left.join(", ")}: run this again with a higher --max-rounds.`;
    return ["", `Wrote ${out}. ${next}`];
  }
  if (!Object.values(variants).some(({ calibration }) => calibration?.feasible)) return [];
  return [
    "",
    "For generate to draw this way, put this in its config, or add --out FILE:",
    "",
    stringify(config).trimEnd(),
  ];
}

export function describeMix(report: MixReport): string {
  const { max_rounds, regenerations } = report.config.tutoring;
  const basis =
    report.steps === null
      ? "At the run's measured rates"
      : `With ${plural(report.steps, "step")}, one demonstrated in each advancing turn`;
  return [
    `${basis}, a cap of ${max_rounds} rounds and ${plural(regenerations + 1, "attempt")}, a case takes ${Math.round(report.calls_per_case)} model calls.`,
    ...Object.entries(report.variants).flatMap(([name, outlook]) => section(name, variantLines(outlook, max_rounds))),
    ...configLines(report),
  ].join("\n");
}
