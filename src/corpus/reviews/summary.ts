import { takeWhile } from "es-toolkit/array";
import { compareText, contentHash } from "../../core/hash.ts";
import { plural } from "../../core/text.ts";
import { wilsonInterval } from "../report/wilson.ts";
import type { Decisions } from "./decisions.ts";
import { type DecidedItem, decidedItems, type ReviewItem, sampleOrder } from "./queues.ts";

/** Where the review of a corpus stands. */
export interface ReviewSummary {
  /** A hash of the reviews that the folder's files follow. */
  follows: string;
  /** Dialogues and answers. */
  items: number;
  kept: number;
  /** The ids that are left out of the training files: for good, and until they are written again. */
  dropped: string[];
  to_redo: string[];
  redone: number;
  /** Items whose content has changed since their last decision. */
  lapsed: number;
  /** Of the items as they were first written, with a 95% Wilson interval. Null until enough of the sample is read. */
  sample: { read: number; faults: number; rate: number; interval: [number, number] } | null;
}

/** A shorter run of decisions may well be the chance overlap of the sample with the likeliest faults. */
const SMALLEST_SAMPLE = 5;

/** Only an unbroken run from the sample's start counts, so that picking what to read can't move the rate. */
function sampleOf(items: readonly DecidedItem[], seed: number): ReviewSummary["sample"] {
  const read = takeWhile(sampleOrder(items, seed), ({ review, wasRedone }) => review !== null || wasRedone);
  if (read.length === 0 || read.length < Math.min(SMALLEST_SAMPLE, items.length)) return null;
  const faults = read.filter(({ review, wasRedone }) => wasRedone || review?.decision !== "keep").length;
  return { read: read.length, faults, rate: faults / read.length, interval: wilsonInterval(faults, read.length) };
}

export function summarizeReviews(all: readonly ReviewItem[], decisions: Decisions, seed: number): ReviewSummary {
  const items = decidedItems(all, decisions);
  const idsWith = (decision: string): string[] =>
    items.flatMap(({ id, review }) => (review?.decision === decision ? id : [])).sort(compareText);
  return {
    follows: contentHash(decisions.all),
    items: items.length,
    kept: idsWith("keep").length,
    dropped: idsWith("drop"),
    to_redo: idsWith("redo"),
    redone: items.filter(({ wasRedone }) => wasRedone).length,
    lapsed: items.filter(({ lapsed, wasRedone }) => lapsed && !wasRedone).length,
    sample: sampleOf(items, seed),
  };
}

export function decisionsText({ items, kept, dropped, to_redo, redone }: Omit<ReviewSummary, "follows">): string {
  const written = redone > 0 ? ` Written again after a review: ${redone}.` : "";
  return `Of ${plural(items, "item")}: ${kept} kept, ${dropped.length} dropped, ${to_redo.length} to redo.${written}`;
}

export function faultRateText({ sample }: Pick<ReviewSummary, "sample">): string {
  if (!sample) return "Too little of the random sample has been read to give a fault rate.";
  const { read, faults, rate, interval } = sample;
  const [share, low, high] = [rate, ...interval].map((value) => `${(100 * value).toFixed(1)}%`);
  return `In a random sample of ${read}, reviewers faulted ${faults}: a fault rate of ${share} (95% interval ${low} to ${high}), before any drop or redo.`;
}
