import { type Line, readProgram, type Token } from "./program.ts";

/** A token that can be written into another program. `spaced`: white space comes before it. */
export type SpacedToken = Token & { spaced: boolean };

/** A logical line with the lines that are indented under it. `elif` and `else` are siblings of their `if`. */
export interface Statement extends Line {
  tokens: SpacedToken[];
  body: Statement[];
}

/** A program as a tree, by indentation alone, so that one with syntax errors has an outline too. */
export function outline(code: string): Statement[] {
  const top: Statement[] = [];
  const parents: Statement[] = [];
  for (const line of readProgram(code).lines) {
    const tokens = line.tokens.map((token) => ({ ...token, spaced: /\s/.test(code[token.start - 1] ?? "") }));
    const statement = { ...line, tokens, body: [] };
    while ((parents.at(-1)?.indent.length ?? -1) >= line.indent.length) parents.pop();
    (parents.at(-1)?.body ?? top).push(statement);
    parents.push(statement);
  }
  return top;
}

/** The statements with all that lies under them, in the program's order. */
export function flatten(statements: readonly Statement[]): Statement[] {
  return statements.flatMap((statement) => [statement, ...flatten(statement.body)]);
}

/** The name that a `def` or a `class` gives, or "". */
export function definedName({ tokens }: Statement): string {
  return /^(def|class)$/.test(tokens[0]?.text ?? "") ? (tokens[1]?.text ?? "") : "";
}

/** Tokens on one line, spaced as they were written. */
export function spell(tokens: readonly SpacedToken[]): string {
  return tokens.map(({ text, spaced }, index) => (spaced && index > 0 ? ` ${text}` : text)).join("");
}

export function tokenCount(statement: Statement): number {
  return flatten([statement]).reduce((sum, { tokens }) => sum + tokens.length, 0);
}

/** Where a statement ends, with its body. */
export function endOf({ body, end }: Statement): number {
  return body.length > 0 ? endOf(body.at(-1) as Statement) : end;
}
