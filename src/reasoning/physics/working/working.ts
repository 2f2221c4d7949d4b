import { shorten } from "../../../core/text.ts";
import { type Answer, parseAnswer, roundingOf, type Value } from "../../answers/answer.ts";
import { sameValue } from "../../answers/equivalence.ts";
import { DIMENSIONLESS } from "../../answers/units.ts";
import { takeRequest } from "../answer-format.ts";
import { formulaTable } from "../formulas.ts";
import type { Flaw } from "../recompute.ts";
import type { FormulaTable } from "../table.ts";
import { checkStep } from "./check-step.ts";
import { canGiveDimension } from "./dimensions.ts";
import { givensOf, plainNumber } from "./givens.ts";
import { equalitiesIn, readNumber } from "./line.ts";
import { hasDimension, plainArithmetic, show, type WrittenNumber } from "./numbers.ts";
import { conversions, standardValues } from "./standard-values.ts";
import { type NumberSource, type Support, weakest } from "./trace.ts";

export interface WorkingReport {
  findings: Flaw[];
  /** The distinct steps that check out and that the answer rests on. */
  soundSteps: number;
  /** How far the answer has been shown to follow from the question. It is "unchecked" when anything was found. */
  support: Support;
}

function sourcesOf(question: string, table: FormulaTable): NumberSource[] {
  const plain = plainArithmetic(question);
  const as = (kind: NumberSource["kind"], quantities: WrittenNumber[]): NumberSource[] =>
    quantities.map((quantity) => ({ kind, quantity, support: "checked", isGrounded: kind !== "conversion" }));
  const tabled = table.quantities.flatMap(({ value, unit }) =>
    value === null ? [] : [{ ...plainNumber(value), unit }],
  );
  return [
    ...as("conversion", conversions(plain)),
    ...as("constant", [...standardValues(plain), ...tabled]),
    ...as("given", givensOf(question).toReversed()),
  ];
}

function valuesOf(answer: Answer): Value[] {
  const parsed = parseAnswer(answer);
  if (parsed.kind === "values") return parsed.values;
  // "18 eggs", "5 N to the left".
  const quantity = readNumber(plainArithmetic(answer.answer));
  return quantity && hasDimension(quantity.unit) === /\p{L}/u.test(answer.answer) ? [asValue(quantity)] : [];
}

function asValue({ value, text, unit }: WrittenNumber): Value {
  const measure = hasDimension(unit) || unit?.text === "%" ? unit : null;
  return { name: "", written: value, rounding: roundingOf(text), unit: measure, unitText: measure?.text ?? "" };
}

/** Whether a result gives a value of the answer: as it stands, as a magnitude, or rounded as the question asks. */
function gives(quantity: WrittenNumber, answer: Value, question: string): boolean {
  const result = asValue(quantity);
  const wanted = answer.unit ? answer : { ...answer, unitText: "" };
  if ([result.written, Math.abs(result.written)].some((written) => sameValue({ ...result, written }, wanted)))
    return true;
  const { decimals, figures } = takeRequest(question).request;
  const inUnit =
    result.unit && wanted.unit ? (result.written * result.unit.factor) / wanted.unit.factor : result.written;
  const places = decimals ?? (/\bnearest\b/i.test(question) ? 0 : null);
  return (
    (places !== null && Number(inUnit.toFixed(places)) === wanted.written) ||
    (figures !== null && Number(inUnit.toPrecision(figures)) === wanted.written)
  );
}

/** The steps that some results rest on, and those results themselves. */
function stepsBehind(results: readonly NumberSource[]): NumberSource[] {
  const found = new Set(results);
  for (const { step } of found) for (const used of step?.uses ?? []) found.add(used);
  return [...found].filter(({ step }) => step);
}

/** Whether a result was worked out from the question, and not from its own value, doubled and halved again. */
function isWorkedOut(end: NumberSource): boolean {
  const steps = stepsBehind([end]).flatMap(({ step }) => step ?? []);
  const data = steps.flatMap((step) => step.data);
  const isCircular =
    data.length > 0 &&
    data.every((number) =>
      sameValue(asValue(number), asValue({ ...end.quantity, value: Math.abs(end.quantity.value) })),
    );
  return end.isGrounded && steps.some(({ computes }) => computes) && !isCircular;
}

/** The data that a result rests on. A number that is in the question twice may be either, and a factor of 1 is left out. */
function dataBehind(end: NumberSource, known: readonly NumberSource[]): WrittenNumber[] {
  const steps = stepsBehind([end]).flatMap(({ step }) => step ?? []);
  const used = steps.flatMap(({ uses }) => uses.filter(({ kind }) => kind === "given" || kind === "constant"));
  const isMeant = ({ kind, quantity: { value, unit } }: NumberSource): boolean =>
    kind === "given" && hasDimension(unit) && (value === 1 || used.some(({ quantity }) => quantity.value === value));
  const written = steps.flatMap(({ data }) => data.filter(({ unit }) => hasDimension(unit)));
  return [...written, ...[...used, ...known.filter(isMeant)].map(({ quantity }) => quantity)];
}

/** Checks each line in turn. A result is passed on even when its step is wrong, so that a fault is blamed once. */
function checkLines(
  lines: readonly string[],
  known: readonly NumberSource[],
): { results: NumberSource[]; findings: Flaw[]; endsInResult: boolean } {
  const results: NumberSource[] = [];
  const findings: Flaw[] = [];
  let endsInResult = false;
  for (const [index, line] of lines.entries()) {
    const chains = equalitiesIn(line).slice(0, 6);
    for (const chain of chains) {
      const { flaw, support, isGrounded, uses, data, computes } = checkStep(chain, [...known, ...results]);
      if (flaw) findings.push({ ...flaw, message: `Step ${index + 1}: ${flaw.message}` });
      const step = { name: chain.sides[0] ?? "", uses, data, computes };
      const stated = chain.result ? [chain.result] : givensOf(chain.resultText).slice(0, 4);
      results.push(
        ...stated.map((quantity): NumberSource => ({ kind: "result", quantity, support, isGrounded, step })),
      );
    }
    endsInResult = Boolean(chains.at(-1)?.result);
  }
  return { results, findings, endsInResult };
}

/**
 * Traces every number of a working to its source, and checks dimensions and arithmetic. It knows no laws, so it serves
 * any topic, and can't tell whether a formula applies. The table gives only its constants.
 */
export function checkWorking(
  question: string,
  lines: readonly string[],
  answer: Answer,
  table: FormulaTable = formulaTable(),
): WorkingReport {
  const known = sourcesOf(question, table);
  const { results, findings, endsInResult } = checkLines(lines, known);
  const values = valuesOf(answer);
  const last = results.at(-1);
  if (!last) {
    const message = `${lines.length === 0 ? "The trace is empty" : "No step has a result"}. Show the calculation that gives the answer, as "name = formula = substitution = result".`;
    return {
      findings: values.length > 0 ? [{ flag: "wrong_formula", message }] : [],
      soundSteps: 0,
      support: "unchecked",
    };
  }
  // A working may go on to check its answer, so the answer needn't be its last result.
  const ends = values.flatMap((value) => {
    const reaching = results.filter((result) => gives(result.quantity, value, question));
    return reaching.find((end) => isWorkedOut(end) && end.support === "checked") ?? reaching.at(-1) ?? [];
  });
  if (ends.length < values.length && endsInResult) {
    const said = shorten(`${answer.answer} ${answer.unit}`.trim(), 60);
    findings.push({
      flag: "answer_conflict",
      message: `The working ends in ${shorten(show(last.quantity), 60)}, but the answer is ${said}.`,
    });
  }
  const roots = ends.length > 0 ? ends : [last];
  const sound = stepsBehind(roots).filter(
    ({ step, support, isGrounded }) => step?.computes && support === "checked" && isGrounded,
  );
  // A recalled value isn't among the data, and may supply any dimension.
  const fitsUnit = (end: NumberSource, at: number): boolean =>
    end.support !== "checked" || canGiveDimension(dataBehind(end, known), values[at]?.unit?.dimension ?? DIMENSIONLESS);
  const reachesAll = values.length > 0 && ends.length === values.length;
  const reaches = findings.length === 0 && reachesAll && ends.every(isWorkedOut) && ends.every(fitsUnit);
  return {
    findings,
    soundSteps: new Set(sound.map(({ quantity }) => show(quantity))).size,
    support: reaches ? weakest(ends.map(({ support }) => support)) : "unchecked",
  };
}
