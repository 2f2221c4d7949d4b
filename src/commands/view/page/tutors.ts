import type { Comparison, Contrast, EvaluationReport, TutorReport } from "../../../evaluation/report.ts";
import type { Dimension, Ending } from "../../../evaluation/rows.ts";
import { effectChart } from "./charts.ts";
import { type Child, el, fill, type View } from "./element.ts";
import { count, counted, fixed, formatDollars, formatPercent, words } from "./format.ts";
import { bar, failure, figures, hint, panel, tableElement, tag } from "./parts.ts";
import { get, latest } from "./server.ts";
import { headline, leaderIn, verdictOn } from "./verdict.ts";

type Figure = (tutor: TutorReport) => number | null;

function failures({ tutors }: EvaluationReport): Child {
  return tutors
    .filter(({ endings }) => endings.tutor > 0)
    .map(({ label, endings, dialogues }) =>
      el(
        "p",
        "notice bad",
        el("strong", "", `${label} failed in ${endings.tutor} of ${counted(dialogues, "dialogue")}. `),
        "It gave no usable answer or plan. Its rounds and scores leave the failures out, and so flatter it. ",
        el("a", { href: `#matches?${new URLSearchParams({ failed: label })}` }, "Read the failures"),
      ),
    );
}

function verdicts(report: EvaluationReport): Child {
  if (report.comparisons.length === 0 || report.cases === 0) return null;
  const sentences = report.comparisons.map((pair) => el("p", "", verdictOn(pair, report.tutors).sentence));
  return el("section", "panel verdict", el("h1", "", headline(report)), sentences);
}

function meanRounds({ mean_rounds, endings, dialogues }: TutorReport): Child {
  const whole = endings.finished + endings.round_cap;
  return [whole < dialogues && [tag(`only ${whole} of ${dialogues}`, "warn"), " "], fixed(mean_rounds, 1)];
}

function sideBySide({ tutors, judge }: EvaluationReport): Node {
  const row = (name: string, better: string, cell: (tutor: TutorReport) => Child): Child[] => [
    name,
    el("span", "hint", better),
    ...tutors.map(cell),
  ];
  const gauges = (name: string, better: "higher" | "lower", figure: Figure, most = 1): Child[] =>
    row(name, better, (tutor) => {
      const value = figure(tutor);
      const filled = bar((value ?? 0) / most, better === "lower" ? "bad" : "");
      return el("span", "gauge", filled, most === 1 ? formatPercent(value) : fixed(value));
    });
  const ended = (ending: Ending) => (tutor: TutorReport) =>
    `${count(tutor.endings[ending])} of ${count(tutor.dialogues)}`;
  const dimensions = Object.keys(tutors[0]?.scores ?? {}) as Dimension[];
  const judged = [
    gauges("Turns that disclose, by the judge", "lower", ({ disclosure }) => disclosure.judge.turns),
    ...dimensions.map((name) => gauges(`${words(name)}, of 2`, "higher", ({ scores }) => scores[name], 2)),
  ];
  const rows = [
    row("The tutor failed", "lower", ended("tutor")),
    row("Reached the round cap", "lower", ended("round_cap")),
    row("The student failed", "", ended("student")),
    gauges("Valid output", "higher", (tutor) => tutor.valid_output),
    gauges("Repair success", "higher", (tutor) => tutor.repair_success),
    row("Mean rounds", "lower", meanRounds),
    gauges("State accuracy", "higher", (tutor) => tutor.state_accuracy),
    gauges("Turns that disclose, by execution", "lower", ({ disclosure }) => disclosure.execution.turns),
    ...(judge === null ? [] : judged),
    row("Model and plans", "", ({ model, plans }) => `${model}, ${plans}`),
  ];
  return panel("Tutors", tableElement(["", "Better is", ...tutors.map(({ label }) => label)], rows));
}

function breakdowns({ label, own_plans, by_state, by_bug_count, by_variant }: TutorReport): Node {
  const slices = (title: string, rows: TutorReport["by_variant"]): Node =>
    tableElement(
      [title, "Dialogues", "Repair success ↑", "Mean rounds ↓"],
      rows.map((row) => [row.name, count(row.dialogues), formatPercent(row.repair_success), fixed(row.mean_rounds, 1)]),
    );
  const states = by_state.map((row) => [
    row.state,
    count(row.turns),
    formatPercent(row.accuracy),
    fixed(row.adaptive_feedback),
  ]);
  const plans = own_plans && [
    [
      count(own_plans.plans),
      ...[own_plans.well_formed, own_plans.discloses, own_plans.technically_right].map((value) => formatPercent(value)),
    ],
  ];
  return panel(
    `Breakdowns for ${label}`,
    tableElement(["Learner state", "Turns", "State accuracy ↑", "Adaptive feedback ↑"], states),
    slices("Bugs", by_bug_count),
    slices("Variant", by_variant),
    plans ? tableElement(["Own plans", "Well formed ↑", "Give a fix ↓", "Technically right ↑"], plans) : [],
    hint("↑ Higher is better. ↓ Lower is better. Rounds leave out the dialogues that broke off."),
  );
}

function contrastRow(contrast: Contrast, pair: Comparison): Child[] {
  const { measure, pairs, difference, rank_biserial, holm_p, significant } = contrast;
  const leader = leaderIn(contrast, pair);
  const unsure = el("span", "hint", leader === null ? "neither" : `${leader}, perhaps by chance`);
  const p = holm_p < 0.001 ? "< 0.001" : fixed(holm_p, 3);
  return [
    words(measure),
    significant && leader !== null ? tag(leader, "good") : unsure,
    pairs,
    fixed(difference.value),
    difference.low === null ? "–" : `${fixed(difference.low)} to ${fixed(difference.high)}`,
    effectChart(rank_biserial),
    fixed(rank_biserial.value),
    significant ? tag(p, "accent") : p,
  ];
}

function comparison(pair: Comparison): Node {
  const { a, b, dimensions, outcomes } = pair;
  const headings = [
    "Measure",
    "Better",
    "Pairs",
    "Difference",
    "95% interval",
    "Effect, from −1 to 1",
    "Rank-biserial",
    "Holm's p",
  ];
  const rows = [...outcomes, ...dimensions].map((contrast) => contrastRow(contrast, pair));
  return panel(`${a} minus ${b}`, tableElement(headings, rows));
}

function reportPage(report: EvaluationReport): Child {
  const unfinished = report.complete ? [] : [`${report.stopped ?? "It is unfinished."} The same command continues it.`];
  return [
    failures(report),
    verdicts(report),
    [...unfinished, ...report.notes].map((note) => el("p", "notice", note)),
    figures([
      ["Cases", count(report.cases), `split: ${report.split}`],
      ["Students", report.student, report.variants.join(", ")],
      ["Judge", report.judge ?? "none"],
      ["Cost", formatDollars(report.cost_usd)],
    ]),
    sideBySide(report),
    report.comparisons.map(comparison),
    report.tutors.map(breakdowns),
  ];
}

export function tutorsView(): View {
  const node = el("div", "sheet tutors");
  const show = latest<EvaluationReport>(
    (report) => fill(node, reportPage(report)),
    (error) => fill(node, failure(error)),
  );
  const refresh = (): void => void show(get("tutors"));
  refresh();
  return { node, refresh };
}
