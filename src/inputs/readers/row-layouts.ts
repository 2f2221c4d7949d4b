import type { Fields } from "../../core/row.ts";
import { FIELDS, type Field, type ImportSettings } from "../settings.ts";
import { type Cells, cell, cellsOf, columnKey, has, text, texts, trimmed } from "./cells.ts";
import { exactQuestions } from "./problem-rows.ts";

/** Beside the fields that users can map: the source's own name for the task, and what only our own files hold. */
type Column = Field | "task" | "origins" | "evidence" | "questions" | "answers" | "idx";

/** How a source's rows become ours. Only the columns named here are read, so personal ones are never carried. */
interface Layout {
  kind: "case" | "problem";
  /** A row is in this layout when it has all of these columns. */
  signature: string[];
  /** Other names for our columns, in order of preference. */
  columns: Partial<Record<Column, string[]>>;
  /** Fields that are fixed for the source, or put together from several of its columns. */
  derive?(cells: Cells): Partial<Record<Column, unknown>>;
  /** For a record that holds several items. */
  expand?(cells: Cells): Cells[];
}

const credit = (source: string, license: string) => (): Partial<Record<Column, string>> => ({ source, license });

const introProg: Layout = {
  kind: "case",
  signature: ["func_code", "assignment_id"],
  columns: {
    ...{ id: ["submission_id"], problem: ["description"], buggy_code: ["func_code"] },
    ...{ correct_code: ["annotation"], tests: ["test"], task: ["assignment_id"] },
  },
  derive: credit("intro_prog", "unknown"),
};

const pyMeta: Layout = {
  kind: "case",
  signature: ["questionId", "studentAnswer"],
  columns: {
    ...{ id: ["attemptstepid"], problem: ["question"], buggy_code: ["studentAnswer"] },
    ...{ reference: ["exceptedAnswer", "expectedAnswer"], task: ["questionId"] },
  },
  derive: (cells) => ({
    source: "PyMETA",
    license: "CC-BY-NC-4.0",
    correct: ["error_category", "all_errortype2"].some((column) => /^no[\s_-]?errors?$/i.test(trimmed(cells, column))),
  }),
};

const mbpp: Layout = {
  kind: "case",
  signature: ["code", "test_list"],
  columns: { problem: ["text", "prompt"], correct_code: ["code"], tests: ["test_list"] },
  derive: (cells) => ({
    id: has(cells, "task_id") ? `mbpp-${trimmed(cells, "task_id")}` : "",
    setup: [...texts(cells, "test_imports"), text(cells, "test_setup_code")].join("\n"),
    buggy_code: "",
    source: "MBPP",
    license: "CC-BY-4.0",
  }),
};

const humanEval: Layout = {
  kind: "case",
  signature: ["prompt", "canonical_solution", "entry_point"],
  columns: { id: ["task_id"] },
  derive: (cells) => ({
    problem: `Complete this function.\n\n${trimmed(cells, "prompt")}`,
    correct_code: (text(cells, "prompt") + text(cells, "canonical_solution")).trimStart(),
    tests: `${text(cells, "test")}\ncheck(${trimmed(cells, "entry_point")})\n`,
    source: "HumanEval",
    license: "MIT",
  }),
};

const exactLogic: Layout = {
  kind: "problem",
  signature: ["premises-NL", "questions"],
  columns: { premises: ["premises-NL"] },
  derive: credit("EXACT 2026", "unknown"),
  expand: exactQuestions,
};

const exactPhysics: Layout = {
  kind: "problem",
  signature: ["id", "question", "cot", "unit"],
  columns: { explanation: ["cot"] },
  derive: credit("EXACT 2026", "unknown"),
};

const folio: Layout = {
  kind: "problem",
  signature: ["premises", "conclusion"],
  columns: { id: ["example_id"], question: ["conclusion"], question_fol: ["conclusion-FOL"], answer: ["label"] },
  derive: credit("FOLIO", "CC-BY-SA-4.0"),
};

const sciBench: Layout = {
  kind: "problem",
  signature: ["problem_text"],
  columns: { question: ["problem_text"], answer: ["answer_number"], explanation: ["solution"] },
  derive: (cells) => ({
    // Each textbook numbers its problems from the start.
    id: has(cells, "problemid") ? [trimmed(cells, "source") || "scibench", trimmed(cells, "problemid")].join("-") : "",
    source: "SciBench",
    license: "MIT",
  }),
};

const ownCase: Layout = {
  kind: "case",
  signature: [],
  columns: {
    problem: ["statement", "problem_statement", "description", "question", "prompt"],
    buggy_code: ["buggy", "student_code", "submission", "wrong_code", "code"],
    correct_code: ["fixed_code", "fixed"],
    reference: ["solution", "reference_solution", "reference_code"],
    tests: ["test", "test_cases", "asserts"],
    bugs: ["bug", "bug_description"],
    task: ["assignment", "assignment_id"],
    license: ["licence"],
  },
};

const ownProblem: Layout = { kind: "problem", signature: [], columns: { license: ["licence"], unit: ["units"] } };

const PUBLIC_LAYOUTS = [introProg, pyMeta, mbpp, humanEval, exactLogic, exactPhysics, folio, sciBench];
const COLUMNS: readonly Column[] = [...FIELDS, "origins", "evidence", "questions", "answers", "idx"];
const KNOWN = new Set(
  [...PUBLIC_LAYOUTS, ownCase, ownProblem]
    .flatMap(({ signature, columns }) => [...signature, ...Object.values(columns).flat(), ...FIELDS])
    .map(columnKey),
);

type ColumnMap = ImportSettings["columns"];

export function isKnownColumn(name: string, map: ColumnMap): boolean {
  return KNOWN.has(columnKey(name)) || Object.values(map).some((column) => columnKey(column) === columnKey(name));
}

function renamed(cells: Cells, layout: Layout, map: ColumnMap): Cells {
  const mapped = Object.entries(map).filter(([, column]) => has(cells, column));
  const isFree = (name: string): boolean => !mapped.some(([, column]) => columnKey(column) === columnKey(name));
  const fields: Fields = {};
  for (const column of [...COLUMNS, "task" as const]) {
    const names = [...(column === "task" ? [] : [column]), ...(layout.columns[column] ?? [])];
    const name = names.find((candidate) => has(cells, candidate) && isFree(candidate));
    if (name !== undefined) fields[column] = cell(cells, name);
  }
  const chosen = Object.fromEntries(mapped.map(([field, column]) => [field, cell(cells, column)]));
  // A row that states its own licence only shares a public set's layout.
  const own = trimmed(cells, "license") === "" ? {} : { source: fields.source, license: fields.license };
  return cellsOf({ ...fields, ...layout.derive?.(cells), ...own, ...chosen });
}

/** A record's items with our names for their columns, or null if it is neither a case nor a problem. */
export function recognize(fields: Fields, map: ColumnMap): { kind: Layout["kind"]; items: Cells[] } | null {
  const cells = cellsOf(fields);
  const layout = PUBLIC_LAYOUTS.find(({ signature }) => signature.every((column) => has(cells, column)));
  if (layout) {
    const item = renamed(cells, layout, map);
    return { kind: layout.kind, items: layout.expand?.(item) ?? [item] };
  }
  const [asCase, asProblem] = [renamed(cells, ownCase, map), renamed(cells, ownProblem, map)];
  const isProblem = has(asProblem, "question") || has(asProblem, "question_fol");
  // A problem may have a worked "solution" too, but it has no tests.
  const programs = ["buggy_code", "correct_code", isProblem ? "tests" : "reference"];
  if (programs.some((column) => has(asCase, column))) return { kind: "case", items: [asCase] };
  return isProblem ? { kind: "problem", items: [asProblem] } : null;
}
