import { isFields } from "../../core/json-rows.ts";
import { asList, asText, type Cells, cell, has, pythonLiteral, text, trimmed } from "./cells.ts";
import { InputFault } from "./found.ts";
import type { Columns } from "./layout.ts";

const HEADERS = [
  "declaration",
  "function_header",
  "header",
  "function_signature",
  "signature",
  "starter_code",
  "prompt",
];
const PROGRAMS = ["buggy_code", "correct_code", "reference"] as const;
const SECTIONS = {
  input_format: "Input format",
  output_format: "Output format",
  examples: "Examples",
  constraints: "Constraints",
};

const isBody = (code: string): boolean => /^(?:[ \t]*\n)*[ \t]+\S/.test(code);
const firstFunction = (code: string): string | undefined => /^\s*(?:async )?def (\w+)/m.exec(code)?.[1];
const isHeader = (code: string): boolean =>
  /^\s*(def |async |class |import |from |@|#)/.test(code) && firstFunction(code) !== undefined;

/** Programs that are only a function's body, each under the header that another column holds. */
function wholePrograms(item: Cells, row: Cells): Columns {
  const given = PROGRAMS.filter((column) => text(item, column) !== "");
  // A buggy program alone may start with an indent, which is its bug.
  const bodies = given.every((column) => column === "buggy_code" || isBody(text(item, column))) ? given : [];
  if (!bodies.some((column) => isBody(text(item, column)))) return {};
  const named = HEADERS.filter((column) => has(row, column));
  const header = named.map((column) => text(row, column)).find(isHeader);
  if (header !== undefined) {
    if (bodies.some((column) => firstFunction(text(item, column)) === firstFunction(header))) return {};
    const top = header.trim().replace(/^(def .*[^:\s])$/, "$1:");
    return Object.fromEntries(bodies.map((column) => [column, `${top}\n${text(item, column)}`]));
  }
  const [column] = named.filter((name) => name !== "prompt");
  if (column === undefined) return {};
  throw new InputFault(`the program is a function's body, but "${column}" has no "def" line to go above it. Add one.`);
}

function entryText(entry: unknown): string {
  if (!isFields(entry)) return typeof entry === "string" ? asText(entry, "").trim() : pythonLiteral(entry);
  const lines = Object.entries(entry).map(
    ([name, value]) => `${name.replace(/^./, (first) => first.toUpperCase())}: ${entryText(value)}`,
  );
  return lines.join("\n");
}

function sectionText(row: Cells, column: string): string {
  return asList(cell(row, column))?.map(entryText).join("\n\n") ?? trimmed(row, column);
}

/** What a row keeps in other columns of its statement and its programs. `item` has our names for its columns. */
export function caseParts(item: Cells, row: Cells, isMapped: (column: string) => boolean): Columns {
  const statement = trimmed(item, "problem");
  const unread = (column: string): string => {
    const body = isMapped(column) ? "" : sectionText(row, column);
    return statement.includes(body) ? "" : body;
  };
  const sections = Object.entries(SECTIONS).map(([column, title]) => [title, unread(column)]);
  const parts = [
    unread("context"),
    unread("background"),
    statement,
    ...sections.map(([title, body]) => body && `${title}:\n${body}`),
  ];
  return { problem: parts.filter(Boolean).join("\n\n"), ...wholePrograms(item, row) };
}
