import { MAX_ROW_LENGTH } from "./row.ts";

/**
 * Whether a quoted cell is open after this line. It is "broken" when the next quote after an earlier line's does not
 * end a cell: then that earlier one was never closed, and this one belongs to another row.
 */
function stateAfter(line: string, isOpen: boolean, delimiter: string, ltrim: boolean): "open" | "closed" | "broken" {
  let [at, isCarried] = [0, isOpen];
  for (let isQuoted = isOpen; ; isQuoted = false) {
    while (!isQuoted && ltrim && line[at] === " ") at++;
    if (isQuoted || line[at] === '"') {
      at = line.indexOf('"', isQuoted ? at : at + 1);
      while (at >= 0 && line[at + 1] === '"') at = line.indexOf('"', at + 2);
      if (at < 0) return "open";
      if (isCarried && ++at < line.length && line[at] !== delimiter) return "broken";
      isCarried = false;
    }
    at = line.indexOf(delimiter, at) + 1;
    if (at === 0) return "closed";
  }
}

/** The text of a record, or null for a line that opens a quote and never closes it. */
export type TableRecord = string | null;

export interface RecordSplitter {
  take(line: string): Generator<TableRecord>;
  end(): Generator<TableRecord>;
}

/** Joins a table's lines into records. A parser gives up at an unclosed quote, where this goes on at the next line. */
export function recordSplitter(delimiter: string, ltrim: boolean): RecordSplitter {
  let [held, length] = [[] as string[], 0];

  function release(): string[] {
    const lines = held;
    [held, length] = [[], 0];
    return lines;
  }

  function* skipFirstLine(): Generator<TableRecord> {
    const [, ...others] = release();
    yield null;
    for (const line of others) yield* take(line);
  }

  function* take(line: string): Generator<TableRecord> {
    const state = stateAfter(line, held.length > 0, delimiter, ltrim);
    held.push(line);
    length += line.length + 1;
    if (state === "closed") yield release().join("\n");
    else if (state === "broken" || length > MAX_ROW_LENGTH) yield* skipFirstLine();
  }

  return {
    take,
    *end() {
      while (held.length > 0) yield* skipFirstLine();
    },
  };
}
