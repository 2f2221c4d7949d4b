import { type Cells, cell, has, hasAll, texts, trimmed } from "./cells.ts";
import type { Credit, Layout } from "./layout.ts";
import { exactQuestions } from "./problem-rows.ts";

const EXACT: Credit = { source: "EXACT 2026", license: "unknown" };
const FOLIO: Credit = { source: "FOLIO", license: "CC-BY-SA-4.0" };

export const ownProblem: Layout = {
  kind: "problem",
  signature: [],
  columns: { question: ["problem_text"], options: ["choices"], unit: ["units"] },
};

const exactLogic: Layout = {
  kind: "problem",
  signature: ["premises-NL", "questions"],
  columns: { premises: ["premises-NL"] },
  derive: (cells) =>
    has(cells, "choices") && texts(cells, "questions").length === 1 ? { options: cell(cells, "choices") } : {},
  credit: (cells) => hasAll(cells, "premises-FOL", "answers", "idx") && EXACT,
  expand: exactQuestions,
};

const exactPhysics: Layout = {
  kind: "problem",
  signature: ["id", "question", "cot", "unit"],
  columns: { explanation: ["cot"] },
  credit: (cells) => /^[A-Z]{2,4}\d{3}$/.test(trimmed(cells, "id")) && EXACT,
};

const folio: Layout = {
  kind: "problem",
  signature: ["premises", "conclusion"],
  columns: { id: ["example_id"], question: ["conclusion"], question_fol: ["conclusion-FOL"], answer: ["label"] },
  derive: (cells) => ({ question: `${trimmed(cells, "question")}\n${trimmed(cells, "conclusion")}` }),
  credit: (cells) =>
    hasAll(cells, "premises-FOL", "label") &&
    // Its validation rows have no id and no source. Its training rows say which way they were collected.
    (has(cells, "source")
      ? /^(wiki|hyb)$/.test(trimmed(cells, "source"))
      : has(cells, "story_id") || (has(cells, "conclusion-FOL") && !has(cells, "id"))) &&
    FOLIO,
};

const sciBench: Layout = {
  kind: "problem",
  signature: ["problem_text", "answer_number"],
  columns: { question: ["problem_text"], answer: ["answer_number"], explanation: ["solution"] },
  // Each textbook numbers its problems from the start.
  derive: (cells) =>
    has(cells, "problemid") ? { id: `${trimmed(cells, "source") || "scibench"}-${trimmed(cells, "problemid")}` } : {},
  credit: (cells) => hasAll(cells, "problemid", "answer_latex", "source") && { source: "SciBench", license: "MIT" },
};

/** Logic-LLM's copies of other sets start each id with the set's name. */
const LOGIC_LLM_SETS: [RegExp, Credit][] = [
  [/^FOLIO_(train|dev)_\d/, FOLIO],
  [/^ProofWriter_/, { source: "ProofWriter", license: "unknown" }],
  [/^ProntoQA_\d/, { source: "ProntoQA", license: "unknown" }],
  [/^logical_deduction_\d/, { source: "LogicalDeduction", license: "unknown" }],
  [/^ar_lsat_/, { source: "AR-LSAT", license: "unknown" }],
];

/** These are generated from a few words, so that unrelated problems often share a premise or a question. */
export const GENERATED_SETS: ReadonlySet<string> = new Set(["ProofWriter", "ProntoQA", "LogicalDeduction"]);

function logicLlmSet(cells: Cells): Credit | false {
  return LOGIC_LLM_SETS.find(([id]) => id.test(trimmed(cells, "id")))?.[1] ?? false;
}

const logicLlm: Layout = {
  ...ownProblem,
  signature: ["id", "context", "question", "options", "answer"],
  credit: logicLlmSet,
};

export const PROBLEM_LAYOUTS: readonly Layout[] = [exactLogic, exactPhysics, folio, sciBench, logicLlm];
