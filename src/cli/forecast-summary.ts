import type { DryRunReport } from "../commands/generate/dry-run.ts";
import { plural } from "../core/text.ts";
import type { TaskChanges } from "../engine/changes.ts";
import { THINKING_ALLOWED_FOR } from "../engine/estimate.ts";
import type { Forecast } from "../engine/forecast.ts";
import { describeWaves } from "../engine/wave-count.ts";
import { section, table, usd } from "./layout.ts";

const REASONS_SHOWN = 4;
const NAMES: Record<string, string> = {
  evidence: "cases",
  complete: "completions",
  inject: "injections",
  "passing-submissions": "submissions",
  "test-files": "test files",
  "faulty-file": "faulty files",
};

const number = (value: number): string => value.toLocaleString("en-US");

/** Nothing for a first run. */
export function changeLines(changes: readonly TaskChanges[]): string[] {
  if (changes.every(({ reused, outdated, kept, stale }) => reused + outdated + kept + stale === 0)) return [];
  return changes.map(({ kind, reasons, ...counts }) => {
    const parts = (["reused", "outdated", "kept", "new", "stale"] as const)
      .filter((was) => counts[was] > 0)
      .map((was) => `${number(counts[was])} ${was}`);
    const why = reasons
      .slice(0, REASONS_SHOWN)
      .map(({ reason, count }) => (count === counts.stale ? reason : `${reason} for ${number(count)}`));
    if (reasons.length > REASONS_SHOWN) why.push(`and ${reasons.length - REASONS_SHOWN} more`);
    return `${NAMES[kind] ?? `${kind}s`}: ${parts.join(", ")}${why.length > 0 ? ` (${why.join("; ")})` : ""}`;
  });
}

function budgetLines({ budget }: Forecast): string[] {
  if (!budget) return [];
  const share = budget.fit === budget.inputs ? "all" : `about ${number(budget.fit)}`;
  const enough = `enough for ${share} of the ${plural(budget.inputs, "input")} with work to do`;
  const hint = budget.left_usd < budget.usd ? " --new-budget leaves out what earlier regenerations spent." : "";
  return [`${usd(budget.left_usd)} is left of the budget of ${usd(budget.usd)}: ${enough}.${hint}`];
}

function rangeLines({ agents, range_usd: range }: Forecast): string[] {
  const lines = range?.high ? [`Expect ${usd(range.low)} to ${usd(range.high)}.`] : [];
  if (agents.every(({ measured }) => measured)) return lines;
  const ends = `That is from terse answers to ${number(THINKING_ALLOWED_FOR)} tokens of thinking a call.`;
  return [
    ...lines.map((line) => `${line} ${ends}`),
    "With no earlier calls to go by, tokens are a guess. A small run with --limit gives a better one.",
  ];
}

export function forecastLines(forecast: Forecast): string[] {
  const { agents } = forecast;
  if (agents.length === 0) return ["", "This was a dry run. A real one would make no call."];
  const rows = [...agents, { ...forecast, agent: "total", model: "" }].map((row) => [
    row.agent,
    row.model,
    ...[row.calls, row.prompt_tokens, row.completion_tokens].map(number),
    row.cost_usd === null ? "unknown" : usd(row.cost_usd),
  ]);
  const heading = ["agent", "model", "calls", "tokens in", "tokens out", "cost"];
  return [
    ...section("This was a dry run. A real one would take about", table([heading, ...rows])),
    ...rangeLines(forecast),
    ...(forecast.waves ? [describeWaves(forecast.waves)] : []),
    ...(forecast.cost_usd === null ? ["For dollars, state the model's price with --price."] : []),
    ...budgetLines(forecast),
  ];
}

export function describeDryRun({ inputs, calls, changes, notes, forecast, stopped }: DryRunReport): string {
  const read = `${plural(inputs.cases, "case")} and ${plural(inputs.problems, "problem")}`;
  return [
    `Valid: ${read}. Left out: ${plural(inputs.rejected, "input")}. Reusable: ${plural(calls.reused, "stored call")}.`,
    ...section("Since the last run", changeLines(changes)),
    ...section("Notes", notes),
    ...(stopped ? ["", `No estimate could be made. ${stopped}`] : forecastLines(forecast)),
  ].join("\n");
}
