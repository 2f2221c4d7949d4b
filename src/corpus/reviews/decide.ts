import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { MANIFEST_FILE } from "../files.ts";
import { readManifest, readRecords } from "../reader.ts";
import { finishReplacement, isBeingReplaced, writeFailure } from "../replacement.ts";
import { applyReviews } from "./apply.ts";
import { type Decisions, decisionsIn } from "./decisions.ts";
import { appendReviews, type Review, readReviews, withFolderLock } from "./log.ts";
import {
  type DecidedItem,
  decidedItems,
  likeliestFirst,
  type ReviewItem,
  reviewItemOf,
  sampleOrder,
} from "./queues.ts";
import { type ReviewSummary, summarizeReviews } from "./summary.ts";

/** A decision to record. With `content`, it is refused unless the item is still what was read. */
export type ReviewRequest = Omit<Review, "content" | "at"> & { content?: string | undefined };

export interface ReviewState {
  summary: ReviewSummary;
  /** Each has every item, decided or not. */
  queues: Record<"likeliest" | "sample", DecidedItem[]>;
}

/** A note reaches a prompt whole up to this length. */
export const LONGEST_NOTE = 600;

export async function readReviewItems(dir: string): Promise<ReviewItem[]> {
  const items: ReviewItem[] = [];
  for (const kind of ["dialogues", "answers"] as const) {
    for await (const { row } of readRecords(dir, kind)) items.push(reviewItemOf(row));
  }
  return items;
}

export function reviewStateOf(items: readonly ReviewItem[], decisions: Decisions, seed: number): ReviewState {
  const decided = decidedItems(items, decisions);
  return {
    summary: summarizeReviews(items, decisions, seed),
    queues: { likeliest: likeliestFirst(decided), sample: sampleOrder(decided, seed) },
  };
}

function contentFor(request: ReviewRequest, items: readonly ReviewItem[], decisions: Decisions, dir: string): string {
  const { id, turn, content } = request;
  const item = items.find((item) => item.id === id && (content ?? item.content) === item.content);
  if (item && turn !== null && turn > item.turns) {
    const has = item.kind === "answers" ? "is an answer, and has no turns" : `has ${plural(item.turns, "turn")}`;
    throw new UserError(`"${id}" ${has}. Leave --turn out${item.turns > 0 ? `, or give 1 to ${item.turns}` : ""}.`);
  }
  if (item) return item.content;
  if (items.some((other) => other.id === id)) {
    throw new UserError(`"${id}" has been written again since it was read. Read it again, and then decide.`);
  }
  // A redo that failed left no row. Another decision on what was sent back is the way to get one again.
  const sentBack = decisions.of(id).findLast(({ decision }) => decision === "redo");
  if (sentBack) return sentBack.content;
  const near = items.find((other) => other.id.startsWith(id)) ?? items[0];
  throw new UserError(`${dir} has no dialogue or answer "${id}".${near ? ` Give an id such as "${near.id}".` : ""}`);
}

/** Later than every decision so far, even if the clock was set back. */
function timeAfter(reviews: readonly Review[]): string {
  return new Date(Math.max(Date.now(), Date.parse(reviews.at(-1)?.at ?? "") + 1 || 0)).toISOString();
}

/** Records all of the decisions or none, and then has the folder's files follow its reviews. */
export async function recordReviews(
  dir: string,
  requests: readonly ReviewRequest[],
  loadItems: () => Promise<ReviewItem[]> = () => readReviewItems(dir),
): Promise<ReviewState & { recorded: Review[]; files: Record<string, number> }> {
  if (requests.some(({ decision, note }) => decision === "redo" && note.length > LONGEST_NOTE)) {
    throw new UserError(`The writer of a redo is told at most ${LONGEST_NOTE} characters. Shorten the note.`);
  }
  // A mistyped path should get no lock file.
  if (!existsSync(join(dir, MANIFEST_FILE)) && !isBeingReplaced(dir)) readManifest(dir);
  return withFolderLock(dir, async () => {
    finishReplacement(dir);
    const manifest = readManifest(dir);
    const items = await loadItems();
    const before = decisionsIn(readReviews(dir));
    const at = timeAfter(before.all);
    const recorded = requests.map((request): Review => {
      const { id, decision, turn, note, reviewer } = request;
      return { id, decision, content: contentFor(request, items, before, dir), turn, note, reviewer, at };
    });
    appendReviews(dir, recorded);
    const decisions = decisionsIn(readReviews(dir));
    const state = reviewStateOf(items, decisions, manifest.settings.seed);
    return { ...state, recorded, files: await applyReviews(dir, manifest, decisions, state.summary) };
  }).catch((error) => Promise.reject(writeFailure(error)));
}
