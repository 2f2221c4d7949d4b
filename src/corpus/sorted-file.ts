import { createHash } from "node:crypto";
import { closeSync, fsyncSync, mkdirSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { compareText } from "../core/hash.ts";

const UNPORTABLE = /[\u0085\u2028\u2029]|\\\\|\\ud[89a-f][0-9a-f]{2}/g;

/**
 * One row as one line for any reader: Python's `splitlines` breaks at three characters that JSON leaves bare, and
 * Arrow refuses the escape that JSON.stringify writes for half of a surrogate pair.
 */
export function jsonLine(row: unknown): string {
  const portable = (found: string): string => {
    if (found.length === 1) return `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`;
    return found.length === 2 ? found : "\uFFFD";
  };
  return `${JSON.stringify(row).replace(UNPORTABLE, portable)}\n`;
}

export interface SortedFile {
  add(row: { id: string }): void;
  /** Writes the file, sorted by id, and gives the number of its rows. */
  finish(): number;
  /** A hash of what `finish` wrote. */
  digest(): string;
  abandon(): void;
}

/** Rows wait on the disk, not in memory, until the last has come. */
export function openSortedFile(path: string): SortedFile {
  mkdirSync(dirname(path), { recursive: true });
  const spoolPath = `${path}.unsorted`;
  const spool = openSync(spoolPath, "w+");
  const index: { id: string; start: number; length: number }[] = [];
  const hash = createHash("sha256");
  let size = 0;
  let isOpen = true;

  function abandon(): void {
    if (isOpen) closeSync(spool);
    isOpen = false;
    rmSync(spoolPath, { force: true });
  }

  return {
    abandon,
    digest: () => hash.copy().digest("hex"),
    add(row) {
      const line = Buffer.from(jsonLine(row));
      writeFileSync(spool, line);
      index.push({ id: row.id, start: size, length: line.length });
      size += line.length;
    },
    finish() {
      const file = openSync(path, "w");
      try {
        let buffer = Buffer.allocUnsafe(0);
        for (const { start, length } of index.sort((a, b) => compareText(a.id, b.id))) {
          if (buffer.length < length) buffer = Buffer.allocUnsafe(2 * length);
          readSync(spool, buffer, 0, length, start);
          writeFileSync(file, buffer.subarray(0, length));
          hash.update(buffer.subarray(0, length));
        }
        fsyncSync(file);
      } finally {
        closeSync(file);
        abandon();
      }
      return index.length;
    },
  };
}
