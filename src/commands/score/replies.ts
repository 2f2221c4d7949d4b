import { isLosslessNumber, stringify } from "lossless-json";
import { z } from "zod";
import { isFields } from "../../core/json-rows.ts";
import type { Finding } from "../../core/records.ts";
import { readRows } from "../../core/rows.ts";

const Id = z.preprocess((value) => (isLosslessNumber(value) ? String(value) : value), z.string().min(1));

const ReplyRow = z.object({
  id: Id,
  item: Id,
  /** A completion's text. Its messages as sft/ has them, or its JSON object, are taken for that text. */
  reply: z.union([
    z.string(),
    z.tuple([z.object({ content: z.string() })]).transform(([{ content }]) => content),
    z.custom(isFields).transform((fields) => stringify(fields) ?? ""),
  ]),
  /** For a case: what the student has said, as one text or as their messages, and their latest program. */
  student: z.union([Id, z.string(), z.array(z.string()).transform((messages) => messages.join("\n"))]).nullish(),
  code: z.string().nullish(),
});
export type ReplyRow = z.infer<typeof ReplyRow>;

/** Scores a reply to one item, or says why it can't be scored. */
export type Scorer = (reply: ReplyRow) => Promise<{ reward: number; findings: Finding[] } | { fault: string }>;

export const refusing =
  (fault: string): Scorer =>
  async () => ({ fault });

/** Each row of a file of replies with its place, such as "replies.jsonl:14", or what is wrong with it. */
export async function* readReplies(
  path: string,
  encoding?: string,
): AsyncGenerator<{ place: string } & ({ reply: ReplyRow } | { fault: string })> {
  for await (const row of readRows(path, (column) => column in ReplyRow.shape, encoding)) {
    const place = `${path}${row.at}`;
    if ("fault" in row) {
      yield { place, fault: row.fault };
      continue;
    }
    const { data, error } = ReplyRow.safeParse(row.fields);
    const lacking = error?.issues.map(({ path: [field] }) => `"${String(field)}"`).join(" or ");
    yield data
      ? { place, reply: data }
      : { place, fault: `it has no text for ${lacking}. A row needs "id", "item" and "reply".` };
  }
}
