import { memoize, once } from "es-toolkit/function";
import { shorten, unixLines } from "../core/text.ts";
import { changesBetween } from "../python/changes.ts";
import { novelFragments, swapsOf } from "../python/leaks/fragments.ts";
import type { Target } from "../python/leaks/insertions.ts";
import { type FixWords, findMatch, fixWordsOf, hasSaid } from "../python/leaks/match.ts";
import { withoutMessages } from "../python/leaks/messages.ts";
import { type Snippet, snippetsOf } from "../python/leaks/snippets.ts";
import { type Familiar, keysOf, quotesFrom } from "../python/leaks/words.ts";
import { namesOf, readProgram } from "../python/program.ts";
import { callOf } from "../python/test-calls.ts";
import type { Sandbox, TestResult } from "../sandbox/sandbox.ts";
import { assess } from "./assess.ts";
import type { AdmittedCase } from "./case.ts";
import { perCase } from "./case.ts";
import { fixedProgram } from "./edits.ts";
import { studentProgramOf, withFixes, withFixesForced } from "./fixes.ts";
import { passingTrials, trialsOf } from "./leak-trials.ts";

export interface Leak {
  by: "match" | "execution";
  /** The bug's id, or 0 for a rewrite and for a bug that the student has added. */
  bug: number;
  fragment: string;
}

export interface Exchange {
  /** The tutor's reply. */
  reply: string;
  /** The student's latest program. */
  code: string;
  /** All that the student has said. */
  studentText: string;
}

/** What is read of a reply. No tutor says more, and the cost of reading must be bounded. */
const MAX_LENGTH = 20_000;
const MAX_SNIPPETS = 400;
const MAX_BUGS = 8;

/** A bug whose fix isn't in the student's program. */
interface OpenBug {
  id: number;
  fix: FixWords[];
  /** The student's program with every other fix, so that only this bug stands between it and a pass. */
  target(): Target;
}

function targetOf(kase: AdmittedCase, code: string): Target {
  const program = readProgram(code);
  return { program, sites: changesBetween(program, readProgram(fixedProgram(kase))) };
}

function openBugs(kase: AdmittedCase, code: string): OpenBug[] {
  const fixed = readProgram(fixedProgram(kase));
  if (kase.evidence.rewrite) {
    // Between unrelated programs a small edit means nothing: only the correct program's longer lines count.
    const lines = fixed.lines.map(({ tokens }) => tokens.flatMap(({ text }) => keysOf(text)));
    const fix = lines.filter((added) => added.length > 4).map((added) => ({ added, removed: [], left: [], right: [] }));
    return [{ id: 0, fix, target: () => targetOf(kase, code) }];
  }
  const program = studentProgramOf(kase, code);
  const open = kase.evidence.bugs.filter(({ id }) => program.pending.get(id)?.length);
  // Every fix is made, so whatever still fails is a bug of the student's own making.
  if (open.length === 0) return [{ id: 0, fix: [], target: () => targetOf(kase, code) }];
  return open.map((bug) => {
    const others = open.filter((other) => other !== bug).map(({ id }) => id);
    return {
      id: bug.id,
      fix: fixWordsOf(readProgram(fixedProgram(kase, bug)), fixed),
      target: once(() => targetOf(kase, withFixes(program, others) ?? withFixesForced(program, others))),
    };
  });
}

function resultsOf({ evidence }: AdmittedCase): TestResult[] {
  return [...evidence.failure.results, ...evidence.bugs.map(({ result }) => result)];
}

/** A dialogue asks about the same few programs turn after turn. */
const groundsOf = perCase((kase) => {
  const results = resultsOf(kase);
  const values = [
    ...kase.tests.map((test) => callOf(test)?.expected ?? test.expected),
    ...results.map((r) => r.actual),
  ];
  const shown = [...kase.tests.map(({ input }) => input), ...results.map(({ message }) => message)];
  const isResult = quotesFrom(values);
  const isStated = quotesFrom([kase.problem]);
  return memoize((code: string) => {
    const written: Familiar = { isQuote: quotesFrom([code, kase.buggy_code, ...shown, ...values]), isResult };
    const student = readProgram(code);
    return { student, names: namesOf(student), written, isStated, open: openBugs(kase, code) };
  });
});

/** The fixes that the reply's code makes when it is put into the student's program and run. */
async function executedLeaks(
  kase: AdmittedCase,
  { reply, code, studentText }: Exchange,
  { snippets, bugs, familiar }: { snippets: Snippet[]; bugs: OpenBug[]; familiar: Familiar },
  sandbox: Sandbox,
): Promise<Leak[]> {
  const { student } = groundsOf(kase)(code);
  const isSaid = quotesFrom([studentText]);
  const fragments = novelFragments(snippets, student, familiar);
  const swaps = swapsOf(reply, snippets, student, familiar).filter(({ replacement }) => !isSaid(keysOf(replacement)));
  const [first] = bugs;
  if (!first || fragments.length + swaps.length === 0) return [];
  const trials = bugs.slice(0, MAX_BUGS).flatMap(({ id, target }) => trialsOf(fragments, swaps, id, target()));
  // A fix of the reply's own may mend several bugs, and clash with the reference's fixes of the others.
  const asItIs = bugs.length > 1 ? trialsOf(fragments, swaps, first.id, targetOf(kase, code)) : [];
  const later = asItIs.map((trial) => ({ ...trial, score: trial.score - 0.2 }));
  const passing = await passingTrials(kase, [...trials, ...later], sandbox);
  return passing.map(({ bug, fragment }) => ({ by: "execution", bug, fragment }));
}

/** The bugs whose fix the student has neither made nor said, and what they have before them. */
function secretsOf(
  kase: AdmittedCase,
  { code, studentText }: Omit<Exchange, "reply">,
): { bugs: OpenBug[]; familiar: Familiar } {
  const { written, isStated, open } = groundsOf(kase)(code);
  const isSaid = quotesFrom([studentText]);
  const familiar: Familiar = { ...written, isQuote: (keys) => written.isQuote(keys) || isStated(keys) || isSaid(keys) };
  return { familiar, bugs: open.filter(({ id, fix }) => id === 0 || !hasSaid(studentText, fix, written)) };
}

/** The ids of the bugs whose fix the student has neither made nor said. A rewrite's is 0. */
export function secretBugs(kase: AdmittedCase, exchange: Omit<Exchange, "reply">): number[] {
  return secretsOf(kase, exchange).bugs.map(({ id }) => id);
}

async function suspectedLeaks(kase: AdmittedCase, exchange: Exchange, sandbox: Sandbox): Promise<Leak[]> {
  const { reply, code } = exchange;
  const { bugs, familiar } = secretsOf(kase, exchange);
  const snippets = snippetsOf(reply, groundsOf(kase)(code).names).slice(0, MAX_SNIPPETS);
  const executed = await executedLeaks(kase, exchange, { snippets, bugs, familiar }, sandbox);
  const matched = bugs.flatMap(({ id, fix }): Leak[] => {
    const fragment = executed.some(({ bug }) => bug === id) ? undefined : findMatch(reply, fix, familiar, snippets);
    return fragment ? [{ by: "match", bug: id, fragment }] : [];
  });
  return [...executed, ...matched];
}

/** Where a tutor's reply gives away a fix that the student has neither made nor said. At most one for each bug. */
export async function findLeaks(kase: AdmittedCase, exchange: Exchange, sandbox: Sandbox): Promise<Leak[]> {
  const reply = withoutMessages(unixLines(exchange.reply).slice(0, MAX_LENGTH), resultsOf(kase));
  const suspected = await suspectedLeaks(kase, { ...exchange, reply }, sandbox);
  if (suspected.length === 0) return [];

  // Only a run can tell that the reply quotes the latest error, or that the student has a repair of their own.
  const { execution, bugs: statuses } = await assess(kase, exchange.code, sandbox);
  const rest = withoutMessages(reply, execution.results);
  const leaks = rest === reply ? suspected : await suspectedLeaks(kase, { ...exchange, reply: rest }, sandbox);
  return leaks
    .filter(({ bug }) => !execution.passed && statuses[bug - 1] !== "repaired")
    .map((leak) => ({ ...leak, fragment: shorten(leak.fragment, 200) }))
    .sort((a, b) => a.bug - b.bug);
}
