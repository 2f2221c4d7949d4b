// reviews.jsonl: every decision that was ever made in a folder. Lines are only added.

import { appendFileSync, existsSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { uniqBy } from "es-toolkit/array";
import { z } from "zod";
import { messageOf, UserError } from "../../core/errors.ts";
import { compareText, contentHash } from "../../core/hash.ts";
import { DATABASE } from "../../engine/session.ts";
import { withLock } from "../../store/lock.ts";
import { REVIEWS_FILE } from "../files.ts";
import { jsonLine } from "../sorted-file.ts";

export const Review = z.object({
  /** A dialogue's or an answer's. */
  id: z.string(),
  decision: z.enum(["keep", "drop", "redo"]),
  /** The hash of what was read. The decision holds for that content, and for no other. */
  content: z.string(),
  /** The turn at fault, from 1. */
  turn: z.int().min(1).nullable().default(null),
  note: z.string().default(""),
  reviewer: z.string().default(""),
  at: z.iso.datetime({ precision: 3 }),
});
export type Review = z.infer<typeof Review>;

/** Whoever adds a review or replaces the folder's files does it in here. */
export function withFolderLock<Result>(folder: string, work: () => Result | Promise<Result>): Promise<Result> {
  return withLock(join(folder, `${DATABASE}-export-lock`), work);
}

function isCutShort(line: string): boolean {
  try {
    JSON.parse(line);
    return false;
  } catch {
    return true;
  }
}

/** The file's bytes, without a last line that a kill cut short. Nobody was told that such a one was saved. */
function wholeLines(path: string): Buffer {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  const end = bytes.lastIndexOf("\n") + 1;
  return isCutShort(bytes.subarray(end).toString()) ? bytes.subarray(0, end) : bytes;
}

function parseLine(line: string, place: string): Review {
  try {
    return Review.parse(JSON.parse(line));
  } catch (error) {
    const why = error instanceof z.ZodError ? z.prettifyError(error).replace(/\s+/g, " ") : messageOf(error);
    throw new UserError(`${place} is no review (${why}). Correct the line, or remove it.`);
  }
}

/** The reviews of these folders, each once, the oldest first. */
export function readReviews(...folders: readonly string[]): Review[] {
  const all = folders.flatMap((folder) => {
    const path = join(folder, REVIEWS_FILE);
    const lines = new TextDecoder().decode(wholeLines(path)).split("\n");
    return lines.flatMap((line, index) => (line.trim() === "" ? [] : parseLine(line, `${path}:${index + 1}`)));
  });
  return uniqBy(all, contentHash).sort((a, b) => compareText(a.at, b.at));
}

/** They are on the disk when this returns. The caller holds the folder's lock. */
export function appendReviews(folder: string, reviews: readonly Review[]): void {
  if (reviews.length === 0) return;
  const path = join(folder, REVIEWS_FILE);
  const whole = wholeLines(path);
  if (existsSync(path)) truncateSync(path, whole.length);
  const lead = whole.length === 0 || whole.subarray(-1).toString() === "\n" ? "" : "\n";
  appendFileSync(path, lead + reviews.map(jsonLine).join(""), { flush: true });
}

/** Adds those reviews of other folders that this one lacks, and gives them all. The caller holds the folder's lock. */
export function adoptReviews(folder: string, others: readonly string[]): Review[] {
  const own = new Set(readReviews(folder).map(contentHash));
  const lacking = readReviews(...others).filter((review) => !own.has(contentHash(review)));
  appendReviews(folder, lacking);
  return readReviews(folder);
}
