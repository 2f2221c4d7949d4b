import { plural } from "../core/text.ts";

/** Plain text for a terminal. */

export function percent(share: number): string {
  return `${(share * 100).toFixed(share > 0 && share < 1 ? 1 : 0)}%`;
}

export function usd(amount: number): string {
  return `$${amount > 0 && amount < 0.1 ? Number(amount.toPrecision(2)) : amount.toFixed(2)}`;
}

/** The first column is aligned to the left, and the others to the right. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => (column === 0 ? cell.padEnd(width(column)) : cell.padStart(width(column))))
      .join("  ")
      .trimEnd(),
  );
}

/** A heading over indented lines, or nothing if there are none. */
export function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ["", title, ...lines.map((line) => `  ${line}`)];
}

/** The first line of a run that was cut short, since the figures that follow are of its finished part only. */
export function unfinishedLines(left: number, noun: string): string[] {
  return left === 0 ? [] : [`Unfinished: the run was cut short, with ${plural(left, noun)} not done.`];
}

/** What a folder's calls have cost, and how much of their input was cached. */
export function costSentences({
  cost_usd,
  cached_share,
}: {
  cost_usd: number | null;
  cached_share: number | null;
}): string {
  const cost =
    cost_usd === null ? "The cost is unknown: state the model's price with --price." : `Cost so far: ${usd(cost_usd)}.`;
  return cached_share === null ? cost : `${cost} The provider cached ${percent(cached_share)} of the input.`;
}
