import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf, StoreError } from "../core/errors.ts";

/**
 * No system renames several files at once. So the new ones are gathered in one folder, whose renaming commits them
 * all, and moving them into place can be repeated by whoever finds that folder after a kill.
 */
export const STAGING = ".staging";
const COMMITTED = ".publishing";
const PLAN = "plan.json";

export interface Replacement {
  /** Paths in the folder, in the order in which they are moved in. */
  files: string[];
  stale: string[];
}

/** Where a single file is written before it takes its name. It is hidden, so no search for inputs finds it. */
export function pendingPathOf(path: string): string {
  return join(dirname(path), `.${basename(path)}.${process.pid}.part`);
}

export function removeIfEmpty(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}

export function removeFiles(folder: string, files: readonly string[]): void {
  for (const file of files) {
    rmSync(join(folder, file), { force: true });
    if (file.includes("/")) removeIfEmpty(dirname(join(folder, file)));
  }
}

/** Whether the folder may hold a mix of old files and new. */
export function isBeingReplaced(folder: string): boolean {
  return existsSync(join(folder, COMMITTED, PLAN));
}

/** Completes a committed replacement, if there is one. */
export function finishReplacement(folder: string): void {
  const committed = join(folder, COMMITTED);
  if (isBeingReplaced(folder)) {
    const { files, stale }: Replacement = JSON.parse(readFileSync(join(committed, PLAN), "utf8"));
    removeFiles(folder, stale);
    for (const file of files.filter((name) => existsSync(join(committed, name)))) {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      renameSync(join(committed, file), join(folder, file));
    }
  }
  rmSync(committed, { recursive: true, force: true });
}

/** Puts the files that are staged in `folder` in the place of the old ones. */
export function replaceFrom(folder: string, ...parts: Replacement[]): void {
  const staging = join(folder, STAGING);
  const replacement = { files: parts.flatMap(({ files }) => files), stale: parts.flatMap(({ stale }) => stale) };
  writeFileSync(join(staging, PLAN), JSON.stringify(replacement), { flush: true });
  finishReplacement(folder);
  renameSync(staging, join(folder, COMMITTED));
  finishReplacement(folder);
}

/** A failure of the file system as an error with its remedy. Any other error is given back as it is. */
export function writeFailure(error: unknown): unknown {
  if (!(error as NodeJS.ErrnoException).syscall) return error;
  const remedy = "Check the folder's space and permissions, and run the same command: the work is stored.";
  return new StoreError(`The output can't be written (${messageOf(error)}). ${remedy}`, { fatal: true, cause: error });
}
