import type { VariantOutlook } from "../../../tutoring/mix/outlook.ts";
import type { MixAnswer } from "../mixing.ts";
import { mixChart } from "./charts.ts";
import { type Child, el } from "./element.ts";
import { action } from "./fields.ts";
import { counted, fixed, formatPercent } from "./format.ts";
import { own } from "./learner-design.ts";
import { figures, hint, panel, tableElement } from "./parts.ts";

/** Those of every variant, since the config holds them all. */
function warningsIn({ warnings }: MixAnswer, setRoundCap: (cap: number) => void): Child {
  const found = Object.entries(warnings).flatMap(([name, warning]) => (warning ? [{ name, ...warning }] : []));
  return [...new Set(found.map(({ reason }) => reason))].map((reason) => {
    const alike = found.filter((warning) => warning.reason === reason);
    const cap = Math.max(...alike.map(({ round_cap }) => round_cap ?? 0));
    return el(
      "div",
      { className: "notice warning", role: "alert" },
      el("p", "", el("strong", "", alike.map(({ name }) => name).join(", ")), `: ${reason}`),
      cap > 0 && action(`Set the round cap to ${cap}`, () => setRoundCap(cap)),
    );
  });
}

function drawHint({ asked }: MixAnswer, name: string, { calibration, drawn }: VariantOutlook): Child {
  const draws = Object.entries(drawn)
    .filter(([, share]) => share > 0)
    .map(([state, share]) => `${state} ${formatPercent(share, 1)}`)
    .join(", ");
  if (calibration) return calibration.feasible && hint(`Calibrated by drawing ${draws}.`);
  return own(asked.draw, name) && hint(`The run's calibrated draws hold until you change a share: ${draws}.`);
}

function variantsTable({ variants }: MixAnswer): Child {
  const rows = Object.entries(variants).map(([name, outlook]) =>
    outlook.yield > 0
      ? [name, formatPercent(outlook.yield), fixed(outlook.mean_rounds, 1), fixed(outlook.calls, 0)]
      : [name, "none", "–", "–"],
  );
  return rows.length > 1 && panel("All variants", tableElement(["Variant", "Yield", "Rounds", "Calls"], rows));
}

export function prediction(answer: MixAnswer, name: string, setRoundCap: (cap: number) => void): Child {
  const outlook = answer.variants[name] as VariantOutlook;
  const { steps } = answer.asked;
  const basis =
    steps === null
      ? "at the rates measured in this run"
      : `assuming plans of ${counted(steps, "step")} and no rejected draft`;
  return [
    warningsIn(answer, setRoundCap),
    outlook.yield > 0 && [
      hint(`Predicted for ${name}, ${basis}.`),
      figures([
        ["Yield", formatPercent(outlook.yield)],
        ["Doomed draws", formatPercent(outlook.doomed_rate)],
        ["Attempts finished", formatPercent(outlook.finish_rate)],
        ["Rounds", fixed(outlook.mean_rounds, 1)],
        ["Calls a dialogue", fixed(outlook.calls, 0)],
      ]),
      panel("The mix that would be accepted", mixChart(outlook), drawHint(answer, name, outlook)),
    ],
    variantsTable(answer),
  ];
}
