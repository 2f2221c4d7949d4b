import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { readTextFile } from "../core/encoding.ts";
import { UserError } from "../core/errors.ts";

/** A name with its extras, versions and markers. No URL and no option of pip's: those choose where code comes from. */
const REQUIREMENT = /^[a-z\d][\w.-]*(\[[\w., -]*\])? *([<>=!~][\w<>=!~.*+, ]*)?(;[\w<>=!~.'"() -]*)?$/i;

export const isWheel = (entry: string): boolean => entry.endsWith(".whl");
export const isPackageFile = (entry: string): boolean => isWheel(entry) || entry.endsWith(".txt");
export const isRequirement = (entry: string): boolean => REQUIREMENT.test(entry) && !isPackageFile(entry);

function checked(entry: string, place: string): string {
  if (isRequirement(entry)) return entry;
  throw new UserError(
    `${place}: ${JSON.stringify(entry)} is not a package. Give a name such as pandas==2.2.3, or the path of a wheel ` +
      "or a requirements.txt of names. For another index or a URL, build an image and set sandbox.image.",
  );
}

function requirementsIn(path: string): string[] {
  return readTextFile(path)
    .split("\n")
    .flatMap((line, index) => {
      const entry = line.replace(/(^|\s)(#|--hash=|\\\s*$).*/s, "").trim();
      return entry === "" ? [] : [checked(entry, `${path}:${index + 1}`)];
    });
}

/** `sandbox.packages` as requirements and wheels' full paths, with each requirements file read. */
export function readPackages(entries: readonly string[]): string[] {
  const packages = entries.flatMap((entry) => {
    if (!isPackageFile(entry)) return [checked(entry.trim(), "sandbox.packages")];
    if (!existsSync(entry)) throw new UserError(`sandbox.packages: there is no file ${entry}. Check its path.`);
    return isWheel(entry) ? [resolve(entry)] : requirementsIn(entry);
  });
  return [...new Set(packages)];
}

/** What names an image and goes in a manifest: no path, and in no particular user's order. */
export function packageNames(packages: readonly string[]): string[] {
  return packages.map((entry) => (isWheel(entry) ? basename(entry) : entry)).sort();
}
