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
  text: string;
  /** The case or problem that it was made from. */
  inputId?: string | undefined;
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
  /** What a row's page shows that the row doesn't hold, such as its case. */
  textBeside?(summary: RowSummary): Promise<string>;
  close(): void;
}

/** Requests are answered between slices. */
const SLICE_MS = 8;

export interface ListEntry<Row, Own extends RowSummary = RowSummary> {
  summary: Own;
  load(): Promise<Row>;
}

/** A list that isn't read until it is asked for. A string among the entries is a fault. */
export function gradualRowList<Row, Own extends RowSummary = RowSummary>(
  entries: () => AsyncIterable<ListEntry<Row, Own> | string>,
  release = (): void => {},
): RowList<Row, Own> {
  const [summaries, faults]: [Own[], string[]] = [[], []];
  const loaders: (() => Promise<Row>)[] = [];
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
    if (isClosed) return;
    let sliceEnds = performance.now() + SLICE_MS;
    for await (const entry of entries()) {
      if (isClosed) return;
      if (typeof entry === "string") faults.push(entry);
      else {
        summaries.push(entry.summary);
        loaders.push(entry.load);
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
      if (isClosed) throw new UserError("The folder has just changed. Load the page again.");
      return (loaders[position] as () => Promise<Row>)();
    },
    close() {
      if (isClosed) return;
      isClosed = true;
      void reading?.then(release);
    },
  };
}

/** A JSONL file. It stays open, so a new export can't shift its rows. */
export function fileRowList<Row, Own extends RowSummary>(
  path: string,
  schema: z.ZodType<Row>,
  summaryOf: (row: Row) => Own,
): RowList<Row, Own> {
  let file: JsonlFile | undefined;

  const loaderAt = (place: LinePosition) => async (): Promise<Row> => {
    const { data, error } = schema.safeParse(JSON.parse((file as JsonlFile).textAt(place)));
    if (!error) return data;
    const [issue] = error.issues;
    throw new UserError(
      `${path}:${place.line}: ${issue?.path.join(".")}: ${issue?.message}. Run the command that wrote it again.`,
    );
  };

  async function* entries(): AsyncGenerator<ListEntry<Row, Own> | string> {
    if (!existsSync(path)) return;
    file = openJsonlFile(path);
    for await (const { text, ...place } of file.lines()) {
      try {
        yield { summary: summaryOf(JSON.parse(text)), load: loaderAt(place) };
      } catch {
        yield `${path}:${place.line} is no row of this file, and is left out.`;
      }
    }
  }

  return gradualRowList(entries, () => file?.close());
}

/** The positions of each id among a list's summaries, as far as they have been looked through. */
const indexes = new WeakMap<readonly RowSummary[], { size: number; positions: Map<string, number[]> }>();

function positionsOf(summaries: readonly RowSummary[], wanted: string): number[] {
  const index = indexes.get(summaries) ?? { size: 0, positions: new Map<string, number[]>() };
  indexes.set(summaries, index);
  for (const { id } of summaries.slice(index.size)) {
    index.positions.set(id, [...(index.positions.get(id) ?? []), index.size++]);
  }
  return index.positions.get(wanted) ?? [];
}

/** The row with this id, or the one after `earlier` others that have it. */
export async function findRow<Row>(list: RowList<Row>, id: string, earlier = 0): Promise<Row | null> {
  await list.fill(() => positionsOf(list.summaries, id).length > earlier);
  const position = positionsOf(list.summaries, id)[earlier];
  return position === undefined ? null : list.load(position);
}
