import type { ImportReport } from "../commands/import/import.ts";
import { plural, shorten } from "../core/text.ts";
import { forecastLines } from "./forecast-summary.ts";
import { costSentences, section, unfinishedLines } from "./layout.ts";

const REASONS_SHOWN = 8;
const ERRORS_SHOWN = 3;
const LINE_LENGTH = 400;

const brief = (text: string): string => shorten(text.replace(/\s+/g, " "), LINE_LENGTH);

function yieldLine({ accepted, cases, problems, injected, groups, splits, forecast }: ImportReport): string {
  if (accepted === 0) return forecast ? "Nothing is ready yet." : "Nothing was imported.";
  const kinds = [
    ...(cases > 0 ? [plural(cases, "case") + (injected > 0 ? ` (${injected} made by injection)` : "")] : []),
    ...(problems > 0 ? [plural(problems, "problem")] : []),
  ];
  const shares = Object.entries(splits).map(([split, size]) => `${size} ${split}`);
  return `${forecast ? "Ready:" : "Imported"} ${kinds.join(" and ")} in ${plural(groups, "group")}: ${shares.join(", ")}.`;
}

function costLines({ calls, cost_usd, cached_share }: ImportReport): string[] {
  if (calls.made + calls.reused === 0) return [];
  const cost = costSentences({ cost_usd, cached_share });
  return [`Made ${plural(calls.made, "call")}. ${cost}`];
}

function endingLines({ complete, stopped, errored, unfinished, errors, written, files }: ImportReport): string[] {
  const paths = [
    `${files.out}`,
    `${files.groups}: the groups, and what joined them`,
    `${files.rejected}: each input left out, and why`,
  ];
  const lines = section("Files", written ? paths : complete ? paths.slice(-1) : []);
  if (complete) return lines;
  return [
    ...lines,
    "",
    ...(stopped ? [stopped] : []),
    ...errors.slice(0, ERRORS_SHOWN).map(({ id, reason }) => `${id}: ${brief(reason)}`),
    `Not done: ${errored} errored and ${unfinished} unfinished. The same command continues with those.`,
    ...(written ? [] : [`${files.out} was left as it was.`]),
  ];
}

export function describeImport(report: ImportReport): string {
  const reasons = report.reasons
    .slice(0, REASONS_SHOWN)
    .map(({ count, check, example }) => `${count} × ${check}: ${brief(example)}`);
  return [
    ...(report.forecast ? [] : unfinishedLines(report.errored + report.unfinished, "input")),
    yieldLine(report),
    ...costLines(report),
    ...section(`Left out ${plural(report.rejected, "input")}`, reasons),
    ...section("Notes", report.notes),
    ...(report.forecast ? forecastLines(report.forecast) : endingLines(report)),
  ].join("\n");
}
