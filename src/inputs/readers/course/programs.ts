import { posix } from "node:path";
import { type Entry, readText, trimCode } from "../files.ts";
import { stemOf } from "./names.ts";
import { type NotebookParts, readNotebook } from "./notebook.ts";

/** A Python file, or a notebook read as one. */
export type ProgramFile = Entry & NotebookParts;

export async function readProgramFile(entry: Entry): Promise<ProgramFile> {
  const text = await readText(entry.place);
  const isNotebook = /\.ipynb$/i.test(entry.path) && text.trim() !== "";
  const parts = isNotebook ? readNotebook(text, entry.place.name) : { code: text, checks: "", prose: "" };
  return { ...entry, ...parts, code: trimCode(parts.code) };
}

export const asPythonName = (path: string): string => posix.join(posix.dirname(path), `${stemOf(path)}.py`);

/** The functions and classes at the top of a program. It may have syntax errors, so it isn't parsed. */
export function definitionsIn(code: string): string[] {
  return [...code.matchAll(/^(?:async +)?(?:def|class) +([\p{L}\w]+)/gmu)].map(([, name]) => name as string);
}

export function sharedDefinitions(code: string, names: readonly string[]): number {
  return definitionsIn(code).filter((name) => name !== "main" && names.includes(name)).length;
}

/** Every word that may name an imported module: `a` and `b` for `import a.b`, and also for `from . import a, b`. */
export function importsIn(code: string): string[] {
  const lines = [...code.matchAll(/^[ \t]*(?:>>> )?(?:from +([\w.]+) +import +([^#\n]*)|import +([^#\n]+))/gm)];
  return lines.flatMap(
    ([, from, names, modules]) =>
      (from?.replace(/^\.+$/, names ?? "") ?? modules ?? "").replace(/ as \w+/g, "").match(/\w+/g) ?? [],
  );
}

/** A package is imported whole. */
export function isImported(path: string, imports: readonly string[]): boolean {
  return [...path.split("/").slice(0, -1), stemOf(path)].some((name) => imports.includes(name));
}

/** Those of `others` that the code imports, at once or through one another. */
export function importedBy(code: string, others: readonly ProgramFile[]): ProgramFile[] {
  const imports = importsIn(code);
  const direct = others.filter(({ path }) => isImported(path, imports));
  if (direct.length === 0) return [];
  const rest = others.filter((other) => !direct.includes(other));
  return [...direct, ...importedBy(direct.map((module) => module.code).join("\n"), rest)];
}

export const holdsTests = (code: string): boolean =>
  /^\s*def test|^class \w+\(.*TestCase\)|^(?: {4}|\t)?assert\b/m.test(code);

/** Whether a program waits for a student to write it. */
export function isStub(code: string): boolean {
  const blank =
    /^\s*raise NotImplementedError|#\s*(TODO|your code)|^\s*def .*:\n(\s*("""|''')[\s\S]*?\3\n)?\s*(pass|\.\.\.)$/im;
  return blank.test(code);
}

export function docstringOf(code: string): string {
  return /^(?:\s*#.*\n)*\s*r?("""|''')([\s\S]*?)\1/.exec(code)?.[2]?.trim() ?? "";
}

/** A program's docstrings that hold examples, as a Python file with none of its code. */
export function doctestsIn(code: string): string {
  const docstrings = (code.match(/r?("""|''')[\s\S]*?\1/g) ?? []).filter((text) => /^\s*>>> /m.test(text));
  return docstrings.map((text) => `def examples():\n    ${text}\n`).join("");
}
