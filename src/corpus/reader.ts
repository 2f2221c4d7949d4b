import { existsSync } from "node:fs";
import { join } from "node:path";
import { memoize } from "es-toolkit/function";
import { z } from "zod";
import { readTextFile } from "../core/encoding.ts";
import { messageOf, UserError } from "../core/errors.ts";
import type { Split } from "../core/records.ts";
import { type DataKind, filesOf, MANIFEST_FILE, type RowOf } from "./files.ts";
import { schemaFault } from "./json-schemas.ts";
import type { JsonlFile, LinePosition } from "./jsonl-file.ts";
import { openJsonlFile } from "./jsonl-file.ts";
import { FORMAT_VERSION, Manifest } from "./manifest.ts";
import { isBeingReplaced } from "./replacement.ts";

export function readManifest(folder: string): Manifest {
  if (isBeingReplaced(folder)) {
    throw new UserError(
      `${folder} is halfway between two exports. Let generate end, or run it again if it was killed.`,
    );
  }
  const path = join(folder, MANIFEST_FILE);
  if (!existsSync(path)) throw new UserError(`${path} doesn't exist. Give a folder that generate has written.`);
  let document: { format_version?: unknown } | null;
  try {
    document = JSON.parse(readTextFile(path));
  } catch (error) {
    throw new UserError(`${path} can't be read: ${messageOf(error)}. Run generate again to rewrite it.`);
  }
  if (Number(document?.format_version) > FORMAT_VERSION) {
    throw new UserError(`${path} was written by a newer Tutorforge. Upgrade to read it.`);
  }
  const parsed = Manifest.safeParse(document);
  if (parsed.success) return parsed.data;
  throw new UserError(`${path} is no manifest. Run generate again to rewrite it.\n${z.prettifyError(parsed.error)}`);
}

/** Where a row lies. */
export interface RowPosition extends LinePosition {
  file: string;
  split: Split | undefined;
}

export const placeOf = ({ file, line }: RowPosition): string => `${file}:${line}`;

type Parsed<Row> = { row: Row; fault: null } | { row: null; fault: string };

/** A folder's rows by their position, so that files can be joined without holding one in memory. */
export interface CorpusReader {
  /** Every line of a kind, split after split: its row, or what is wrong with it. A file that isn't there has none. */
  scan<Kind extends DataKind>(kind: Kind): AsyncGenerator<{ position: RowPosition } & Parsed<RowOf<Kind>>>;
  /** Reads a row that `scan` found sound again. */
  load<Kind extends DataKind>(kind: Kind, position: RowPosition): RowOf<Kind>;
  close(): void;
}

function parseRow<Kind extends DataKind>(kind: Kind, text: string): Parsed<RowOf<Kind>> {
  try {
    const row = JSON.parse(text);
    const fault = schemaFault(kind, row);
    return fault === null ? { row, fault } : { row: null, fault };
  } catch (error) {
    return { row: null, fault: messageOf(error) };
  }
}

export function openCorpusReader(folder: string): CorpusReader {
  const opened = new Map<string, JsonlFile>();
  const open = memoize((file: string) => openJsonlFile(join(folder, file)), { cache: opened });
  return {
    async *scan(kind) {
      for (const { file, split } of filesOf(kind).filter(({ file }) => existsSync(join(folder, file)))) {
        for await (const { text, ...line } of open(file).lines()) {
          yield { position: { file, split, ...line }, ...parseRow(kind, text) };
        }
      }
    },
    load: (_kind, position) => JSON.parse(open(position.file).textAt(position)),
    close() {
      for (const file of opened.values()) file.close();
      opened.clear();
    },
  };
}

/** The rows of a kind, for a caller that can't go on past a bad one. */
export async function* readRecords<Kind extends DataKind>(
  folder: string,
  kind: Kind,
): AsyncGenerator<{ row: RowOf<Kind>; place: string; split: Split | undefined }> {
  const reader = openCorpusReader(folder);
  try {
    for await (const { position, row, fault } of reader.scan(kind)) {
      const place = placeOf(position);
      if (fault === null) yield { row, place, split: position.split };
      else throw new UserError(`${join(folder, place)}: ${fault}. Run generate again to rewrite the file.`);
    }
  } finally {
    reader.close();
  }
}
