import type { VariantReport } from "../../../corpus/report/report.ts";
import type { DrawnState } from "../../../tutoring/states.ts";
import { el, sized } from "./element.ts";
import { counted, formatPercent } from "./format.ts";
import { hint, tableElement } from "./parts.ts";

type Mixes = Pick<VariantReport, "requested" | "accepted"> & Partial<Pick<VariantReport, "intervals">>;

const TONED = ["start", "correct", "comprehension", "incorrect", "question", "confusion", "irrelevant"];

/** The class that colours a state. The name of a config's own state could be that of any other class. */
export const toneOf = (state: string): string => (TONED.includes(state) ? state : "");

/** A bar for each state's accepted share, with a mark at the requested one. */
export function mixChart({ requested, accepted, intervals }: Mixes): HTMLElement {
  const states = Object.keys({ ...requested, ...accepted }) as DrawnState[];
  const share = (mix: Mixes["requested"], state: string): number => mix[state] ?? 0;
  const highest = states.map((state) =>
    Math.max(share(requested, state), share(accepted, state), intervals?.[state][1] ?? 0),
  );
  const scale = Math.max(0.6, ...highest);
  const rows = states.map((state) => {
    const [low, high] = intervals?.[state] ?? [0, 0];
    const track = el(
      "span",
      {
        className: "track tall",
        title: intervals ? `95% interval: ${formatPercent(low, 1)} to ${formatPercent(high, 1)}` : "",
      },
      sized(el("span", `bar ${toneOf(state)}`), { to: share(accepted, state) / scale }),
      intervals && sized(el("span", "whisker"), { from: low / scale, to: high / scale }),
      sized(el("span", "mark"), { from: share(requested, state) / scale }),
    );
    return [state, track, formatPercent(share(requested, state)), formatPercent(share(accepted, state), 1)];
  });
  return tableElement(["State", "", "Asked", "Accepted"], rows);
}

export function histogram(counts: readonly [value: string, count: number][], linkTo: (value: number) => string): Node {
  if (counts.length === 0) return hint("No dialogue has been accepted.");
  const byValue = new Map(counts.map(([value, count]) => [Number(value), count]));
  const [least, most, tallest] = [
    Math.min(...byValue.keys()),
    Math.max(...byValue.keys()),
    Math.max(...byValue.values()),
  ];
  const labelEvery = Math.ceil((most - least + 1) / 16);
  const columns = Array.from({ length: most - least + 1 }, (_, index) => {
    const [value, count] = [least + index, byValue.get(least + index) ?? 0];
    const title = `${counted(value, "round")}: ${counted(count, "dialogue")}`;
    const column = sized(el("span", "column", el("span", "", labelEvery === 1 && count > 0 && count)), {
      to: count / tallest,
    });
    const label = el("span", "hint", index % labelEvery === 0 ? value : "\u00a0");
    return el("a", { href: linkTo(value), title, ariaLabel: title }, el("span", "well", column), label);
  });
  return el("div", "histogram", columns);
}

/** An estimate and its interval, on an axis from -1 to 1. */
export function effectChart({ value, low, high }: { value: number; low: number | null; high: number | null }): Node {
  const at = (effect: number | null): number => ((effect ?? value) + 1) / 2;
  return el(
    "span",
    "track tall",
    sized(el("span", "axis"), { from: at(0) }),
    sized(el("span", "whisker"), { from: at(low), to: at(high) }),
    sized(el("span", "dot"), { from: at(value) }),
  );
}
