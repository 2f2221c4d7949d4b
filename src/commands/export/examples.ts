import { describeExecution } from "../../cases/describe.ts";
import { UserError } from "../../core/errors.ts";
import type { Message, Split } from "../../core/records.ts";
import type { PreferenceRecord, SftRecord } from "../../core/training-records.ts";
import type { CaseRow } from "../../corpus/files.ts";
import type { Manifest } from "../../corpus/manifest.ts";
import { recordSettingsOf } from "../../corpus/manifest.ts";
import type { RowPosition } from "../../corpus/reader.ts";
import { openCorpusReader, readRecords } from "../../corpus/reader.ts";
import { decisionsIn } from "../../corpus/reviews/decisions.ts";
import { readReviews } from "../../corpus/reviews/log.ts";
import type { RlvrRecord } from "../../reasoning/records.ts";
import type { Dialogue } from "../../tutoring/dialogue.ts";
import { type AwaitingTutor, type DialogueState, replay } from "../../tutoring/dialogue-state.ts";
import { dialogueValues, studentTurnText } from "../../tutoring/dialogue-text.ts";
import { tutoringRecords } from "../../tutoring/training-records.ts";

export const RECORD_KINDS = ["sft", "calibration", "preference", "rlvr"] as const;
export type RecordKind = (typeof RECORD_KINDS)[number];

/** A training record. A whole conversation is one too, with every earlier turn in its prompt. */
export type Example = SftRecord | PreferenceRecord | RlvrRecord;

export interface Placed {
  example: Example;
  split: Split;
}

export async function* singleTurns(dir: string, kind: RecordKind): AsyncGenerator<Placed> {
  for await (const { row, split } of readRecords(dir, kind)) yield { example: row, split: split as Split };
}

/** What a later turn adds to what the tutor already knows. */
function laterMessage(before: DialogueState, awaitingTutor: AwaitingTutor): Message {
  const { latest_code, progress } = dialogueValues({ ...awaitingTutor, turns: [] });
  const tagged = (tag: string, text: string): string => `<${tag}>\n${text}\n</${tag}>`;
  const results = describeExecution(awaitingTutor.kase, awaitingTutor.assessment.execution);
  const parts = [
    studentTurnText(awaitingTutor.said, before.code),
    ...(awaitingTutor.said.code === null
      ? []
      : [tagged("latest_program", latest_code), tagged("test_results", results)]),
    tagged("progress", progress),
  ];
  return { role: "user", content: parts.join("\n\n") };
}

function conversationOf(kase: CaseRow, dialogue: Dialogue, manifest: Manifest): SftRecord | null {
  const { sft } = tutoringRecords(kase, dialogue, recordSettingsOf(manifest));
  const messages = [...replay(kase, dialogue)].flatMap(({ before, awaitingTutor }, index) => {
    const { prompt, completion } = sft[index] as SftRecord;
    return [...(index === 0 ? prompt : [laterMessage(before, awaitingTutor)]), ...completion];
  });
  const last = sft.at(-1);
  return last ? { ...last, id: dialogue.id, prompt: messages.slice(0, -1) } : null;
}

/** The SFT records, with each dialogue's turns joined into one. A plan or an answer is whole as it is. */
export async function* conversations(dir: string, manifest: Manifest): AsyncGenerator<Placed> {
  const decisions = decisionsIn(readReviews(dir));
  const files = openCorpusReader(dir);
  try {
    const cases = new Map<string, RowPosition>();
    for await (const { position, row } of files.scan("cases")) if (row) cases.set(row.id, position);
    for await (const { row, place } of readRecords(dir, "dialogues")) {
      if (decisions.leavesOut(row)) continue;
      const position = cases.get(row.case_id);
      if (!position) throw new UserError(`${place}: its case "${row.case_id}" can't be read. Run verify on ${dir}.`);
      const example = conversationOf(files.load("cases", position), row, manifest);
      if (example) yield { example, split: row.split };
    }
  } finally {
    files.close();
  }
  for await (const placed of singleTurns(dir, "sft")) if (placed.example.task !== "tutoring") yield placed;
}

/** All the text of one pass through the model. Of a pair, that is the prompt and the longer completion. */
export function bytesOf(example: Example): number {
  const size = (messages: Message[]): number =>
    messages.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);
  if ("chosen" in example) return size(example.prompt) + Math.max(size(example.chosen), size(example.rejected));
  return size(example.prompt) + ("completion" in example ? size(example.completion) : 0);
}
