import { plural, shorten } from "../core/text.ts";
import type { ReasonCount, Report } from "../corpus/report/report.ts";
import { LEVEL_MEANINGS, Level } from "../reasoning/answer-row.ts";
import { drawnStates, shareOf } from "../tutoring/states.ts";
import { changeLines } from "./forecast-summary.ts";
import { costSentences, percent, section, table, unfinishedLines } from "./layout.ts";

const REASONS_SHOWN = 6;
const ERRORS_SHOWN = 3;
const LINE_LENGTH = 260;

function brief(text: string): string {
  return shorten(text.replace(/\s+/g, " "), LINE_LENGTH);
}

function answerLines({ accepted, rejected, disputed, by_task, by_level }: Report["answers"]): string[] {
  if (accepted + rejected === 0) return [];
  const counted = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .flatMap(([name, count]) => (count > 0 ? [`${count} ${name}`] : []))
      .join(", ");
  const kinds = accepted > 0 ? `: ${counted(by_task)}` : "";
  const levels = Level.options.filter((level) => by_level[level] > 0);
  return [
    `Accepted ${accepted} of ${plural(accepted + rejected, "answer")} (${percent(accepted / (accepted + rejected))})${kinds}.`,
    ...levels.map((level) => `  ${by_level[level]} ${level}: ${LEVEL_MEANINGS[level]}.`),
    ...(disputed > 0
      ? [`The gold of ${plural(disputed, "problem")} is disputed; rejected.jsonl has the proof or working against it.`]
      : []),
  ];
}

function yieldLines({ dialogues, answers, inputs, accepted, complete }: Report): string[] {
  const tried = dialogues.accepted + dialogues.rejected;
  const lines = accepted === 0 && complete ? ["Nothing was accepted."] : [];
  if (tried > 0) {
    const rounds = dialogues.accepted > 0 ? `, with ${plural(dialogues.turns, "tutor turn")}` : "";
    const share = percent(dialogues.accepted / tried);
    const noun = complete ? "dialogue" : "finished dialogue";
    lines.push(
      `Accepted ${dialogues.accepted} of ${plural(tried, noun)} (${share}) from ${plural(inputs.cases, "case")}${rounds}.`,
    );
  }
  lines.push(...answerLines(answers));
  if (inputs.rejected > 0)
    lines.push(`Left out ${plural(inputs.rejected, "input")}; rejected.jsonl has each with its reason.`);
  return lines;
}

function costLine({ calls, cost_usd, cached_share, spend, judges, complete }: Report): string {
  if (spend.length === 0 && calls.reused === 0) {
    if (!complete) return "No model call was answered.";
    return "No model was called, so there was no cost and no model judged. Add --model for natural prose.";
  }
  const cost = costSentences({ cost_usd, cached_share });
  const judged = judges.length > 0 ? ` Judged by ${judges.join(", ")}.` : "";
  return `Made ${plural(calls.made, "call")} and reused ${calls.reused.toLocaleString("en-US")}. ${cost}${judged}`;
}

function reasonLines(reasons: ReasonCount[]): string[] {
  return reasons
    .slice(0, REASONS_SHOWN)
    .map(({ count, stage, check, example }) => `${count} × ${stage}, ${check}: ${brief(example)}`);
}

function mixLines({ mix }: Report): string[] {
  const whole = (share: number): string => (share * 100).toFixed(0);
  const variants = Object.values(mix);
  const states = drawnStates(...variants.map(({ accepted }) => accepted));
  const rows = Object.entries(mix)
    .filter(([, { dialogues }]) => dialogues > 0)
    .map(([name, { requested, accepted, intervals }]) => [
      name,
      ...states.map(
        (state) =>
          `${whole(shareOf(requested, state))}→${whole(shareOf(accepted, state))} (${intervals[state]?.map(whole).join("-")})`,
      ),
    ]);
  if (rows.length === 0) return [];
  // Rows that an earlier release made had no limit.
  const limit =
    variants.every(({ max_stall, longest_stall }) => longest_stall <= (max_stall ?? 0)) && variants[0]?.max_stall;
  const redraws = variants.reduce((sum, variant) => sum + (variant.redraws ?? 0), 0);
  return [
    ...table([["", ...states], ...rows]),
    ...(limit ? [`max_stall is ${limit}. Like the round cap, it raises the share of advancing turns.`] : []),
    ...(redraws > 0 ? [`Drawn again at no cost: ${plural(redraws, "draw")} that couldn't have finished.`] : []),
  ];
}

function catchLines({ checks }: Report): string[] {
  const rows = checks.map(({ check, caught, alone, let_through }) => [
    check,
    ...[caught, alone, let_through].map(String),
  ]);
  return rows.length === 0 ? [] : table([["", "drafts", "by it alone", "only recorded"], ...rows]);
}

function repetitionLines({ repetition }: Report): string[] {
  const { replies, repeated_replies, repeated_phrases, opening } = repetition;
  if (replies < 2) return [];
  return [
    `${percent(repeated_replies)} of replies and ${percent(repeated_phrases)} of four-word phrases are repeats.`,
    `${percent(opening.share)} of replies open with "${brief(opening.text)}".`,
  ];
}

function sampleSection({ sample }: Report): string[] {
  if (!sample) return [];
  const lines = sample.turns.flatMap(({ state, student, tutor }) => [
    `Student (${state}): ${brief(student)}`,
    `Tutor: ${brief(tutor)}`,
  ]);
  return section(`How ${sample.id} begins`, lines);
}

function endingLines({ complete, stopped, errored, unfinished, errors, earlier_export, folder }: Report): string[] {
  if (complete) return earlier_export === null ? [] : ["", `The earlier export in ${earlier_export} is kept.`];
  return [
    "",
    ...(stopped ? [stopped] : []),
    ...errors.slice(0, ERRORS_SHOWN).map(({ id, reason }) => `${id}: ${brief(reason)}`),
    `Not done: ${errored} errored and ${unfinished} unfinished. The same command continues with those.`,
    ...(earlier_export === null ? [] : [`The earlier export in ${earlier_export} is kept until then.`]),
    ...(earlier_export === null || folder === earlier_export ? [] : [`What is done so far is in ${folder}.`]),
  ];
}

export function describeReport(report: Report): string {
  const files = Object.entries(report.files).map(([file, rows]) => [file, plural(rows, "row")]);
  return [
    ...unfinishedLines(report.errored + report.unfinished, "item"),
    ...yieldLines(report),
    costLine(report),
    ...section("Since the last run", changeLines(report.changes)),
    ...section("Learner states, in percent: requested→accepted (95% interval)", mixLines(report)),
    ...section("Why things were rejected", reasonLines(report.reasons)),
    ...section("What each check caught", catchLines(report)),
    ...section("Repetition among the tutor's replies", repetitionLines(report)),
    ...section("Notes", report.notes),
    ...sampleSection(report),
    ...section(`Files in ${report.folder}`, table(files)),
    ...endingLines(report),
  ].join("\n");
}
