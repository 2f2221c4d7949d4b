import { shorten } from "../../core/text.ts";
import type { RowFindings } from "./report.ts";

const LEAD = 20;
const SHOWN = 80;

export interface Difference {
  /** Such as "prompt[1].content". */
  path: string;
  stored: string;
  derived: string;
}

/** A row is written with U+FFFD for half of a surrogate pair, but the JSON inside a completion keeps its escape. */
const withoutHalves = (text: string): string => text.replace(/\\ud[89a-f][0-9a-f]{2}|\p{Cs}/gu, "\uFFFD");

const shown = (value: unknown): string => (value === undefined ? "absent" : shorten(JSON.stringify(value), SHOWN));

function textDifference(stored: string, derived: string, path: string): Difference | null {
  if (withoutHalves(stored) === withoutHalves(derived)) return null;
  let same = 0;
  while (stored[same] === derived[same]) same++;
  const from = Math.max(stored.length, derived.length) > SHOWN ? Math.max(0, same - LEAD) : 0;
  const excerpt = (text: string): string => JSON.stringify(`${from > 0 ? "…" : ""}${shorten(text.slice(from), SHOWN)}`);
  return { path, stored: excerpt(stored), derived: excerpt(derived) };
}

const isBranch = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;
const isFlatList = (value: unknown): boolean => Array.isArray(value) && !value.some(isBranch);

/** The first place at which two JSON values differ, whatever the order of their keys. */
export function firstDifference(stored: unknown, derived: unknown, path = ""): Difference | null {
  if (stored === derived) return null;
  if (typeof stored === "string" && typeof derived === "string") return textDifference(stored, derived, path);
  const whole = (): Difference => ({ path, stored: shown(stored), derived: shown(derived) });
  if (!isBranch(stored) || !isBranch(derived)) return whole();
  for (const key of Object.keys({ ...stored, ...derived })) {
    const inner = Array.isArray(stored) ? `${path}[${key}]` : `${path}${path && "."}${key}`;
    const difference = firstDifference(stored[key], derived[key], inner);
    if (!difference) continue;
    return isFlatList(stored) && isFlatList(derived) && shown(stored) !== shown(derived) ? whole() : difference;
  }
  return null;
}

export function describeDifference({ path, stored, derived }: Difference, authority: string): string {
  return `${path} is ${stored}, but ${authority} gives ${derived}.`;
}

/** Reports each of `derived`'s fields that the stored row has otherwise, under that field's name. */
export function compareFields<Row extends object>(
  stored: Row,
  derived: Partial<Row>,
  authority: string,
  findings: RowFindings,
): void {
  for (const [field, value] of Object.entries(derived)) {
    const difference = firstDifference(stored[field as keyof Row], value, field);
    if (difference) findings.disagree(field, describeDifference(difference, authority));
  }
}
