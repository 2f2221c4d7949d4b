import type { Scoreboard, Summary } from "../commands/solve/scoreboard.ts";
import type { SolveForecast, SolveReport } from "../commands/solve/solve.ts";
import { plural, shorten } from "../core/text.ts";
import { forecastLines } from "./forecast-summary.ts";
import { costSentences, percent, section, table, unfinishedLines } from "./layout.ts";

const LISTED = 5;
const LINE_LENGTH = 260;

function share(value: number | null | undefined): string {
  return value === null || value === undefined ? "-" : percent(value);
}

function byTask(board: Scoreboard, columns: string[], cells: (summary: Summary) => string[]): string[] {
  const summaries = [...Object.entries(board.by_task), ["all", board] as const].filter(
    ([, { problems }]) => problems > 0,
  );
  return table([["", ...columns], ...summaries.map(([name, summary]) => [name, ...cells(summary)])]);
}

function scoreLines(board: Scoreboard): string[] {
  const scores = byTask(board, ["problems", "answered", "P1", "P2", "P3 checked", "P3 counted"], (summary) => [
    ...[summary.problems, summary.answered].map(String),
    ...[summary.p1, summary.p2, summary.p3, summary.p3_counted].map(share),
  ]);
  const stages = byTask(board, ["P1 greedy", "voting", "solver", "intervened", "fixed", "broke"], ({ ablation }) => [
    ...[ablation?.greedy, ablation?.voting, ablation?.solver].map(share),
    ...[ablation?.intervened, ablation?.fixed, ablation?.broke].map(String),
  ]);
  return [...scores, `macro-P1 ${share(board.macro_p1)}`, ...(board.ablation ? stages : [])];
}

function firstFew(lines: readonly string[]): string[] {
  const more = lines.length > LISTED ? [`and ${lines.length - LISTED} more, which --json lists.`] : [];
  return [...lines.slice(0, LISTED).map((line) => shorten(line, LINE_LENGTH)), ...more];
}

function unreadableLines(rows: SolveReport["unreadable"]): string[] {
  return section(`${plural(rows.length, "row")} could not be read`, firstFew(rows.map(({ reason }) => reason)));
}

export function describeSolveForecast({
  problems,
  calls,
  unreadable,
  notes,
  stopped,
  forecast,
}: SolveForecast): string {
  return [
    `To answer: ${plural(problems, "problem")}. Reusable: ${plural(calls.reused, "stored call")}.`,
    ...unreadableLines(unreadable),
    ...section("Notes", notes),
    ...(stopped ? ["", `No estimate could be made. ${stopped}`] : forecastLines(forecast)),
  ].join("\n");
}

export function describeSolved(report: SolveReport): string {
  const { problems, answered, abstained, unfinished, scores, disputed, unreadable, notes, calls } = report;
  const cost = costSentences(report);
  const remedy = report.stopped ?? "Their rows say why. The same command continues with those.";
  return [
    ...unfinishedLines(unfinished, "problem"),
    `Answered ${answered} of ${plural(problems, "problem")} and abstained on ${abstained}. Wrote ${report.out}.`,
    report.model === null
      ? "No model was given, so the experts answered alone."
      : `Made ${plural(calls.made, "call")} to ${report.model} and reused ${calls.reused}. ${cost}`,
    ...section("Against gold", scores ? scoreLines(scores.all) : []),
    ...section("Without disputed gold", scores && disputed.length > 0 ? scoreLines(scores.undisputed) : []),
    ...section(
      `An expert disputes the gold of ${plural(disputed.length, "problem")}`,
      firstFew(disputed.map(({ id, reason }) => `${id}: ${reason}`)),
    ),
    ...unreadableLines(unreadable),
    ...section("Notes", notes),
    ...(unfinished > 0 ? ["", `Not done: ${unfinished} unfinished, and not scored. ${remedy}`] : []),
  ].join("\n");
}
