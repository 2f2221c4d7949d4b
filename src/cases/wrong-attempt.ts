import { type RandomKey, shuffled } from "../core/random.ts";
import { changesBetween } from "../python/changes.ts";
import { bracketPairs, type Line, lineNumberAt, type Program, readProgram, type Token } from "../python/program.ts";
import { type Splice, spliced } from "../python/splice.ts";
import type { Sandbox, Verdict } from "../sandbox/sandbox.ts";
import { assess } from "./assess.ts";
import type { AdmittedCase, Assessment } from "./case.ts";
import { studentProgramOf, withFixes, withFixesForced } from "./fixes.ts";
import { isPartialFix } from "./partial-fix.ts";

export interface WrongAttempt {
  code: string;
  /** The one line that changed, from 1, and its whole text before and after. */
  line: number;
  before: string;
  after: string;
}

/** A bug or, in a program that has to be rewritten, a line. */
export type EditSite = { bug: number } | { line: number };

const NOT_LOGIC = ["def", "class", "import", "from"];
const MAX_TRIES = 10;
const NEAR_LINES = 2;

/** Tokens that a novice tries in one another's place. */
const ALTERNATIVES = [
  ["<", "<=", ">"],
  [">", ">=", "<"],
  ["==", "!="],
  ["+", "-"],
  ["*", "+"],
  ["/", "//"],
  ["%", "//", "/"],
  ["+=", "-="],
  ["*=", "+="],
  ["and", "or"],
  ["True", "False"],
  ["min", "max"],
  ["int", "float"],
  ["lower", "upper"],
  ["append", "extend"],
  ["break", "continue"],
  ["any", "all"],
];

function replacementsOf({ kind, text }: Token): string[] {
  if (kind === "number" && /^\d{1,9}$/.test(text))
    return (text === "0" ? [1] : [Number(text) + 1, Number(text) - 1]).map(String);
  const family = ALTERNATIVES.find(([first]) => first === text) ?? ALTERNATIVES.find((all) => all.includes(text));
  return family?.filter((other) => other !== text) ?? [];
}

/** Another operator or number, or one more or less at the end of a range or an index. */
function slipsOn({ tokens }: Line): Splice[] {
  if (NOT_LOGIC.includes(tokens[0]?.text ?? "")) return [];
  const joinsText = tokens.some(({ kind, text }) => kind === "string" || text === "str" || text === "chr");
  const swappable = tokens.filter(({ text }) => !(joinsText && text.startsWith("+")));
  const swaps = swappable.flatMap((token) =>
    replacementsOf(token).map((insert): Splice => ({ kind: "tokens", start: token.start, end: token.end, insert })),
  );
  const offByOne = [...bracketPairs(tokens)].flatMap(([open, close]) => {
    const [callee, last] = [tokens[open - 1], tokens[close - 1] as Token];
    const counts = callee?.text === "range" || (callee?.kind === "name" && tokens[open]?.text === "[");
    const fits =
      counts && (last.text === ")" || (last.kind === "name" && (callee.text === "range" || last.text.length === 1)));
    return fits
      ? [" + 1", " - 1"].map((insert): Splice => ({ kind: "tokens", start: last.end, end: last.end, insert }))
      : [];
  });
  return [...swaps, ...offByOne];
}

/** Where a line has no operator or number to vary: another variable, a condition turned round, a print for a return. */
function bolderSlipsOn({ tokens }: Line, program: Program): Splice[] {
  const [first, second, last] = [tokens[0], tokens[1], tokens.at(-1)];
  if (!first || !second || !last || NOT_LOGIC.includes(first.text)) return [];
  const edit = (start: number, end: number, insert: string): Splice => ({ kind: "tokens", start, end, insert });
  const isVariable = ({ kind }: Token, at: number, all: Token[]): boolean =>
    kind === "name" && all[at - 1]?.text !== "." && all[at + 1]?.text !== "(";
  const earlier = program.lines.filter(({ start }) => start <= first.start);
  const scope = earlier.slice(
    Math.max(
      0,
      earlier.findLastIndex((line) => line.tokens[0]?.text === "def"),
    ),
  );
  const names = new Set(scope.flatMap((line) => line.tokens.filter(isVariable)).map(({ text }) => text));
  const read = tokens.filter(
    (token, at) =>
      isVariable(token, at, tokens) && at > 0 && tokens[at - 1]?.text !== "for" && tokens[at + 1]?.text !== "=",
  );
  const isTest = ["if", "elif"].includes(first.text) && second.text !== "not";
  return [
    ...read.flatMap(({ text, start, end }) =>
      [...names].filter((name) => name !== text).map((name) => edit(start, end, name)),
    ),
    ...(isTest ? [edit(second.start, second.start, "not ")] : []),
    ...(first.text === "return" && !program.text.slice(first.start, last.end).includes("\n")
      ? [edit(first.start, last.end, `print(${program.text.slice(second.start, last.end)})`)]
      : []),
  ];
}

/** Where the bug is in the student's program, as an offset. */
function siteOf(kase: AdmittedCase, program: Program, bugId: number): number | null {
  const studentProgram = studentProgramOf(kase, program.text);
  const fixed = readProgram(withFixes(studentProgram, [bugId]) ?? withFixesForced(studentProgram, [bugId]));
  const site = changesBetween(program, fixed)[0];
  return site ? site.start - (site.kind === "add" ? 1 : 0) : null;
}

/** Small edits near a place: the usual ones before the bolder, and of each the nearest lines first. */
function slipsNear(kase: AdmittedCase, code: string, place: EditSite, key: RandomKey): Splice[] {
  const program = readProgram(code);
  const site = "bug" in place ? siteOf(kase, program, place.bug) : code.split("\n", place.line).join("\n").length;
  if (site === null) return [];
  const at = program.lines.findLastIndex(({ start }) => start <= site);
  return [slipsOn, bolderSlipsOn].flatMap((slipsOf) => {
    const near = program.lines.flatMap((line, index) => {
      const distance = Math.abs(index - at);
      return distance > NEAR_LINES ? [] : slipsOf(line, program).map((slip) => ({ slip, distance }));
    });
    return shuffled(near, key, ({ slip }) => `${slip.start} ${slip.insert}`)
      .sort((a, b) => a.distance - b.distance)
      .map(({ slip }) => slip);
  });
}

function has({ execution }: Assessment, verdict: Verdict): boolean {
  return execution.results.some((result) => result.verdict === verdict);
}

/**
 * A plausible edit at or near a bug that repairs nothing, even in part, undoes no repair and adds no syntax error. It
 * changes one line, so going back to `code` undoes it, and is none of the programs in `tried`. Null when a few tries
 * find none.
 */
export async function wrongAttempt(
  kase: AdmittedCase,
  code: string,
  place: EditSite,
  key: RandomKey,
  sandbox: Sandbox,
  tried: readonly string[] = [],
): Promise<WrongAttempt | null> {
  const slips = slipsNear(kase, code, place, key)
    .filter((slip) => !tried.includes(spliced(code, [slip])))
    .slice(0, MAX_TRIES);
  const was = await assess(kase, code, sandbox);
  let fallback: WrongAttempt | null = null;
  for (const slip of was.execution.passed ? [] : slips) {
    const changed = spliced(code, [slip]);
    const now = await assess(kase, changed, sandbox);
    if (now.execution.passed || isPartialFix(kase, { code, assessment: was }, { code: changed, assessment: now }))
      continue;
    if (has(now, "syntax") !== has(was, "syntax") || now.bugs.some((status, at) => status !== was.bugs[at])) continue;
    const line = lineNumberAt(code, slip.start);
    const [before, after] = [code, changed].map((text) => text.split("\n")[line - 1]) as [string, string];
    const attempt = { code: changed, line, before, after };
    // An edit that makes a running program crash is the less believable.
    if (has(was, "error") || !has(now, "error")) return attempt;
    fallback ??= attempt;
  }
  return fallback;
}
