import type { DiffReport } from "../commands/diff/diff.ts";
import { SPLITS } from "../core/split-names.ts";
import { groupBy } from "../core/splits.ts";
import { plural, shorten } from "../core/text.ts";
import type { CorpusFigures } from "../corpus/comparison/figures.ts";
import { percent, section, table, usd } from "./layout.ts";

const CHANGES = { added: "Added", removed: "Removed", changed: "Changed", moved: "Moved between splits" } as const;
type ChangeName = keyof typeof CHANGES;

const REASONS_SHOWN = 8;
const IDS_SHOWN = 4;
const REASON_LENGTH = 240;

const whole = (value: number): string => Math.round(value).toLocaleString("en-US");

function reasonLines({ reasons }: DiffReport, name: ChangeName): string[] {
  const entries = reasons.filter(({ change }) => change === name);
  const alike = [...groupBy(entries, ({ why }) => why.join("; "))].sort(([, a], [, b]) => b.length - a.length);
  const lines = alike.slice(0, REASONS_SHOWN).flatMap(([why, items]) => {
    const shown = items.slice(0, IDS_SHOWN).map(({ id, parts }) => (parts.length ? `${id} (${parts.join(", ")})` : id));
    const more = items.length > shown.length ? ` and ${whole(items.length - shown.length)} more` : "";
    return [
      `${whole(items.length)}: ${shorten(why.replace(/\s+/g, " "), REASON_LENGTH)}`,
      `  ${shown.join(", ")}${more}`,
    ];
  });
  const others = alike.length - REASONS_SHOWN;
  return others > 0 ? [...lines, `--json has ${plural(others, "more reason")}.`] : lines;
}

function figureLines({ before, after }: DiffReport): string[] {
  /** A row that is empty or zero on both sides is left out. */
  function row(name: string, of: (side: CorpusFigures) => number | null | undefined, show = whole): string[][] {
    const values = [of(before), of(after)];
    return values.some(Boolean)
      ? [[name, ...values.map((value) => (typeof value === "number" ? show(value) : "-"))]]
      : [];
  }
  const mixes = Object.keys({ ...before.mix, ...after.mix }).flatMap((variant) =>
    Object.keys({ ...before.mix[variant], ...after.mix[variant] }).flatMap((state) =>
      row(`Mix of ${variant}: ${state}`, ({ mix }) => mix[variant] && (mix[variant][state] ?? 0), percent),
    ),
  );
  return table([
    ["", "before", "after"],
    ...row("Dialogues", (side) => side.dialogues),
    ...row("Answers", (side) => side.answers),
    ...SPLITS.flatMap((split) => row(`In ${split}`, (side) => side.by_split[split])),
    ...row("Yield of dialogues", (side) => side.yield.dialogues, percent),
    ...row("Yield of answers", (side) => side.yield.answers, percent),
    ...row(
      "Turns in a dialogue",
      (side) => side.length.turns,
      (turns) => turns.toFixed(1),
    ),
    ...row("Characters in a tutor's reply", (side) => side.length.tutor),
    ...row("Characters in a student's message", (side) => side.length.student),
    ...row("Repeated replies", (side) => side.repetition?.repeated_replies, percent),
    ...row("Repeated phrases", (side) => side.repetition?.repeated_phrases, percent),
    ...row("Replies with the commonest opening", (side) => side.repetition?.opening.share, percent),
    ["Cost so far", ...[before, after].map(({ cost_usd }) => (cost_usd === null ? "unknown" : usd(cost_usd)))],
    ...mixes,
  ]);
}

export function describeDiff(report: DiffReport): string {
  const { before, after, unchanged } = report;
  const names = Object.keys(CHANGES) as ChangeName[];
  const counts = names.map((name) => `${whole(report[name].length)} ${name}`);
  return [
    `From ${before.folder} to ${after.folder}: ${counts.join(", ")}, ${whole(unchanged)} unchanged.`,
    ...[before, after].flatMap(({ folder, complete }) => (complete === false ? [`${folder} is unfinished.`] : [])),
    ...names.flatMap((name) => section(CHANGES[name], reasonLines(report, name))),
    ...section("Side by side", figureLines(report)),
  ].join("\n");
}
