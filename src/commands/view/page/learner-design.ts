import type { Mix } from "../../../tutoring/states.ts";
import type { MixQuestion } from "../mixing.ts";
import { rebalanced } from "./shares.ts";

/** The parts of a question that describe learners. Each function gives an edited copy. */
export type LearnerDesign = Pick<MixQuestion, "states" | "variants" | "draw" | "transitions">;

export function without<Value>(record: Record<string, Value>, name: string): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).filter(([key]) => key !== name));
}

export function own<Value>(record: Record<string, Value>, name: string): Value | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}

function mapped<Value>(record: Record<string, Value>, change: (value: Value) => Value): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

/** Puts variants with these names in the place of one: none removes it, and its own name with another copies it. */
export function withVariantAs(design: LearnerDesign, name: string, names: readonly string[]): LearnerDesign {
  const replaced = <Value>(record: Record<string, Value>): Record<string, Value> =>
    Object.fromEntries(
      Object.entries(record).flatMap(([key, value]) => (key === name ? names : [key]).map((one) => [one, value])),
    );
  const { states, variants, draw, transitions } = design;
  return { states, variants: replaced(variants), draw: replaced(draw), transitions: replaced(transitions) };
}

/** Draws that were calibrated for the old shares would hide the new ones. */
export function withShares(design: LearnerDesign, name: string, mix: Mix): LearnerDesign {
  return { ...design, variants: { ...design.variants, [name]: mix }, draw: without(design.draw, name) };
}

export function withTransition(design: LearnerDesign, name: string, after: string, mix: Mix | null): LearnerDesign {
  const before = own(design.transitions, name) ?? {};
  const rows = mix ? { ...before, [after]: mix } : without(before, after);
  const others = without(design.transitions, name);
  return { ...design, transitions: Object.keys(rows).length > 0 ? { ...others, [name]: rows } : others };
}

export function withoutState({ states, variants, draw, transitions }: LearnerDesign, state: string): LearnerDesign {
  const shared = (mix: Mix): Mix => without(mix[state] ? rebalanced(mix, state, 0) : mix, state) as Mix;
  return {
    states: without(states, state),
    variants: mapped(variants, shared),
    draw: Object.fromEntries(Object.entries(draw).flatMap(([name, mix]) => (mix[state] ? [] : [[name, shared(mix)]]))),
    transitions: mapped(transitions, (rows) => mapped(without(rows, state), shared)),
  };
}
