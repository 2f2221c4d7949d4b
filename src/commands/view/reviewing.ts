import { statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { UserError } from "../../core/errors.ts";
import { dataFile } from "../../corpus/files.ts";
import { type CorpusReader, openCorpusReader, placeOf, type RowPosition, readManifest } from "../../corpus/reader.ts";
import { type ReviewState, recordReviews, reviewStateOf } from "../../corpus/reviews/decide.ts";
import { decisionsIn } from "../../corpus/reviews/decisions.ts";
import { Review, readReviews } from "../../corpus/reviews/log.ts";
import { type DecidedItem, type ReviewItem, reviewItemOf } from "../../corpus/reviews/queues.ts";
import { decisionsText, faultRateText } from "../../corpus/reviews/summary.ts";
import { type AnswerDetail, answerDetail, type DialogueDetail, dialogueDetail } from "./details.ts";
import type { Run } from "./run.ts";

export type QueueName = keyof ReviewState["queues"];

export const PostedReview = Review.omit({ at: true }).strict();
export type PostedReview = z.infer<typeof PostedReview>;

/** An item by its id. With `onward`, the next after it that has no decision; with no id, the first such. */
export const QueuePlace = z.object({
  queue: z.enum(["likeliest", "sample"]).catch("likeliest"),
  id: z.string().default(""),
  onward: z.stringbool().catch(false),
});

export interface Reviewing {
  /** The counts, and the fault rate. */
  standing: string[];
  total: number;
  decided: number;
  /** Null in a corpus that has no item. */
  current: {
    item: DecidedItem;
    position: number;
    previous: string | null;
    next: string | null;
    record: { dialogue: DialogueDetail } | { answer: AnswerDetail };
  } | null;
}

const KINDS = ["dialogues", "answers"] as const;

type PlacedItem = ReviewItem & { at: RowPosition };

function positionIn(queue: readonly DecidedItem[], { id, onward }: z.infer<typeof QueuePlace>): number {
  const named = queue.findIndex((item) => item.id === id);
  if (named >= 0 && !onward) return named;
  const unread = (after: number): number => queue.findIndex(({ review }, index) => index > after && review === null);
  return [unread(named), unread(-1), named].find((index) => index >= 0) ?? 0;
}

async function itemsIn(files: CorpusReader): Promise<PlacedItem[]> {
  const items: PlacedItem[] = [];
  for (const kind of KINDS) {
    for await (const { position, row, fault } of files.scan(kind)) {
      if (row === null) throw new UserError(`${placeOf(position)}: ${fault}. Run generate again to rewrite the file.`);
      items.push({ ...reviewItemOf(row), at: position });
    }
  }
  return items;
}

/** Goes by the exported files even while a run is ahead of them, since those are what a decision changes. */
export function reviewingIn(dir: string) {
  let known: { stamp: string; items: PlacedItem[] } | undefined;
  const stampNow = (): string =>
    KINDS.map((kind) => statSync(join(dir, dataFile(kind)), { throwIfNoEntry: false }))
      .map((stat) => `${stat?.ino}:${stat?.mtimeMs}:${stat?.size}`)
      .join();

  /** `read` is called before anything else can run here, so the positions are those of the files that it opens. */
  async function withItems<Result>(read: (items: PlacedItem[], files: CorpusReader) => Result): Promise<Result> {
    for (;;) {
      const [stamp, files] = [stampNow(), openCorpusReader(dir)];
      try {
        if (known?.stamp === stamp) return read(known.items, files);
        known = { stamp, items: await itemsIn(files) };
      } finally {
        files.close();
      }
    }
  }

  return {
    async show(run: Run, place: z.infer<typeof QueuePlace>): Promise<Reviewing> {
      const { seed } = readManifest(dir).settings;
      const { summary, queue, position, row } = await withItems((items, files) => {
        const { summary, queues } = reviewStateOf(items, decisionsIn(readReviews(dir)), seed);
        const queue = queues[place.queue];
        const position = positionIn(queue, place);
        const item = items.find(({ id }) => id === queue[position]?.id);
        return { summary, queue, position, row: item && files.load(item.kind, item.at) };
      });
      const record =
        row &&
        ("turns" in row ? { dialogue: await dialogueDetail(run, row) } : { answer: await answerDetail(run, row) });
      const [previous = null, next = null] = [queue[position - 1]?.id, queue[position + 1]?.id];
      return {
        standing: [decisionsText(summary), faultRateText(summary)],
        total: queue.length,
        decided: queue.filter(({ review }) => review !== null).length,
        current: record ? { item: queue[position] as DecidedItem, position, previous, next, record } : null,
      };
    },
    async save(request: PostedReview): Promise<Review[]> {
      return (await recordReviews(dir, [request], () => withItems((items) => items))).recorded;
    },
  };
}
