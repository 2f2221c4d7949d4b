import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { UserError } from "../core/errors.ts";
import { DATABASE } from "../engine/session.ts";
import { EXPORT_FILES, REVIEWS_FILE } from "./files.ts";
import { writerOf } from "./recognition.ts";

/** A file that a command may replace or remove. */
export interface OutputFile {
  path: string;
  /** Whether the command wrote what is there now. It is asked only if something is. */
  isOwn(): boolean | Promise<boolean>;
}

export interface Writes {
  command: string;
  targets: readonly OutputFile[];
  /** `--out`, where the command takes a whole folder for its run, evaluation or job. */
  folder?: string;
  /** The paths that the user gave as inputs, and the sources that were found in them. */
  named?: readonly string[];
  sources?: readonly { path: string }[];
  force: boolean | undefined;
}

const WRITTEN_BY = { generate: "a run", evaluate: "an evaluation", train: "a training job" };

/** Where a path leads, through every link, whether or not it exists yet. */
export function realPathOf(path: string): string {
  const whole = resolve(path);
  return existsSync(whole) ? realpathSync.native(whole) : join(realPathOf(dirname(whole)), basename(whole));
}

function requireFolder(folder: string): void {
  if (folder.trim() === "") throw new UserError("--out is empty. Give it a folder.");
  if (existsSync(folder) && !statSync(folder).isDirectory()) {
    throw new UserError(`${folder} is a file. Give --out a folder.`);
  }
}

function harmToInputs({ targets, folder, named = [], sources = [] }: Writes): string | null {
  const namedPaths = new Set(named.map(realPathOf));
  const sourcePaths = sources.map(({ path }) => realPathOf(path));
  const read = new Set([...namedPaths, ...sourcePaths]);
  const overwritten = targets.find(({ path }) => existsSync(path) && read.has(realPathOf(path)));
  if (overwritten) return `${overwritten.path} is an input, and would be lost.`;
  if (folder === undefined) return null;
  // A search of folders passes over a run's folder, so an input in one is found only by its own name.
  const home = realPathOf(folder);
  const hidden = sourcePaths.find(
    (path) => path === home || (path.startsWith(join(home, sep)) && !(namedPaths.has(path) && statSync(path).isFile())),
  );
  return hidden ? `${hidden} is an input, and lies where the output would be written.` : null;
}

/** The folder of a run, an evaluation or a job that has, or would have, one of its own files at this path. */
function folderOwning(path: string): string | undefined {
  const target = realPathOf(path);
  return [dirname(target), dirname(dirname(target))].find(
    (folder) =>
      [...EXPORT_FILES, REVIEWS_FILE].includes(relative(folder, target).replaceAll(sep, "/").toLowerCase()) &&
      (writerOf(folder) !== null || existsSync(join(folder, DATABASE))),
  );
}

function harmToOtherOutput({ command, targets, folder }: Writes): string | null {
  if (folder !== undefined) {
    const writer = writerOf(folder);
    return writer === null || writer === command ? null : `${folder} holds ${WRITTEN_BY[writer]}.`;
  }
  for (const { path } of targets) {
    const owner = folderOwning(path);
    if (owner) return `${path} belongs to ${WRITTEN_BY[writerOf(owner) ?? "generate"]}, in ${owner}.`;
  }
  return null;
}

async function harmToFiles({ command, targets }: Writes): Promise<string | null> {
  for (const { path, isOwn } of targets) {
    const hasContent = existsSync(path) && statSync(path).size > 0;
    if (hasContent && !(await isOwn())) return `${path} holds something that ${command} didn't write.`;
  }
  return null;
}

/** Every command calls this before its first write. It throws a UserError if something else's would be destroyed. */
export async function guardWrites(writes: Writes): Promise<void> {
  const { folder, targets, force } = writes;
  if (folder !== undefined) requireFolder(folder);
  const blocked = targets.find(({ path }) => existsSync(path) && !statSync(path).isFile());
  if (blocked) throw new UserError(`${blocked.path} is not a file, and one would go there. Give another --out.`);
  if (force) return;
  const harm = harmToInputs(writes) ?? harmToOtherOutput(writes) ?? (await harmToFiles(writes));
  if (harm) throw new UserError(`${harm} Nothing was written. Give another --out, or --force to write there anyway.`);
}
