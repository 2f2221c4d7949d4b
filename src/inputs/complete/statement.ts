import { statementWriter } from "../../../agents/statement-writer.ts";
import type { Case } from "../../cases/case.ts";
import { describeTest } from "../../cases/describe.ts";
import type { Check } from "../../engine/checks.ts";
import type { Writer } from "../../engine/refine.ts";
import { type Outcome, rejectedAfter, rejectedFor } from "../../engine/task.ts";
import { definedName, flatten, outline } from "../../python/outline.ts";
import { keyOf, readProgram, textOf, tokenize } from "../../python/program.ts";
import type { Sandbox, Test } from "../../sandbox/sandbox.ts";
import type { Workspace } from "../../sandbox/workspace.ts";
import { askAuthor, type CompletionJob, orNone } from "./author.ts";
import { confirmed, examplesIn, readsInput } from "./examples.ts";
import { withOrigins } from "./fields.ts";

type Context = Workspace & Pick<Case, "tests" | "correct_code"> & { sandbox: Sandbox };
type StatementCheck = Check<{ statement: string }, Context>;

const TESTS_SHOWN = 8;
/** In characters. A shorter text is not taken for a statement. */
const LEAST_LENGTH = 20;
/** A shorter line, such as `return total`, is as likely to be plain English. */
const TELLING_TOKENS = 6;

const namesTheTask: StatementCheck = {
  name: "statement_names_task",
  version: 1,
  run({ statement }, { correct_code, tests }) {
    if (statement.trim().length < LEAST_LENGTH) return ["The statement is too short to say what the task is."];
    const names = flatten(outline(correct_code)).map(definedName).filter(Boolean);
    const tested = names.filter((name) => tests.some(({ input }) => input.includes(`${name}(`)));
    const unnamed = tested.filter((name) => !statement.includes(name));
    if (tests.length === 0 && !readsInput(correct_code) && !names.some((name) => statement.includes(name))) {
      unnamed.push(...names.slice(-1));
    }
    return unnamed.map((name) => `The statement never names \`${name}\`, which the student must write.`);
  },
};

const hidesTheSolution: StatementCheck = {
  name: "statement_hides_solution",
  version: 1,
  run({ statement }, { correct_code }) {
    const said = statement.replace(/\s+/g, "");
    return outline(correct_code)
      .flatMap((top) => flatten([top]))
      .filter((line) => !definedName(line) && line.tokens.length >= TELLING_TOKENS)
      .map(({ tokens }) => textOf(correct_code, tokens))
      .filter((line) => said.includes(line.replace(/\s+/g, "")))
      .map((line) => `The statement quotes the solution's line \`${line}\`. Say what is wanted, not how.`);
  },
};

const examplesHold: StatementCheck = {
  name: "statement_examples_hold",
  version: 1,
  async run({ statement }, context) {
    const { correct_code, setup: ownSetup, sandbox } = context;
    const { examples, setup } = await examplesIn(statement, correct_code, ownSetup, sandbox);
    const findings: string[] = [];
    for (const example of examples.filter(([first]) => first?.expected)) {
      if (await confirmed(example, { ...context, setup }, sandbox)) continue;
      findings.push(
        `The example for ${describeTest(example[0] as Test)} is not what the solution gives. Leave it out.`,
      );
    }
    return findings;
  },
};

function testText({ kind, input, expected }: Test): string {
  if (kind === "stdio") return `Input:\n${input.trimEnd()}\nOutput:\n${expected.trimEnd()}`;
  return kind === "call" ? `${input} -> ${expected}` : input;
}

export const statementAuthor: Writer<{ statement: string }, Context> = {
  agent: statementWriter,
  checks: [namesTheTask, hidesTheSolution, examplesHold],
  fill: ({ setup, correct_code, tests }) => ({
    setup: orNone(setup),
    correct_code,
    tests: orNone(tests.slice(0, TESTS_SHOWN).map(testText).join("\n")),
  }),
};

/** The longest docstring that opens the program or one of its functions. */
function docstringOf(code: string): string {
  const { lines } = readProgram(code);
  const openings = [0, ...lines.filter(({ key }) => /^(def|class) /.test(key)).map(({ end }) => end)];
  const texts = openings.map((from) => {
    const gap = code.slice(from, lines.find(({ start }) => start >= from)?.start);
    const text = keyOf(tokenize(gap).slice(0, 1)).replace(/^\w?("""|'''|["'])([\s\S]*)\1$/, "$2");
    const margin = /\n([ \t]*)\S/.exec(text)?.[1] ?? "";
    return text.replaceAll(`\n${margin}`, "\n").trim();
  });
  return texts.sort((a, b) => b.length - a.length)[0] ?? "";
}

export async function withStatement(kase: Case, solution: string, job: CompletionJob): Promise<Outcome<Case>> {
  const context = { ...kase, correct_code: solution, sandbox: job.sandbox };
  const written = solution ? await askAuthor(statementAuthor, context, job) : null;
  if (written?.draft) {
    const problem = written.draft.statement.trim();
    return { status: "accepted", value: withOrigins({ ...kase, problem }, { problem: "generated" }) };
  }
  const problem = [solution, kase.buggy_code].map(docstringOf).find(({ length }) => length >= LEAST_LENGTH);
  if (problem) return { status: "accepted", value: withOrigins({ ...kase, problem }, { problem: "derived" }) };
  if (written) return rejectedAfter(written.rejected);
  const remedy = solution ? "or give --model, and a model writes it" : "or a correct program for --model to describe";
  return rejectedFor(
    "has-statement",
    `it has no problem statement, and no docstring to take for one. Add one, ${remedy}.`,
  );
}
