import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { EncodingError, headOf, NOT_TEXT } from "../../core/encoding.ts";
import { compareText } from "../../core/hash.ts";
import { MAX_ROW_LENGTH } from "../../core/row.ts";
import { InputFault, type Place } from "./found.ts";

export interface FolderContents {
  files: string[];
  folders: string[];
}

const MAX_FOLDER_DEPTH = 8;
const LITTER = /^(\.|~\$|__pycache__$|__MACOSX$|node_modules$|venv$)/;

export function inside({ path, name, encoding }: Place, ...parts: string[]): Place {
  return { path: join(path, ...parts), name: [name, ...parts].join("/"), encoding };
}

/** A folder's entries in a fixed order, without what editors and archivers leave. One that isn't there is empty. */
export async function list({ path }: Place): Promise<FolderContents> {
  const listing: FolderContents = { files: [], folders: [] };
  const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
  for (const entry of entries.filter(({ name }) => !LITTER.test(name)).sort((a, b) => compareText(a.name, b.name))) {
    const target = entry.isSymbolicLink() ? await stat(join(path, entry.name)).catch(() => entry) : entry;
    if (target.isDirectory()) listing.folders.push(entry.name);
    else if (target.isFile()) listing.files.push(entry.name);
  }
  return listing;
}

export function isTooDeep({ name }: Place): boolean {
  return name.split("/").length > MAX_FOLDER_DEPTH;
}

/** The Python files in a folder and below it. */
export async function pythonFiles(folder: Place): Promise<Place[]> {
  const { files, folders } = await list(folder);
  const found = files.filter((file) => /\.py$/i.test(file)).map((file) => inside(folder, file));
  for (const name of isTooDeep(folder) ? [] : folders) found.push(...(await pythonFiles(inside(folder, name))));
  return found;
}

/** A whole small file. One that isn't there is empty. */
export async function readText({ path, name, encoding }: Place): Promise<string> {
  const text = await headOf(path, MAX_ROW_LENGTH + 1, encoding).catch((error: NodeJS.ErrnoException) => {
    if (error instanceof EncodingError) throw new InputFault(`${name} can't be read: ${error.reason}`);
    const { code } = error;
    if (code === "ENOENT" || code === "ENOTDIR") return "";
    throw new InputFault(`${name} can't be read (${code}). Check its permissions.`);
  });
  if (text.length > MAX_ROW_LENGTH) throw new InputFault(`${name} is too large to be a program or a test. Remove it.`);
  if (text.includes("\0")) throw new InputFault(`${name} can't be read: ${NOT_TEXT}`);
  return text;
}

/** Code with no blank lines before it, and one line end after it. */
export function trimCode(code: string): string {
  const trimmed = code.trimEnd();
  return trimmed === "" ? "" : `${trimmed.slice(trimmed.lastIndexOf("\n", trimmed.search(/\S/)) + 1)}\n`;
}

/** A file, and its path from some folder above it. */
export interface Entry {
  path: string;
  place: Place;
}

/** Every file in a folder and below it. */
export async function entriesIn(folder: Place, prefix = ""): Promise<Entry[]> {
  const { files, folders } = await list(folder);
  const entries = files.map((file) => ({ path: prefix + file, place: inside(folder, file) }));
  for (const name of isTooDeep(folder) ? [] : folders)
    entries.push(...(await entriesIn(inside(folder, name), `${prefix}${name}/`)));
  return entries;
}
