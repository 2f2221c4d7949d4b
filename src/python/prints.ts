import { diffArrays } from "diff";
import { type Line, readProgram, tokenize } from "./program.ts";

const isPrint = ({ tokens: [name, bracket] }: Line): boolean => name?.text === "print" && bracket?.text === "(";

/** How many `print` statements `after` adds, and whether it changes anything else but comments and blank lines. */
export function printsAdded(before: string, after: string): { count: number; changesMore: boolean } {
  const comparator = (a: Line, b: Line): boolean => a.key === b.key && a.depth === b.depth;
  const parts = diffArrays(readProgram(before).lines, readProgram(after).lines, { comparator });
  const added = parts.flatMap((part) => (part.added ? part.value : []));
  const removed = parts.flatMap((part) => (part.removed ? part.value : []));
  return {
    count: Math.max(0, added.filter(isPrint).length - removed.filter(isPrint).length),
    changesMore: removed.length > 0 || !added.every(isPrint),
  };
}

/** The program with a `print` of these variables before a line, from 1. Null where no statement can stand there. */
export function withPrintBefore(code: string, line: number, names: readonly string[]): string | null {
  const { text, lines } = readProgram(code);
  const start = text.split("\n", line - 1).reduce((sum, { length }) => sum + length + 1, 0);
  const statement = lines.find((candidate) => candidate.start === start);
  if (!statement || /^(elif|else|except|finally|case|def|class|@)$/.test(statement.tokens[0]?.text ?? "")) return null;
  return `${text.slice(0, start)}${statement.indent}print(${names.join(", ")})\n${text.slice(start)}`;
}

/** Whether the program has a function or class of this name. */
export function definesName(code: string, name: string): boolean {
  const tokens = tokenize(code);
  return tokens.some(({ text }, at) => text === name && ["def", "class"].includes(tokens[at - 1]?.text ?? ""));
}
