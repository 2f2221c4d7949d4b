import { resolve } from "node:path";
import { stringify } from "yaml";
import type { Split } from "../../core/records.ts";
import type { RecordKind } from "./examples.ts";
import type { Format } from "./layouts.ts";

/** What other trainers must be told to read an export. Null where one of them can't read its layout. */
export interface Recipes {
  /** A sequence length that holds every record, or 0 if there are none. */
  max_length: number;
  /** The line of Python that sets it. */
  trl: string | null;
  llama_factory: { dataset_info: Record<string, object>; config: string } | null;
  axolotl: string | null;
}

export interface WrittenFiles {
  format: Format;
  records: RecordKind;
  conversations: boolean;
  files: { path: string; splits: Split[] }[];
  /** A sequence length that holds every record. */
  cutoff: number;
}

const ROLE_TAGS = {
  role_tag: "role",
  content_tag: "content",
  user_tag: "user",
  assistant_tag: "assistant",
  system_tag: "system",
};
const SPEAKERS = { system: ["system"], user: ["human"], assistant: ["gpt"] };

/** The column that holds the messages, or null if an example is spread over columns that neither trainer joins. */
function messageColumn({ format, records, conversations }: WrittenFiles): string | null {
  if (format === "sharegpt") return "conversations";
  if (records === "preference") return format === "openai" ? null : "prompt";
  return format === "openai" || conversations ? "messages" : null;
}

/** The test split is never offered to a trainer, unless it is all that was asked for. */
function roles({ files }: WrittenFiles): { train: string; validation: string | undefined } {
  const holding = (split: Split): string | undefined => files.find(({ splits }) => splits[0] === split)?.path;
  const train = resolve(holding("train") ?? (files[0]?.path as string));
  const validation = holding("train") && holding("validation");
  return { train, validation: validation && resolve(validation) };
}

function llamaFactory(written: WrittenFiles, messages: string): Recipes["llama_factory"] {
  const isPairs = written.records === "preference";
  // It takes a chosen message, and not TRL's list of one.
  if (isPairs && written.format !== "sharegpt") return null;
  const { train, validation } = roles(written);
  const entry = (path: string): object => ({
    file_name: path,
    formatting: "sharegpt",
    ...(isPairs && { ranking: true }),
    columns: { messages, ...(isPairs && { chosen: "chosen", rejected: "rejected" }) },
    ...(written.format !== "sharegpt" && { tags: ROLE_TAGS }),
  });
  const name = `tutorforge_${written.records}`;
  return {
    dataset_info: { [name]: entry(train), ...(validation && { [`${name}_validation`]: entry(validation) }) },
    config: stringify({
      stage: isPairs ? "dpo" : "sft",
      dataset: name,
      ...(validation && { eval_dataset: `${name}_validation` }),
      cutoff_len: written.cutoff,
    }),
  };
}

function axolotl(written: WrittenFiles, messages: string): string | null {
  const isPairs = written.records === "preference";
  // It drops the mappings and roles of a DPO data set, and so reads only `role` and `content`.
  if (isPairs && written.format === "sharegpt") return null;
  const { train, validation } = roles(written);
  const entry = (path: string): object => ({
    path,
    ds_type: written.format === "parquet" ? "parquet" : "json",
    // A lone file is loaded as a split of this name, whatever it holds.
    split: "train",
    type: isPairs ? "chat_template.default" : "chat_template",
    field_messages: messages,
    ...(isPairs ? { field_chosen: "chosen", field_rejected: "rejected" } : { roles_to_train: ["assistant"] }),
    ...(written.format === "sharegpt" && {
      message_property_mappings: { role: "from", content: "value" },
      roles: SPEAKERS,
    }),
  });
  const config = {
    ...(isPairs && { rl: "dpo" }),
    sequence_len: written.cutoff,
    datasets: [entry(train)],
    ...(validation && { test_datasets: [entry(validation)] }),
  };
  return stringify(config, { aliasDuplicateObjects: false, lineWidth: 0 });
}

/** TRL's default length is 1,024 tokens. It cuts a longer record, and drops one whose completion is all cut off. */
function trl({ format, records, conversations, files, cutoff }: WrittenFiles): string | null {
  if (files.length === 0 || records === "rlvr" || format === "sharegpt") return null;
  if (records === "preference") return format === "openai" ? null : `DPOConfig(max_length=${cutoff})`;
  const hasMessages = conversations || format === "openai";
  // TRL refuses that setting for a chat template that it can't mark, so it is advice and not part of the call.
  const advice = "  # and assistant_only_loss=True if your chat template allows it, or prompts are trained on too";
  return `SFTConfig(max_length=${cutoff})${hasMessages ? advice : ""}`;
}

export function recipesFor(written: WrittenFiles): Recipes {
  const messages = written.files.length > 0 ? messageColumn(written) : null;
  const lengths = { max_length: written.cutoff, trl: trl(written) };
  if (messages === null) return { ...lengths, llama_factory: null, axolotl: null };
  return { ...lengths, llama_factory: llamaFactory(written, messages), axolotl: axolotl(written, messages) };
}
