import type { z } from "zod";
import { reasoner } from "../../agents/reasoner.ts";
import { type Answer, parseAnswer, siValue } from "./answers/answer.ts";
import { type AnswerParser, sameAnswer } from "./answers/equivalence.ts";
import { logicLabel, optionLetter } from "./problem.ts";
import type { TaskName } from "./router.ts";

/** What a teacher, an expert or the trained model gives for a problem. */
export type Solution = z.infer<typeof reasoner.output>;

/** Only a solution's own fields, in the order in which a completion has them. */
export function solutionFields({ answer, unit, premises, explanation, trace }: Solution): Solution {
  return { answer, unit, premises, explanation, trace };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** The solution in a text that is exactly the JSON object asked for, or null. */
export function strictSolution(text: string): Solution | null {
  return reasoner.output.strict().safeParse(parseJson(text)).data ?? null;
}

/**
 * What can be read from a reply whose format is off: JSON amid prose, a missing field, a number for the answer, or
 * an object that breaks off. Null when it holds no answer.
 */
export function looseSolution(reply: string): Solution | null {
  const text = reply.slice(reply.includes("</think>") ? reply.lastIndexOf("</think>") : 0);
  const field = (name: string, value: RegExp): unknown =>
    parseJson(new RegExp(`"${name}"\\s*:\\s*(${value.source})`).exec(text)?.[1] ?? "");
  const quoted = /"(?:[^"\\]|\\.){0,4000}"/;
  const list = (name: string): unknown[] => {
    const found = field(name, new RegExp(`\\[(?:${quoted.source}|[^\\]"]){0,1000}\\]`));
    return Array.isArray(found) ? found : [];
  };
  const answer = String(field("answer", new RegExp(`${quoted.source}|-?\\d[\\d.eE+-]*`)) ?? "");
  if (answer.trim() === "") return null;
  return {
    answer,
    unit: String(field("unit", quoted) ?? ""),
    premises: list("premises").map(Number).filter(Number.isSafeInteger),
    explanation: String(field("explanation", quoted) ?? ""),
    trace: list("trace").filter((step) => typeof step === "string"),
  };
}

/** What decides how two answers are compared. */
export interface Kind {
  task: TaskName;
  options: readonly string[];
  /** Given only for the first release's reward and rows. */
  parse?: AnswerParser;
}

/** The label that an answer picks, or null if it picks none. A physics value picks the option that equals it. */
export function labelOf(answer: Answer, { task, options, parse = parseAnswer }: Kind): string | null {
  if (task === "logic") {
    const parsed = parse(answer);
    const isVerdict = parse === parseAnswer && parsed.kind === "words" && /^(?:yes|no)$/.test(parsed.text);
    return logicLabel(answer.answer, options) ?? (isVerdict ? logicLabel(parsed.text, options) : null);
  }
  if (options.length === 0) return null;
  const equal = options.flatMap((option, index) =>
    sameAnswer(answer, { answer: option, unit: "" }, parse) ? [index] : [],
  );
  return logicLabel(answer.answer, options) ?? (equal.length === 1 ? optionLetter(equal[0] as number) : null);
}

/** Why a problem's gold can't be used, where it should be a label and is none. Otherwise null. */
export function goldFault(problem: Answer & Pick<Kind, "options">, task: Kind["task"]): string | null {
  const { answer, options } = problem;
  if ((task === "physics" && options.length === 0) || labelOf(problem, { task, options })) return null;
  return `Its answer is "${answer}". Write yes, no, uncertain or an option's letter.`;
}

/** The answer itself or, for an option's letter, that option's text. */
export function chosenValue(answer: Answer, kind: Kind): Answer {
  const label = labelOf(answer, kind);
  const option = kind.options.find((_, index) => optionLetter(index) === label);
  return option === undefined ? { answer: answer.answer, unit: answer.unit } : { answer: option, unit: "" };
}

/** Task-aware equivalence: labels are compared as labels, and anything else as quantities or words. */
export function equivalent(a: Answer, b: Answer, kind: Kind): boolean {
  const [first, second] = [labelOf(a, kind), labelOf(b, kind)];
  return first !== null || second !== null ? first === second : sameAnswer(a, b, kind.parse);
}

export function formatAnswer({ answer, unit }: Answer): string {
  return `${answer} ${unit}`.trim();
}

/** A single physics answer as a number in SI units, else null. */
export function siValueOf(answer: Answer, kind: Kind): number | null {
  return kind.task === "physics" ? siValue(chosenValue(answer, kind), kind.parse) : null;
}
