import type { Mix } from "../../../tutoring/states.ts";
import { el } from "./element.ts";
import { action, shareSliders, textForm } from "./fields.ts";
import { type LearnerDesign, own, withoutState, withShares, withTransition, withVariantAs } from "./learner-design.ts";
import { hint, panel } from "./parts.ts";

export interface Editor {
  design(): LearnerDesign;
  /** For a change that the controls show already. */
  adjust(design: LearnerDesign): void;
  /** Draws the controls again, on `variant`. */
  replace(design: LearnerDesign, variant?: string): void;
  /** The same, but throws and changes nothing if the design isn't valid. */
  propose(design: LearnerDesign, variant?: string): Promise<void>;
}

/** With a share for every state, so that each has its slider. */
function filled(mix: Mix | undefined, { states }: LearnerDesign): Mix {
  return { ...mix, ...Object.fromEntries(Object.keys(states).map((state) => [state, mix?.[state] ?? 0])) } as Mix;
}

function unused(name: string, names: object): string {
  if (Object.hasOwn(names, name)) throw new Error(`"${name}" is taken. Give another name.`);
  return name;
}

function variantPanel(name: string, { design, adjust, replace, propose }: Editor): Node {
  const names = Object.keys(design().variants);
  const options = names.map((value) => el("option", { value, selected: value === name }, value));
  const picker = el("select", { ariaLabel: "Variant", onchange: () => replace(design(), picker.value) }, options);
  const remove = action("Remove", () => replace(withVariantAs(design(), name, [])), `Remove ${name}`);
  const named = (typed: string, kept: string[]): Promise<void> =>
    propose(withVariantAs(design(), name, [...kept, unused(typed, design().variants)]), typed);
  return panel(
    "The learner",
    el("div", "inline", picker, names.length > 1 && remove),
    shareSliders("Shares", filled(design().variants[name], design()), (mix) => adjust(withShares(design(), name, mix))),
    textForm(["A variant's name"], {
      "Add a copy": ([typed = ""]) => named(typed, [name]),
      Rename: ([typed = ""]) => named(typed, []),
    }),
  );
}

function transitionsPanel(name: string, { design, adjust, replace }: Editor): Node {
  const rows = own(design().transitions, name) ?? {};
  const shares = (): Mix => filled(design().variants[name], design());
  const free = ["start", ...Object.keys(shares())].filter((state) => !Object.hasOwn(rows, state));
  const picker = el(
    "select",
    { ariaLabel: "Add a transition", onchange: () => replace(withTransition(design(), name, picker.value, shares())) },
    el("option", { value: "" }, "Add the shares that hold after…"),
    free.map((value) => el("option", { value }, value)),
  );
  const editors = Object.entries(rows).map(([after, mix]) => {
    const [title, set] = [`After ${after}`, (to: Mix | null) => withTransition(design(), name, after, to)];
    const remove = action("Remove", () => replace(set(null)), `Remove the shares after ${after}`);
    return [
      el("div", "inline", el("h3", "", title), remove),
      shareSliders(title, filled(mix, design()), (to) => adjust(set(to))),
    ];
  });
  return panel(`Transitions of ${name}`, editors, free.length > 0 && picker);
}

function statesPanel({ design, replace, propose }: Editor): Node {
  const rows = Object.entries(design().states).map(([state, { description, tutor_action }]) => {
    const remove = action("Remove", () => replace(withoutState(design(), state)), `Remove the state ${state}`);
    return [el("div", "inline", el("h3", "", state), remove), hint(`${description} The tutor: ${tutor_action}`)];
  });
  async function add([name = "", description = "", tutor_action = ""]: string[]): Promise<void> {
    const { states } = design();
    await propose({ ...design(), states: { ...states, [unused(name, states)]: { description, tutor_action } } });
  }
  const form = textForm(["A state's name", "How it shows", "What the tutor does"], { "Add the state": add });
  return panel("Your own states", rows, el("details", "", el("summary", "", "New state"), el("div", "unfolded", form)));
}

export function learnerPanels(variant: string, editor: Editor): Node[] {
  return [variantPanel(variant, editor), transitionsPanel(variant, editor), statesPanel(editor)];
}
