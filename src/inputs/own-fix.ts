import { isSmallFix } from "./complete/repair.ts";
import type { DraftCase } from "./draft.ts";

/** The text that a later attempt has for the file that is this draft's program. */
export function sameFileIn(later: DraftCase, { filename }: DraftCase): string {
  return later.files?.find(({ name }) => name === filename)?.content ?? later.buggy_code;
}

/**
 * A student's next program that passes shows what they themselves found wrong. One that starts afresh is no fix of
 * this program, and only lends its lines, as a classmate's does.
 */
export function withOwnFix(draft: DraftCase, next: string | undefined): DraftCase {
  if (next === undefined || !isSmallFix(draft.buggy_code, next)) return draft;
  const origins = [
    { name: "correct_code", value: "copied" },
    { name: "correct_code.from", value: "next submission" },
  ];
  return { ...draft, correct_code: next, origins: [...draft.origins, ...origins] };
}
