import type { Fields } from "../../core/row.ts";
import { fieldsIn, hasFields } from "../../corpus/recognition.ts";

const lastOf = (messages: unknown): Fields => Object(Array.isArray(messages) ? messages.at(-1) : messages);

/** Each layout's fields, and the one that ends with the completion. */
const COMPLETION_BY_FIELDS: Record<string, string> = {
  "id task prompt completion segments": "completion",
  "id task messages": "messages",
  "id task prompt chosen rejected": "chosen",
  messages: "messages",
  "input preferred_output non_preferred_output": "preferred_output",
  "id conversations": "conversations",
  "id conversations chosen rejected": "chosen",
};
const RLVR_FIELDS = "id task prompt answer unit grounds";

/** A tutor's turn, a plan and a solution. */
const COMPLETIONS = [
  hasFields("state", "decisions", "reply"),
  hasFields("summary", "steps"),
  hasFields("answer", "unit", "premises", "explanation", "trace"),
];

/** Anyone's training data has these layouts, so a row is ours only if its completion is one that we teach. */
export function isExportedRow(row: Fields): boolean {
  const fields = Object.keys(row).join(" ");
  if (!Object.hasOwn(COMPLETION_BY_FIELDS, fields)) return fields === RLVR_FIELDS;
  const { content, value } = lastOf(row[COMPLETION_BY_FIELDS[fields] as string]);
  const completion = fieldsIn(String(content ?? value)) ?? {};
  return COMPLETIONS.some((test) => test(completion));
}
