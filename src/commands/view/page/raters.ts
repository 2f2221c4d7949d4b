import type { Agreement } from "../../../evaluation/report.ts";
import type { Labelling } from "../labelling.ts";
import { type Child, el } from "./element.ts";
import { counted, fixed, formatPercent, words } from "./format.ts";
import { hint, panel, tableElement } from "./parts.ts";

export const raterName = (rater: string): string => rater || "the unnamed rater";

export function raterForm({ raters, sample }: Labelling, begin: (rater: string) => void): HTMLElement {
  const name = el("input", { type: "text", ariaLabel: "Your name", required: true, pattern: ".*\\S.*", maxLength: 60 });
  function onsubmit(event: Event): void {
    event.preventDefault();
    begin(name.value);
  }
  const rows = raters.map(({ rater, done }) => [
    rater || "Without a name",
    `${done} of ${sample.length}`,
    el(
      "button",
      { className: "action", ariaLabel: `Go on as ${raterName(rater)}`, onclick: () => begin(rater) },
      "Go on",
    ),
  ]);
  const form = panel(
    "What is your name?",
    hint(`Each rater scores the same ${counted(sample.length, "turn")}, and sees no scores but their own.`),
    el("form", { className: "inline", onsubmit }, name, el("button", "action", "Begin")),
    rows.length > 0 && tableElement(["Rater", "Turns done", ""], rows),
  );
  form.classList.add("entrance");
  return form;
}

function kappaTable(title: string, measures: Agreement["measures"]): Child {
  const rows = measures
    .filter(({ turns }) => turns > 0)
    .map(({ measure, turns, agreement, kappa }) => [words(measure), turns, formatPercent(agreement), fixed(kappa)]);
  return panel(
    title,
    rows.length > 0 ? tableElement(["Measure", "Turns", "Agree", "Kappa"], rows) : hint("No turn has both ratings."),
  );
}

export function agreementPanels({ agreement, rater, raters, sample }: Labelling): Child {
  if (!agreement) return hint("The agreement is shown once every answer is saved.");
  const unfinished = raters.filter(({ done }) => done < sample.length).map((one) => raterName(one.rater));
  return [
    kappaTable("You and the judge", agreement.raters.find((one) => one.rater === rater)?.measures ?? []),
    agreement.between_raters.map(({ a, b, measures }) =>
      kappaTable(`Between ${raterName(a)} and ${raterName(b)}`, measures),
    ),
    unfinished.length > 0 && hint(`Left out until they finish: ${unfinished.join(", ")}.`),
    hint("Kappa is 1 for full agreement and 0 for chance. It has no value where both sides only ever gave one score."),
  ];
}
