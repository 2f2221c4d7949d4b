import type { VariantOutlook } from "../../../tutoring/mix/outlook.ts";
import type { DrawnState, Mix } from "../../../tutoring/states.ts";
import type { MixAnswer, MixQuestion } from "../mixing.ts";
import type { Status } from "../routes.ts";
import { mixChart, toneOf } from "./charts.ts";
import { type Child, el, fill, type View } from "./element.ts";
import { fixed, formatPercent } from "./format.ts";
import { failure, figures, hint, panel } from "./parts.ts";
import { latest, post } from "./server.ts";
import { rebalanced } from "./shares.ts";

const STEPS = 5;

function slider(
  name: string,
  { value, min, max, unit = "" }: { value: number; min: number; max: number; unit?: string },
  change: (value: number) => void,
): { node: HTMLElement; input: HTMLInputElement; show(value: number): void } {
  const input = el("input", { type: "range", ariaLabel: name, min: String(min), max: String(max) });
  const output = el("output", "");
  function show(shown: number): void {
    input.value = String(shown);
    output.value = `${shown}${unit}`;
  }
  input.oninput = () => {
    show(input.valueAsNumber);
    change(input.valueAsNumber);
  };
  show(value);
  return { node: el("label", `slider ${toneOf(name)}`, name, input, output), input, show };
}

function shareSliders(mix: Mix, change: (mix: Mix) => void): Child {
  const states = Object.keys(mix) as DrawnState[];
  // A drag scales the others from where they stood when it began, so that rounding can't wear a small one away.
  let [current, start, moving]: [Mix, Mix, DrawnState | null] = [mix, mix, null];
  const sliders = states.map((state) =>
    slider(state, { value: Math.round(100 * mix[state]), min: 0, max: 100, unit: "%" }, (points) => {
      if (moving !== state) [start, moving] = [current, state];
      current = rebalanced(start, state, points);
      for (const [at, other] of states.entries()) sliders[at]?.show(Math.round(100 * current[other]));
      change(current);
    }),
  );
  return sliders.map(({ node }) => node);
}

function transitionsHint(transitions: Record<string, Mix> = {}): Child {
  const states = Object.keys(transitions);
  return states.length > 0 && hint(`After ${states.join(", ")}, the config's transitions hold instead.`);
}

function checkbox(label: string, disabled: boolean, change: (checked: boolean) => void): Node {
  const input = el("input", { type: "checkbox", disabled, onchange: () => change(input.checked) });
  return el("label", "check", input, label);
}

function prediction(outlook: VariantOutlook): Child {
  const { calibration, drawn } = outlook;
  const draw = Object.entries(drawn).map(([state, share]) => `${state} ${formatPercent(share, 1)}`);
  return [
    figures([
      ["Doomed draws", formatPercent(outlook.doomed_rate)],
      ["Attempts that finish", formatPercent(outlook.finish_rate)],
      ["Yield", formatPercent(outlook.yield)],
      ["Rounds", fixed(outlook.mean_rounds, 1)],
      ["Calls a dialogue", fixed(outlook.calls, 0)],
    ]),
    panel(
      "The mix that would be accepted",
      mixChart(outlook),
      outlook.infeasible && el("p", "notice", outlook.infeasible),
      calibration?.feasible === false && el("p", "notice", calibration.reason),
      calibration?.feasible && hint(`Calibrated by drawing ${draw.join(", ")}.`),
    ),
  ];
}

export function mixerView({ tutoring, run }: Status): View {
  const { states, variants, transitions, max_stall, recover, max_rounds, regenerations } = tutoring;
  const asked: MixQuestion = {
    ...{ states, variants: { ...variants }, transitions, max_stall, recover, max_rounds, regenerations },
    ...{ draw: {}, steps: STEPS, calibrate: false },
  };
  const named = [...Object.keys(Object.values(variants)[0] as Mix), ...Object.keys(states)];
  const noShares = Object.fromEntries(named.map((state) => [state, 0]));
  let name = Object.keys(variants)[0] as string;
  const [shares, result, config] = [el("div", "stack"), el("div", "stack"), el("pre", "config")];
  const copy = el("button", "action", "Copy");
  const show = latest<MixAnswer>(
    (answer) => {
      fill(result, prediction(answer.variants[name] as VariantOutlook));
      [config.textContent, copy.textContent] = [answer.config, "Copy"];
    },
    (error) => {
      fill(result, failure(error));
      fill(config);
    },
  );
  function ask(change: Partial<MixQuestion>): void {
    void show(post("mix", Object.assign(asked, change)));
  }
  function choose(variant: string): void {
    name = variant;
    const change = (mix: Mix): void => ask({ variants: { ...asked.variants, [name]: mix } });
    fill(
      shares,
      shareSliders({ ...noShares, ...asked.variants[name] } as Mix, change),
      transitionsHint(transitions[name]),
    );
    ask({});
  }
  copy.onclick = async () => {
    const copied = navigator.clipboard.writeText(config.textContent ?? "").then(() => "Copied");
    copy.textContent = await copied.catch(() => "The browser refused: select the text");
  };
  const options = Object.keys(variants).map((value) => el("option", { value }, value));
  const picker = el("select", { ariaLabel: "Variant", onchange: () => choose(picker.value) }, options);
  const steps = slider("Plan steps", { value: STEPS, min: 1, max: 20 }, (value) => ask({ steps: value }));
  const limits = panel(
    "The run",
    slider("Round cap", { value: max_rounds, min: 2, max: Math.max(60, max_rounds) }, (to) => ask({ max_rounds: to }))
      .node,
    slider("Regenerations", { value: regenerations, min: 0, max: 20 }, (to) => ask({ regenerations: to })).node,
    slider("Stall limit, or 0 for none", { value: max_stall ?? 0, min: 0, max: Math.max(10, max_stall ?? 0) }, (to) =>
      ask({ max_stall: to || null }),
    ).node,
    steps.node,
    checkbox("Use the rates measured in this run", !run?.isMeasurable, (isMeasured) => {
      steps.input.disabled = isMeasured;
      ask({ steps: isMeasured ? null : steps.input.valueAsNumber });
    }),
    checkbox("Calibrate to reach the requested mix", false, (calibrate) => ask({ calibrate })),
  );
  choose(name);
  const controls = el("div", "stack", panel("The learner", picker, shares), limits);
  const outcome = el("div", "stack", result, panel("The config for generate --config", copy, config));
  return { node: el("div", "sheet", el("div", "mixer", controls, outcome)) };
}
