import { definedName, flatten, outline, type Statement } from "../outline.ts";
import { indentUnit, readProgram } from "../program.ts";
import { type Splice, spliced } from "../splice.ts";
import { statementEdits } from "./statement-edits.ts";
import { tokenEdits } from "./token-edits.ts";
import { vocabulariesOf } from "./vocabulary.ts";

/** The edits of a function grow with the square of its length. */
const MAX_STATEMENTS = 60;
/** A longer line is data. */
const MAX_LINE_TOKENS = 120;
const MAX_EDITS = 2500;

/** Splices address a program that ends with a line end. The result ends as `code` does. */
export function edited(code: string, splices: readonly Splice[]): string {
  return code.endsWith("\n") ? spliced(code, splices) : spliced(`${code}\n`, splices).replace(/\n$/, "");
}

/** The functions and classes that `text` names, and those that they name in turn. */
export function reachedFrom(text: string, code: string): Set<string> {
  const defined = outline(code).filter(definedName);
  const mentioned = (words: readonly string[]): string[] =>
    defined.map(definedName).filter((name) => words.includes(name));
  const reached = new Set(mentioned(text.split(/[^\p{L}\p{N}_]+/u)));
  for (const name of reached) {
    const lines = flatten(defined.filter((line) => definedName(line) === name));
    for (const other of mentioned(lines.flatMap(({ tokens }) => tokens.map((token) => token.text)))) reached.add(other);
  }
  return reached;
}

/** The programs that are one small edit from `code`, the likeliest first. With no `scopes`, any part may change. */
export function variantsOf(code: string, donors: readonly string[], scopes: ReadonlySet<string>): string[] {
  const top = outline(code);
  const program = readProgram(code);
  const vocabularyOf = vocabulariesOf(code, donors);
  const edits = [...new Set(top.map(definedName))].flatMap((name) => {
    if (name && scopes.size > 0 && !scopes.has(name)) return [];
    const statements: Statement[] = top.filter((line) => definedName(line) === name);
    const lines = flatten(statements);
    const words = vocabularyOf(name);
    const block = name ? (statements.at(-1) as Statement).body : statements;
    const scope = { text: program.text, block, indentStep: indentUnit(program), words };
    const ofStatements = lines.length <= MAX_STATEMENTS ? statementEdits(scope) : [];
    return [
      ...ofStatements,
      ...lines.flatMap((line) => (line.tokens.length <= MAX_LINE_TOKENS ? tokenEdits(line, words) : [])),
    ];
  });
  const likeliest = edits.sort((a, b) => a.rank - b.rank).slice(0, MAX_EDITS);
  return [...new Set(likeliest.map(({ splices }) => edited(code, splices)))];
}
