import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../core/errors.ts";
import { REPORT_FILE, REVIEWS_FILE } from "../../corpus/files.ts";
import { type Decisions, decisionsIn, NO_DECISIONS } from "../../corpus/reviews/decisions.ts";
import { readReviews } from "../../corpus/reviews/log.ts";
import { decisionsText, summarizeReviews } from "../../corpus/reviews/summary.ts";
import type { Verification } from "./corpus.ts";
import type { ReportedCounts } from "./counts.ts";
import type { Findings } from "./findings.ts";

export function readDecisions(dir: string, allFindings: Findings): Decisions {
  try {
    return decisionsIn(readReviews(dir));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    allFindings.at("", REVIEWS_FILE).disagree("unreadable", error.message);
    return NO_DECISIONS;
  }
}

/** The report's counts and fault rate must be those that the reviews give. Gives notes. */
export function checkReviews(corpus: Verification, counts: ReportedCounts | null): string[] {
  const { decisions, reviewItems, manifest, allFindings } = corpus;
  if (decisions.all.length === 0 && counts?.review === undefined) return [];
  const summary = summarizeReviews(reviewItems, decisions, manifest.settings.seed);
  if (counts && !isDeepStrictEqual(counts.review, summary)) {
    const message = `Its review is not what ${REVIEWS_FILE} gives. If reviews were added or removed, run review on the folder.`;
    allFindings.at("", REPORT_FILE).disagree("review", message);
  }
  return [`Reviews. ${decisionsText(summary)}`];
}
