import { type Token, tokenize } from "../python/program.ts";
import { spliced } from "../python/splice.ts";
import { callOf } from "../python/test-calls.ts";
import type { Sandbox, Test } from "../sandbox/sandbox.ts";
import type { AdmittedCase } from "./case.ts";
import { isPass, runProgram, type TestSuite, workspaceOf } from "./execution.ts";

const MAX_NEARBY = 24;
const LITERALS_PER_TEST = 3;

function neighboursOf({ kind, text }: Token, bare: boolean): string[] {
  if (kind === "number" && /^\d+$/.test(text)) {
    const value = BigInt(text);
    return [value + 1n, value + 2n, value * 2n].map(String);
  }
  if (kind !== "string" && !(bare && kind === "name")) return [];
  // A longer text with the same characters.
  return [text.replace(/([\p{L}\p{N}])(['"]*)$/u, "$1$1$2")];
}

/** The test with one of its input's last few literals changed a little. */
function variationsOf(test: Test): Test[] {
  const kind = test.kind === "stdio" ? "stdio" : "call";
  const input = kind === "stdio" ? test.input : (callOf(test)?.call ?? "");
  return tokenize(input)
    .map((token) =>
      neighboursOf(token, kind === "stdio").map((insert) => ({ ...token, kind: "tokens" as const, insert })),
    )
    .filter((splices) => splices.length > 0)
    .slice(-LITERALS_PER_TEST)
    .flat()
    .map((splice) => ({ kind, input: spliced(input, [splice]), expected: kind === "call" ? "None" : "" }));
}

function examOf(kase: AdmittedCase, tests: Test[]): TestSuite {
  const limit = Math.max(...kase.evidence.step_limits);
  return { ...workspaceOf(kase), tests, evidence: { step_limits: tests.map(() => limit) } };
}

/** Tests near the case's own, with the correct program's answers, on which the buggy program and `code` both fail. */
export async function nearbyFailures(kase: AdmittedCase, code: string, sandbox: Sandbox): Promise<Test[]> {
  const showing = kase.tests.filter((_, index) => kase.evidence.failure.results[index]?.verdict !== "pass");
  const ranked = showing.flatMap((test) => variationsOf(test).map((variation, rank) => ({ variation, rank })));
  const inputs = new Map(ranked.sort((a, b) => a.rank - b.rank).map(({ variation }) => [variation.input, variation]));
  const asked = [...inputs.values()].slice(0, MAX_NEARBY);
  const select = async (tests: Test[], program: string, passing: boolean): Promise<Test[]> => {
    if (tests.length === 0) return [];
    const { results } = await runProgram(examOf(kase, tests), program, sandbox);
    return tests.filter((_, index) => results[index] && isPass(results[index]) === passing);
  };
  if (asked.length === 0) return [];
  const { results } = await runProgram(examOf(kase, asked), kase.correct_code, sandbox);
  const answered = asked.flatMap((test, index) =>
    results[index]?.verdict === "wrong" ? [{ ...test, expected: results[index].actual }] : [],
  );
  // A shortened answer, or one that is no literal, makes a test that even the correct program fails.
  const sound = await select(answered, kase.correct_code, true);
  return select(await select(sound, kase.buggy_code, false), code, false);
}
