export interface FormulaToken {
  kind: "symbol" | "name" | "number" | "end";
  /** A symbol in its one spelling, or a name without its quotes. */
  text: string;
  /** From 1. */
  column: number;
}

export class FormulaError extends Error {
  constructor(column: number, message: string) {
    super(`column ${column}: ${message}`);
  }
}

const SPELLINGS: Readonly<Record<string, readonly string[]>> = {
  "↔": ["<->", "<=>", "⟷", "⇔", "⟺", "≡", "iff"],
  "→": ["-->", "->", "=>", "⟶", "⇒", "⟹", "⊃", "implies"],
  "∧": ["&&", "&", "/\\", "⋀", "and"],
  "∨": ["||", "|", "\\/", "⋁", "or"],
  "⊕": ["⊻", "xor"],
  "¬": ["~", "!", "∼", "￢", "not"],
  "∀": ["forall"],
  "∃": ["exists"],
  "=": ["=="],
  "≠": ["!="],
  "≤": ["<=", "⩽"],
  "≥": [">=", "⩾"],
  "-": ["−"],
  "*": ["×", "·"],
  "(": ["["],
  ")": ["]"],
};
const SYMBOLS = new Map([
  ...[..."<>+/^∈{},.:"].map((symbol) => [symbol, symbol] as const),
  ...Object.entries(SPELLINGS).flatMap(([symbol, others]) => [symbol, ...others].map((as) => [as, symbol] as const)),
]);

const LATEX = new Map<string, string>(
  Object.entries({
    "↔": "leftrightarrow Leftrightarrow iff",
    "→": "rightarrow Rightarrow to implies",
    "∧": "land wedge",
    "∨": "lor vee",
    "⊕": "oplus",
    "¬": "neg lnot",
    "∀": "forall",
    "∃": "exists",
    "≠": "ne neq",
    "≤": "le leq",
    "≥": "ge geq",
  }).flatMap(([symbol, commands]) => commands.split(" ").map((command) => [`\\${command}`, symbol] as const)),
);

const LETTERS = String.raw`[\p{L}\p{M}\p{N}_]`;
// A point between digits, an apostrophe, and a hyphen between words are parts of a name: y42.3bn, O’Hara, well-fed.
const NAME = new RegExp(
  String.raw`^${LETTERS}(?:${LETTERS}|(?<=\d)\.(?=\d)|['’](?=\p{L})|(?<=\p{L}{2})-(?=\p{L}{2}))*`,
  "u",
);
// "gpt-3" and "covid-19" are names. "x-1" is a subtraction, and so is "age-3" beside arithmetic or an ordering.
const NUMBERED_NAME = new RegExp(
  String.raw`^(?=\p{L}${LETTERS})${NAME.source.slice(1)}(?:-\d(?:${LETTERS}|\.(?=\d)|-(?=${LETTERS}))*)+`,
  "u",
);
const ARITHMETIC_BEFORE = /(?:(?<![-=])>|>=|<=?|[≤≥⩽⩾+*×·/^−-])\s*$/;
const ARITHMETIC_AFTER = /^\s*(?:<(?![-=]>)|[>≤≥⩽⩾+*×·^−]|\/(?!\\)|-(?!-?>)|[!=]?[=≠]\s*\d)/;
const NUMBER = new RegExp(String.raw`^\d+(?:\.\d+)?(?!${LETTERS}|\.\d)`, "u");
const QUOTED = /^(?:'([^']*)'|"([^"]*)"|‘([^’]*)’|“([^”]*)”)/;

function numberedName(before: string, rest: string): string | undefined {
  const name = NUMBERED_NAME.exec(rest)?.[0];
  if (!name || ARITHMETIC_BEFORE.test(before) || ARITHMETIC_AFTER.test(rest.slice(name.length))) return undefined;
  const stem = name.slice(0, name.search(/-\d/));
  const isVariable = new RegExp(String.raw`(?:[∀∃]|forall|exists)[\s(]*${stem}(?!${LETTERS})`, "iu").test(before);
  return isVariable ? undefined : name;
}

function nextToken(text: string, at: number): [FormulaToken, number] {
  const [rest, column] = [text.slice(at), at + 1];
  const token = (kind: FormulaToken["kind"], text: string): FormulaToken => ({ kind, text, column });
  const number = NUMBER.exec(rest)?.[0];
  if (number) return [token("number", number), number.length];
  const quoted = QUOTED.exec(rest);
  if (quoted) return [token("name", quoted[0].slice(1, -1)), quoted[0].length];
  const word = numberedName(text.slice(0, at), rest) ?? NAME.exec(rest)?.[0];
  if (word) {
    const keyword = SYMBOLS.get(word.toLowerCase());
    return [keyword ? token("symbol", keyword) : token("name", word), word.length];
  }
  const command = /^\\[a-z]+/i.exec(rest)?.[0] ?? "";
  const meant = LATEX.get(command);
  if (meant) return [token("symbol", meant), command.length];
  for (const length of [3, 2, 1]) {
    const symbol = SYMBOLS.get(rest.slice(0, length));
    if (symbol) return [token("symbol", symbol), length];
  }
  throw new FormulaError(column, `"${[...rest][0]}" is not part of a formula`);
}

/** Ends with a token of the kind "end". A closing full stop is left out. */
export function tokenizeFormula(source: string): FormulaToken[] {
  const text = source.normalize("NFC").trimEnd().replace(/\.$/, "");
  const tokens: FormulaToken[] = [];
  for (let at = 0; at < text.length; ) {
    if (/\s/.test(text[at] as string)) at++;
    else {
      const [token, length] = nextToken(text, at);
      tokens.push(token);
      at += length;
    }
  }
  return [...tokens, { kind: "end", text: "", column: text.length + 1 }];
}
