import { isFields } from "../../core/json-rows.ts";
import { canonicalProblem, logicLabel, optionLetter } from "../../reasoning/problem.ts";
import { asList, asText, type Cells, cell, cellsOf, has, isFilled, text, texts, trimmed } from "./cells.ts";
import { InputFault } from "./found.ts";
import type { Columns } from "./layout.ts";

const CONTEXTS = [
  "context",
  "passage",
  "background",
  "scenario",
  "story",
  "theory",
  "premise",
  "facts",
  "rules",
  "given",
];
const PICTURES = ["image", "figure", "diagram"];
const NO_PICTURE = /^(false|no|none|n\/?a|0|-)$/i;
const OPTION_PREFIXES = ["", "option", "choice", "answer", "opt", "op"];
const MOST_OPTIONS = 26;

const SENTENCES = new Intl.Segmenter("en", { granularity: "sentence" });
/** The segmenter knows no abbreviations, and ends a sentence at "Dr." */
const ENDS_IN_TITLE = /(?:\b(?:Mrs?|Ms|Dr|Prof|St|Mt|vs|No)|\b\p{Lu}\p{Ll}+ \p{Lu}(?=\. $)|\p{Lu}\.\p{Lu})\. $/u;
const STARTS_SENTENCE = /^(?:The|An?|All|Every|Each|No|Some|If|It|He|She|They|There)\b/;

function sentencesOf(passage: string): string[] {
  const sentences: string[] = [];
  for (const { segment } of SENTENCES.segment(passage)) {
    const goesOn = ENDS_IN_TITLE.test(sentences.at(-1) ?? "") && !STARTS_SENTENCE.test(segment);
    sentences.push(goesOn ? `${sentences.pop()}${segment}` : segment);
  }
  return sentences.map((sentence) => sentence.trim()).filter(Boolean);
}

function contextOf(row: Cells, isMapped: (column: string) => boolean): string[] {
  // In a corpus, "rules" lists the versions that a row was made under.
  const isVersions = (column: string): boolean => column === "rules" && isFields(asList(cell(row, column))?.[0]);
  return CONTEXTS.filter((column) => has(row, column) && !isMapped(column) && !isVersions(column)).flatMap((column) =>
    asList(cell(row, column)) ? texts(row, column) : sentencesOf(text(row, column)),
  );
}

/** Options that have a column each: "A", "B"; "option_a", "option_b"; "choice 1", "choice 2". */
function optionColumns(row: Cells): string[] {
  const namings = OPTION_PREFIXES.flatMap((prefix) => [
    (index: number) => prefix + optionLetter(index),
    ...(/^(option|choice)$/.test(prefix) ? [(index: number) => prefix + (index + 1)] : []),
  ]);
  const nameOf = namings.find((name) => has(row, name(0)) && has(row, name(1)));
  const options: string[] = [];
  while (nameOf && options.length < MOST_OPTIONS && has(row, nameOf(options.length))) {
    options.push(trimmed(row, nameOf(options.length)));
  }
  while (options.at(-1) === "") options.pop();
  if (!options.includes("")) return options;
  throw new InputFault(`option ${optionLetter(options.indexOf(""))} is empty, and a later one is not. Fill it in.`);
}

function optionsOf(item: Cells, row: Cells): string[] {
  const [first, ...others] = asList(cell(item, "options")) ?? [];
  const byLetter = isFields(first) && others.length === 0 ? optionColumns(cellsOf(first)) : [];
  const listed = byLetter.length > 0 ? byLetter : texts(item, "options");
  return listed.length > 0 ? listed : optionColumns(row);
}

/** A worked answer ends in a line such as "#### 1,200", whose commas part thousands. */
function workedAnswer(item: Cells): Columns {
  const [, working, gold] = /^([\s\S]*)(?:^|\s)#### *(\S.*)$/.exec(trimmed(item, "answer")) ?? [];
  if (gold === undefined) return {};
  const explanation = [working?.trim(), ...texts(item, "explanation")].filter(Boolean).join("\n");
  return { answer: gold.replace(/(?<=[1-9]\d{0,2}|,\d{3}),(?=\d{3}\b)/g, ""), explanation };
}

/** Options such as "True" and "False" are no claims to prove: the question is one of yes or no. */
function asYesOrNo(options: string[], answer: string): Columns {
  const verdicts = options.map((option) => logicLabel(option, []));
  const chosen = verdicts.find((_, index) => optionLetter(index) === answer);
  return verdicts.length > 0 && !verdicts.includes(null) ? { options: [], answer: chosen ?? answer } : {};
}

function refuseLoneLabel({ question, options, answer }: { question: string; options: string[]; answer: string }): void {
  if (options.length === 0 && /^[A-E]$/.test(answer) && !new RegExp(`\\b${answer}\\b`).test(question)) {
    throw new InputFault(
      `the answer is "${answer}", but the row has no options. Put them in "options", or in columns A, B and so on.`,
    );
  }
  if (options.length > 0 && /^\d$/.test(answer) && !options.some((option) => /\d/.test(option))) {
    throw new InputFault(`the answer "${answer}" may count the options from 0 or from 1. Write the option's letter.`);
  }
}

/** What a row keeps in other columns of its premises, options and gold. `item` has our names for its columns. */
export function problemParts(item: Cells, row: Cells, isMapped: (column: string) => boolean): Columns {
  const picture = PICTURES.find((column) => isFilled(cell(row, column)) && !NO_PICTURE.test(String(cell(row, column))));
  if (picture) throw new InputFault(`"${picture}" can't be read. Say what it shows in the question, and remove it.`);
  if (has(item, "questions") && !has(item, "question")) return {};
  const [context, options] = [contextOf(row, isMapped), optionsOf(item, row)];
  const worked = workedAnswer(item);
  // Premises that are given keep their numbers.
  const hasPremises = isFilled(cell(item, "premises")) || isFilled(cell(item, "premises_fol"));
  const asked = trimmed(item, "question");
  const question = hasPremises && context.length > 0 ? `${context.join(" ")}\n${asked}` : asked;
  const problem = canonicalProblem({
    id: "",
    question,
    options,
    answer: asText(worked.answer ?? cell(item, "answer"), "answer"),
  });
  refuseLoneLabel({ ...problem, question: [...context, ...texts(item, "premises"), problem.question].join(" ") });
  if (hasPremises || context.length === 0) return { question, options, ...worked };
  return {
    premises: context,
    options,
    ...worked,
    ...(options.length > 0 && asYesOrNo(problem.options, problem.answer)),
  };
}
