import { contentHash } from "../../core/hash.ts";
import { judgeImports } from "../../python/judge-imports.ts";
import { type Cells, firstOf, has, hasAll, text, texts, trimmed } from "./cells.ts";
import type { Layout } from "./layout.ts";

const introProg: Layout = {
  kind: "case",
  signature: ["func_code", "assignment_id"],
  columns: {
    ...{ id: ["submission_id"], problem: ["description"], buggy_code: ["func_code"] },
    ...{ correct_code: ["annotation"], tests: ["test"], task: ["assignment_id"] },
  },
  credit: (cells) =>
    hasAll(cells, "submission_id", "description", "test") && { source: "intro_prog", license: "unknown" },
};

const pyMeta: Layout = {
  kind: "case",
  signature: ["questionId", "studentAnswer"],
  columns: {
    ...{ id: ["attemptstepid"], problem: ["question"], buggy_code: ["studentAnswer"] },
    ...{ reference: ["exceptedAnswer", "expectedAnswer"], task: ["questionId"] },
  },
  derive: (cells) => ({
    correct: ["error_category", "all_errortype2"].some((column) => /^no[\s_-]?errors?$/i.test(trimmed(cells, column))),
  }),
  credit: (cells) => hasAll(cells, "exceptedAnswer", "attemptstepid") && { source: "PyMETA", license: "CC-BY-NC-4.0" },
};

const mbpp: Layout = {
  kind: "case",
  signature: ["code", "test_list"],
  columns: { problem: ["text", "prompt"], correct_code: ["code"], tests: ["test_list"] },
  derive(cells) {
    // It builds the tests' values from the program's own classes, so it can't run before the program.
    const before = trimmed(cells, "test_setup_code");
    return {
      ...(has(cells, "task_id") && { id: `mbpp-${trimmed(cells, "task_id")}` }),
      ...(before !== "" && { tests: texts(cells, "test_list").map((test) => `${before}\n${test}`) }),
      setup: [...texts(cells, "test_imports"), ""].join("\n"),
      buggy_code: "",
    };
  },
  credit: (cells) =>
    (hasAll(cells, "task_id", "challenge_test_list") || hasAll(cells, "task_id", "source_file", "test_imports")) && {
      source: "MBPP",
      license: "CC-BY-4.0",
    },
};

/** HumanEval only defines `check`, where HumanEvalFix calls it too. */
function checkedTests(cells: Cells): string {
  const [tests, name] = [text(cells, "test"), trimmed(cells, "entry_point")];
  return /^check\(/m.test(tests) ? tests : `${tests}\ncheck(${name})\n`;
}

const completionOf = (cells: Cells): string => `Complete this function.\n\n${trimmed(cells, "prompt")}`;

const humanEvalFix: Layout = {
  kind: "case",
  signature: ["prompt", "buggy_solution", "canonical_solution", "entry_point"],
  columns: { id: ["task_id"], buggy_code: ["buggy_solution"], correct_code: ["canonical_solution"] },
  derive: (cells) => ({ problem: completionOf(cells), tests: checkedTests(cells) }),
  credit: (cells) =>
    /^Python\/\d+$/.test(trimmed(cells, "task_id")) &&
    has(cells, "bug_type") && { source: "HumanEvalFix", license: "MIT" },
};

const humanEval: Layout = {
  kind: "case",
  signature: ["prompt", "canonical_solution", "entry_point"],
  columns: { id: ["task_id"] },
  derive: (cells) => ({
    problem: completionOf(cells),
    correct_code: (text(cells, "prompt") + text(cells, "canonical_solution")).trimStart(),
    tests: checkedTests(cells),
  }),
  credit: (cells) => /^HumanEval\/\d+$/.test(trimmed(cells, "task_id")) && { source: "HumanEval", license: "MIT" },
};

const debugBench: Layout = {
  kind: "case",
  signature: ["slug", "oracle_code", "buggy_code"],
  columns: { problem: ["description"], task: ["slug"] },
  derive(cells) {
    // The two programs differ in the blank lines around them, which is no bug.
    const code = (column: string): string =>
      text(cells, column)
        .replace(/^\s*\n/, "")
        .trimEnd()
        .concat("\n");
    const [buggy_code, correct_code] = [code("buggy_code"), code("oracle_code")];
    return {
      // One task has several buggy programs.
      id: trimmed(cells, "id") || `${trimmed(cells, "slug")}-${contentHash(buggy_code).slice(0, 8)}`,
      ...{ buggy_code, correct_code, setup: judgeImports(correct_code) + text(cells, "setup") },
      ...(has(cells, "explanations") && { bugs: [trimmed(cells, "explanations")] }),
    };
  },
  credit: (cells) =>
    hasAll(cells, "examples", "constraints", "content", "level") && { source: "DebugBench", license: "Apache-2.0" },
};

/** McMiner says where it took each problem from, and only its own are under its licence. */
const MCMINER_LICENSES = new Map([
  ["Handwritten", "MIT"],
  ["MBPP", "CC-BY-4.0"],
]);

export const ownCase: Layout = {
  kind: "case",
  signature: [],
  columns: {
    problem: ["statement", "problem_statement", "description", "question", "prompt", "problem_text"],
    buggy_code: ["buggy", "student_code", "submission", "wrong_code", "code", "buggy_solution"],
    correct_code: ["fixed_code", "fixed", "oracle_code"],
    reference: ["solution", "reference_solution", "reference_code", "canonical_solution"],
    tests: ["test", "test_cases", "asserts", "unit_tests"],
    bugs: ["bug", "bug_description"],
    task: ["assignment", "assignment_id"],
  },
};

const mcMiner: Layout = {
  ...ownCase,
  signature: ["solutions", "unit_tests"],
  derive: (cells) => ({ reference: firstOf(cells, "solutions") }),
  credit: (cells) =>
    hasAll(cells, "id", "description", "title", "tags", "source") && {
      source: "McMiner",
      license: MCMINER_LICENSES.get(trimmed(cells, "source")) ?? "unknown",
    },
};

export const CASE_LAYOUTS: readonly Layout[] = [introProg, pyMeta, mbpp, humanEvalFix, humanEval, debugBench, mcMiner];
