import { closeSync, openSync, read, readSync, statSync } from "node:fs";
import { promisify } from "node:util";
import { messageOf, UserError } from "../core/errors.ts";

/** `line` counts from 1, and the others are in bytes. */
export interface LinePosition {
  line: number;
  start: number;
  length: number;
}

/** One of our own files. It stays open until `close`, so a position holds good even if a run replaces the file. */
export interface JsonlFile {
  /** Every line that isn't blank. */
  lines(): AsyncGenerator<LinePosition & { text: string }>;
  textAt(position: LinePosition): string;
  close(): void;
}

const CHUNK_BYTES = 1 << 20;
const readAt = promisify(read);
const decoder = new TextDecoder();

async function* bytesOfLines(descriptor: number): AsyncGenerator<Buffer> {
  let pieces: Buffer[] = [];
  for (let position = 0; ; ) {
    const { buffer, bytesRead } = await readAt(descriptor, Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
    if (bytesRead === 0) return yield Buffer.concat(pieces);
    position += bytesRead;
    let rest = buffer.subarray(0, bytesRead);
    for (let end = rest.indexOf("\n"); end >= 0; end = rest.indexOf("\n")) {
      yield Buffer.concat([...pieces, rest.subarray(0, end)]);
      [pieces, rest] = [[], rest.subarray(end + 1)];
    }
    pieces.push(rest);
  }
}

export function openJsonlFile(path: string): JsonlFile {
  let descriptor: number;
  try {
    if (!statSync(path).isFile()) throw new Error("it is not a file");
    descriptor = openSync(path, "r");
  } catch (error) {
    throw new UserError(`${path} can't be read: ${messageOf(error)}. Check the folder, or run generate again.`);
  }
  return {
    async *lines() {
      let [line, start] = [0, 0];
      for await (const bytes of bytesOfLines(descriptor)) {
        const found = { line: ++line, start, length: bytes.length, text: decoder.decode(bytes) };
        start += bytes.length + 1;
        if (found.text.trim() !== "") yield found;
      }
    },
    textAt({ start, length }) {
      const bytes = Buffer.alloc(length);
      readSync(descriptor, bytes, 0, length, start);
      return decoder.decode(bytes);
    },
    close: () => closeSync(descriptor),
  };
}
