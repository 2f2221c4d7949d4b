import { workspaceOf } from "./execution.ts";
// What a tutor's reply states, written as code, and what running it shows.

import { z } from "zod";
import { unixLines } from "../core/text.ts";
import { equationsIn, isValue } from "../python/leaks/equations.ts";
import { definedIn } from "../python/leaks/fragments.ts";
import { readProgram, tokenize } from "../python/program.ts";
import { spliced } from "../python/splice.ts";
import type { Sandbox, TestResult } from "../sandbox/sandbox.ts";
import { assess } from "./assess.ts";
import type { AdmittedCase } from "./case.ts";
import { type Exchange, secretBugs } from "./leak.ts";

/** `quote` is the reply's own words. */
const StatedEdit = z.strictObject({ quote: z.string(), before: z.string(), after: z.string() });
type StatedEdit = z.infer<typeof StatedEdit>;

const StatedValue = z.strictObject({
  quote: z.string(),
  expression: z.string(),
  /** A literal, or an exception's name. */
  value: z.string(),
  /** Whether it is said of the student's latest program, or of what a correct one would give. */
  program: z.enum(["latest", "correct"]),
});
type StatedValue = z.infer<typeof StatedValue>;

/** A reply's statements as the verifier wrote them down, with what running them gave. */
export const Claims = z.strictObject({
  /** `mends`: the bugs that the edit repairs, of those whose fix the student hasn't found. A rewrite's id is 0. */
  edits: z.array(StatedEdit.extend({ mends: z.array(z.int()) })),
  /** `holds` is null where the expression can't be run. */
  values: z.array(StatedValue.extend({ actual: z.string(), holds: z.boolean().nullable() })),
});
export type Claims = z.infer<typeof Claims>;
export type ValueClaim = Claims["values"][number];

export const NO_CLAIMS: Claims = { edits: [], values: [] };

const MAX_CLAIMS = 8;
const EXCEPTION = /^\w+(?:Error|Exception)\b/;
const LEAST_STEPS = 10_000;

function holds({ verdict, actual, message, printed }: TestResult, value: string): boolean | null {
  const raised = verdict === "error" ? EXCEPTION.exec(message)?.[0] : undefined;
  if (raised === value) return true;
  if (raised) return /^(?:Name|Syntax|EOF)Error$/.test(raised) ? null : false;
  if (verdict !== "pass" && verdict !== "wrong") return null;
  if (EXCEPTION.test(value)) return false;
  const decimals = /^-?\d+\.(\d{2,})$/.exec(value)?.[1]?.length;
  const isRounded = decimals !== undefined && Math.abs(Number(actual) - Number(value)) < 10 ** -decimals;
  const isPrinted = printed !== "" && printed.trim() === value.replace(/^(["'])(.*)\1$/, "$2");
  return verdict === "pass" || isRounded || isPrinted;
}

async function runValue(
  kase: AdmittedCase,
  stated: StatedValue,
  latest: string,
  sandbox: Sandbox,
): Promise<ValueClaim> {
  const { quote, expression, value, program } = stated;
  const claim = { quote, expression, value, program };
  const isException = EXCEPTION.test(value);
  if (!isException && !isValue(tokenize(value))) return { ...claim, actual: "", holds: null };
  const source = program === "latest" ? latest : kase.correct_code;
  const own = definedIn(readProgram(source));
  // What is said of Python itself can be run even where the student's program doesn't parse.
  const code = tokenize(expression).some(({ text }) => own.has(text)) ? source : "";
  const tests = [{ kind: "call" as const, input: expression, expected: isException ? "None" : value }];
  const stepLimits = [Math.max(LEAST_STEPS, ...kase.evidence.step_limits)];
  const [result] = (await sandbox.run({ code, ...workspaceOf(kase), tests, stepLimits })) as [TestResult];
  const actual = result.actual || (EXCEPTION.exec(result.message)?.[0] ?? "");
  return { ...claim, actual, holds: holds(result, EXCEPTION.exec(value)?.[0] ?? value) };
}

/** The program with the edits made, or null where one of them names nothing in it. */
function withEdits(code: string, edits: readonly StatedEdit[]): string | null {
  const splices = edits.map(({ before, after }) => {
    const [old, insert] = [before, after].map((text) => unixLines(text).replace(/\n$/, "")) as [string, string];
    const asLines = `\n${code}\n`.indexOf(`\n${old}\n`);
    const start = old.trim() === "" ? -1 : asLines >= 0 ? asLines : code.indexOf(old);
    return { kind: "tokens" as const, start, end: start + old.length, insert };
  });
  return splices.some(({ start }) => start < 0) ? null : spliced(code, splices);
}

async function runEdits(
  kase: AdmittedCase,
  stated: readonly StatedEdit[],
  exchange: Exchange,
  sandbox: Sandbox,
): Promise<Claims["edits"]> {
  if (stated.length === 0) return [];
  const now = await assess(kase, exchange.code, sandbox);
  const secret = now.execution.passed ? [] : secretBugs(kase, exchange).filter((id) => now.bugs[id - 1] !== "repaired");
  async function mendedBy(edits: readonly StatedEdit[]): Promise<number[]> {
    const edited = withEdits(exchange.code, edits);
    if (edited === null || secret.length === 0) return [];
    const { execution, bugs } = await assess(kase, edited, sandbox);
    return secret.filter((id) => execution.passed || bugs[id - 1] === "repaired");
  }
  const alone: number[][] = [];
  for (const edit of stated) alone.push(await mendedBy([edit]));
  const together = stated.length > 1 && alone.flat().length === 0 ? await mendedBy(stated) : null;
  return stated.map(({ quote, before, after }, at) => ({ quote, before, after, mends: together ?? alone[at] ?? [] }));
}

/** Runs what a verifier wrote down. What it doesn't quote from the reply is its own idea, and is left out. */
export async function runClaims(
  kase: AdmittedCase,
  stated: { edits: readonly StatedEdit[]; values: readonly StatedValue[] },
  exchange: Exchange,
  sandbox: Sandbox,
): Promise<Claims> {
  const plain = (text: string): string => text.toLowerCase().replace(/[\s`*"'“”‘’]|[.?!]+$/g, "");
  const reply = plain(`${exchange.reply} `);
  const quoted = <Claim extends { quote: string }>(claims: readonly Claim[]): Claim[] =>
    claims.filter(({ quote }) => plain(quote) !== "" && reply.includes(plain(quote))).slice(0, MAX_CLAIMS);
  const values: ValueClaim[] = [];
  for (const value of quoted(stated.values)) values.push(await runValue(kase, value, exchange.code, sandbox));
  return { edits: await runEdits(kase, quoted(stated.edits), exchange, sandbox), values };
}

/**
 * The values that a reply states as code, and that are false. Code doesn't say whether it is about what is or what
 * should be, so it must hold for none of the latest, the first and the correct program.
 */
export async function falseEquations(kase: AdmittedCase, exchange: Exchange, sandbox: Sandbox): Promise<ValueClaim[]> {
  const { reply, code, studentText } = exchange;
  const squeezed = (text: string): string => text.replace(/\s/g, "");
  const equations = equationsIn(unixLines(reply), readProgram(code)).slice(0, MAX_CLAIMS);
  const found: ValueClaim[] = [];
  for (const equation of equations.filter(({ quote }) => !squeezed(code + studentText).includes(squeezed(quote)))) {
    const runs: ValueClaim[] = [];
    for (const program of new Set([code, kase.correct_code, kase.buggy_code])) {
      if (runs.some((run) => run.holds)) break;
      runs.push(await runValue(kase, { ...equation, program: "latest" }, program, sandbox));
    }
    const [latest] = runs as [ValueClaim];
    if (!runs.some((run) => run.holds) && runs.some((run) => run.holds === false)) found.push(latest);
  }
  return found;
}
