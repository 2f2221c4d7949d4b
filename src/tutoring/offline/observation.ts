import { span } from "../../core/text.ts";
import { withPrintBefore } from "../../python/prints.ts";
import type { Sandbox, Visit } from "../../sandbox/sandbox.ts";
import { type Focus, firstLineOfBlock, quotedLine } from "./focus.ts";
import { capital, listed, times, VALUE_LENGTH } from "./phrases.ts";

/** The first step of a lesson: something to see for oneself, with the measured answer to it. */
export interface Observation {
  objective: string;
  /** Ways to ask for it. */
  asks: string[];
  answer: string;
  wrong: string[];
  hint: string;
  /** The program with a print that shows it, where one can. */
  withPrint?: string | null;
}

const NAMES_FOLLOWED = 3;

const TRACEABLE_VISITS = 12;

/** The variables worth following: those on the line, then those that change, if they are short enough to say. */
function namesToFollow(text: string, visits: Visit[]): string[] {
  const onLine = new Set(text.match(/[\p{L}_][\p{L}\p{N}_]*/gu));
  const valuesOf = (name: string): string[] =>
    visits
      .flat()
      .filter((seen) => seen.name === name)
      .map(({ value }) => value);
  const names = (visits[0] ?? [])
    .map(({ name }) => name)
    .filter((name) => valuesOf(name).every((value) => value.length <= VALUE_LENGTH));
  const telling = [
    ...names.filter((name) => onLine.has(name)),
    ...names.filter((name) => new Set(valuesOf(name)).size > 1),
  ];
  // What is left in a loop's variables says nothing about a result that is too long to read out.
  if (telling.length === 0 && /^\s*return\b/.test(text)) return [];
  return [...new Set(telling.length > 0 ? telling : names)].slice(0, NAMES_FOLLOWED);
}

/** A `for` line is reached once, and what is worth seeing happens inside it. */
function lineToTrace({ submission: { code }, line, raisedAt }: Focus): number {
  if (raisedAt > 0) return raisedAt;
  return (/^\s*for\b/.test(code.split("\n")[line - 1] ?? "") && firstLineOfBlock(code, line)) || line;
}

function valuesText(visit: Visit, names: string[]): string {
  return listed(
    visit.filter(({ name }) => names.includes(name)).map(({ name, value }) => `${span(name)} is ${span(value)}`),
  );
}

function errorMessage({ outcome }: Focus): Observation {
  return {
    objective: "Read the error message, and say which line it points to and what it complains of.",
    asks: ["What does the error message tell you?", "What is Python complaining about?"],
    answer: `${capital(outcome)}.`,
    wrong: ["The program runs, it just gives wrong answers.", "The message is about the tests, not about my program."],
    hint: "Look at what Python prints before any test gets to run.",
  };
}

function byHand({ test, outcome }: Focus): Observation {
  return {
    objective: `Work out by hand what should happen with ${test}, and compare that with what the program does.`,
    asks: [
      `Worked out by hand, how does ${test} compare with what your program does?`,
      `How does what your program does with ${test} differ from what the task asks?`,
    ],
    answer: `${capital(outcome)}, and by hand I agree with the test.`,
    wrong: [
      "My program does the right thing there, so the test must be mistaken.",
      "The task doesn't say what should happen there, so anything will do.",
    ],
    hint: "Work it out from the task alone, without looking at your code.",
  };
}

export async function observationOf(focus: Focus, sandbox: Sandbox): Promise<Observation> {
  if (focus.kind === "syntax" || !focus.runs) return errorMessage(focus);
  const { submission, test } = focus;
  const line = lineToTrace(focus);
  const { count, visits } = await sandbox.watch(submission, line);
  const [first = [], second = []] = visits;
  const names = namesToFollow(submission.code.split("\n")[line - 1] ?? "", visits);
  if (names.length === 0) return byHand(focus);
  const [at, quoted] = [`line ${line}`, quotedLine(submission.code, line)];
  const followed = listed(names.map(span));
  const [value, holds] = names.length === 1 ? ["value", "does"] : ["values", "do"];
  const objective = `Trace ${test} by hand to ${quoted}, and give the ${value} of ${followed} there.`;
  const hint = "Go one line at a time.";
  const withPrint = withPrintBefore(submission.code, line, names);
  if (count > TRACEABLE_VISITS) {
    return {
      objective,
      hint,
      withPrint,
      asks: [
        `With ${test}, what ${value} ${holds} ${followed} have the first two times that ${at} is reached?`,
        `With ${test}, what do you find in ${followed} on the first two visits to ${at}?`,
      ],
      answer: `The first time, ${valuesText(first, names)}. The second time, ${valuesText(second, names)}.`,
      wrong: [`There is no second time, because ${at} only runs once.`, `The program never gets as far as ${at}.`],
    };
  }
  const later = count > 1 ? ` The last time, ${valuesText(visits.at(-1) ?? [], names)}.` : "";
  return {
    objective,
    hint,
    withPrint,
    asks: [
      `With ${test}, what ${value} ${holds} ${followed} have just before ${at} runs?`,
      `With ${test}, what do you find in ${followed} when you get to ${at}?`,
    ],
    answer: `${capital(at)} is reached ${times(count)}. ${count > 1 ? "The first time," : "Just before it runs,"} ${valuesText(first, names)}.${later}`,
    wrong: [`${capital(at)} is reached ${times(count + 1)}.`, `The program never gets as far as ${at}.`],
  };
}
