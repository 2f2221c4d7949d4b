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
