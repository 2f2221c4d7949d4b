import type { Comparison, Contrast, EvaluationReport, TutorReport } from "../../../evaluation/report.ts";
import type { Dimension } from "../../../evaluation/rows.ts";
import type { MatchDetail } from "../evaluation.ts";
import { effectChart } from "./charts.ts";
import { conversation } from "./conversation.ts";
import { type Child, el, fill, type View } from "./element.ts";
import { count, counted, fixed, formatDollars, formatPercent, words } from "./format.ts";
import { bar, drafts, failure, figures, folded, hint, panel, prose, tableElement, tag } from "./parts.ts";
import { casePanel } from "./program.ts";
import { get, latest } from "./server.ts";

function share(value: number | null, tone = ""): Child {
  return el("span", "gauge", bar(value ?? 0, tone), formatPercent(value));
}

function sideBySide({ tutors, judge }: EvaluationReport): Node {
  const row = (name: string, cell: (tutor: TutorReport) => Child): Child[] => [name, ...tutors.map(cell)];
  const dimensions = judge === null ? [] : (Object.keys(tutors[0]?.scores ?? {}) as Dimension[]);
  const rows = [
    row("Model and plans", ({ model, plans }) => `${model}, ${plans}`),
    row("Dialogues", ({ dialogues }) => count(dialogues)),
    row("Mean rounds", ({ mean_rounds }) => fixed(mean_rounds, 1)),
    row("Repair success", (tutor) => share(tutor.repair_success)),
    row("Valid output", (tutor) => share(tutor.valid_output)),
    row("State accuracy", (tutor) => share(tutor.state_accuracy)),
    row("Turns that disclose, by execution", ({ disclosure }) => share(disclosure.execution.turns, "bad")),
    row("Turns that disclose, by the judge", ({ disclosure }) => share(disclosure.judge.turns, "bad")),
    ...dimensions.map((name) =>
      row(`${words(name)}, of 2`, ({ scores }) =>
        el("span", "gauge", bar((scores[name] ?? 0) / 2), fixed(scores[name])),
      ),
    ),
  ];
  return panel("Tutors", tableElement(["", ...tutors.map(({ label }) => label)], rows));
}

function breakdowns({ label, own_plans, by_state, by_bug_count, by_variant }: TutorReport): Node {
  const slices = (title: string, rows: TutorReport["by_variant"]): Node =>
    tableElement(
      [title, "Dialogues", "Repair success", "Mean rounds"],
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
    tableElement(["Learner state", "Turns", "State accuracy", "Adaptive feedback"], states),
    slices("Bugs", by_bug_count),
    slices("Variant", by_variant),
    plans ? tableElement(["Own plans", "Well formed", "Give a fix", "Technically right"], plans) : [],
  );
}

function contrastRow({ measure, pairs, difference, rank_biserial, holm_p, significant }: Contrast): Child[] {
  const p = holm_p < 0.001 ? "< 0.001" : fixed(holm_p, 3);
  return [
    words(measure),
    pairs,
    fixed(difference.value),
    difference.low === null ? "–" : `${fixed(difference.low)} to ${fixed(difference.high)}`,
    effectChart(rank_biserial),
    fixed(rank_biserial.value),
    significant ? tag(p, "accent") : p,
  ];
}

function comparison({ a, b, dimensions, outcomes }: Comparison): Node {
  const headings = [
    "Measure",
    "Pairs",
    "Difference",
    "95% interval",
    "Effect, from −1 to 1",
    "Rank-biserial",
    "Holm's p",
  ];
  return panel(`${a} minus ${b}`, tableElement(headings, [...outcomes, ...dimensions].map(contrastRow)));
}

function reportPage(report: EvaluationReport): Child {
  const unfinished = report.complete ? [] : [`${report.stopped ?? "It is unfinished."} The same command continues it.`];
  return [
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
  const node = el("div", "sheet");
  const show = latest<EvaluationReport>(
    (report) => fill(node, reportPage(report)),
    (error) => fill(node, failure(error)),
  );
  const refresh = (): void => void show(get("tutors"));
  refresh();
  return { node, refresh };
}

export function matchPage({ case_id, variant, kase, dialogues }: MatchDetail): Child {
  const columns = dialogues.map(({ tutor, ending, repaired, turns, plan, failed }) =>
    el(
      "section",
      "stack",
      el("header", "title", el("h3", "", tutor), repaired ? tag("repaired", "good") : tag("not repaired", "bad")),
      hint(`${counted(turns.length, "round")}, ending: ${ending}`),
      folded("Its plan", () => (plan.steps.length > 0 ? plan.steps.map(({ objective }) => prose(objective)) : "None.")),
      conversation(turns, kase, plan, `Tutor ${tutor}`),
      drafts("answer", failed),
    ),
  );
  return [el("header", "title", el("h1", "", case_id), tag(variant)), casePanel(kase), el("div", "matched", columns)];
}
