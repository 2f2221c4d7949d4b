import { contentHash } from "../core/hash.ts";
import type { Rejection } from "../core/records.ts";
import { withoutGold } from "../reasoning/problem.ts";
import type { FoundCase, FoundProblem } from "./readers/found.ts";

export interface Ids {
  /** The item's own id, or one made from its content. If that is taken, the same with a suffix. */
  claim(found: FoundCase | FoundProblem): string;
  notes(): string[];
}

/** Neither the row's number nor its gold shapes an id, so it stays when rows move or gold is withheld. */
function describe(found: FoundCase | FoundProblem): { id: string; source: string; place: string; content: unknown } {
  if (found.kind === "problem") {
    return { ...found.problem, place: found.place, content: withoutGold(found.problem) };
  }
  const { problem, buggy_code, correct_code } = found.draft;
  return { ...found.draft, content: [problem, buggy_code || correct_code] };
}

export function createIds(): Ids {
  const taken = new Map<string, string>();
  const copies = new Map<string, number>();
  const renamed: string[] = [];
  return {
    claim(found) {
      const { id, source, place, content } = describe(found);
      const hash = contentHash(content).slice(0, 8);
      const wanted = id || `${source}-${hash}`;
      const differs = (taken.get(wanted) ?? hash) !== hash;
      const base = differs ? `${wanted}~${hash}` : wanted;
      let claimed = base;
      while (taken.has(claimed)) {
        copies.set(base, (copies.get(base) ?? 1) + 1);
        claimed = `${base}~${copies.get(base)}`;
      }
      taken.set(claimed, hash);
      if (differs) renamed.push(`${place} repeats the id "${wanted}", and is now "${claimed}".`);
      return claimed;
    },
    notes: () => abridged(renamed, "repeat an id"),
  };
}

const NOTES_OF_A_KIND = 3;

/** The first few notes of a kind, and a count of the rest. */
export function abridged(notes: readonly string[], rest: string): string[] {
  const more = notes.length - NOTES_OF_A_KIND;
  return more > 1 ? [...notes.slice(0, NOTES_OF_A_KIND), `${more} more ${rest}.`] : [...notes];
}

/** Names the file, the row and the id before the reason. */
export function rejectionAt(
  { id, place }: { id: string; place: string },
  stage: string,
  { check, reason, drafts = [] }: Pick<Rejection, "check" | "reason"> & Partial<Pick<Rejection, "drafts">>,
): Rejection {
  return { id: id || place, stage, check, reason: `${place}${id && ` ${JSON.stringify(id)}`}: ${reason}`, drafts };
}
