import type { Message } from "../../core/records.ts";
import type { PreferenceRecord, SftRecord } from "../../core/training-records.ts";
import { jsonLine } from "../../corpus/sorted-file.ts";
import type { RlvrRecord } from "../../reasoning/records.ts";
import type { Example } from "./examples.ts";

export const FORMATS = ["trl", "openai", "sharegpt", "parquet"] as const;
export type Format = (typeof FORMATS)[number];
/** Those that are written as JSON Lines. */
export type LineFormat = Exclude<Format, "parquet">;

interface Layout {
  turn(record: SftRecord): object;
  conversation(record: SftRecord): object;
  pair(record: PreferenceRecord): object;
}

export const messagesOf = ({ prompt, completion }: SftRecord): Message[] => [...prompt, ...completion];

const SPEAKERS = { system: "system", user: "human", assistant: "gpt" } as const;
const said = ({ role, content }: Message): object => ({ from: SPEAKERS[role], value: content });

const openaiChat = (record: SftRecord): object => ({ messages: messagesOf(record) });
const sharegptChat = (record: SftRecord): object => ({ id: record.id, conversations: messagesOf(record).map(said) });

const LAYOUTS: Record<LineFormat, Layout> = {
  trl: {
    turn: ({ id, task, prompt, completion, segments }) => ({ id, task, prompt, completion, segments }),
    // As a prompt and a completion, only the last reply would be trained on.
    conversation: (record) => ({ id: record.id, task: record.task, messages: messagesOf(record) }),
    pair: ({ id, task, prompt, chosen, rejected }) => ({ id, task, prompt, chosen, rejected }),
  },
  // These rows have no id, since they are for upload to a service that defines their keys.
  openai: {
    turn: openaiChat,
    conversation: openaiChat,
    pair: ({ prompt, chosen, rejected }) => ({
      input: { messages: prompt },
      preferred_output: chosen,
      non_preferred_output: rejected,
    }),
  },
  sharegpt: {
    turn: sharegptChat,
    conversation: sharegptChat,
    pair: ({ id, prompt, chosen, rejected }) => ({
      id,
      conversations: prompt.map(said),
      chosen: chosen.map(said)[0],
      rejected: rejected.map(said)[0],
    }),
  },
};

/** Its lists travel as JSON text, since Arrow can't guess the type of a list that is empty in a file's first rows. */
function rewardedPrompt({ id, task, prompt, answer, unit, ...rest }: RlvrRecord): object {
  const { question, options, premises, premises_fol, goals_fol } = rest;
  return {
    id,
    task,
    prompt,
    answer,
    unit,
    grounds: JSON.stringify({ question, options, premises, premises_fol, goals_fol }),
  };
}

/** Quotes inside a text are escaped, so this matches a segment's own weight only. */
const WHOLE_WEIGHT = /,"weight":(\d+)}/g;

export function lineOf(example: Example, format: LineFormat, isConversation: boolean): string {
  const layout = LAYOUTS[format];
  if ("chosen" in example) return jsonLine(layout.pair(example));
  if (!("completion" in example)) return jsonLine(rewardedPrompt(example));
  // Arrow would take a column that starts with 1 and 2 for integers, and fail at a later 1.5.
  return jsonLine(layout[isConversation ? "conversation" : "turn"](example)).replace(WHOLE_WEIGHT, ',"weight":$1.0}');
}
