import { memoize } from "es-toolkit/function";
import type { Test } from "../sandbox/sandbox.ts";
import { bracketPairs, readProgram, textOf } from "./program.ts";

type TestCall = Readonly<{ call: string; expected: string }> | undefined;

function readCall({ kind, input, expected }: Test): TestCall {
  if (kind === "doctest") {
    const [, call, value] = /^>>> (?!print\b)([^\n#]+)\n([-\d'"[({].*|True|False)\n?$/.exec(input) ?? [];
    return call && value ? { call, expected: value } : undefined;
  }
  if (kind !== "statements") return kind === "call" ? { call: input, expected } : undefined;
  const [line, ...others] = readProgram(input).lines;
  if (line?.tokens[0]?.text !== "assert" || others.length > 0) return undefined;
  const pairs = [...bracketPairs(line.tokens)];
  const outer = line.tokens.filter((_, index) => !pairs.some(([open, close]) => open < index && index < close));
  const [sign, ...more] = outer.filter(({ text }) => ["==", "is", "and", "or", "not", ",", ";"].includes(text));
  if (!sign || more.length > 0 || !["==", "is"].includes(sign.text)) return undefined;
  const at = line.tokens.indexOf(sign);
  return { call: textOf(input, line.tokens.slice(1, at)), expected: textOf(input, line.tokens.slice(at + 1)) };
}

/**
 * What a test evaluates and the value that it wants, for a call, a lone doctest example or a lone
 * `assert CALL == VALUE`. Every prompt of a dialogue asks again.
 */
export const callOf: (test: Test) => TestCall = memoize(readCall, { cache: new WeakMap() as Map<Test, TestCall> });
