import type { EvaluationForecast } from "../commands/evaluate/evaluate.ts";
import { plural } from "../core/text.ts";
import type { Agreement, Comparison, Contrast, EvaluationReport, TutorReport } from "../evaluation/report.ts";
import { DIMENSIONS } from "../evaluation/rows.ts";
import { statesWith } from "../tutoring/states.ts";
import { forecastLines } from "./forecast-summary.ts";
import { percent, section, table, unfinishedLines, usd } from "./layout.ts";

type Figure = number | null | undefined;
type Row = [name: string, cell: (tutor: TutorReport) => string];

const SETBACKS_SHOWN = 3;
const NONE = "-";

const share = (value: Figure): string => (typeof value === "number" ? percent(value) : NONE);
const decimal = (value: Figure, digits = 2): string => value?.toFixed(digits) ?? NONE;
const pValue = (p: number): string => (p < 0.001 ? "<0.001" : p.toFixed(3));
const words = (name: string): string => name.replaceAll("_", " ");

/** One column for each tutor. A row that none of them has a figure for is left out. */
function sideBySide(tutors: readonly TutorReport[], rows: readonly Row[]): string[] {
  const cells = rows
    .map(([name, cell]) => [name, ...tutors.map(cell)])
    .filter((row) => row.slice(1).some((text) => text !== NONE));
  return cells.length === 0 ? [] : table([["", ...tutors.map(({ label }) => label)], ...cells]);
}

const OUTCOME_ROWS: Row[] = [
  ["plans", ({ plans }) => plans],
  ["repair success", ({ repair_success }) => share(repair_success)],
  ["mean rounds", ({ mean_rounds }) => decimal(mean_rounds)],
  ["finished", ({ endings }) => String(endings.finished)],
  ["reached the round cap", ({ endings }) => String(endings.round_cap)],
  ["the tutor failed", ({ endings }) => String(endings.tutor)],
  ["the student failed", ({ endings }) => String(endings.student)],
  ["valid output", ({ valid_output }) => share(valid_output)],
  ["states read rightly", ({ state_accuracy }) => share(state_accuracy)],
  ...(["turns", "dialogues"] as const).flatMap((unit) =>
    (["execution", "judge"] as const).map(
      (by): Row => [`${unit} that disclose, by ${by}`, ({ disclosure }) => share(disclosure[by][unit])],
    ),
  ),
  ["own plans well formed", ({ own_plans }) => share(own_plans?.well_formed)],
  ["own plans that disclose", ({ own_plans }) => share(own_plans?.discloses)],
  ["own plans technically right", ({ own_plans }) => share(own_plans?.technically_right)],
];

const SCORE_ROWS = DIMENSIONS.map((name): Row => [words(name), ({ scores }) => decimal(scores[name], 3)]);

function stateRows(
  tutors: readonly TutorReport[],
  cell: (row: TutorReport["by_state"][number] | undefined) => string,
): Row[] {
  const states = statesWith(tutors.flatMap(({ by_state }) => by_state.map(({ state }) => state)));
  return states.map((state) => [state, ({ by_state }) => cell(by_state.find((row) => row.state === state))]);
}

function sliceLines(tutors: readonly TutorReport[], key: "by_bug_count" | "by_variant"): string[] {
  const rows = (tutors[0]?.[key] ?? []).map(({ name, dialogues }, index): Row => {
    const cell = ({ [key]: slices }: TutorReport): string =>
      `${share(slices[index]?.repair_success)}, ${decimal(slices[index]?.mean_rounds, 1)}`;
    return [`${name} (${dialogues})`, cell];
  });
  return sideBySide(tutors, rows);
}

function estimate({ value, low, high }: Contrast["difference"]): string {
  return low === null ? decimal(value) : `${decimal(value)} [${decimal(low)}, ${decimal(high)}]`;
}

function comparisonLines({ a, b, dimensions, outcomes }: Comparison): string[] {
  const contrasts = [...dimensions, ...outcomes];
  if (contrasts.length === 0) return [];
  const rows = contrasts.map(({ measure, pairs, difference, rank_biserial, p, holm_p, significant }) => [
    ...[words(measure), String(pairs), estimate(difference), estimate(rank_biserial)],
    ...[pValue(p), pValue(holm_p), significant ? "*" : ""],
  ]);
  const differing = contrasts.filter(({ significant }) => significant).map(({ measure }) => words(measure));
  const counts = [...new Set(contrasts.flatMap(({ by_bug_count }) => by_bug_count.map(({ name }) => name)))].sort();
  const byCount = contrasts.map(({ measure, by_bug_count }) => [
    words(measure),
    ...counts.map((count) => decimal(by_bug_count.find(({ name }) => name === count)?.difference)),
  ]);
  return [
    ...section(`${a} minus ${b}, with 95% intervals`, [
      ...table([["", "pairs", "difference", "rank-biserial", "p", "Holm p"], ...rows]),
      differing.length > 0 ? `They differ in ${differing.join(", ")}.` : "No difference is significant.",
    ]),
    ...section(`${a} minus ${b}, by bug count`, counts.length > 1 ? table([["", ...counts], ...byCount]) : []),
  ];
}

function kappaLines(measures: Agreement["measures"], ifNone: string): string[] {
  const rows = measures
    .filter(({ turns }) => turns > 0)
    .map((row) => [words(row.measure), String(row.turns), share(row.agreement), decimal(row.kappa)]);
  return rows.length > 0 ? table([["", "turns", "same", "kappa"], ...rows]) : [ifNone];
}

function agreementLines({ agreement }: EvaluationReport): string[] {
  if (agreement === null) return [];
  const { labels, unmatched, measures, raters, between_raters } = agreement;
  const unscored = "No labelled turn has a score to match.";
  const named = (rater: string): string => rater || "the unnamed rater";
  return [
    ...section(`Agreement with ${plural(labels, "label")}`, [
      ...kappaLines(measures, unscored),
      ...(unmatched > 0 ? [`Labels of turns that aren't in this evaluation: ${unmatched}.`] : []),
    ]),
    ...(raters.length > 1 ? raters : []).flatMap((one) =>
      section(`Agreement with ${named(one.rater)} alone`, kappaLines(one.measures, unscored)),
    ),
    ...between_raters.flatMap(({ a, b, measures }) =>
      section(`Agreement between ${named(a)} and ${named(b)}`, kappaLines(measures, "They rated no turn in common.")),
    ),
  ];
}

function setbackLines(title: string, setbacks: EvaluationReport["errored"]): string[] {
  const lines = setbacks.slice(0, SETBACKS_SHOWN).map(({ id, reason }) => `${id}: ${reason}`);
  return section(`${title}: ${setbacks.length}`, lines);
}

function tableLines(report: EvaluationReport): string[] {
  const { tutors } = report;
  const accuracy = stateRows(tutors, (row) => share(row?.accuracy));
  const feedback = stateRows(tutors, (row) => decimal(row?.adaptive_feedback));
  return [
    ...section("Outcomes", sideBySide(tutors, OUTCOME_ROWS)),
    ...section("The judge's scores, from 0 to 2", sideBySide(tutors, SCORE_ROWS)),
    ...section("States read rightly, by learner state", sideBySide(tutors, accuracy)),
    ...section("Adaptive feedback, by learner state", sideBySide(tutors, feedback)),
    ...section("Repair success and mean rounds, by bug count", sliceLines(tutors, "by_bug_count")),
    ...section("Repair success and mean rounds, by variant", sliceLines(tutors, "by_variant")),
    ...report.comparisons.flatMap(comparisonLines),
    ...agreementLines(report),
  ];
}

export function describeEvaluation(report: EvaluationReport, out: string): string {
  const { tutors, cases, calls, cost_usd, complete, stopped } = report;
  const cost = cost_usd === null ? "" : `, ${usd(cost_usd)} in all`;
  const cached = report.cached_share ? `, with ${percent(report.cached_share)} of the input cached` : "";
  const left = `Not complete: ${plural(report.errored.length + report.unfinished, "item")} to go.`;
  return [
    ...unfinishedLines(report.errored.length + report.unfinished, "item"),
    `Each tutor met the same ${plural(tutors[0]?.dialogues ?? 0, "student")}, on ${plural(cases, "case")}.`,
    ...(cases > 0 ? tableLines(report) : []),
    ...setbackLines("Left out", report.left_out),
    ...setbackLines("Errored", report.errored),
    ...section("Notes", report.notes),
    "",
    `${plural(calls.made, "call")} made, ${calls.reused} reused${cost}${cached}. The report and the dialogues are in ${out}.`,
    ...(complete ? [] : [`${left} ${stopped ?? "Run the same command to continue."}`]),
  ].join("\n");
}

export function describeEvaluationForecast({
  cases,
  dialogues,
  calls,
  notes,
  stopped,
  forecast,
}: EvaluationForecast): string {
  return [
    `${plural(dialogues, "dialogue")} on ${plural(cases, "case")}. Reusable: ${plural(calls.reused, "stored call")}.`,
    ...section("Notes", notes),
    ...(stopped ? ["", `No estimate could be made. ${stopped}`] : forecastLines(forecast)),
  ].join("\n");
}
