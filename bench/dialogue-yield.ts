// npx tsx bench/dialogue-yield.ts INPUT OUT_DIR [--limit N] [--python PYTHON]
// Generates with the offline cast, and reports the yield. With --python, each dialogue's final program is also run
// against its tests by that interpreter, outside any sandbox: give it only for programs that you trust. It needs pytest.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { AdmittedCase } from "../src/cases/case.ts";
import { generate } from "../src/index.ts";
import type { Test } from "../src/sandbox/sandbox.ts";

/** Shares nothing with our runner. Exits with 0 only if every test passes. */
const PLAIN_RUNNER = `
import contextlib, io, json, sys
job = json.load(sys.stdin)
for test in job["tests"]:
    is_stdio = test["kind"] == "stdio"
    space = {"__name__": "__main__" if is_stdio else "solution"}
    sys.stdin = io.StringIO(test["input"] if is_stdio else "")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(job["setup"], space)
        exec(job["code"], space)
        if test["kind"] == "statements":
            if "pytest.approx" in test["input"]:
                exec("import pytest", space)
            exec(test["input"], space)
        elif test["kind"] == "call":
            assert eval(test["input"], space) == eval(test["expected"]), test
    assert not is_stdio or printed.getvalue().split() == test["expected"].split(), test
`;

interface Dialogue {
  id: string;
  case_id: string;
  turns: { code: string | null }[];
}

function rowsOf<Row>(path: string): Row[] {
  return readFileSync(path, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

function passes(python: string, job: { setup: string; code: string; tests: Test[] }): boolean {
  const { status, error } = spawnSync(python, ["-I", "-c", PLAIN_RUNNER], {
    input: JSON.stringify(job),
    timeout: 60_000,
  });
  if (error && status === null && !error.message.includes("ETIMEDOUT")) throw error;
  return status === 0;
}

function failingUnder(python: string, cases: AdmittedCase[], dialogues: Dialogue[]): string[] {
  return cases.flatMap(({ id, setup, tests, buggy_code }) => {
    const own = dialogues.filter(({ case_id }) => case_id === id);
    const last = ({ turns }: Dialogue): string => turns.findLast(({ code }) => code !== null)?.code ?? buggy_code;
    const failing = [...new Set(own.map(last))].filter((code) => !passes(python, { setup, code, tests }));
    return own.filter((dialogue) => failing.includes(last(dialogue))).map((dialogue) => dialogue.id);
  });
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { limit: { type: "string" }, python: { type: "string" } },
});
const [input, out] = positionals;
if (!input || !out)
  throw new Error("Usage: npx tsx bench/dialogue-yield.ts INPUT OUT_DIR [--limit N] [--python PYTHON]");

const report = await generate({ inputs: [input], out, ...(values.limit ? { limit: Number(values.limit) } : {}) });
const cases = rowsOf<AdmittedCase>(join(out, "cases.jsonl"));
const dialogues = rowsOf<Dialogue>(join(out, "dialogues.jsonl"));
console.log({
  admitted: report.inputs.cases,
  left_out: report.inputs.rejected,
  rewrites: cases.filter(({ evidence }) => evidence.rewrite).length,
  accepted: report.dialogues.accepted,
  rejected: report.dialogues.rejected,
  reasons: report.reasons.map(({ check, count }) => `${check}: ${count}`),
  ...(values.python ? { failing_final_programs: failingUnder(values.python, cases, dialogues) } : {}),
});
