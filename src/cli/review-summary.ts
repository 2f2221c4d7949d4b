import type { ReviewReport } from "../commands/review/review.ts";
import { shorten } from "../core/text.ts";
import type { Review } from "../corpus/reviews/log.ts";
import { decisionsText, faultRateText } from "../corpus/reviews/summary.ts";

const NEXT_SHOWN = 5;
const DOUBTS_LENGTH = 120;

function recordedLine({ id, decision, turn }: Review): string {
  if (decision === "keep") return `Kept ${id}.`;
  if (decision === "drop") return `Dropped ${id}. It is out of the training files, and its row stays.`;
  const from = turn === null ? "" : ` from turn ${turn}`;
  return `The next generate writes ${id} again${from}. Until then it is out of the training files.`;
}

function nextLines({ next: { likeliest, sample } }: ReviewReport): string[] {
  const doubted = likeliest.filter(({ doubts }) => doubts.length > 0).slice(0, NEXT_SHOWN);
  const lines = doubted.map(({ id, doubts }) => {
    const reasons = doubts.map(({ turn, reason }) => (turn === null ? reason : `turn ${turn}: ${reason}`));
    return `  ${id}  (${shorten(reasons.join("; "), DOUBTS_LENGTH)})`;
  });
  return [
    ...(lines.length > 0 ? ["", "Likeliest faults", ...lines] : []),
    ...(sample.length > 0
      ? ["", "Next in the random sample", ...sample.slice(0, NEXT_SHOWN).map((id) => `  ${id}`)]
      : []),
  ];
}

export function describeReview(report: ReviewReport): string {
  const { recorded } = report;
  return [
    ...recorded.map(recordedLine),
    decisionsText(report),
    faultRateText(report),
    ...(recorded.length === 0 ? nextLines(report) : []),
  ].join("\n");
}
