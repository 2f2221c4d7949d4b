import { pipeline, Readable } from "node:stream";
import { parse } from "csv-parse";
import { parse as parseAll } from "csv-parse/sync";
import { streamText } from "./encoding.ts";
import { MAX_ROW_LENGTH, type Row, TOO_LONG } from "./row.ts";

const DELIMITERS = [",", "\t", ";", "|"];
const ROWS_ABOVE_HEADER = 30;
const LENIENT = { relax_column_count: true, relax_quotes: true, record_delimiter: "\n" };

interface Header {
  delimiter: string;
  /** From 1, as a spreadsheet counts. */
  row: number;
  names: string[];
  /** Whether a space follows each delimiter. Otherwise a cell's leading spaces are its own: code is indented. */
  ltrim: boolean;
}

const isFilled = (cell: string): boolean => cell.trim() !== "";

/** The header is the row, under any delimiter, that names the most known columns. Failing that, the widest. */
function findHeader(head: string, isKnown: (column: string) => boolean): Header {
  let best = { score: 0, header: { delimiter: ",", row: 1, names: [] as string[], ltrim: false } };
  for (const delimiter of DELIMITERS) {
    const options = { ...LENIENT, delimiter, to: ROWS_ABOVE_HEADER, skip_records_with_error: true };
    for (const [index, cells] of parseAll(head, options).entries()) {
      const names = cells.map((cell) => cell.trim().replace(/^"(.*)"$/, "$1"));
      const ltrim = delimiter !== "\t" && cells.slice(1).every((cell) => cell.startsWith(" "));
      const score = new Set(names.filter(isKnown)).size * 1000 + (index === 0 ? names.filter(isFilled).length : 0);
      if (score > best.score) best = { score, header: { delimiter, row: index + 1, names, ltrim } };
    }
  }
  return best.header;
}

function rowOf(at: string, cells: string[], { names, delimiter }: Header): Row {
  if (cells.slice(names.length).some(isFilled)) {
    const remedy = `Put quotes around any cell that holds ${JSON.stringify(delimiter)} or a line break.`;
    return { at, fault: `the row has ${cells.length} cells, and the header ${names.length}. ${remedy}` };
  }
  const fields = Object.fromEntries(names.map((name, index) => [name, cells[index] ?? ""]));
  return { at, fields, ...(delimiter !== "," && { delimiter }) };
}

const BROKEN: Record<string, string> = {
  CSV_QUOTE_NOT_CLOSED: "a quote opens here and never closes, so the rest of the file can't be read. Close it.",
  CSV_MAX_RECORD_SIZE: `${TOO_LONG} The rest of the file wasn't read. Look for a quote that isn't closed.`,
};

/** CSV or TSV as spreadsheets save it: any common delimiter, a title above the header, blank rows. */
export async function* tableRows(path: string, head: string, isKnown: (name: string) => boolean): AsyncGenerator<Row> {
  const header = findHeader(head, isKnown);
  const { delimiter, names, ltrim } = header;
  const parser = parse({
    ...LENIENT,
    delimiter,
    ltrim,
    max_record_size: MAX_ROW_LENGTH,
    skip_records_with_error: true,
  });
  // A stream that fails drops the rows in its buffer, so a fault goes through it as a row, in its turn.
  parser.once("skip", ({ code, message }) => {
    parser.push(new Error(BROKEN[code] ?? message));
    parser.push(null);
  });
  let number = 0;
  const text = Readable.from(streamText(path), { highWaterMark: 1 });
  for await (const cells of pipeline(text, parser, () => {}) as AsyncIterable<string[] | Error>) {
    const at = `:${++number}`;
    if (cells instanceof Error) return yield { at, fault: cells.message };
    const repeatsHeader = names.every((name, index) => cells[index]?.trim() === name);
    if (number > header.row && cells.some(isFilled) && !repeatsHeader) yield rowOf(at, cells, header);
  }
}
