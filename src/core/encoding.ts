import { createReadStream, readFileSync } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { UserError } from "./errors.ts";
import { unixLines } from "./text.ts";

/** A file's bytes are not text in the encoding that it was read in. */
export class EncodingError extends UserError {
  /** What is wrong and what to do, without the path, which must not reach a data file. */
  readonly reason: string;

  constructor(path: string, reason: string) {
    super(`${path}: ${reason}`);
    this.reason = reason;
  }
}

export function isEncoding(name: string): boolean {
  try {
    return Boolean(new TextDecoder(name));
  } catch {
    return false;
  }
}

const MARKS = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" };

/**
 * What a byte-order mark says, or else UTF-8. The user's `named` encoding is for the files that are neither, so that
 * one course may hold both kinds. Plain letters in UTF-16 or ISO 2022 pass for UTF-8, so those are taken as named.
 */
function encodingsFor(head: Buffer, named: string | undefined): string[] {
  const marked = Object.entries(MARKS).find(([mark]) => head.toString("hex", 0, 3).startsWith(mark))?.[1];
  if (marked || !named) return [marked ?? "utf-8"];
  return /^(utf-|iso-2022)/.test(new TextDecoder(named).encoding) ? [named] : ["utf-8", named];
}

const isUndecodable = (error: unknown): boolean =>
  (error as NodeJS.ErrnoException).code === "ERR_ENCODING_INVALID_ENCODED_DATA";

/** Call it with no bytes at the end. It always streams, since some releases of Node otherwise misread Windows-1252. */
function strictDecoder(encoding: string): (bytes?: Buffer) => string {
  const decoder = new TextDecoder(encoding, { fatal: true });
  return (bytes) => decoder.decode(bytes, { stream: bytes !== undefined });
}

/** A small file of settings or of our own, with "\n" line ends. It is UTF-8 unless it is marked or `named`. */
export function readTextFile(path: string, named?: string): string {
  const bytes = readFileSync(path);
  const encodings = encodingsFor(bytes, named);
  for (const decode of encodings.map(strictDecoder)) {
    try {
      return unixLines(decode(bytes) + decode());
    } catch (error) {
      if (!isUndecodable(error)) throw error;
    }
  }
  throw new EncodingError(path, `it is not ${encodings.join(" or ").toUpperCase()} text. Save it as UTF-8.`);
}

function bytesOf(path: string): Readable & AsyncIterable<Buffer> {
  const file = createReadStream(path);
  // A failure of either stream reaches the reader through the last one.
  return /\.gz$/i.test(path) ? pipeline(file, createGunzip(), () => {}) : file;
}

async function decodes(path: string, encoding: string): Promise<boolean> {
  const decode = strictDecoder(encoding);
  try {
    for await (const chunk of bytesOf(path)) decode(chunk);
    decode();
    return true;
  } catch (error) {
    // A file that is cut short gives its rows up to the cut, and fails there.
    return !isUndecodable(error);
  }
}

async function firstBadLine(path: string, encoding: string): Promise<number> {
  const decoder = new TextDecoder(encoding);
  let line = 1;
  for await (const chunk of bytesOf(path)) {
    const [good = "", ...rest] = decoder.decode(chunk, { stream: true }).split("\ufffd", 2);
    line += good.split("\n").length - 1;
    if (rest.length > 0) break;
  }
  return line;
}

export const NOT_TEXT =
  "this is not a text file. Save it as CSV or other plain text, or if it is UTF-16, give --encoding utf-16le.";

/** The whole file is tried first, so that none of it is read in an encoding that its end disproves. */
async function encodingOf(path: string, named: string | undefined): Promise<string> {
  let head: Buffer = Buffer.alloc(0);
  for await (head of bytesOf(path)) break;
  const encodings = encodingsFor(head, named);
  for (const encoding of encodings) if (await decodes(path, encoding)) return encoding;
  const [tried, last] = [encodings.join(" or ").toUpperCase(), encodings.at(-1) as string];
  if (head.subarray(0, 16).includes(0) && !last.startsWith("utf-16")) throw new EncodingError(path, NOT_TEXT);
  throw new EncodingError(
    path,
    `the file is not ${tried} text (see line ${await firstBadLine(path, last)}). Save it as UTF-8, or name its ` +
      "encoding with --encoding, such as windows-1252, windows-1251 or gbk.",
  );
}

/** Streams a file as text with "\n" line ends, gzipped if named so. Throws an EncodingError before any of its text. */
export async function* streamText(path: string, named?: string): AsyncGenerator<string> {
  const decode = strictDecoder(await encodingOf(path, named));
  let endedInReturn = false;
  for await (const chunk of bytesOf(path)) {
    const decoded = decode(chunk);
    yield unixLines(endedInReturn && decoded.startsWith("\n") ? decoded.slice(1) : decoded);
    endedInReturn = decoded.endsWith("\r");
  }
  yield decode();
}

/** The start of a file: at least `length` characters, if it has that many. */
export async function headOf(path: string, length: number, named?: string): Promise<string> {
  let head = "";
  for await (const text of streamText(path, named)) {
    head += text;
    if (head.length >= length) break;
  }
  return head;
}
