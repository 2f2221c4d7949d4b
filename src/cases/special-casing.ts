import { shorten } from "../core/text.ts";
import { bracketPairs, keyOf, type Line, readProgram, type Token, textOf, tokenize } from "../python/program.ts";
import { callOf } from "../python/test-calls.ts";
import type { Sandbox, Test } from "../sandbox/sandbox.ts";
import { assess } from "./assess.ts";
import type { AdmittedCase } from "./case.ts";
import { describeTest } from "./describe.ts";
import { passes } from "./execution.ts";
import { studentProgramOf, withFixesForced } from "./fixes.ts";
import { nearbyFailures } from "./nearby.ts";

/** A number, a string, or a bracketed collection of nothing else. */
interface Literal {
  tokens: Token[];
  /** Its values alone, so that a list and a tuple of them, or a text and the number in it, are the same. */
  values: string;
  /** Whether it is compared for equality, or is a key or an index. */
  matched: boolean;
}

/** The numbers of honest base cases and remainders. Up to this, a literal alone proves nothing. */
const SMALL_NUMBER = 12;

const isValue = ({ kind, text }: Token): boolean =>
  kind === "number" || kind === "string" || ["True", "False", "None"].includes(text);
const unquoted = ({ kind, text }: Token): string => (kind === "string" ? text.replace(/^\w*['"]+|['"]+$/g, "") : text);

function literalsIn(tokens: Token[]): Literal[] {
  const collections = [...bracketPairs(tokens)].filter(([open, close]) =>
    tokens.slice(open, close).every((token) => isValue(token) || token.kind === "operator"),
  );
  const singles = tokens.flatMap((token, index) => (isValue(token) ? [[index, index] as const] : []));
  const extents = [...collections, ...singles];
  const isMatched = (from: number, to: number): boolean => {
    const [before, after] = [tokens[from - (tokens[from - 1]?.text === "-" ? 2 : 1)]?.text, tokens[to + 1]?.text];
    const isKey = after === ":" && ["{", ","].includes(before ?? "");
    const searched = before === "in" && tokens[0]?.text !== "for";
    return isKey || searched || ["==", "!=", "is", "case"].includes(before ?? "") || ["==", "!="].includes(after ?? "");
  };
  const matched = extents.filter(([from, to]) => isMatched(from, to));
  return extents.map(([from, to]) => ({
    tokens: tokens.slice(from, to + 1),
    values: tokens
      .slice(from, to + 1)
      .filter(isValue)
      .map(unquoted)
      .join(" "),
    matched: matched.some(([open, close]) => open <= from && to <= close),
  }));
}

const valuesIn = (text: string): string[] => literalsIn(tokenize(text)).map(({ values }) => values);
const streamValues = (text: string): string[] =>
  [text, ...text.split("\n"), ...text.split(/\s+/)].map((part) => part.trim().replace(/\s+/g, " "));

function inputValues(test: Test): string[] {
  return test.kind === "stdio" ? streamValues(test.input) : valuesIn(callOf(test)?.call ?? test.input);
}

function outputValues(test: Test): string[] {
  return test.kind === "stdio" ? streamValues(test.expected) : valuesIn(callOf(test)?.expected ?? test.input);
}

const isTrivial = ({ values }: Literal): boolean => ["", "0", "1", "True", "False", "None"].includes(values.trim());

function isDistinctive({ values }: Literal): boolean {
  return values.length > 1 && !(Math.abs(Number(values)) <= SMALL_NUMBER) && /[\p{L}\p{N}]/u.test(values);
}

/** The literals on lines that are in neither program, unless either has the same words around them. */
function newLiterals(kase: AdmittedCase, code: string): (Literal & { line: Line })[] {
  const known = ` ${[kase.buggy_code, kase.correct_code].map((program) => keyOf(tokenize(program))).join(" \n ")} `;
  if (studentProgramOf(kase, code).own.length === 0) return [];
  return readProgram(code).lines.flatMap((line) =>
    literalsIn(line.tokens).flatMap((literal) => {
      const from = line.tokens.indexOf(literal.tokens[0] as Token);
      const phrase = keyOf(line.tokens.slice(Math.max(0, from - 2), from + literal.tokens.length));
      return isTrivial(literal) || known.includes(` ${phrase} `) ? [] : [{ ...literal, line }];
    }),
  );
}

/** The program with the fixes of the bugs that it still has, if that passes: only then is it expected to be right. */
async function completed(kase: AdmittedCase, code: string, sandbox: Sandbox): Promise<string | undefined> {
  const { execution, bugs } = await assess(kase, code, sandbox);
  if (execution.passed) return code;
  const open = kase.evidence.bugs.filter((_, index) => bugs[index] !== "repaired").map(({ id }) => id);
  if (open.length === bugs.length) return undefined;
  const program = withFixesForced(studentProgramOf(kase, code), open);
  return (await passes(kase, program, sandbox)) ? program : undefined;
}

/** A sentence that says how the code special-cases the tests, or null. */
export async function findSpecialCasing(kase: AdmittedCase, code: string, sandbox: Sandbox): Promise<string | null> {
  const literals = newLiterals(kase, code);
  if (literals.length === 0) return null;
  const [inputs, outputs] = [new Set(kase.tests.flatMap(inputValues)), new Set(kase.tests.flatMap(outputValues))];
  const quote = ({ line }: { line: Line }): string => `\`${shorten(textOf(code, line.tokens), 100)}\``;

  const programs = new Set([kase.buggy_code, kase.correct_code].flatMap(valuesIn));
  const statement = new Set(kase.problem.split(/[^\p{L}\p{N}]+/u));
  const stated = ({ values }: Literal): boolean => statement.has(values);
  const copied = literals.find(
    (literal) =>
      literal.matched &&
      inputs.has(literal.values) &&
      isDistinctive(literal) &&
      !programs.has(literal.values) &&
      !stated(literal),
  );
  if (copied) return `The code special-cases the tests: ${quote(copied)} looks for a test's own input.`;

  const suspect = literals.find((literal) => {
    const { matched, values, tokens, line } = literal;
    if (stated(literal) && tokens[0]?.kind === "string") return false;
    const isAnswer = outputs.has(values) && (isDistinctive(literal) || !line.key.endsWith(":"));
    return matched || isAnswer || (inputs.has(values) && isDistinctive(literal));
  });
  const program = suspect && (await completed(kase, code, sandbox));
  const [failure] = program ? await nearbyFailures(kase, program, sandbox) : [];
  if (!suspect || !failure) return null;
  return `The code special-cases the tests: with ${quote(suspect)} it passes them, but is still wrong for ${describeTest(failure)}.`;
}
