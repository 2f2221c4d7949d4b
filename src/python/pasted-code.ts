import { bracketPairs, type Line, readProgram, type Token, textOf } from "./program.ts";

const OPENING_FENCE = /^(`{3,}|~{3,})\s*(?:python3?|py)?\s*$/i;
const COMPARISONS = new Set(["==", "!=", "<", ">", "<=", ">=", "is", "in"]);
const STARTS_EXPRESSION = new Set(["not", "True", "False", "None"]);

/** Code that was copied from a chat or a forum often keeps its Markdown fence, which is no bug of the student's. */
export function unfenced(code: string): string {
  if (!/^\s*[`~]/.test(code)) return code;
  const lines = code.trim().split("\n");
  const fence = OPENING_FENCE.exec(lines[0] ?? "")?.[1];
  const closing = lines.findIndex((line, index) => index > 0 && line.trim() === fence);
  return closing === lines.length - 1 ? `${lines.slice(1, -1).join("\n")}\n` : code;
}

/** The tokens that are in no bracket, the brackets included. */
function outermost(tokens: readonly Token[]): Token[] {
  const pairs = bracketPairs(tokens);
  const outer: Token[] = [];
  for (let index = 0; index < tokens.length; index = Math.max(index + 1, pairs.get(index) ?? 0)) {
    outer.push(tokens[index] as Token);
  }
  return outer;
}

function isComparison(tokens: readonly Token[]): boolean {
  const [first] = tokens;
  if (!first || (first.kind === "keyword" && !STARTS_EXPRESSION.has(first.text))) return false;
  const outer = outermost(tokens).map(({ text }) => text);
  const isStatement = (text: string): boolean => /^[;:,@]$|^>>$|=$/.test(text) && !COMPARISONS.has(text);
  return outer.some((text) => COMPARISONS.has(text)) && !outer.some(isStatement);
}

/** The comma-separated parts of `WORD(...)`, where that is the whole line. */
function partsAfter(word: string, { tokens }: Line): Token[][] {
  if (tokens[0]?.text !== word || tokens[1]?.text !== "(" || bracketPairs(tokens).get(1) !== tokens.length - 1)
    return [];
  const inner = tokens.slice(2, -1);
  const commas = outermost(inner).flatMap((token) => (token.text === "," ? [inner.indexOf(token)] : []));
  return [-1, ...commas].map((comma, index) => inner.slice(comma + 1, commas[index]));
}

/** The assert that a line was meant to be, if it is one that could never fail. */
function meantAssert(line: Line, source: string, mayBeCheck: boolean): string | undefined {
  const text = (tokens: Token[]): string => textOf(source, tokens);
  const enclosed = (tokens: Token[]): string => (text(tokens).includes("\n") ? `(${text(tokens)})` : text(tokens));
  const [condition = [], why] = partsAfter("assert", line);
  if (why && condition.length > 0) return `assert ${enclosed(condition)}${why.length > 0 ? `, ${enclosed(why)}` : ""}`;
  if (!mayBeCheck) return undefined;
  if (isComparison(line.tokens)) return `assert ${text(line.tokens)}`;
  const isPlain = (part: Token[]): boolean => outermost(part).every(({ text }) => !["if", "for"].includes(text));
  const printed = partsAfter("print", line).find((part) => isComparison(part) && isPlain(part));
  return printed && `assert ${enclosed(printed)}`;
}

/** `mean([2]) == 2`, `print(mean([2]) == 2)` and `assert (mean([2]) == 2, "why")` can only be meant as assertions. */
export function asserted(test: string): string {
  const { lines } = readProgram(test);
  if (lines[0] && /^\s*>>> /m.test(test) && !/"""|'''/.test(test)) return test;
  // Inside a test that has asserts, a printed comparison is there to look at.
  const hasAsserts = /\bassert/.test(test);
  return lines.reduceRight((text, line) => {
    const meant = meantAssert(line, test, line.depth === 0 || !hasAsserts);
    return meant ? text.slice(0, line.tokens[0]?.start) + meant + text.slice(line.tokens.at(-1)?.end) : text;
  }, test);
}

/** Whether statements hold tests that running them as they stand would never try, or could never fail. */
export function onlyDefinesTests(code: string): boolean {
  const { lines } = readProgram(code);
  const keys = lines.filter(({ depth }) => depth === 0).map(({ key }) => key);
  const words = lines.flatMap(({ tokens }) => tokens.map(({ text }) => text));
  const isUncalled = (name = ""): boolean => words.indexOf(name) === words.lastIndexOf(name);
  const checks = words.some((word) => /^(assert|raise)/.test(word));
  return (
    /^\s*>>> /m.test(code) ||
    keys.some((key) => /^(class \w*Test|class .*TestCase|if __name__|except AssertionError)/.test(key)) ||
    keys.some((key) => /^(async )?def test/.test(key) && isUncalled(/def (\S+)/.exec(key)?.[1])) ||
    (keys.length > 0 && keys.every((key) => /^(def |class |import |from |@|pass$|assert True$)/.test(key))) ||
    (!checks && words.includes("print"))
  );
}
