import { stringify } from "yaml";
import type { MixReport } from "../commands/mix/mix.ts";
import { plural } from "../core/text.ts";
import type { VariantOutlook } from "../tutoring/mix/outlook.ts";
import { drawnStates, type Mix, shareOf } from "../tutoring/states.ts";
import { percent, section, table } from "./layout.ts";

function mixTable(rows: readonly (readonly [label: string, mix: Mix])[]): string[] {
  const states = drawnStates(...rows.map(([, mix]) => mix));
  return table([
    ["", ...states],
    ...rows.map(([label, mix]) => [label, ...states.map((state) => percent(shareOf(mix, state)))]),
  ]);
}

function advice({ calibration }: VariantOutlook, cap: number): string[] {
  if (!calibration?.feasible) return calibration ? [calibration.reason] : [];
  const advised = calibration.advised_round_cap ?? cap;
  return advised > cap
    ? [`Many dialogues are lost to the cap, those with long plans first. A cap of ${advised} gives a good yield.`]
    : [];
}

function variantLines(outlook: VariantOutlook, { config: { tutoring } }: MixReport): string[] {
  const { requested, drawn, accepted, doomed_rate, finish_rate, mean_rounds, calls, infeasible } = outlook;
  if (infeasible && finish_rate === 0) return [infeasible, ...advice(outlook, tutoring.max_rounds)];
  const attempts = tutoring.recover
    ? `${percent(doomed_rate)} of draws are doomed and drawn again at no cost,`
    : `${percent(finish_rate)} of attempts finish,`;
  return [
    `${attempts} and ${percent(outlook.yield)} of dialogues are accepted, ` +
      `with ${mean_rounds.toFixed(1)} rounds. A dialogue takes ${Math.round(calls)} calls.`,
    ...mixTable([
      ["requested", requested],
      ...(drawn === requested ? [] : [["drawn", drawn] as const]),
      ["accepted", accepted],
    ]),
    ...(infeasible ? [infeasible] : []),
    ...advice(outlook, tutoring.max_rounds),
  ];
}

function fitLines({ fit, config }: MixReport): string[] {
  if (!fit) return [];
  const { dialogues, turns, shares, mean_rounds, undescribed, distance } = fit;
  const after = Object.values(config.tutoring.transitions).flatMap(Object.entries);
  const distances = Object.entries(distance).map(([name, far]) => [
    name,
    percent(far.shares),
    far.transitions === null ? "-" : percent(far.transitions),
    `${far.rounds < 0 ? "" : "+"}${far.rounds.toFixed(1)}`,
  ]);
  return [
    ...section("The transcripts", [
      `${plural(dialogues, "dialogue")} of ${mean_rounds.toFixed(1)} rounds, with ${plural(turns, "turn")} after the openings.`,
      ...mixTable([["all turns", shares], ...after.map(([state, mix]) => [`after ${state}`, mix] as const)]),
      ...(undescribed.length > 0
        ? [`New states: ${undescribed.join(", ")}. Write their description and tutor_action in the config.`]
        : []),
    ]),
    ...section(
      "How far the run is from them (0% is alike)",
      distances.length > 0
        ? table([["", "shares", "transitions", "rounds"], ...distances])
        : ["Add --from DIR to compare a run."],
    ),
  ];
}

function configLines({ config, out, variants, fit }: MixReport): string[] {
  if (out !== null) {
    const left = Object.keys(variants).filter((name) => variants[name]?.calibration?.feasible === false);
    const isCap = left.every((name) => variants[name]?.calibration?.least_round_cap);
    const next =
      left.length === 0
        ? "Give it to generate with --config."
        : `It doesn't calibrate ${left.join(", ")}: ${isCap ? "run this again with a higher --max-rounds" : "see above for why"}.`;
    return ["", `Wrote ${out}. ${next}`];
  }
  if (!fit && !Object.values(variants).some(({ calibration }) => calibration?.feasible)) return [];
  return [
    "",
    "For generate to draw this way, put this in its config, or add --out FILE:",
    "",
    stringify(config).trimEnd(),
  ];
}

export function describeMix(report: MixReport): string {
  const { max_rounds, max_stall, regenerations } = report.config.tutoring;
  const basis =
    report.steps === null
      ? "At the run's measured rates"
      : `With ${plural(report.steps, "step")}, one demonstrated in each advancing turn`;
  return [
    `${basis}, a cap of ${max_rounds} rounds and ${plural(regenerations + 1, "attempt")}, a case takes ${Math.round(report.calls_per_case)} model calls.`,
    ...(max_stall ? [`max_stall is ${max_stall}. Like the round cap, it raises the share of advancing turns.`] : []),
    ...fitLines(report),
    ...Object.entries(report.variants).flatMap(([name, outlook]) => section(name, variantLines(outlook, report))),
    ...configLines(report),
  ].join("\n");
}
