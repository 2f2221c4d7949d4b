import { parse } from "csv-parse/sync";
import { MAX_ROW_LENGTH, type Row, TOO_LONG } from "./row.ts";
import { recordSplitter, type TableRecord } from "./table-records.ts";

const DELIMITERS = [",", "\t", ";", "|"];
const ROWS_ABOVE_HEADER = 30;
const UNCLOSED = 'a quote opens in this row and never closes. Close it, and write any quote inside a cell twice ("").';

interface Header {
  delimiter: string;
  /** From 1, as a spreadsheet counts. */
  row: number;
  names: string[];
  /** Whether a space follows each delimiter. Otherwise a cell's leading spaces are its own: code is indented. */
  ltrim: boolean;
}

const isFilled = (cell: string): boolean => cell.trim() !== "";

/** Null if its quotes can't be made sense of. */
function cellsIn(record: TableRecord, delimiter: string, ltrim: boolean, width = 0): string[] | null {
  if (record === null) return null;
  try {
    const cellsWith = (relax_quotes: boolean): string[] =>
      parse(record, { delimiter, ltrim, relax_quotes, record_delimiter: "\n" })[0] ?? [];
    const cells = cellsWith(true);
    // A stray quote is harmless in a full row. In a short one, it has swallowed a delimiter.
    return cells.length < width ? cellsWith(false) : cells;
  } catch {
    return null;
  }
}

/** The header is the row, under any delimiter, that names the most known columns. Failing that, the widest. */
function findHeader(head: string, isKnown: (column: string) => boolean): Header {
  let best = { score: 0, header: { delimiter: ",", row: 1, names: [] as string[], ltrim: false } };
  for (const delimiter of DELIMITERS) {
    const { take, end } = recordSplitter(delimiter, false);
    const records = [...head.split("\n").flatMap((line) => [...take(line)]), ...end()];
    for (const [index, record] of records.slice(0, ROWS_ABOVE_HEADER).entries()) {
      const cells = cellsIn(record, delimiter, false) ?? [];
      const names = cells.map((cell) => cell.trim().replace(/^"(.*)"$/, "$1"));
      const ltrim = delimiter !== "\t" && cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(" "));
      const score = new Set(names.filter(isKnown)).size * 1000 + (index === 0 ? names.filter(isFilled).length : 0);
      if (score > best.score) best = { score, header: { delimiter, row: index + 1, names, ltrim } };
    }
  }
  return best.header;
}

const isRepeat = (name: string, index: number, names: string[]): boolean => names.indexOf(name) < index;

function rowOf(at: string, cells: string[], columns: string[], delimiter: string): Row {
  if (cells.slice(columns.length).some(isFilled)) {
    const remedy = `Put quotes around any cell that holds ${JSON.stringify(delimiter)} or a line break.`;
    return { at, fault: `the row has ${cells.length} cells, and the header ${columns.length}. ${remedy}` };
  }
  const fields = Object.fromEntries(columns.map((name, index) => [name, cells[index] ?? ""]));
  return { at, fields, ...(delimiter !== "," && { delimiter }) };
}

async function* recordsOf(lines: AsyncIterable<string>, { delimiter, ltrim }: Header): AsyncGenerator<TableRecord> {
  const { take, end } = recordSplitter(delimiter, ltrim);
  for await (const line of lines) yield* take(line);
  yield* end();
}

/** CSV or TSV as spreadsheets save it: any common delimiter, a title above the header, blank rows. */
export async function* tableRows(
  lines: AsyncIterable<string>,
  head: string,
  isKnown: (name: string) => boolean,
): AsyncGenerator<Row> {
  const header = findHeader(head, isKnown);
  const { delimiter, names, ltrim } = header;
  const repeated = names.find((name, index) => isKnown(name) && isRepeat(name, index, names));
  if (repeated) {
    return yield { at: `:${header.row}`, fault: `two columns are named "${repeated}". Rename or remove one of them.` };
  }
  // Each column needs a name of its own, to be mapped by or reported as unused.
  const columns = names.map((name, index) =>
    name === "" || isRepeat(name, index, names) ? `${name} column ${index + 1}`.trim() : name,
  );
  const width = names.findLastIndex(isFilled) + 1;
  let [number, unclosed] = [0, 0];
  for await (const record of recordsOf(lines, header)) {
    const at = `:${++number}`;
    if (number <= header.row) continue;
    const isTooLong = record !== null && record.length > MAX_ROW_LENGTH;
    const cells = isTooLong ? null : cellsIn(record, delimiter, ltrim, width);
    if (cells === null) {
      unclosed = isTooLong ? 0 : number;
      yield { at, fault: isTooLong ? `${TOO_LONG} Shorten it.` : UNCLOSED };
    } else if (!cells.some(isFilled) || names.every((name, index) => cells[index]?.trim() === name)) {
    } else if (unclosed > 0 && (cells.length < width || cells.length > names.length)) {
      yield { at, fault: `this line seems to belong to row ${unclosed}, whose quote never closes. Close it.` };
    } else {
      unclosed = 0;
      yield rowOf(at, cells, columns, delimiter);
    }
  }
}
