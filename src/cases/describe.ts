import { plural, shorten, span } from "../core/text.ts";
import { readProgram, textOf } from "../python/program.ts";
import { callOf } from "../python/test-calls.ts";
import { FRAMEWORKS } from "../sandbox/frameworks.ts";
import type { Test, TestResult } from "../sandbox/sandbox.ts";
import type { AdmittedCase, Bug, Execution } from "./case.ts";

const QUOTE_LENGTH = 160;
const EXCERPT_LENGTH = 1200;
const FAILURES_SHOWN = 3;

function shortSpan(text: string): string {
  return span(shorten(text, QUOTE_LENGTH));
}

const oneLine = (code: string): string => code.trim().replace(/([:,([{]?)\s*\n\s*/g, (_, end) => `${end || ";"} `);

/** Input or output. Line ends are written out, so that the sentence stays on one line. */
const stream = (text: string): string => (text.trim() ? shortSpan(text.trimEnd().replaceAll("\n", "\\n")) : "nothing");

/** A noun phrase: "`mean([1, 2])`", "the input `1 2`". */
export function describeTest(test: Test): string {
  if (test.kind === "stdio") return test.input.trim() ? `the input ${stream(test.input)}` : "an empty input";
  if (test.name) return `the test ${shortSpan(test.name.split("::").at(-1) ?? "")}`;
  const called = callOf(test);
  return called ? shortSpan(oneLine(called.call)) : `the test ${shortSpan(oneLine(test.input))}`;
}

/** "about `1.5`" for `pytest.approx(1.5, abs=0.1)`. */
function wanted(expected: string): string {
  const [, value] = /^pytest\.approx\((.*?)(?:, (?:rel|abs|nan_ok)=.*)?\)$/s.exec(expected) ?? [];
  return value ? `about ${shortSpan(oneLine(value))}` : shortSpan(oneLine(expected));
}

function mishap({ verdict, message, line }: TestResult): string {
  if (verdict === "timeout") return "never finishes";
  if (verdict === "memory") return "runs out of memory";
  if (verdict === "output") return "keeps printing until it is stopped";
  return `stops with ${message ? shortSpan(oneLine(message)) : "an error"}${line > 0 ? ` on line ${line}` : ""}`;
}

function streamOutcome(test: Test, result: TestResult): string {
  const subject = `with ${describeTest(test)}, the program`;
  if (result.verdict === "pass") return `${subject} prints ${stream(test.expected)}, as it should`;
  const happens = result.verdict === "wrong" ? `prints ${stream(result.actual)}` : mishap(result);
  return `${subject} ${happens}, but should print ${stream(test.expected)}`;
}

/** One clause with no full stop: "`mean([1, 2])` returns `1`, but should return `1.5`". */
export function describeResult(test: Test, result: TestResult): string {
  const { verdict, actual, printed, line, message } = result;
  if (verdict === "syntax") {
    return `Python can't read ${line > 0 ? `line ${line}` : "the program"}: ${shortSpan(oneLine(message) || "SyntaxError")}`;
  }
  if (test.kind === "stdio") return streamOutcome(test, result);
  const subject = describeTest(test);
  if (verdict === "wrong" && FRAMEWORKS.includes(test.kind)) {
    return `${test.name ? subject : "an example"} fails: ${span(shorten(oneLine(message), 2 * QUOTE_LENGTH))}`;
  }
  const called = callOf(test);
  if (!called) {
    if (verdict === "pass") return `${subject} passes`;
    if (verdict !== "wrong") return `${subject} ${mishap(result)}`;
    if (!actual) return `${subject} fails`;
    const [only, ...others] = readProgram(test.input).lines.filter(({ key }) => key.startsWith("assert "));
    const asserted = only && others.length === 0 && callOf({ ...test, input: textOf(test.input, only.tokens) });
    if (asserted) return `${subject} fails: ${shortSpan(oneLine(asserted.call))} is ${shortSpan(oneLine(actual))}`;
    return `${subject} fails with ${shortSpan(oneLine(message))}`;
  }
  const expected = wanted(called.expected);
  if (verdict === "pass") return `${subject} returns ${expected}, as it should`;
  if (verdict !== "wrong") return `${subject} ${mishap(result)}, but should return ${expected}`;
  if (!actual) return `${subject} should return ${expected}, but doesn't`;
  const prints = actual === "None" && printed.trim() ? `prints ${stream(printed)} and ` : "";
  return `${subject} ${prints}returns ${shortSpan(oneLine(actual))}, but should return ${expected}`;
}

/** How many tests pass, then the first few failures as a list. */
export function describeExecution({ tests }: Pick<AdmittedCase, "tests">, { results }: Execution): string {
  const failures = tests.flatMap((test, index) => {
    const result = results[index];
    return result && result.verdict !== "pass" ? [describeResult(test, result)] : [];
  });
  if (failures.length === 0) return tests.length === 1 ? "The test passes." : `All ${tests.length} tests pass.`;
  const passing = tests.length - failures.length;
  const distinct = [...new Set(failures)];
  const hidden = distinct.length - FAILURES_SHOWN;
  return [
    passing === 0 ? "No test passes." : `${passing} of ${tests.length} tests ${passing === 1 ? "passes" : "pass"}.`,
    ...distinct.slice(0, FAILURES_SHOWN).map((failure) => `- ${failure}.`),
    ...(hidden > 0 ? [`- ${plural(hidden, "more failure")} not shown.`] : []),
  ].join("\n");
}

function describeFix({ line, before, after }: Bug): string {
  const block = (code: string): string => `\n\`\`\`python\n${shorten(code, EXCERPT_LENGTH)}\n\`\`\`\n`;
  const quote = (code: string): string => (code.includes("\n") ? block(code) : ` ${shortSpan(code.trim())} `);
  if (!before) return `add${quote(after)}after line ${line}`;
  if (!after) return `remove${quote(before)}`;
  if (!before.includes("\n") && before.trim() === after.trim()) {
    return `indent${quote(before)}${after.length > before.length ? "more" : "less"}`;
  }
  return `change${quote(before)}to${quote(after)}`;
}

/** Gives the fix away: for planners, students, verifiers and the judge, never for a tutor. */
export function describeBug({ tests, evidence }: AdmittedCase, bug: Bug): string {
  const shown = describeResult(tests[bug.test] as Test, bug.result);
  const lead = evidence.bugs.length > 1 ? "Evidence, the other bugs being fixed" : "Evidence";
  const fix = describeFix(bug).trimEnd();
  return `Bug ${bug.id}, at line ${bug.line}. ${lead}: ${shown}. Fix: ${fix}${fix.endsWith("```") ? "" : "."}`;
}
