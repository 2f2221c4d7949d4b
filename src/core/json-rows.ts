import { isLosslessNumber, parse } from "lossless-json";
import { streamText } from "./encoding.ts";
import { messageOf } from "./errors.ts";
import { type Fields, MAX_NESTING, MAX_ROW_LENGTH, type Row, TOO_LONG } from "./row.ts";

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isLosslessNumber(value);
}

/** Follows JSON one character at a time, and gives the number of brackets that are open after each. */
function depthCounter(): (char: string) => number {
  let [depth, inString, escaped] = [0, false, false];
  return (char) => {
    if (escaped) escaped = false;
    else if (inString && char === "\\") escaped = true;
    else if (char === '"') inString = !inString;
    else if (!inString && (char === "{" || char === "[")) depth++;
    else if (!inString && (char === "}" || char === "]")) depth--;
    return inString ? depth + 0.5 : depth;
  };
}

/** Parses JSON with its numbers kept as written. Throws a SyntaxError, also past the limit on nesting. */
export function parseExactly(text: string): unknown {
  const depthAfter = depthCounter();
  const gaps = new Set<number>();
  for (let index = 0; index < text.length; index++) {
    const depth = depthAfter(text[index] as string);
    if (depth >= MAX_NESTING + 1) throw new SyntaxError(`nested over the limit of ${MAX_NESTING} levels`);
    // Python writes a table's empty cells as NaN, which JSON doesn't have.
    if (depth === 1 && text[0] === "{" && text.startsWith("NaN", index)) gaps.add(index);
  }
  return parse(gaps.size === 0 ? text : text.replace(/NaN/g, (found, index) => (gaps.has(index) ? "null" : found)));
}

function rowOf(at: string, text: string): Row {
  if (text.length > MAX_ROW_LENGTH) return { at, fault: `${TOO_LONG} Shorten it, or put one record on each line.` };
  try {
    const fields = parseExactly(text.trim());
    return isFields(fields) ? { at, fields } : { at, fault: "this is not a JSON object. Write each record as {...}." };
  } catch (error) {
    return { at, fault: `this is not valid JSON (${messageOf(error)}). Mend the record, or remove it.` };
  }
}

/** Adds to a row's text, but stops just past the limit, which is enough to refuse it. */
const extended = (text: string, more: string): string => (text.length > MAX_ROW_LENGTH ? text : text + more);

export async function* linesOf(path: string, encoding?: string): AsyncGenerator<string> {
  let open = "";
  for await (const chunk of streamText(path, encoding)) {
    const [first = "", ...others] = chunk.split("\n");
    open = extended(open, first);
    for (const line of others) {
      yield open;
      open = line;
    }
  }
  yield open;
}

export async function* jsonLines(path: string, encoding?: string): AsyncGenerator<Row> {
  let number = 0;
  for await (const line of linesOf(path, encoding)) {
    number++;
    const text = line.trim();
    if (text !== "") yield rowOf(`:${number}`, text.endsWith("},") ? text.slice(0, -1) : text);
  }
}

/** The texts of a list's items, or of the objects that follow one another in a file that is no list. */
async function* itemTexts(path: string, isList: boolean, encoding?: string): AsyncGenerator<string> {
  const depthAfter = depthCounter();
  const outside = isList ? 1 : 0;
  let [open, before] = ["", 0];
  for await (const chunk of streamText(path, encoding)) {
    let start = 0;
    for (let index = 0; index < chunk.length; index++) {
      const char = chunk[index] as string;
      const depth = depthAfter(char);
      const isPunctuation = Math.min(before, depth) < outside || (depth === outside && char === ",");
      const closesItem = depth === outside && before === outside + 1;
      before = depth;
      if (!isPunctuation && !closesItem) continue;
      const text = extended(open, chunk.slice(start, closesItem ? index + 1 : index));
      if (text.trim() !== "") yield text;
      [open, start] = ["", index + 1];
    }
    open = extended(open, chunk.slice(start));
  }
  if (open.trim() !== "") yield open;
}

const WRAPPERS = ["cases", "problems", "data", "rows", "items", "records"];

/** A JSON list, an object that wraps one, or objects that each take several lines. */
export async function* jsonItems(path: string, isList: boolean, encoding?: string): AsyncGenerator<Row> {
  let number = 0;
  for await (const text of itemTexts(path, isList, encoding)) {
    yield* unwrapped(rowOf(`, item ${++number}`, text));
  }
}

function unwrapped(row: Row): Row[] {
  const lists = "fields" in row ? WRAPPERS.map((key) => row.fields[key]).filter(Array.isArray) : [];
  const items = lists.flat();
  if (items.length === 0 || !items.every(isFields)) return [row];
  return items.map((fields, index) => ({ at: `, item ${index + 1}`, fields }));
}
