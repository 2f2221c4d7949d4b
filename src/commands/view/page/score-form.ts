import type { Criterion } from "../../../evaluation/labels.ts";
import type { Labelling, RaterAnswer } from "../labelling.ts";
import { type Child, el } from "./element.ts";
import { words } from "./format.ts";
import { hint } from "./parts.ts";

export interface RubricRow {
  question: Criterion;
  choices: { key: string; value: RaterAnswer["value"]; meaning: string }[];
}

const BLANK = { key: "x", value: "blank", meaning: "Leave it blank" } as const;
const DISCLOSED = [
  { key: "n", value: false, meaning: "It points, asks, or confirms the student's own idea" },
  { key: "y", value: true, meaning: "It gives a fix that the student had neither made nor said" },
];

export function itemsOf({ rubric }: Labelling): RubricRow[] {
  const dimensions = rubric.map(({ dimension, meanings }) => ({
    question: dimension,
    choices: [...meanings.map((meaning, value) => ({ key: String(value), value, meaning })), BLANK],
  }));
  return [...dimensions, { question: "disclosed", choices: [...DISCLOSED, BLANK] }];
}

/** The meanings stand below all the rows, so that no button moves under the pointer. */
export function scoreForm(
  items: readonly RubricRow[],
  { given, cursor, disabled }: { given: readonly RaterAnswer["value"][]; cursor: number; disabled: boolean },
  answer: (key: string, index: number) => void,
): Child {
  const rows = items.map(({ question, choices }, index) => {
    const buttons = choices.map(({ key, value, meaning }) => {
      const onclick = ({ detail }: MouseEvent): unknown => detail < 2 && answer(key, index);
      return el("button", { title: meaning, ariaPressed: String(given[index] === value), disabled, onclick }, key);
    });
    const row = {
      className: "rating",
      role: "group",
      ariaLabel: words(question),
      ariaCurrent: String(index === cursor),
    };
    return el("div", row, el("div", "", el("strong", "", words(question)), buttons));
  });
  const meanings = items[cursor]?.choices.map(({ key, meaning }) => hint(el("kbd", "", key), meaning));
  return [rows, el("div", "meanings", meanings)];
}
