import { isFields } from "../../core/json-rows.ts";
import { Named } from "../../core/records.ts";
import type { Fields } from "../../core/row.ts";
import { asserted, onlyDefinesTests, unfenced } from "../../python/pasted-code.ts";
import { isInFile } from "../../sandbox/frameworks.ts";
import { Test } from "../../sandbox/sandbox.ts";
import { Workspace } from "../../sandbox/workspace.ts";
import { testFilesOf } from "../test-files.ts";
import {
  asList,
  asText,
  type Cells,
  cell,
  cellsOf,
  has,
  pythonLiteral,
  splitOf,
  text,
  texts,
  trimmed,
} from "./cells.ts";
import { draftOf, type FoundCase, InputFault } from "./found.ts";

/** A column of this name may also hold the language that the statement is written in. */
const OTHER_LANGUAGE =
  /^(java|c|c\+\+|cpp|c#|csharp|javascript|js|typescript|go|rust|ruby|kotlin|php|r|matlab|haskell) ?\d*$/i;
const TEST_FORMS = 'Write Python statements, {"call": ..., "expected": ...} or {"stdin": ..., "stdout": ...}.';

export function testOf(value: unknown, index: number): Test {
  const name = `test ${index + 1}`;
  if (typeof value === "string")
    return { kind: "statements", input: asserted(unfenced(asText(value, name))), expected: "" };
  const parts = isFields(value) ? cellsOf(value) : new Map();
  const part = (key: string): string => asText(cell(parts, key), `${name}: ${key}`);
  const literal = (): string =>
    typeof cell(parts, "expected") === "string" ? part("expected") : pythonLiteral(cell(parts, "expected"));
  const kind = Test.shape.kind.safeParse(cell(parts, "kind")).data;
  if (kind && has(parts, "input")) {
    const named = part("name") && isInFile({ kind }) ? { name: part("name") } : {};
    return { kind, input: part("input"), expected: kind === "call" ? literal() : part("expected"), ...named };
  }
  if (has(parts, "call") && has(parts, "expected")) return { kind: "call", input: part("call"), expected: literal() };
  if (has(parts, "stdout")) return { kind: "stdio", input: part("stdin"), expected: part("stdout") };
  if (has(parts, "input") && has(parts, "output"))
    return { kind: "stdio", input: part("input"), expected: part("output") };
  throw new InputFault(`${name} is in no form that we read. ${TEST_FORMS}`);
}

/** A case that we wrote keeps the tests that were set aside in its evidence. They are tried again with the rest. */
function testsSetAside(cells: Cells): unknown[] {
  const evidence = cell(cells, "evidence");
  const entries = isFields(evidence) ? (asList(evidence.set_aside) ?? []) : [];
  return entries.filter(isFields).map(({ test }) => test);
}

function originsOf(cells: Cells): Named[] {
  return (asList(cell(cells, "origins")) ?? []).flatMap((origin) => Named.safeParse(origin).data ?? []);
}

/** Whether the row's program is said to pass, so that it is no case but may help to repair the others. */
export function isMarkedCorrect(cells: Cells): boolean {
  return /^(true|yes|y|1|1\.0|correct|pass|passed)$/i.test(trimmed(cells, "correct"));
}

export function refuseOtherLanguage(row: Cells): void {
  const language = ["language", "lang", "programming_language"].map((column) => cell(row, column)).find(Boolean);
  if (typeof language === "string" && OTHER_LANGUAGE.test(language.trim()))
    throw new InputFault(`the program is in ${language.trim()}, and only Python is supported.`);
}

/** The files that a row gives its program. Without `files` or `evidence`, a "filename" is only where it came from. */
export function workspaceIn(fields: Fields): Omit<Workspace, "setup"> {
  const files = asList(fields.files);
  if (!files?.every(isFields) && !isFields(fields.evidence)) return {};
  const given = { ...fields, files };
  const entries = Object.entries(given).filter(([key, value]) => key !== "setup" && key in Workspace.shape && value);
  const { data, error } = Workspace.omit({ setup: true }).safeParse(Object.fromEntries(entries));
  if (data) return data;
  throw new InputFault(
    `"${error.issues[0]?.path.join(".")}" can't be read. Write files as [{"name": "data/marks.csv", "content": "..."}].`,
  );
}

/** A row whose columns have our names. */
export function caseFromRow(cells: Cells, place: string): FoundCase {
  const code = (column: string): string => unfenced(text(cells, column));
  const listed = asList(cell(cells, "tests"));
  if (!listed && /^\[\s*\{\s*['"]/.test(trimmed(cells, "tests"))) {
    throw new InputFault(
      '"tests" is a list that can\'t be read. Write it as JSON, with a value such as a tuple in quotes.',
    );
  }
  const script = listed ? "" : asserted(code("tests"));
  const tests = [...(listed ?? []), ...testsSetAside(cells)].map(testOf);
  const isFile = ({ kind, input }: Test): boolean => kind === "statements" && onlyDefinesTests(input);
  const files = [
    ...(script === "" ? [] : [{ name: "tests", code: script }]),
    ...tests.flatMap((test, index) => (isFile(test) ? [{ name: `test ${index + 1}`, code: test.input }] : [])),
  ];
  const draft = draftOf({
    place,
    id: trimmed(cells, "id"),
    problem: trimmed(cells, "problem"),
    buggy_code: code("buggy_code"),
    correct_code: code("correct_code"),
    reference: code("reference"),
    setup: code("setup"),
    tests: tests.filter((test) => !isFile(test) && (test.input + test.expected).trim()),
    bugs: texts(cells, "bugs").filter((bug) => bug !== ""),
    source: trimmed(cells, "source"),
    license: trimmed(cells, "license"),
    group: trimmed(cells, "group"),
    origins: originsOf(cells),
  });
  if (draft.buggy_code === "" && draft.correct_code === "" && (draft.reference === "" || has(cells, "buggy_code"))) {
    throw new InputFault('the row has no program. Put the buggy one in "buggy_code".');
  }
  return {
    kind: "case",
    draft: draft.buggy_code === "" ? { ...draft, correct_code: draft.correct_code || draft.reference } : draft,
    task: trimmed(cells, "task"),
    split: splitOf(cells),
    ...(files.length === 0 ? {} : { testFiles: testFilesOf(files) }),
  };
}
