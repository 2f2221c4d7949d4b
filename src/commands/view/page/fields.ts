import type { Mix } from "../../../tutoring/states.ts";
import { toneOf } from "./charts.ts";
import { type Child, el, fill } from "./element.ts";
import { failure } from "./parts.ts";
import { rebalanced } from "./shares.ts";

interface Slider {
  node: HTMLElement;
  show(value: number): void;
}

/** A number that can be dragged or typed. A share is in percent, and may have tenths. */
export function slider(
  name: string,
  { value, min, max, isShare = false }: { value: number; min: number; max: number; isShare?: boolean },
  change: (value: number, isTyped: boolean) => void,
): Slider {
  const bounds = { min: String(min), max: String(max) };
  const range = el("input", { type: "range", ariaLabel: name, ...bounds });
  const step = isShare ? "any" : "1";
  const box = el("input", { type: "number", ariaLabel: `${name}, typed`, required: true, step, ...bounds });
  function show(shown: number): void {
    for (const input of [range, box]) input.value = String(shown);
  }
  range.oninput = () => {
    show(range.valueAsNumber);
    change(range.valueAsNumber, false);
  };
  box.onchange = () => {
    if (!box.reportValidity()) return;
    show(box.valueAsNumber);
    change(box.valueAsNumber, true);
  };
  show(value);
  return { node: el("div", `slider ${toneOf(name)}`, el("span", "", name), range, box, isShare && "%"), show };
}

export function shareSliders(title: string, mix: Mix, change: (mix: Mix) => void): Node {
  const states = Object.keys(mix);
  const percent = (share = 0): number => Math.round(1000 * share) / 10;
  // A drag scales the others from where they stood when it began, so that rounding can't wear a small one away.
  let [current, start, moving]: [Mix, Mix, string | null] = [mix, mix, null];
  let typed: string[] = [];
  const sliders = states.map((state) =>
    slider(state, { value: percent(mix[state]), min: 0, max: 100, isShare: true }, (points, isTyped) => {
      if (moving !== state) [start, moving] = [current, state];
      const held = isTyped ? typed.filter((other) => other !== state) : [];
      typed = isTyped ? [...held, state] : [];
      current = rebalanced(start, state, points, held) as Mix;
      for (const [at, other] of states.entries()) sliders[at]?.show(percent(current[other]));
      change(current);
    }),
  );
  return el("div", { className: "stack", role: "group", ariaLabel: title }, ...sliders.map(({ node }) => node));
}

export function checkbox(label: string, checked: boolean, change: (checked: boolean) => void, disabled = false): Node {
  const input = el("input", { type: "checkbox", checked, disabled, onchange: () => change(input.checked) });
  return el("label", "check", input, label);
}

export function action(label: string, onclick: () => unknown, ariaLabel: string | null = null): HTMLButtonElement {
  return el("button", { className: "action", type: "button", ariaLabel, onclick }, label);
}

/** A field for each of `prompts`, and a button for each action. One that throws leaves the text, and says why. */
export function textForm(
  prompts: readonly string[],
  actions: Record<string, (texts: string[]) => Promise<void>>,
): Child {
  const inputs = prompts.map((text) =>
    el("input", { type: "text", placeholder: text, ariaLabel: text, required: true }),
  );
  const refusal = el("div", "");
  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    try {
      await actions[event.submitter?.textContent ?? ""]?.(inputs.map(({ value }) => value.trim()));
    } catch (error) {
      fill(refusal, failure(error));
    }
  }
  const buttons = Object.keys(actions).map((label) => el("button", "action", label));
  return el("form", { className: prompts.length > 1 ? "stack" : "inline", onsubmit }, inputs, buttons, refusal);
}
