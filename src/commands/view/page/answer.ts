import type { Segment } from "../../../core/training-records.ts";
import type { Problem } from "../../../reasoning/problem.ts";
import type { AnswerDetail } from "../details.ts";
import { type Child, el, sized } from "./element.ts";
import { counted } from "./format.ts";
import { drafts, findings, hint, panel, prose, reviewLink, tag } from "./parts.ts";

/** `used` are the premises that an answer rests on. */
export function problemPanel(
  problem: Problem | null,
  { premises_fol, goals_fol }: Pick<AnswerDetail["verification"], "premises_fol" | "goals_fol">,
  used: readonly number[] = [],
): HTMLElement {
  const options = problem?.options ?? [];
  const isPaired = options.length === goals_fol.length;
  const length = Math.max(problem?.premises.length ?? 0, premises_fol.length);
  const premises = Array.from({ length }, (_, at) => {
    const text = el("div", "", prose(problem?.premises[at] ?? ""), el("pre", "hint", premises_fol[at]));
    return el("li", used.includes(at + 1) ? "done" : "", el("span", "step", at + 1), text);
  });
  return panel(
    "The problem",
    length > 0 && el("ol", "plan", premises),
    length > 0 && used.length > 0 && hint("The answer rests on the marked premises."),
    problem ? el("strong", "", prose(problem.question)) : hint("Its text is shown once the run has exported."),
    options.map((option, at) =>
      el("div", "", prose(`${String.fromCharCode(65 + at)}. ${option}`), isPaired && el("pre", "hint", goals_fol[at])),
    ),
    !isPaired && goals_fol.map((goal) => el("pre", "hint", goal)),
  );
}

function weighted(segments: readonly Segment[]): Node {
  const heaviest = Math.max(...segments.map(({ weight }) => weight));
  const pieces = segments.map(({ field, text, weight }) =>
    field === "format"
      ? el("span", "hint", text)
      : [
          sized(el("span", { className: "segment", title: field }, text), { to: weight / heaviest }),
          el("sup", "", `×${weight}`),
        ],
  );
  return el("pre", "segments", pieces);
}

export function answerPage(row: AnswerDetail): Child {
  const { id, task, answer, unit, explanation, trace, verification, completions } = row;
  const { level, route, notes, sound_steps } = verification;
  const reader =
    row.provenance.judges.length > 0 ? "A verifier passed its explanation." : "No verifier passed its explanation.";
  return [
    el(
      "header",
      "title",
      el("h1", "", id),
      tag(task),
      tag(level, row.level.confirmsGold ? "good" : "warn"),
      reviewLink(id),
    ),
    hint(`${row.level.meaning}. ${reader}`),
    problemPanel(row.problem, verification, row.premises),
    drafts("draft", row.rejected_drafts),
    panel("The answer", el("p", "large", `${answer} ${unit}`), prose(explanation)),
    panel(
      task === "logic" ? "The proof" : "The working",
      el("ul", "trace", ...trace.map((step) => el("li", "", el("pre", "", step)))),
      hint([`${counted(sound_steps, "step")} checked and sound.`, route, ...notes].join(" ")),
      findings(verification.findings, "warn"),
    ),
    panel(
      "Weighted fields",
      completions.map(({ stage, segments }) => [el("h3", "", stage), weighted(segments)]),
    ),
  ];
}
