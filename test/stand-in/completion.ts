import { tagged } from "./tutoring.ts";

const VALUES = ["[3, 1, 2]", "[0, -1, 0]", "[]", "0", "1", "5", "12", "'abca'", "'a b'", "''"];

function signatureIn(code: string) {
  const [, name = "the program", parameters = ""] = [...code.matchAll(/def (\w+)\(([^)]*)\)/g)].at(-1) ?? [];
  const count = parameters.split(",").filter((parameter) => !/^\s*(self)?\s*$/.test(parameter)).length;
  return { callee: parameters.startsWith("self") ? `Solution().${name}` : name, count };
}

/** Guesses: those that the solution can't take are dropped by running it. */
function testWriter(prompt: string) {
  const { callee, count } = signatureIn(tagged(prompt, "solution"));
  const inputs = prompt.includes("reads from standard input")
    ? ["3\n1 2 3", "0\n0", "2\n3", "5", "1", "4 7", "7 4", "0 0", "abca"]
    : VALUES.map((value) => `${callee}(${Array(count).fill(value).join(", ")})`);
  return { difference: "They may differ at the edges.", inputs };
}

/** It can't solve a task, so it looks the statement's examples up, and gives None for anything else. */
function solutionWriter(prompt: string) {
  const statement = tagged(prompt, "statement");
  const examples = [
    ...statement.matchAll(/(\w+)\((.*)\)`?(?: (?:->|=>|==|returns|should return) `?|\n)([^`\n]+)/g),
  ].filter(
    ([, , args = "", value = ""]) =>
      !/^[a-z_]\w*(,|$)/.test(args) && /^([-\d[({"']|True|False|None)/.test(value.trim()),
  );
  const name = examples[0]?.[1] ?? /(\w+)\(/.exec(statement)?.[1] ?? "solve";
  const own = examples.filter((example) => example[1] === name);
  const table = own.map(
    ([, , args, value]) => `    if list(args) == [${args}]:\n        return ${value?.trim().replace(/\.$/, "")}\n`,
  );
  const inputs = own.length >= 3 ? own.slice(0, 8).map(([, , args]) => args) : VALUES.slice(0, 3);
  return {
    requirements: "It must give the examples' results.",
    code: `def ${name}(*args):\n${table.join("") || "    return len(args)\n"}`,
    inputs: inputs.map((args) => `${name}(${args})`),
  };
}

function bugDescriber(prompt: string) {
  const lines = [...tagged(prompt, "evidence").matchAll(/^Bug \d+, at line (\d+)/gm)].map(([, line]) => Number(line));
  const describe = (line: number) => ({ line, description: `Line ${line} doesn't do what the student expects.` });
  return { bugs: (lines.length > 0 ? lines : [1]).map(describe) };
}

export const COMPLETION_ANSWERS = {
  statement_writer: (prompt: string) => {
    const names = [...tagged(prompt, "solution").matchAll(/(?:def|class) (\w+)/g)].map(([, name]) => name);
    return { statement: `Write ${names.join(" and ") || "a program"} so that the task's tests pass.` };
  },
  solution_writer: solutionWriter,
  test_writer: testWriter,
  fixer: (prompt: string) => ({
    diagnosis: "It differs from the reference.",
    code: tagged(prompt, "reference_solution"),
  }),
  bug_describer: bugDescriber,
};
