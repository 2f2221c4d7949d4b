// Whether the two back ends agree on real students' programs:  npx tsx bench/sandbox-agreement.ts REFACTORY/data
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { readTextFile } from "../src/core/encoding.ts";
import { silentLog } from "../src/core/log.ts";
import { openSandbox } from "../src/sandbox/open.ts";
import type { Submission, Test, TestResult } from "../src/sandbox/sandbox.ts";
import { SandboxSettings } from "../src/sandbox/settings.ts";

const read = (...path: string[]): string => readTextFile(join(...path));

function programsOf(question: string): (Submission & { name: string })[] {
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
  return readdirSync(join(question, "code", "wrong")).map((name) => {
    return { name, code: read(question, "code", "wrong", name), setup, tests, stepLimits };
  });
}

async function runAll(backend: "docker" | "embedded", programs: Submission[]): Promise<TestResult[][]> {
  const sandbox = await openSandbox(SandboxSettings.parse({ backend }), { log: silentLog });
  console.log(sandbox.runtime);
  return Promise.all(programs.map((program) => sandbox.run(program))).finally(() => sandbox.close());
}

const data = process.argv[2];
if (!data) throw new Error("Give the path of Refactory's unzipped data folder.");
const questions = readdirSync(data).filter((name) => name.startsWith("question_"));
const programs = questions.flatMap((question) => programsOf(join(data, question)));
const [docker, embedded] = [await runAll("docker", programs), await runAll("embedded", programs)];
for (const field of ["verdict", "steps", "line", "actual", "message"] as const) {
  const differing = programs.filter((_, program) =>
    docker[program]?.some((result, test) => result[field] !== embedded[program]?.[test]?.[field]),
  );
  const examples = differing.slice(0, 3).map(({ name }) => name);
  console.log(`${field}: the same in ${programs.length - differing.length} of ${programs.length} programs`, examples);
}
