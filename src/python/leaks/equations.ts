// The values that a reply states as code, such as `f(2) == 9`. They need no model to read them.

import { bracketPairs, namesOf, type Program, type Token, textOf, tokenize } from "../program.ts";
import { definedIn, isConstant, isLiteral, isOperator } from "./fragments.ts";
import { type Snippet, snippetsOf } from "./snippets.ts";

export interface Equation {
  quote: string;
  expression: string;
  value: string;
}

const ARROW = /^[\s`]*(?:->|=>|→|⇒|==?)[\s`]*$/;

export const isValue = (tokens: readonly Token[]): boolean => tokens.length > 0 && tokens.every(isLiteral);

function outerTokens(tokens: Token[]): Token[] {
  const pairs = [...bracketPairs(tokens)];
  return tokens.filter((_, at) => !pairs.some(([open, close]) => open < at && at < close));
}

const isCall = (tokens: Token[]): boolean =>
  tokens[0]?.kind === "name" && tokens[1]?.text === "(" && bracketPairs(tokens).get(1) === tokens.length - 1;

/** `4 % 2 == 1` may be the program's `n % 2 == 1` with a value put in, which nobody says is true. */
function isTraced(tokens: Token[], student: Program): boolean {
  const shape = tokens.filter((token) => isOperator(token) || token.kind === "name").map(({ text }) => text);
  return student.lines.some((line) => shape.every((text) => line.tokens.some((token) => token.text === text)));
}

function equationIn(line: string, { isMarked, isAsked }: Snippet, student: Program): Equation | undefined {
  const code = line.replace(/^\s*(?:assert )?/, "").replace(/\s*(?:#\s*)?(?:->|=>|→|⇒)/, " = ");
  const tokens = tokenize(code);
  const [sign, ...more] = outerTokens(tokens).filter(({ text }) =>
    /^(?:[<>!=]?=|[<>]|and|or|not|in|is|if)$/.test(text),
  );
  if (!sign || more.length > 0 || !/^==?$/.test(sign.text)) return undefined;
  const [left, right] = [tokens.slice(0, tokens.indexOf(sign)), tokens.slice(tokens.indexOf(sign) + 1)];
  if (!isValue(right) || isValue(left)) return undefined;
  const own = definedIn(student);
  const callsProgram = left.some(({ text }) => own.has(text));
  if (!isConstant(left.filter(({ text }) => !own.has(text)))) return undefined;
  // Arithmetic in prose isn't Python: `^` is a power there, and "3 x 4 + 1" would be read from the 4.
  if ((sign.text === "=" || !isMarked) && !isCall(left)) return undefined;
  if (!callsProgram && sign.text === "==" && (isAsked || isTraced(tokens, student))) return undefined;
  return { quote: line.trim(), expression: textOf(code, left), value: textOf(code, right) };
}

/** A session at Python's prompt: each expression, and the value on the line after it. */
function prompted(reply: string): Equation[] {
  return [...reply.matchAll(/^ *>>> (.+)\n *(?!>>>)(.+)/gm)].flatMap(([quote, expression = "", value = ""]) =>
    isValue(tokenize(value)) ? [{ quote: quote.trim(), expression, value }] : [],
  );
}

export function equationsIn(reply: string, student: Program): Equation[] {
  const snippets = snippetsOf(reply, namesOf(student));
  const written = snippets.flatMap((snippet, index) => {
    const next = snippets[index + 1];
    const isJoined = next && isCall(snippet.tokens) && ARROW.test(reply.slice(snippet.end, next.start));
    const lines = isJoined ? [`${snippet.code} = ${next.code}`] : snippet.code.split("\n");
    return lines.flatMap((line) => equationIn(line, snippet, student) ?? []);
  });
  // After a line that binds a name, the session's expressions mean something else than they do alone.
  const session = /^ *>>> \w+ ?=[^=]/m.test(reply) ? [] : prompted(reply);
  return [...new Map([...written, ...session].map((one) => [`${one.expression} ${one.value}`, one])).values()];
}
