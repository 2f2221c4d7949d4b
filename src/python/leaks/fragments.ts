import { bracketPairs, type Line, NAME, type Program, readProgram, type Token, textOf, tokenize } from "../program.ts";
import type { Familiar } from "./match.ts";
import { keysOf, quotedCode } from "./words.ts";

const BRACKETS = String.raw`[(\[](?:[^()\[\]\n]|[(\[](?:[^()\[\]\n]|[(\[][^()\[\]\n]*[)\]])*[)\]])*[)\]]`;
const OPERAND = String.raw`-?(?:${NAME}|\d+(?:\.\d+)?|"[^"\n]*"|\[\])(?:\.${NAME}|${BRACKETS})*`;
const SIGN = String.raw` ?(?:[-+*/%<>=!]=|//=?|\*\*|[+*/%<>=]) ?| - `;
/** Operands joined by operators, in prose. A hyphen between words is none. */
const RUN = new RegExp(String.raw`(?:\breturn )?${OPERAND}(?:(?:${SIGN})${OPERAND})*`, "gu");
const STATEMENT =
  /^\s*(?:(?:def|class|if|elif|else|for|while|try|except)\b.*:\s*$|return\b|import\b)|^(?: {2,}|\t)[a-z_]/;

function dedent(code: string): string {
  const lines = code
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n")
    .map((line) => line.replace(/^(?:>>> |\+(?=\s))/, ""));
  const margin = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return lines.map((line) => line.slice(margin)).join("\n");
}

/** Code that was written without backticks: runs of statement lines, and expressions inside sentences. */
function unquotedCode(prose: string): string[] {
  const blocks = prose
    .split("\n")
    .map((line) => (STATEMENT.test(line) ? line : "\0"))
    .join("\n")
    .split("\0");
  const runs = [...prose.matchAll(RUN)].map(([run]) => run).filter((run) => /[-+*/%<>=([]/.test(run));
  return [...blocks, ...runs];
}

const isLiteral = ({ kind, text }: Token): boolean =>
  kind === "number" || kind === "string" || /^(?:True|False|None|[-,:()[\]{}])$/.test(text);

/** A call of the student's own function on plain values is an example to try, and no code for the program. */
function isExample([callee, ...rest]: Token[], student: Program): boolean {
  const defined = student.lines.some(
    ({ tokens }) => /^(?:def|class)$/.test(tokens[0]?.text ?? "") && tokens[1]?.text === callee?.text,
  );
  const close = bracketPairs(rest).get(0) ?? -1;
  return defined && close >= 0 && rest.every((token) => isLiteral(token) || token.text === "==");
}

/** Several lines are a quotation only in the student's order and indentation: a fix may change nothing else. */
function isExcerpt(lines: Line[], student: Program): boolean {
  const shape = (run: Line[]): string => {
    const widths = [...new Set(run.map(({ indent }) => indent.length))].sort((a, b) => a - b);
    return run.map(({ key, indent }) => `${widths.indexOf(indent.length)} ${key}`).join("\n");
  };
  const wanted = shape(lines);
  return student.lines.some((_, from) => shape(student.lines.slice(from, from + lines.length)) === wanted);
}

function isNovel(fragment: string, student: Program, familiar: Familiar): boolean {
  const { lines } = readProgram(fragment);
  if (lines.length > 1) return !isExcerpt(lines, student);
  const tokens = lines[0]?.tokens ?? [];
  if (tokens.length < 2 || tokens.every(isLiteral) || isExample(tokens, student)) return false;
  if (tokens.length === 3 && fragment.endsWith("()")) return false;
  return !familiar.isQuote(keysOf(textOf(fragment, tokens)));
}

/** The code in a reply that the student doesn't already have before them. */
export function novelFragments(reply: string, student: Program, familiar: Familiar): string[] {
  const quoted = quotedCode(reply);
  const prose = [0, ...quoted.map(({ end }) => end)]
    .map((from, index) => reply.slice(from, quoted[index]?.start))
    .join("\n;\n;");
  const fragments = [...quoted.map(({ code }) => code), ...unquotedCode(prose)]
    .filter((code) => code.trim())
    .map(dedent);
  return [...new Set(fragments)].filter((fragment) => isNovel(fragment, student, familiar));
}

const SUBSTITUTION =
  /\b(?:replac|chang|swap|switch)\w*\b[^`.?!]*`([^`\n]+)`[^`.?!]*\b(?:with|to|for|by|into)\s+`([^`\n]+)`/gi;
const PREFERENCE = /`([^`\n]+)`\s+(?:instead of|rather than|in place of)\s+`([^`\n]+)`/gi;

/** What the reply says to replace, and with what. Here a lone name, number or operator counts. */
export function substitutions(reply: string): { old: Token[]; replacement: string }[] {
  const pairs = [
    ...[...reply.matchAll(SUBSTITUTION)].map((found) => [found[1], found[2]]),
    ...[...reply.matchAll(PREFERENCE)].map((found) => [found[2], found[1]]),
  ] as [string, string][];
  return pairs.map(([old, replacement]) => ({ old: tokenize(old), replacement }));
}
