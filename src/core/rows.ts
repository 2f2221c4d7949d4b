import { EncodingError, headOf, NOT_TEXT } from "./encoding.ts";
import { messageOf } from "./errors.ts";
import { jsonItems, jsonLines, linesOf } from "./json-rows.ts";
import type { Row } from "./row.ts";
import { tableRows } from "./table-rows.ts";

const HEAD_LENGTH = 60_000;

export const ROW_FILE = /\.(jsonl|ndjson|json|csv|tsv|tab)(\.gz)?$/i;

async function rowsByContent(
  path: string,
  isKnown: (column: string) => boolean,
  encoding?: string,
): Promise<AsyncIterable<Row> | Row[]> {
  const head = await headOf(path, HEAD_LENGTH, encoding);
  const start = head.trimStart();
  // Archives and workbooks have zero bytes in their first few. One further on belongs to a cell.
  if (head.slice(0, 16).includes("\0")) return [{ at: "", fault: NOT_TEXT }];
  const named = ROW_FILE.exec(path)?.[1]?.toLowerCase() ?? "";
  const isNamedLines = named === "jsonl" || named === "ndjson";
  // A line that is a list, above lines that are records, is a bad row and not the start of a JSON list.
  if (/^\[\s*[{\]]/.test(start) && !/^\[.*\]\s*\n\{/.test(start)) return jsonItems(path, true, encoding);
  const isOneRecordALine = /^\{.*\},?[ \t]*\n\s*\S/.test(start) || (isNamedLines && !/^\{[ \t]*\n/.test(start));
  if (isOneRecordALine) return jsonLines(path, encoding);
  if (start.startsWith("{") || named === "json") return jsonItems(path, start.startsWith("["), encoding);
  return tableRows(linesOf(path, encoding), head, isKnown);
}

/**
 * Streams the records of a JSONL, JSON, CSV or TSV file, going by its content before its name. A row that can't be
 * read is yielded as a fault, and the rest go on. `isKnown` tells a table's header from the title above it.
 */
export async function* readRows(
  path: string,
  isKnown: (column: string) => boolean,
  encoding?: string,
): AsyncGenerator<Row> {
  try {
    yield* await rowsByContent(path, isKnown, encoding);
  } catch (error) {
    if (error instanceof EncodingError) return yield { at: "", fault: error.reason };
    const { code } = error as NodeJS.ErrnoException;
    // The system's own message holds the path, which must not reach a data file.
    yield {
      at: "",
      fault: `the file can't be read to its end (${code ?? messageOf(error)}). Check it, or save it again.`,
    };
  }
}
