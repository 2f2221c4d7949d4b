import { z } from "zod";
import { unixLines } from "../../../core/text.ts";
import { InputFault } from "../found.ts";

const Language = z.object({ language: z.string().optional(), name: z.string().optional() }).optional();
const Notebook = z.object({
  cells: z.array(z.object({ cell_type: z.string(), source: z.union([z.string(), z.array(z.string())]).default("") })),
  metadata: z.object({ kernelspec: Language, language_info: Language }).optional(),
});

export interface NotebookParts {
  code: string;
  /** The cells that only check the others. In the program, the first to fail would hide all the rest. */
  checks: string;
  prose: string;
}

/** Cell magics whose body is still Python. */
const PYTHON_CELL = /^%%(time|timeit|capture|prun|writefile|file|python3?)\b/;
const NOT_PYTHON = /^(\w+\s*=\s*)?(%[a-z]|![\w./])|^get_ipython\(\)|^display\(.*\)$|^\?{1,2}[\w.]+$|^[\w.]+\?{1,2}$/i;

function withoutMagics(cell: string): string {
  const body = cell.trimStart();
  if (body.startsWith("%%")) return PYTHON_CELL.test(body) ? withoutMagics(body.replace(/.*\n?/, "")) : "";
  let isInString = false;
  const lines = cell.split("\n").flatMap((line) => {
    const [, indent = "", text = ""] = /^(\s*)(?:%time )?(.*)$/s.exec(line) ?? [];
    if (!isInString && NOT_PYTHON.test(text.trimEnd())) return indent === "" ? [] : [`${indent}pass`];
    const kept = isInString ? line : indent + text;
    if ((line.match(/"""|'''/g) ?? []).length % 2 === 1) isInString = !isInString;
    return [kept];
  });
  return lines
    .join("\n")
    .replace(/^\s*\n/, "")
    .trimEnd();
}

function parsed(text: string, name: string): z.infer<typeof Notebook> {
  try {
    return Notebook.parse(JSON.parse(text));
  } catch {
    throw new InputFault(`${name} is not a notebook that can be read. Open it in Jupyter, and save it again.`);
  }
}

/** A notebook's cells in order, without outputs and without what only IPython understands. */
export function readNotebook(text: string, name: string): NotebookParts {
  const { cells, metadata } = parsed(text, name);
  const language = metadata?.kernelspec?.language ?? metadata?.language_info?.name ?? "python";
  if (!/python/i.test(language)) throw new InputFault(`${name} is in ${language}, and only Python is supported.`);
  const sourcesOf = (type: string): string[] =>
    cells.filter(({ cell_type }) => cell_type === type).map(({ source }) => unixLines([source].flat().join("")));
  const code = sourcesOf("code").map(withoutMagics).filter(Boolean);
  const isCheck = (cell: string): boolean => /^assert\b/m.test(cell) && !/^(def|class) /m.test(cell);
  return {
    code: code.filter((cell) => !isCheck(cell)).join("\n\n"),
    checks: code.filter(isCheck).join("\n\n"),
    prose: sourcesOf("markdown").join("\n\n").trim(),
  };
}
