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
import type { Placed, RecordKind } from "./examples.ts";
import { type LineFormat, lineOf } from "./layouts.ts";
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
    throw new UserError(`${out} is no folder, and this format is JSON Lines. ${remedy}`);
  }
  const named = splits.flatMap((names) => names.split(",")).map((name) => name.trim().toLowerCase());
  const written = SPLITS.filter((split) => isOneFile(out) || named.length === 0 || named.includes(split));
  const paths = new Set(written.map((split) => pathOf(out, split)));
  const targets = [...paths].map((path) => ({ path, isOwn: () => holdsOnly(path, isExportedRow) }));
  await guardWrites({ command: "export", targets, force });
}

export interface Destination {
  /** Gives the path of the file that takes the record. */
  write(placed: Placed, kind: RecordKind): string | Promise<string>;
  /** Puts the files in place, once all of them are whole, and gives their paths. */
  commit(): string[] | Promise<string[]>;
  /** Removes whatever was not committed. */
  discard(): void;
}

export function openLineFiles(out: string, format: LineFormat, isConversation: boolean): Destination {
  const open = new Map<string, number>();
  return {
    write({ example, split }) {
      const path = pathOf(out, split);
      if (!open.has(path)) {
        mkdirSync(dirname(path), { recursive: true });
        open.set(path, openSync(pendingPathOf(path), "w"));
      }
      writeFileSync(open.get(path) as number, lineOf(example, format, isConversation));
      return path;
    },
    commit() {
      for (const descriptor of open.values()) fsyncSync(descriptor);
      for (const path of open.keys()) renameSync(pendingPathOf(path), path);
      return [...open.keys()];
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
