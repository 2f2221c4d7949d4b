import type { DraftCase } from "./draft.ts";
import { abridged } from "./identities.ts";

const LEAST_WORDS = 4;
const POINTS_ELSEWHERE = /\b(see|as (in|on|discussed)|refer to|described (in|on)|posted on)\b|https?:|\b(TODO|TBD)\b/i;
/** Under this many words, a statement that points elsewhere says little else. */
const LEAST_WORDS_WITH_POINTER = 15;

/** A title, or "See the handout", leaves a tutor to guess what the program should do. A missing one gets written. */
export function isThin(statement: string): boolean {
  const body = statement.replace(/^#+ .*\n(?=\s*\S)/, "");
  const words = body.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,2}|\p{L}+/gu)?.length ?? 0;
  return statement !== "" && words < (POINTS_ELSEWHERE.test(body) ? LEAST_WORDS_WITH_POINTER : LEAST_WORDS);
}

export interface StatementWatch {
  see(draft: DraftCase, task: string): void;
  notes(): string[];
}

/** Warns once for each thin statement. */
export function watchStatements(): StatementWatch {
  const thin = new Map<string, string>();
  return {
    see({ problem, place }, task) {
      if (!thin.has(problem) && isThin(problem)) thin.set(problem, task || place);
    },
    notes() {
      const remedy = "Say what the program should do, or remove the statement to have one written.";
      const notes = [...thin.values()].map((name) => `${name}: the statement is too thin to tutor from. ${remedy}`);
      return abridged(notes, "statements are too thin");
    },
  };
}
