// Whether a failure in the sandbox is the one that the program's author would have seen.
import { shorten } from "../core/text.ts";
import { judgeImports } from "../python/judge-imports.ts";
import type { Sandbox, TestResult } from "../sandbox/sandbox.ts";
import type { AdmittedCase, Case } from "./case.ts";
import { type Cause, failsAsOtherLanguage, NARROW_SIZES, ONLY_PYTHON, type Refusal, sandboxCause } from "./causes.ts";
import { isPass, runProgram, type TestSuite } from "./execution.ts";

const WIDE_MAXSIZE = '__import__("sys").maxsize = 2**63 - 1\n';
const GUARDED = /\w is not available in the sandbox|No module named '_?ctypes'/;

/** Whether a test that fails here would pass with the `sys.maxsize` of a 64-bit Python. */
export async function failsByMaxsize(suite: TestSuite, code: string, sandbox: Sandbox): Promise<boolean> {
  const sources = [code, suite.setup, ...(suite.files ?? []).map(({ content }) => content)];
  if (sandbox.runtime.backend !== "embedded" || !sources.some((source) => /\bmaxsize\b/.test(source))) return false;
  const narrow = await runProgram(suite, code, sandbox);
  const wide = await runProgram({ ...suite, setup: WIDE_MAXSIZE + suite.setup }, code, sandbox);
  return wide.results.some((result, index) => isPass(result) && !isPass(narrow.results[index] as TestResult));
}

/** Why the buggy program's failure can't be taught from, if it can't. */
export async function unfaithfulFailure(kase: AdmittedCase, sandbox: Sandbox): Promise<Refusal | undefined> {
  const because = (what: string, { check, remedy }: Cause) => ({ check, reason: `the buggy code ${what}. ${remedy}` });
  for (const result of kase.evidence.failure.results) {
    if (failsAsOtherLanguage(kase.buggy_code, result)) return because("is in another language", ONLY_PYTHON);
    const cause = sandboxCause(result, sandbox.runtime);
    if (cause) return because(`may be right, but stops here (${shorten(result.message, 200)})`, cause);
  }
  const isNarrow = await failsByMaxsize(kase, kase.buggy_code, sandbox);
  return isNarrow ? because("may be right, but depends on sys.maxsize", NARROW_SIZES) : undefined;
}

/** A case in the style of an online judge, with the imports that the judge makes unasked. Undefined if it lacks none. */
export function withJudgeImports(kase: Case, solution: string): Case | undefined {
  const programs = [solution, kase.buggy_code].filter((code) => /^class Solution\b/m.test(code));
  const lines = new Set(programs.flatMap((code) => judgeImports(code).split(/(?<=\n)/)));
  const imports = [...lines].filter((line) => !kase.setup.includes(line)).join("");
  if (imports === "") return undefined;
  const origins = [...kase.origins.filter(({ name }) => name !== "setup"), { name: "setup", value: "derived" }];
  return { ...kase, setup: imports + kase.setup, origins };
}

/** The case with what its own programs turn out to need: a judge's imports, or relaxed guards for the correct one. */
export async function withNeeds(kase: Case, steps: number, sandbox: Sandbox): Promise<Case> {
  const evidence = { step_limits: kase.tests.map(() => steps) };
  const messagesOf = async (code: string): Promise<string[]> =>
    (await runProgram({ ...kase, evidence }, code, sandbox)).results.map(({ message }) => message);
  const correct = await messagesOf(kase.correct_code);
  const relaxed = correct.some((message) => GUARDED.test(message)) && { relaxed_guards: true };
  const imported = withJudgeImports(kase, kase.correct_code);
  const isImported = (message: string): boolean => {
    const name = /^NameError: name '(\w+)'/.exec(message)?.[1];
    return name !== undefined && imported?.setup.split(/\W+/).includes(name) === true;
  };
  const needsImports = imported && [...correct, ...(await messagesOf(kase.buggy_code))].some(isImported);
  return { ...(needsImports ? imported : kase), ...relaxed };
}
