import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, extname, join } from "node:path";
import { UserError } from "../../core/errors.ts";
import type { Split } from "../../core/records.ts";
import { SPLITS } from "../../core/split-names.ts";
import { guardWrites } from "../../corpus/guard.ts";
import { holdsOnly } from "../../corpus/recognition.ts";
import { pendingPathOf } from "../../corpus/replacement.ts";
import { isExportedRow } from "./recognition.ts";

export const isOneFile = (out: string): boolean => /\.jsonl$/i.test(out);

export function pathOf(out: string, split: Split): string {
  return isOneFile(out) ? out : join(out, `${split}.jsonl`);
}

/** Throws a UserError unless these splits, or all if none is named, can go to `out` without harm. */
export async function checkDestination(out: string, splits: readonly string[], force?: boolean): Promise<void> {
  const remedy = "Give --out a folder, or a file that ends in .jsonl.";
  if (out.trim() === "") throw new UserError(`--out is empty. ${remedy}`);
  if (
    !isOneFile(out) &&
    (existsSync(out) ? !statSync(out).isDirectory() : /^\.(json|csv|parquet)$/i.test(extname(out)))
  ) {
    throw new UserError(`${out} is no folder, and an export is JSON Lines. ${remedy}`);
  }
  const named = splits.flatMap((names) => names.split(",")).map((name) => name.trim().toLowerCase());
  const written = SPLITS.filter((split) => isOneFile(out) || named.length === 0 || named.includes(split));
  const paths = new Set(written.map((split) => pathOf(out, split)));
  const targets = [...paths].map((path) => ({ path, isOwn: () => holdsOnly(path, isExportedRow) }));
  await guardWrites({ command: "export", targets, force });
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
  return {
    write(path, line) {
      if (!open.has(path)) {
        mkdirSync(dirname(path), { recursive: true });
        open.set(path, openSync(pendingPathOf(path), "w"));
      }
      writeFileSync(open.get(path) as number, line);
    },
    commit() {
      for (const descriptor of open.values()) fsyncSync(descriptor);
      for (const path of open.keys()) renameSync(pendingPathOf(path), path);
    },
    discard() {
      for (const [path, descriptor] of open) {
        closeSync(descriptor);
        rmSync(pendingPathOf(path), { force: true });
      }
      open.clear();
    },
  };
}
