// The steps that P3 counts. The first release's reward rests on these results, so they may not change.

import { shorten } from "../../../core/text.ts";
import { type Answer, parseLiterally, type Value } from "../../answers/answer.ts";
import { agree, sameAnswer, sameValue } from "../../answers/equivalence.ts";
import type { Amount } from "../../answers/evaluate.ts";
import { roundAsAsked } from "../derivation.ts";
import { type Fact, lineage } from "../facts.ts";
import { formulaTable } from "../formulas.ts";
import { type Flaw, isSame, recompute } from "../recompute.ts";
import type { PhysicsStep } from "../step.ts";
import type { FormulaTable } from "../table.ts";
import { checkTableStep } from "./check-step.ts";
import { type KnownValue, type QuestionFacts, questionFactsOf } from "./question-facts.ts";

export interface TableReport {
  /** `step` counts from 1, and is null for the working as a whole. */
  findings: (Flaw & { step: number | null })[];
  /** The distinct steps that check out and that the answer rests on. */
  soundSteps: number;
  /** Nothing was found, and the answer rests on sound steps alone. */
  verified: boolean;
}

type Result = KnownValue & { stated: Value };

const MOST_STEPS = 24;

/** A value counts once, and a given never, except as often as the solver's own derivation comes by it. */
function isNew(result: Amount, pool: readonly KnownValue[], { solved }: QuestionFacts): boolean {
  const repeats = pool.filter((entry) => isSame(entry, result));
  const needed = (solved ? lineage(solved.result) : []).filter((fact) => fact.derivation && isSame(fact, result));
  return repeats.length === 0 || repeats.filter(({ step }) => step?.counts).length < needed.length;
}

/** Each step's flaw, and its result if it can be read. */
function checkSteps(
  steps: readonly PhysicsStep[],
  questionFacts: QuestionFacts,
): { flaw: Flaw | null; result: Result | null }[] {
  const constant = (name: string): Fact | undefined =>
    questionFacts.constants.find(({ symbol }) => symbol.replace("_", "") === name.replace("_", ""));
  const pool = [...questionFacts.givens];
  return steps.map((text) => {
    const step = recompute(text, constant);
    if ("flag" in step) return { flaw: step, result: null };
    const { flaw, isSound, uses } = checkTableStep(step, pool, questionFacts);
    const { value, dimension, written: stated } = step.claimed;
    const counts = isSound && isNew(step.claimed, pool, questionFacts);
    const result = { value, dimension, stated, written: stated.written, step: { isSound, counts, uses } };
    pool.push(result);
    return { flaw, result };
  });
}

/** The steps that some entries rest on, and those among the entries themselves. */
function supports(entries: readonly KnownValue[]): KnownValue[] {
  const found = new Set(entries);
  for (const { step } of found) for (const used of step?.uses ?? []) found.add(used);
  return [...found].filter(({ step }) => step);
}

/** Whether a result gives a value of the answer, as it stands or rounded as the question asks. */
function gives(result: Result, value: Value, { request }: QuestionFacts): boolean {
  if (sameValue(result.stated, value)) return true;
  const rounded = roundAsAsked(result.value / (value.unit?.factor ?? 1), request);
  const isAsked = request.decimals !== null || request.figures !== null;
  return isAsked && sameAnswer({ answer: rounded, unit: "" }, { answer: String(value.written), unit: "" });
}

/** Every step may be a true formula, and the whole still compute something that wasn't asked for. */
function offTarget(last: Result, { solved }: QuestionFacts): Flaw | null {
  if (!solved) return null;
  const { value, dimension } = solved.result;
  // Wide enough for g = 10, and for a sign that only tells a direction.
  const isClose = agree({ a: Math.abs(last.value), b: Math.abs(value), rounding: Math.abs(value) });
  if (isClose && isSame({ value, dimension: last.dimension }, { value, dimension })) return null;
  return {
    flag: "wrong_formula",
    message: `These formulas don't lead to the ${solved.name} that the question asks for.`,
  };
}

/** Recomputes each step of a working with units, and checks it against the question and the formula table. */
export function checkByTable(
  question: string,
  steps: readonly PhysicsStep[],
  answer: Answer,
  table: FormulaTable = formulaTable(),
): TableReport {
  if (steps.length > MOST_STEPS) {
    const message = `The working has more than ${MOST_STEPS} steps, and wasn't recomputed.`;
    return { findings: [{ flag: "wrong_arithmetic", step: null, message }], soundSteps: 0, verified: false };
  }
  const questionFacts = questionFactsOf(question, table);
  const checked = checkSteps(steps, questionFacts);
  const findings: TableReport["findings"] = checked.flatMap(({ flaw }, index) =>
    flaw ? [{ flag: flaw.flag, step: index + 1, message: `Step ${index + 1}: ${flaw.message}` }] : [],
  );
  const results = checked.flatMap(({ result }) => result ?? []);
  const last = checked.at(-1)?.result;
  if (!last) return { findings, soundSteps: 0, verified: false };

  const parsed = parseLiterally(answer);
  const values = parsed.kind === "values" ? parsed.values : [];
  const ends = values.flatMap(
    (value) => (values.length > 1 ? results : [last]).findLast((result) => gives(result, value, questionFacts)) ?? [],
  );
  const astray = findings.length === 0 && offTarget(last, questionFacts);
  if (astray) findings.push({ ...astray, step: null });
  if (ends.length < values.length) {
    const [ending, said] = [steps.at(-1)?.result ?? "", `${answer.answer} ${answer.unit}`].map((text) =>
      shorten(text.trim(), 60),
    );
    findings.push({
      flag: "answer_conflict",
      step: null,
      message: `The working ends in ${ending}, but the answer is ${said}.`,
    });
  }
  // Whatever comes after the answer was first reached is a detour.
  const roots = (ends.length > 0 ? ends : [last]).map(
    (end) => results.findLast((result) => result.step?.counts && isSame(result, end)) ?? end,
  );
  const used = supports(roots);
  const soundSteps = used.filter(({ step }) => step?.counts).length;
  const isWhole = findings.length === 0 && ends.length > 0 && used.every(({ step }) => step?.isSound);
  return { findings, soundSteps, verified: isWhole && soundSteps > 0 };
}
