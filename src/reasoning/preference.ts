import type { RejectedDraft } from "../core/records.ts";
import { contradicts } from "./against-gold.ts";
import { type AnswerRow, confirmsGold, isFirstRules } from "./answer-row.ts";
import type { Kind, Solution } from "./solution.ts";

/** `wrong_arithmetic` also reports a number that it can't trace, which may be a true value that it doesn't know. */
const MISCALCULATED = /The substitution gives /;

/** Whether an answer may be the chosen side of a pair: its gold is confirmed, and nothing was recorded against it. */
function isVerified({ verification }: AnswerRow): boolean {
  return confirmsGold(verification.level) && verification.findings.length === 0;
}

/**
 * Whether a solver showed the draft to be wrong. A verifier's opinion, a matter of form, and a step that could not be
 * read or traced are reasons to ask again, but the draft may well be right.
 */
function hasConfirmedFault(draft: Solution, { findings }: RejectedDraft, row: AnswerRow, kind: Kind): boolean {
  const has = (name: string): boolean => findings.some(({ check }) => check === name);
  // Another option may follow as well as gold does, and then Z3 finds nothing wrong with its proof.
  if (kind.task === "logic") return has("unsupported_premise") || (has("gold_locked") && has("answer_conflict"));
  const isMiscalculated = findings.some(
    ({ check, message }) => check === "wrong_arithmetic" && MISCALCULATED.test(message),
  );
  return isMiscalculated || (has("gold_locked") && contradicts(draft, row, kind));
}

/** Whether a rejected draft makes a preference pair with the accepted answer. Under the first rules, any did. */
export function makesPair(draft: Solution, rejected: RejectedDraft, row: AnswerRow, kind: Kind): boolean {
  return isFirstRules(row) || (isVerified(row) && hasConfirmedFault(draft, rejected, row, kind));
}
