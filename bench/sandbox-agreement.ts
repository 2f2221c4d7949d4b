// Whether the two back ends agree with each other, and with plain CPython, on real students' programs and on idioms:
//   npx tsx bench/sandbox-agreement.ts REFACTORY/data [--every N] [--python python3]
// With --python the programs also run on this machine, in no sandbox.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { readTextFile } from "../src/core/encoding.ts";
import { silentLog } from "../src/core/log.ts";
import { openSandbox } from "../src/sandbox/open.ts";
import type { Submission, Test, TestResult } from "../src/sandbox/sandbox.ts";
import { SandboxSettings } from "../src/sandbox/settings.ts";
import { IDIOMS } from "../test/sandbox/idioms.ts";

type Program = Submission & { name: string };

const PLAIN_SECONDS = 3;
const PLAIN_CALLS = `import json, sys
job = json.load(sys.stdin)
for test in job["tests"]:
    space = {"__name__": "solution"}
    exec(job["setup"], space)
    exec(job["code"], space)
    assert eval(test["input"].strip(), space) == eval(test["expected"].strip())`;

const read = (...path: string[]): string => readTextFile(join(...path));

function programsOf(question: string): Program[] {
  const inputs = readdirSync(join(question, "ans")).filter((name) => name.startsWith("input_"));
  const tests = inputs.map(
    (name): Test => ({
      kind: "call",
      input: read(question, "ans", name),
      expected: read(question, "ans", name.replace("input", "output")),
    }),
  );
  const setup = existsSync(join(question, "code", "global.py")) ? read(question, "code", "global.py") : "";
  const stepLimits = tests.map(() => 100_000);
  return ["wrong", "correct"].flatMap((kind) =>
    readdirSync(join(question, "code", kind)).map((name) => {
      return { name, code: read(question, "code", kind, name), setup, tests, stepLimits };
    }),
  );
}

async function runAll(backend: "docker" | "embedded", programs: Submission[]): Promise<TestResult[][]> {
  const sandbox = await openSandbox(SandboxSettings.parse({ backend }), { log: silentLog });
  console.log(sandbox.runtime);
  return Promise.all(programs.map((program) => sandbox.run(program))).finally(() => sandbox.close());
}

function passesPlainly(python: string, program: Program): boolean {
  const [test] = program.tests as [Test];
  const isScript = test.kind === "stdio";
  const { status, stdout } = spawnSync(python, ["-I", "-c", isScript ? program.code : PLAIN_CALLS], {
    input: isScript ? test.input : JSON.stringify(program),
    ...{ cwd: tmpdir(), encoding: "utf8", timeout: PLAIN_SECONDS * 1000 },
  });
  return status === 0 && (!isScript || stdout.trim() === test.expected.trim());
}

const options = { every: { type: "string", default: "1" }, python: { type: "string" } } as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [data] = positionals;
if (!data) throw new Error("Give the path of Refactory's unzipped data folder.");
const questions = readdirSync(data).filter((name) => name.startsWith("question_"));
const real = questions.flatMap((question) => programsOf(join(data, question)));
const idioms = Object.entries(IDIOMS).map(([name, code]): Program => {
  return { name, code, setup: "", tests: [{ kind: "stdio", input: "20 22\n", expected: "42" }], stepLimits: [100_000] };
});
const programs = [...real.filter((_, index) => index % Number(values.every) === 0), ...idioms];

function report(what: string, differs: (index: number) => boolean | undefined): void {
  const differing = programs.filter((_, index) => differs(index));
  const examples = differing.slice(0, 3).map(({ name }) => name);
  console.log(`${what}: the same in ${programs.length - differing.length} of ${programs.length} programs`, examples);
}

const [docker, embedded] = [await runAll("docker", programs), await runAll("embedded", programs)];
for (const field of ["verdict", "steps", "line", "actual", "message"] as const) {
  report(field, (index) => docker[index]?.some((result, test) => result[field] !== embedded[index]?.[test]?.[field]));
}
const { python } = values;
if (python) {
  const plain = programs.map((program) => passesPlainly(python, program));
  for (const [name, results] of Object.entries({ docker, embedded })) {
    const passes = (index: number) => results[index]?.every(({ verdict }) => verdict === "pass");
    report(`passing, in ${name} and in plain CPython`, (index) => passes(index) !== plain[index]);
  }
}
