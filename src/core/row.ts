/** Far above any real row, and low enough that a broken file can't use up the memory or the stack. */
export const MAX_ROW_LENGTH = 8_000_000;
export const MAX_NESTING = 100;
export const TOO_LONG = `the row is over the limit of ${MAX_ROW_LENGTH.toLocaleString("en-US")} characters.`;

/** A number in a JSON row is a `LosslessNumber`: its digits never pass through a JavaScript number. */
export type Fields = Record<string, unknown>;

/**
 * `at` follows the file's name in messages: ":14" for a line or a spreadsheet's row, ", item 14" in a JSON list.
 * A table's row has `delimiter`, unless that is a comma.
 */
export type Row = { at: string; fields: Fields; delimiter?: string } | { at: string; fault: string };
