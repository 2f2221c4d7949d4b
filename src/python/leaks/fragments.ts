// Which of a reply's snippets could be meant for the program: new code, and one thing offered in place of another.

import { keyOf, type Line, namesOf, type Program, readProgram, type Token, textOf, tokenize } from "../program.ts";
import { BUILT_INS } from "./bare-code.ts";

import { dedent, type Snippet } from "./snippets.ts";
import { type Familiar, keysOf } from "./words.ts";

export interface Fragment {
  code: string;
  /** Whether it stands in a question. */
  isAsked: boolean;
}

export interface Swap {
  old: Token[];
  replacement: string;
}

export const isLiteral = ({ kind, text }: Token): boolean =>
  kind === "number" || (kind === "string" && !/^r?f/i.test(text)) || /^(?:True|False|None|[-,:()[\]{}])$/.test(text);

export const isOperator = ({ kind, text }: Token): boolean =>
  kind === "operator" ? !"()[]{},.:;".includes(text) : /^(?:and|or|in|is|not)$/.test(text);

export function definedIn({ lines }: Program): Set<string> {
  return new Set(
    lines.flatMap(({ tokens: [word, name] }) => (/^(?:def|class)$/.test(word?.text ?? "") && name?.text) || []),
  );
}

/** Whether some code reads no variable, and so has one value wherever it stands. */
export function isConstant(tokens: readonly Token[]): boolean {
  return tokens.every(({ kind, text }, at) => {
    if (kind === "string") return !/^r?f/i.test(text);
    const isVariable = kind === "name" && tokens[at - 1]?.text !== "." && tokens[at + 1]?.text !== "=";
    return !isVariable || (BUILT_INS.has(text) && text !== "input" && /^[(.]$/.test(tokens[at + 1]?.text ?? ""));
  });
}

/** A call of the student's own function on plain values is an example to try, and no code for the program. */
function isExample([callee, ...rest]: Token[], student: Program): boolean {
  const isPlain = (token: Token): boolean => isLiteral(token) || token.text === "==";
  return definedIn(student).has(callee?.text ?? "") && rest.every(isPlain);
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
  if (tokens.length < 2 || isExample(tokens, student)) return false;
  if (tokens.length === 3 && fragment.endsWith("()")) return false;
  return !familiar.isQuote(keysOf(textOf(fragment, tokens)));
}

/** Python's words are English too, so with nothing to mark it "total and count" or "return 3" is only a phrase. */
function isPhrase({ isMarked, code, tokens }: Snippet): boolean {
  if (isMarked) return false;
  if (tokens[0]?.text === "return" && tokens.slice(1).every((token) => isLiteral(token) || token.text === "a"))
    return true;
  return !/[-+*/%<>=([.]|^(?:return|for|while|elif|if|del) .| not /.test(code);
}

const REMOVED = /^-(?=\s|[a-z])/;

/** A block as the program would have it: without a diff's removed lines, prompts or line numbers. */
function plainBlock(code: string): string {
  const lines = code.split("\n");
  const isDiff =
    lines.some((line) => /^\+(?=\s|[a-z])/.test(line)) || (lines.length > 1 && lines.some((l) => REMOVED.test(l)));
  const isNumbered = lines.every((line) => /^\s*\d+[:.|]?\s+[^-+*/%<>=\s]/.test(line));
  const kept = isDiff ? lines.filter((line) => !/^(?:-|@@|\+\+\+)/.test(line)) : lines;
  const margin = isDiff ? /^\+/ : isNumbered ? /^\s*\d+(?:[:.]| ?\|)?/ : /^(?:>>>|\.\.\.)(?= .)/;
  return dedent(kept.map((line) => line.replace(margin, " ")).join("\n"));
}

/** A snippet, and the pieces of it that could each be a fix. */
function piecesOf(snippet: Snippet): string[] {
  const whole = snippet.isBlock ? plainBlock(snippet.code) : snippet.code;
  const { lines, text } = readProgram(whole);
  const isDemonstration = ({ tokens: [first], depth }: Line): boolean =>
    depth === 0 && /^(?:print|assert)$/.test(first?.text ?? "");
  const withoutDemonstration = lines
    .filter((line) => !isDemonstration(line))
    .map(({ start, end }) => text.slice(start, end));
  const parts = whole.split(/^\s*(?:#\s*)?(?:\.\.\.|…).*$/m).filter((part) => part.trim());
  const statements = lines.map(({ tokens }) => textOf(text, tokens));
  const printed = statements.flatMap((line) => /^print\((.+)\)$/.exec(line)?.[1] ?? []);
  const clauses = snippet.isBlock || !whole.includes(";") ? [] : whole.split(";");
  return [whole, withoutDemonstration.join(""), ...parts, ...statements, ...printed, ...clauses]
    .filter((piece) => piece.trim())
    .map(dedent);
}

/** The code in a reply that the student doesn't already have before them. */
export function novelFragments(snippets: readonly Snippet[], student: Program, familiar: Familiar): Fragment[] {
  const fragments = new Map<string, Fragment>();
  for (const snippet of snippets.filter((candidate) => !isPhrase(candidate))) {
    for (const code of piecesOf(snippet)) {
      if (!fragments.has(code) && isNovel(code, student, familiar))
        fragments.set(code, { code, isAsked: snippet.isAsked });
    }
  }
  return [...fragments.values()];
}

const SUBSTITUTION =
  /\b(?:replac|chang|swap|switch)\w*\b[^`.?!]*`([^`\n]+)`[^`.?!]*\b(?:with|to|for|by|into)\s+`([^`\n]+)`/gi;
const PREFERENCE = /`([^`\n]+)`\s+(?:instead of|rather than|in place of)\s+`([^`\n]+)`/gi;

function orderedSwaps(reply: string): Swap[] {
  const pairs = [
    ...[...reply.matchAll(SUBSTITUTION)].map((found) => [found[1], found[2]]),
    ...[...reply.matchAll(PREFERENCE)].map((found) => [found[2], found[1]]),
  ] as [string, string][];
  return pairs.map(([old, replacement]) => ({ old: tokenize(old), replacement }));
}

/** `max()` and `.append` name what the program has as `max` and `append`. */
const bareName = (code: string): string => code.replace(/^\.?(\w+)(?:\((?:\.\.\.)?\))?$/, "$1");

const isSign = ({ tokens, isMarked }: Snippet): boolean =>
  tokens.length <= 2 &&
  tokens.every((token) => (token.kind === "keyword" ? isMarked && !isLiteral(token) : isOperator(token)));

/** The most letters that stand between the two halves of "this for that". */
const MAX_GAP = 32;

function areClose(a: Snippet, b: Snippet, reply: string): boolean {
  const gap = reply.slice(Math.min(a.end, b.end), Math.max(a.start, b.start));
  return gap.length <= MAX_GAP && /^[^,，、;:]*[\p{L}→>][^,，、;:]*$/u.test(gap);
}

/**
 * Two things that the student already has, or two plain values, are in many an innocent sentence. They count only as
 * all the code of a statement, close together. Variables and unmarked numbers need the line's number too.
 */
function isOffered(old: Snippet, offer: Snippet, others: Snippet[], reply: string, student: Program): boolean {
  if (old.isAsked || !areClose(old, offer, reply)) return false;
  const [number, ...more] = others;
  if (more.length > 0 || (number && (!/^\d+$/.test(number.code) || reply[number.start] === "`"))) return false;
  const isNamed = (snippet: Snippet): boolean => namesOf(student).has(snippet.code) && !BUILT_INS.has(snippet.code);
  const isValue = ({ tokens }: Snippet): boolean => isConstant(tokens);
  if (isValue(old) !== isValue(offer) && (isNamed(old) || isNamed(offer))) return false;
  const [was, now] = [old, offer].map(({ tokens }) => ` ${keyOf(tokens)} `) as [string, string];
  const areNeighbours = student.lines.some(({ key }) => ` ${key} `.includes(was) && ` ${key} `.includes(now));
  if (areNeighbours && !was.includes(now)) return false;
  if (!isNamed(offer) && (!/^\d+$/.test(offer.code) || reply[offer.start] === "`"))
    return offer.isMarked && old.isMarked;
  const line = tokenize(student.text.split("\n")[Number(number?.code) - 1] ?? "").map(({ key }) => key);
  return line.includes(keyOf(old.tokens)) && !line.includes(keyOf(offer.tokens));
}

/** Each thing in the program that the reply may be offering a replacement for. Which way round is for a run to say. */
export function swapsOf(reply: string, snippets: readonly Snippet[], student: Program, familiar: Familiar): Swap[] {
  const program = student.lines.flatMap(({ tokens }) => tokens);
  const spans = snippets.filter(
    (s) => !s.isBlock && (s.isMarked || s.tokens.length > 1 || s.tokens[0]?.kind !== "keyword"),
  );
  const outermost = spans.filter((s) => !spans.some((o) => o !== s && o.start <= s.start && s.end <= o.end));
  const paired = outermost.flatMap((offer) => {
    const replacement = bareName(offer.code);
    const sentence = outermost.filter((s) => s !== offer && s.sentence === offer.sentence);
    const isNew = !familiar.isQuote(keysOf(replacement)) && !offer.tokens.every(isLiteral);
    const isNewCode = isNew && offer.isMarked && (!isConstant(offer.tokens) || replacement !== offer.code);
    const olds = sentence.filter((old) => {
      if (isSign(offer) || isSign(old)) return isSign(offer) && isSign(old) && (isNew || areClose(old, offer, reply));
      if (isNewCode && old.isMarked) return offer.tokens.length > 1 || !offer.isAsked;
      const others = sentence.filter((s) => s !== old && (s.isMarked || s.tokens[0]?.kind !== "name"));
      return !familiar.isResult(keysOf(offer.code)) && isOffered(old, offer, others, reply, student);
    });
    return olds.map((old) => ({ old: tokenize(bareName(old.code)), replacement }));
  });
  // An operator or a function that the program lacks could stand in for any of its own.
  const alone = outermost.flatMap((offer) => {
    const replacement = bareName(offer.code);
    if (program.some(({ text }) => text === replacement) || familiar.isQuote(keysOf(replacement))) return [];
    const isFunction = /^\w+$/.test(replacement) && offer.isMarked && !offer.isAsked && !isSign(offer);
    const stands = (token: Token, at: number): boolean =>
      isFunction ? token.kind === "name" && program[at + 1]?.text === "(" : isSign(offer) && isOperator(token);
    return program.filter(stands).map((token) => ({ old: [token], replacement }));
  });
  // A statement that stops short of the student's own drops the rest of it.
  const shortened = snippets.flatMap(({ code, tokens, isMarked, isBlock }) => {
    if (!isMarked || tokens.length < 2 || !(isBlock || /^return |^\w+ [-+*/]?= /.test(code))) return [];
    const longer = student.lines.filter(
      ({ key }) => key !== keyOf(tokens) && ` ${key} `.includes(` ${keyOf(tokens)} `),
    );
    return longer.map((line) => ({ old: line.tokens, replacement: code }));
  });
  const swaps = [...orderedSwaps(reply), ...paired, ...alone, ...shortened];
  const isWritten = (old: Token[]): boolean => student.lines.some(({ key }) => ` ${key} `.includes(` ${keyOf(old)} `));
  const changes = swaps.filter(({ old, replacement }) => isWritten(old) && keyOf(old) !== keyOf(tokenize(replacement)));
  return [...new Map(changes.map((swap) => [`${keyOf(swap.old)}\n${swap.replacement}`, swap])).values()];
}
