import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TutorforgeError } from "../core/errors.ts";
import type { Split } from "../core/records.ts";
import { DATA_KINDS, type DataKind, dataFile, EXPORT_FILES, filesOf, REVIEWS_FILE, type RowOf } from "./files.ts";
import { schemaFault } from "./json-schemas.ts";
import { stagePrevious } from "./previous.ts";
import { CARD_FILES, hasOwnReadme, README, SPARE_README, signed } from "./readme.ts";
import { replaceFrom, STAGING } from "./replacement.ts";
import { openSortedFile, type SortedFile } from "./sorted-file.ts";

export interface CorpusWriter {
  /** Checks the row against its published schema. `split` is for the kinds that are kept by split. */
  add<Kind extends DataKind>(kind: Kind, row: RowOf<Kind>, split?: Split): void;
  /** Has a file written even if it gets no row. */
  include(kind: DataKind): void;
  /** Completes the data files, still out of sight, and gives the rows in each. */
  finish(): Record<string, number>;
  /** A hash of each finished file. */
  digests(): Record<string, string>;
  /**
   * Puts the data files and these documents in the place of the folder's old ones, except a person's README.
   * With `keepsPrevious`, the old ones go to `previous/`.
   */
  publish(documents: Record<string, string>, keepsPrevious?: boolean): void;
  /** Replaces these documents alone. */
  publishDocuments(documents: Record<string, string>): void;
  /** Removes whatever was not published. */
  discard(): void;
}

/** Nothing in `folder` changes until every new file is whole on the disk. */
export function openCorpusWriter(folder: string): CorpusWriter {
  const staging = join(folder, STAGING);
  const files = new Map<string, SortedFile>();
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging, { recursive: true });

  function open(file: string): SortedFile {
    if (!files.has(file)) files.set(file, openSortedFile(join(staging, file)));
    return files.get(file) as SortedFile;
  }

  function stage(documents: Record<string, string>): string[] {
    return Object.entries(documents).map(([file, text]) => {
      const name = file === README && hasOwnReadme(folder) ? SPARE_README : file;
      writeFileSync(join(staging, name), file === README ? signed(text) : text, { flush: true });
      return name;
    });
  }

  return {
    add(kind, row, split) {
      const fault = schemaFault(kind, row);
      if (fault) throw new TutorforgeError(`"${row.id}" doesn't fit the schema of ${kind}: ${fault}.`);
      open(dataFile(kind, split)).add(row);
    },
    include: (kind) => void open(dataFile(kind)),
    finish: () => Object.fromEntries([...files.keys()].sort().map((file) => [file, open(file).finish()])),
    digests: () => Object.fromEntries([...files].map(([name, file]) => [name, file.digest()])),
    publish(documents, keepsPrevious = false) {
      const names = stage(documents);
      const stale = DATA_KINDS.flatMap(filesOf).flatMap(({ file }) => (files.has(file) ? [] : [file]));
      const previous = keepsPrevious ? [stagePrevious(folder, [...EXPORT_FILES, ...CARD_FILES, REVIEWS_FILE])] : [];
      replaceFrom(folder, ...previous, { files: [...files.keys(), ...names], stale });
    },
    publishDocuments: (documents) => replaceFrom(folder, { files: stage(documents), stale: [] }),
    discard() {
      for (const file of files.values()) file.abandon();
      rmSync(staging, { recursive: true, force: true });
    },
  };
}
