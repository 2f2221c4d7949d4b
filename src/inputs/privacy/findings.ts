import { plural } from "../../core/text.ts";
import type { Detail } from "./words.ts";

/** A row of the private file. */
export interface PrivateRow {
  id: string;
  place: string;
  removed: Partial<Record<Detail, number>>;
}

export interface PrivacyFindings {
  rows: PrivateRow[];
  /** The ids of the cases that real students wrote. */
  students: Set<string>;
  /** Of the cases that stay as an earlier release made them, and of those among them that name someone. */
  kept: Set<string>;
  stillNaming: Set<string>;
  removed: Record<Detail, number>;
}

const NOUNS: Record<Detail, string> = { name: "name", email: "email", id: "id", phone: "phone number" };

export function stillNamingWarning(cases: number): string {
  const remedy =
    "Don't share these files until --upgrade has made those again. With --dry-run it says what that would cost.";
  return `Names, emails or ids remain in ${plural(cases, "case")} that an earlier release made. ${remedy}`;
}

export function removalNotes({ rows, removed }: PrivacyFindings): string[] {
  const counts = Object.entries(removed).flatMap(([kind, count]) =>
    count > 0 ? plural(count, NOUNS[kind as Detail]) : [],
  );
  const cases = rows.filter((row) => Object.keys(row.removed).length > 0).length;
  return cases > 0
    ? [`Removed ${counts.join(", ")} from ${plural(cases, "case")}. docs/privacy.md says what can be missed.`]
    : [];
}
