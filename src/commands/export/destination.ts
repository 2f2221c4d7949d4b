import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { UserError } from "../../core/errors.ts";
import type { Split } from "../../core/records.ts";
import { SPLITS } from "../../core/split-names.ts";
import { DATA_KINDS, filesOf, MANIFEST_FILE } from "../../corpus/files.ts";
import { DATABASE } from "../../engine/session.ts";

const OWN_FILES = DATA_KINDS.flatMap(filesOf).map(({ file }) => file);

export const isOneFile = (out: string): boolean => /\.jsonl$/i.test(out);

export function pathOf(out: string, split: Split): string {
  return isOneFile(out) ? out : join(out, `${split}.jsonl`);
}

/** Where a path leads, through every link, whether or not it exists yet. */
function whereabouts(path: string): string {
  const whole = resolve(path);
  return existsSync(whole) ? realpathSync(whole) : join(whereabouts(dirname(whole)), basename(whole));
}

/** The run, this one or another, that has or would have a data file at this path. */
function ownerOf(path: string, dir: string): string | undefined {
  const target = whereabouts(path);
  const isRun = (folder: string): boolean => [MANIFEST_FILE, DATABASE].some((file) => existsSync(join(folder, file)));
  return [dir, dirname(target), dirname(dirname(target))]
    .filter(isRun)
    .find((folder) => OWN_FILES.some((file) => whereabouts(join(folder, file)).toLowerCase() === target.toLowerCase()));
}

/** Throws a UserError unless the export can go to `out` without harm to a run. */
export function checkDestination(out: string, dir: string): void {
  const remedy = "Give --out a folder, or a file that ends in .jsonl.";
  if (out.trim() === "") throw new UserError(`--out is empty. ${remedy}`);
  if (
    !isOneFile(out) &&
    (existsSync(out) ? !statSync(out).isDirectory() : /^\.(json|csv|parquet)$/i.test(extname(out)))
  ) {
    throw new UserError(`${out} is no folder, and an export is JSON Lines. ${remedy}`);
  }
  for (const path of SPLITS.map((split) => pathOf(out, split))) {
    if (existsSync(path) && !statSync(path).isFile()) throw new UserError(`${path} exists, and is no file. ${remedy}`);
    const owner = ownerOf(path, dir);
    if (owner) throw new UserError(`${path} belongs to the run in ${owner}. Give --out another place.`);
  }
}

export interface Destination {
  write(path: string, line: string): void;
  /** Puts the files in place, once all of them are whole on the disk. */
  commit(): void;
  /** Removes whatever was not committed. */
  discard(): void;
}

export function openDestination(): Destination {
  const open = new Map<string, number>();
  const draftOf = (path: string): string => join(dirname(path), `.${basename(path)}.${process.pid}.part`);
  return {
    write(path, line) {
      if (!open.has(path)) {
        mkdirSync(dirname(path), { recursive: true });
        open.set(path, openSync(draftOf(path), "w"));
      }
      writeFileSync(open.get(path) as number, line);
    },
    commit() {
      for (const descriptor of open.values()) fsyncSync(descriptor);
      for (const path of open.keys()) renameSync(draftOf(path), path);
    },
    discard() {
      for (const [path, descriptor] of open) {
        closeSync(descriptor);
        rmSync(draftOf(path), { force: true });
      }
      open.clear();
    },
  };
}
