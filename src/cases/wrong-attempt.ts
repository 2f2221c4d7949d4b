import { type RandomKey, shuffled } from "../core/random.ts";
import { changesBetween } from "../python/changes.ts";
import { bracketPairs, type Line, lineNumberAt, readProgram, type Token } from "../python/program.ts";
import { type Splice, spliced } from "../python/splice.ts";
import type { Sandbox, Verdict } from "../sandbox/sandbox.ts";
import { assess } from "./assess.ts";
import type { AdmittedCase, Assessment } from "./case.ts";
import { studentProgramOf, withFixes, withFixesForced } from "./fixes.ts";

export interface WrongAttempt {
  code: string;
  /** The one line that changed, from 1, and its whole text before and after. */
  line: number;
  before: string;
  after: string;
}

const MAX_TRIES = 8;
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
  if (["def", "class", "import", "from"].includes(tokens[0]?.text ?? "")) return [];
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

/** Small edits near the place where the bug is in the student's program, the nearest lines first. */
function slipsNear(kase: AdmittedCase, code: string, bugId: number, key: RandomKey): Splice[] {
  const program = readProgram(code);
  const studentProgram = studentProgramOf(kase, code);
  const fixed = readProgram(withFixes(studentProgram, [bugId]) ?? withFixesForced(studentProgram, [bugId]));
  const site = changesBetween(program, fixed)[0];
  if (!site) return [];
  const at = program.lines.findLastIndex(({ start }) => start <= site.start - (site.kind === "add" ? 1 : 0));
  const near = program.lines.flatMap((line, index) =>
    Math.abs(index - at) > NEAR_LINES ? [] : slipsOn(line).map((slip) => ({ slip, distance: Math.abs(index - at) })),
  );
  return shuffled(near, key, ({ slip }) => `${slip.start} ${slip.insert}`)
    .sort((a, b) => a.distance - b.distance)
    .map(({ slip }) => slip);
}

function has({ execution }: Assessment, verdict: Verdict): boolean {
  return execution.results.some((result) => result.verdict === verdict);
}

/**
 * A plausible edit at or near a bug that, by execution, repairs nothing, undoes no repair and adds no syntax error.
 * It changes one line, so going back to `code` undoes it. Null for a rewrite, or when a few tries find none.
 */
export async function wrongAttempt(
  kase: AdmittedCase,
  code: string,
  bugId: number,
  key: RandomKey,
  sandbox: Sandbox,
): Promise<WrongAttempt | null> {
  if (kase.evidence.rewrite) return null;
  const slips = slipsNear(kase, code, bugId, key).slice(0, MAX_TRIES);
  const was = await assess(kase, code, sandbox);
  let fallback: WrongAttempt | null = null;
  for (const slip of was.execution.passed ? [] : slips) {
    const changed = spliced(code, [slip]);
    const now = await assess(kase, changed, sandbox);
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
