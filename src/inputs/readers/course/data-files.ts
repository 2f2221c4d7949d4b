import { posix } from "node:path";
import { escapeRegExp } from "es-toolkit/string";
import type { Entry } from "../files.ts";
import { roleOfFolders } from "./names.ts";

/**
 * The paths by which the code may open a file: its own, and those without the folders that the code never names.
 * Empty if nothing names the file. Whatever else a teacher keeps, such as marks, must not travel with a case.
 */
export function pathsInUse({ path }: Entry, code: string, statement: string): string[] {
  const { base, name, dir } = posix.parse(path);
  const folders = dir.split("/").filter(Boolean);
  const isQuoted = (part: string): boolean => new RegExp(`["'/]${escapeRegExp(part)}["'/]`).test(code);
  const isNamed = (text: string): boolean => new RegExp(`(?<![\\w-])${escapeRegExp(base)}(?!\\w)`).test(text);
  const isData = roleOfFolders(path) === "data";
  const opensFiles = code.trim() === "" || /\b(open|read_\w+|loadtxt|genfromtxt)\(/.test(code);
  const isUsed = isNamed(code) || (isData && [name, ...folders].some(isQuoted)) || (opensFiles && isNamed(statement));
  if (!isUsed) return [];
  const first = folders.findIndex(isQuoted);
  const short = [...(first < 0 ? [] : folders.slice(first)), base].join("/");
  return short !== path && code.includes("__file__") ? [short, path] : [short];
}
