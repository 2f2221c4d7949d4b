/** Python source as statements of tokens. Python's own tokenizer won't do: a student's program need not parse. */

export interface Token {
  kind: "name" | "keyword" | "number" | "string" | "operator";
  text: string;
  /** What it is compared by: its text, whichever quotes a string has. */
  key: string;
  start: number;
  end: number;
}

/** A logical line. Comments, docstrings and blank lines make none. */
export interface Line {
  tokens: Token[];
  key: string;
  indent: string;
  /** How many blocks it is in, going by its indentation. */
  depth: number;
  /** The whole physical lines that it lies on, with the last line end. */
  start: number;
  end: number;
}

export interface Program {
  /** Always ends with a line end. */
  text: string;
  lines: Line[];
}

const STATEMENT_WORDS = "assert break class continue def del elif except finally global import nonlocal pass raise";
const STARTS_STATEMENT = new Set(`${STATEMENT_WORDS} return try while with`.split(" "));
const KEYWORDS = new Set([
  ...STARTS_STATEMENT,
  ..."False None True and as async await else for from if in is lambda not or yield".split(" "),
]);

export const NUMBER = String.raw`0[xXoObB][\da-fA-F_]+|(?:\d[\d_]*(?:\.\d[\d_]*)?|\.\d+)(?:[eE][-+]?\d+)?j?`;
export const NAME = String.raw`[\p{L}_][\p{L}\p{N}\p{M}_]*`;
export const OPERATOR = String.raw`\*\*=?|//=?|<<=?|>>=?|->|[-+*/%&|^<>=!:]=|\S`;
const quoted = (quote: string): string =>
  String.raw`${quote}{3}(?:\\[^]|[^\\])*?${quote}{3}|${quote}(?:\\[^]|[^\\\n${quote}])*${quote}?`;
const STRING = `[rRbBfFuU]{0,2}(?:${quoted('"')}|${quoted("'")})`;
const TOKEN = new RegExp(String.raw`#[^\n]*|\\\n|(${STRING})|(${NUMBER})|(${NAME})|(${OPERATOR})`, "gu");

export const CLOSER_OF = new Map([
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
]);

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (const { 0: found, 1: string, 2: number, 3: name, 4: operator, index } of text.matchAll(TOKEN)) {
    if (!(string ?? number ?? name ?? operator)) continue;
    const word = KEYWORDS.has(found) ? "keyword" : "name";
    const kind = string ? "string" : number ? "number" : name ? word : "operator";
    const key = string ? found.replace(/^(\w*)'([^'"]*)'$/, '$1"$2"') : found;
    tokens.push({ kind, text: found, key, start: index, end: index + found.length });
  }
  return tokens;
}

export function keyOf(tokens: readonly { key: string }[]): string {
  return tokens.map(({ key }) => key).join(" ");
}

/** The index of each closing bracket, by that of its opening one. A bracket left open ends at the next statement. */
export function bracketPairs(tokens: readonly Token[]): Map<number, number> {
  const pairs = new Map<number, number>();
  const open: number[] = [];
  for (const [index, { text }] of tokens.entries()) {
    if (STARTS_STATEMENT.has(text)) open.length = 0;
    else if (CLOSER_OF.has(text)) open.push(index);
    else if (open.length > 0 && ")]}".includes(text)) pairs.set(open.pop() as number, index);
  }
  return pairs;
}

function statementsOf(text: string): Token[][] {
  const tokens = tokenize(text);
  const pairs = bracketPairs(tokens);
  const statements: Token[][] = [];
  let bracketedUntil = -1;
  for (const [index, token] of tokens.entries()) {
    const gap = text.slice(tokens[index - 1]?.end ?? 0, token.start);
    const continues = index <= bracketedUntil || !gap.includes("\n") || /^[ \t]*\\\n[ \t]*$/.test(gap);
    if (index > 0 && continues) statements.at(-1)?.push(token);
    else statements.push([token]);
    bracketedUntil = Math.max(bracketedUntil, pairs.get(index) ?? -1);
  }
  return statements;
}

function isDocstring([first, ...rest]: Token[], previous: Token[] | undefined): boolean {
  if (first?.kind !== "string" || rest.length > 0) return false;
  return /^\w*("""|''')/.test(first.text) || ["def", "class", undefined].includes(previous?.[0]?.text);
}

export function readProgram(code: string): Program {
  const text = code.endsWith("\n") ? code : `${code}\n`;
  const widths = [0];
  const lines = statementsOf(text)
    .filter((tokens, index, all) => !isDocstring(tokens, all[index - 1]))
    .map((tokens): Line => {
      const [from, to] = extentOf(tokens);
      const start = text.lastIndexOf("\n", from) + 1;
      const indent = text.slice(start, from);
      while (indent.length < (widths.at(-1) as number)) widths.pop();
      if (indent.length > (widths.at(-1) as number)) widths.push(indent.length);
      const end = text.indexOf("\n", to) + 1 || text.length;
      return { tokens, key: keyOf(tokens), indent, depth: widths.length - 1, start, end };
    });
  return { text, lines };
}

export function extentOf(tokens: readonly Token[]): [start: number, end: number] {
  return [tokens[0]?.start ?? 0, tokens.at(-1)?.end ?? 0];
}

export function textOf(text: string, tokens: readonly Token[]): string {
  return text.slice(...extentOf(tokens));
}

export function tokensOf({ lines }: Program): Token[] {
  return lines.flatMap(({ tokens }) => tokens);
}

/** Every name in the program, those inside f-strings too. */
export function namesOf(program: Program): Set<string> {
  const inner = (token: Token): Token[] =>
    /^r?f/i.test(token.text) ? [...token.text.matchAll(/\{([^{}]*)\}/g)].flatMap((field) => tokenize(field[0])) : [];
  const tokens = tokensOf(program).flatMap((token) => (token.kind === "string" ? inner(token) : [token]));
  return new Set(tokens.filter(({ kind }) => kind === "name").map(({ text }) => text));
}

/** One level of indentation, as this program writes it. */
export function indentUnit({ lines }: Program): string {
  return lines.find(({ depth }) => depth === 1)?.indent ?? "    ";
}

export function lineAt({ lines }: Program, offset: number): Line | undefined {
  return lines.find(({ start, end }) => start <= offset && offset < end);
}

/** From 1. */
export function lineNumberAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
