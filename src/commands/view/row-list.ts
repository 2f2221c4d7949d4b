import { existsSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { z } from "zod";
import { messageOf, UserError } from "../../core/errors.ts";
import type { JsonlFile, LinePosition } from "../../corpus/jsonl-file.ts";
import { openJsonlFile } from "../../corpus/jsonl-file.ts";

/** What a list shows of a row, and what it can be found by. */
export interface RowSummary {
  id: string;
  summary: string;
  facets: Record<string, string[]>;
  /** In lower case. */
  text: string;
}

/** Rows of one kind. Only their summaries are held in memory. */
export interface RowList<Row, Own extends RowSummary = RowSummary> {
  /** Those read so far, in order. */
  summaries: Own[];
  /** A sentence for each line that couldn't be read. */
  faults: string[];
  /** Reads on until `isEnough`, and tells whether the end has been reached. The rest is read in the background. */
  fill(isEnough?: () => boolean): Promise<boolean>;
  /** By a summary's position, since rejected inputs can share an id. */
  load(position: number): Promise<Row>;
  close(): void;
}

/** Requests are answered between slices. */
const SLICE_MS = 8;

/** A JSONL file, which isn't touched until it is asked for. It stays open, so a new export can't shift its rows. */
export function fileRowList<Row, Own extends RowSummary>(
  path: string,
  schema: z.ZodType<Row>,
  summaryOf: (row: Row) => Own,
): RowList<Row, Own> {
  const [summaries, faults]: [Own[], string[]] = [[], []];
  const places: LinePosition[] = [];
  let file: JsonlFile | undefined;
  let reading: Promise<void> | null = null;
  let slice = Promise.resolve();
  let endSlice = (): void => {};
  let [isRead, isClosed] = [false, false];

  function nextSlice(): void {
    endSlice();
    slice = new Promise((resolve) => {
      endSlice = resolve;
    });
  }

  async function read(): Promise<void> {
    if (isClosed || !existsSync(path)) return;
    file = openJsonlFile(path);
    let sliceEnds = performance.now() + SLICE_MS;
    for await (const { text, ...place } of file.lines()) {
      if (isClosed) return;
      try {
        summaries.push(summaryOf(JSON.parse(text)));
        places.push(place);
      } catch {
        faults.push(`${path}:${place.line} is no row of this file, and is left out.`);
      }
      if (performance.now() < sliceEnds) continue;
      nextSlice();
      await nextTurn();
      sliceEnds = performance.now() + SLICE_MS;
    }
  }

  return {
    summaries,
    faults,
    async fill(isEnough = () => false) {
      if (reading === null) {
        nextSlice();
        reading = read()
          .catch((error) => void faults.push(messageOf(error)))
          .finally(() => {
            isRead = true;
            endSlice();
          });
      }
      while (!isRead && !isEnough()) await slice;
      return isRead;
    },
    async load(position) {
      if (isClosed) throw new UserError(`${path} has just been replaced. Load the page again.`);
      const place = places[position] as LinePosition;
      const { data, error } = schema.safeParse(JSON.parse((file as JsonlFile).textAt(place)));
      if (!error) return data;
      const [issue] = error.issues;
      throw new UserError(
        `${path}:${place.line}: ${issue?.path.join(".")}: ${issue?.message}. Run the command that wrote it again.`,
      );
    },
    close() {
      if (isClosed) return;
      isClosed = true;
      void reading?.then(() => file?.close());
    },
  };
}

/** The row with this id, or the one after `earlier` others that have it. */
export async function findRow<Row>(list: RowList<Row>, id: string, earlier = 0): Promise<Row | null> {
  const positions = (): number[] =>
    list.summaries.flatMap((summary, position) => (summary.id === id ? [position] : []));
  await list.fill(() => positions().length > earlier);
  const position = positions()[earlier];
  return position === undefined ? null : list.load(position);
}
