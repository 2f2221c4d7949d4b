const NONE = "–";

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function fixed(value: number | null, digits = 2): string {
  return value === null ? NONE : value.toFixed(digits);
}

export function formatPercent(share: number | null, digits = 0): string {
  return share === null || Number.isNaN(share) ? NONE : `${(100 * share).toFixed(digits)}%`;
}

export function formatDollars(value: number | null, digits = value && value < 0.1 ? 4 : 2): string {
  return value === null ? "unknown" : `$${value.toFixed(digits)}`;
}

/** A field's name as a heading. */
export function words(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/** The address of a page, with its filters or its row. */
export function linkTo(page: string, query: Record<string, string>): string {
  return `#${page}?${new URLSearchParams(query)}`;
}
