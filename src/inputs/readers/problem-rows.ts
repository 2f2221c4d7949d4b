import { contentHash } from "../../core/hash.ts";
import { canonicalProblem } from "../../reasoning/problem.ts";
import { asList, type Cells, cell, splitOf, text, texts, trimmed } from "./cells.ts";
import { type FoundProblem, InputFault } from "./found.ts";

function goldPremises(cells: Cells, premises: number): number[] {
  const given = asList(cell(cells, "gold_premises")) ?? text(cells, "gold_premises").match(/[^\s,;]+/g) ?? [];
  const numbers = given.map((number) => Number(String(number)));
  if (numbers.every((number) => Number.isInteger(number) && number >= 1 && number <= premises)) return numbers;
  throw new InputFault(`"gold_premises" must be numbers from 1 to ${premises}, the number of premises.`);
}

/** A row whose columns have our names. */
export function problemOf(cells: Cells, place: string): FoundProblem {
  const [premises, premises_fol] = [texts(cells, "premises"), texts(cells, "premises_fol")];
  const problem = canonicalProblem({
    id: trimmed(cells, "id"),
    premises,
    premises_fol,
    question: trimmed(cells, "question") || trimmed(cells, "question_fol"),
    question_fol: trimmed(cells, "question_fol"),
    options: texts(cells, "options"),
    options_fol: texts(cells, "options_fol"),
    answer: trimmed(cells, "answer"),
    unit: trimmed(cells, "unit"),
    gold_premises: goldPremises(cells, Math.max(premises.length, premises_fol.length)),
    explanation: Array.isArray(cell(cells, "explanation"))
      ? texts(cells, "explanation").join("\n")
      : trimmed(cells, "explanation"),
    source: trimmed(cells, "source"),
    license: trimmed(cells, "license"),
    group: trimmed(cells, "group"),
  });
  if (problem.question === "") throw new InputFault('the row has no question. Put it in "question".');
  return { kind: "problem", problem, place, split: splitOf(cells) };
}

/** A record of EXACT's logic file holds several questions on one set of premises. Each becomes a row. */
export function exactQuestions(cells: Cells): Cells[] {
  const [questions, answers] = [texts(cells, "questions"), texts(cells, "answers")];
  if (questions.length === 0) throw new InputFault('the record has no question. Put them in "questions".');
  if (answers.length > 0 && answers.length !== questions.length) {
    throw new InputFault(`there are ${questions.length} questions and ${answers.length} answers. Give one for each.`);
  }
  const record = trimmed(cells, "id") || `exact-${contentHash([texts(cells, "premises"), questions]).slice(0, 8)}`;
  const nth = (column: string, index: number): unknown => asList(cell(cells, column))?.[index];
  return questions.map(
    (question, index) =>
      new Map([
        ...cells,
        ["id", `${record}-${index + 1}`],
        ["question", question],
        ["answer", answers[index]],
        ["explanation", nth("explanation", index)],
        ["goldpremises", nth("idx", index)],
      ]),
  );
}
