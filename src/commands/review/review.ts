import { UserError } from "../../core/errors.ts";
import { type ReviewRequest, recordReviews } from "../../corpus/reviews/decide.ts";
import type { Review } from "../../corpus/reviews/log.ts";
import type { DecidedItem, ReviewDoubt } from "../../corpus/reviews/queues.ts";
import type { ReviewSummary } from "../../corpus/reviews/summary.ts";

type Ids = string | readonly string[];

export interface ReviewOptions {
  /** A folder that `generate` has written. */
  dir: string;
  /** The ids of dialogues or answers. With none, nothing is recorded. */
  keep?: Ids;
  drop?: Ids;
  redo?: Ids;
  /** The writers of a redo are told it. */
  note?: string;
  /** The turn at fault, from 1. A redo starts there, and without it from the opening. */
  turn?: number;
  reviewer?: string;
}

export interface ReviewReport extends Omit<ReviewSummary, "follows"> {
  folder: string;
  /** By this call. */
  recorded: Review[];
  /** The rows in each data file. */
  files: Record<string, number>;
  /** The items without a decision, in the order of each queue. */
  next: { likeliest: { id: string; doubts: Omit<ReviewDoubt, "weight">[] }[]; sample: string[] };
}

function requestsIn(options: ReviewOptions): ReviewRequest[] {
  const { note = "", reviewer = "", turn = null } = options;
  if (turn !== null && !(Number.isInteger(turn) && turn >= 1)) throw new UserError("--turn counts from 1.");
  const requests = (["keep", "drop", "redo"] as const).flatMap((decision) =>
    [...new Set([options[decision] ?? []].flat())].map((id) => ({
      ...{ id, decision, turn },
      ...{ note: note.trim(), reviewer: reviewer.trim() },
    })),
  );
  const twice = requests.find(({ id }, index) => requests.findIndex((other) => other.id === id) < index);
  if (twice) throw new UserError(`"${twice.id}" is given two decisions. Give it one.`);
  if (requests.length === 0 && (note !== "" || turn !== null)) {
    throw new UserError("--note and --turn go with a decision. Add --keep ID, --drop ID or --redo ID.");
  }
  return requests;
}

/** Records decisions in reviews.jsonl, has the folder's training files follow them, and says what to read next. */
export async function review(options: ReviewOptions): Promise<ReviewReport> {
  const { recorded, files, summary, queues } = await recordReviews(options.dir, requestsIn(options));
  const { follows: _follows, ...counts } = summary;
  const unread = (queue: DecidedItem[]): DecidedItem[] => queue.filter(({ review }) => review === null);
  const likeliest = unread(queues.likeliest).map(({ id, doubts }) => ({
    id,
    doubts: doubts.map(({ turn, reason }) => ({ turn, reason })),
  }));
  const sample = unread(queues.sample).map(({ id }) => id);
  return { folder: options.dir, recorded, ...counts, files, next: { likeliest, sample } };
}
