import { partition } from "es-toolkit/array";
import type { AdmittedCase } from "../cases/case.ts";
import { perCase } from "../cases/case.ts";
import { describeBug, describeExecution } from "../cases/describe.ts";
import { shortFile } from "../cases/files.ts";
import { shorten } from "../core/text.ts";
import type { Test } from "../sandbox/sandbox.ts";
import type { Workspace } from "../sandbox/workspace.ts";

/** A case as prompts show it. */

const TEST_LENGTH = 1200;
const TESTS_LENGTH = 2400;
const FILES_LENGTH = 6000;
const FILE_HEADING = 50;

export function fenced(code: string, language = "python"): string {
  const longest = Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${code.trimEnd()}\n${fence}`;
}

export function numbered(code: string): string {
  const lines = code.trimEnd().split("\n");
  const width = String(lines.length).length;
  return lines.map((line, index) => `${String(index + 1).padStart(width)} | ${line}`.trimEnd()).join("\n");
}

/** Says which file the program is, and shows as many of the others as fit. Empty for a case of one file. */
function filesText({ files = [], filename, main }: Workspace): string[] {
  if (files.length === 0) return [];
  const name = filename ?? "solution.py";
  let room = FILES_LENGTH;
  const [shown, left] = partition(files.map(shortFile), ({ content }) => {
    const fits = content.length + FILE_HEADING <= room;
    if (fits) room -= content.length + FILE_HEADING;
    return fits;
  });
  return [
    `The program is the file ${name}, and only it is to be changed.${main ? ` It is used by ${main}, which the tests run.` : ""}`,
    ...shown.map(({ name, content }) => `The file ${name}:\n${fenced(content, name.endsWith(".py") ? "python" : "")}`),
    ...(left.length > 0 ? [`Files not shown: ${shorten(left.map((file) => file.name).join(", "), TEST_LENGTH)}.`] : []),
  ];
}

function testText({ kind, input, expected }: Test): string {
  if (kind === "call") return `${input} should return ${expected}`;
  if (kind === "stdio") return `input ${JSON.stringify(input)} should print ${JSON.stringify(expected)}`;
  return input.trim().includes("\n") ? `\n${input.trim()}` : input.trim();
}

/** As many tests as fit, those that show a bug first, listed under their own numbers. */
function testsText(kase: AdmittedCase): string {
  const { tests, setup, evidence } = kase;
  const firstFailure = evidence.failure.results.findIndex(({ verdict }) => verdict !== "pass");
  const telling = new Set([firstFailure, ...evidence.bugs.map(({ test }) => test)]);
  const texts = tests.map((test, index) => `Test ${index + 1}: ${shorten(testText(test), TEST_LENGTH)}`);
  let room = TESTS_LENGTH - [...telling].reduce((sum, index) => sum + (texts[index]?.length ?? 0), 0);
  const shown = texts.filter((text, index) => {
    if (telling.has(index)) return true;
    if (text.length > room) return false;
    room -= text.length;
    return true;
  });
  return [
    ...(setup.trim() === "" ? [] : [`This runs before the program:\n${fenced(setup)}`]),
    ...filesText(kase),
    ...shown,
    ...(shown.length < tests.length ? [`Tests not shown: ${tests.length - shown.length}.`] : []),
  ].join("\n");
}

function bugsText(kase: AdmittedCase): string {
  const measured = kase.evidence.rewrite
    ? [
        "Over half of the program has to change, so no separate bugs are claimed. Work from the failing tests. " +
          "The lesson has one repair step, its last, which is done when every test passes; `bugs` lists stay empty.",
      ]
    : kase.evidence.bugs.map((bug) => describeBug(kase, bug));
  const described = kase.bugs
    .filter((description) => !measured.includes(description))
    .map((description) => `- ${description}`);
  return [
    ...measured,
    ...(described.length > 0 ? ["As the case's source describes the faults:", ...described] : []),
  ].join("\n");
}

/** What the student and a deployed tutor can see. */
export const visibleCase = perCase((kase) => ({
  problem: kase.problem.trim(),
  tests: testsText(kase),
  buggy_code: fenced(kase.buggy_code),
  failure: describeExecution(kase, kase.evidence.failure),
}));

/** That, and what only the writers of the data see. */
export const wholeCase = perCase((kase) => ({
  ...visibleCase(kase),
  correct_code: fenced(kase.correct_code),
  bugs: bugsText(kase),
}));
