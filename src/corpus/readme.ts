import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { contentHash } from "../core/hash.ts";
import { unixLines } from "../core/text.ts";

export const README = "README.md";
/** Where the dataset card goes when the folder's README is someone's own. */
export const SPARE_README = "dataset-card.md";
export const CARD_FILES = [README, SPARE_README];

const SIGNATURE = /\n<!-- tutorforge \w+ -->\n$/;

/** Ends a text with its hash, so that a later run can tell whether anyone has edited it. */
export function signed(text: string): string {
  return `${text}\n<!-- tutorforge ${contentHash(text)} -->\n`;
}

/** Whether the file is just as we wrote it. */
export function isSigned(path: string): boolean {
  const text = statSync(path).isFile() ? unixLines(readFileSync(path, "utf8")) : "";
  return signed(text.replace(SIGNATURE, "")) === text;
}

/** Whether the folder has a README that a person wrote or edited. */
export function hasOwnReadme(folder: string): boolean {
  const path = join(folder, README);
  return existsSync(path) && !isSigned(path);
}
