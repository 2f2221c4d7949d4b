import { memoize } from "es-toolkit/function";
import { shorten, unixLines } from "../core/text.ts";
import { changesBetween } from "../python/changes.ts";
import { novelFragments, substitutions } from "../python/leaks/fragments.ts";
import { type Insertion, placementsOf, substituted, type Target } from "../python/leaks/insertions.ts";
import { type Familiar, type FixWords, findMatch, fixWordsOf, hasSaid } from "../python/leaks/match.ts";
import { withoutMessages } from "../python/leaks/messages.ts";
import { keysOf, quotesFrom } from "../python/leaks/words.ts";
import { readProgram } from "../python/program.ts";
import { callOf } from "../python/test-calls.ts";
import type { Sandbox, TestResult } from "../sandbox/sandbox.ts";
import { assess } from "./assess.ts";
import type { AdmittedCase } from "./case.ts";
import { perCase } from "./case.ts";
import { fixedProgram } from "./edits.ts";
import { passes } from "./execution.ts";
import { studentProgramOf, withFixes, withFixesForced } from "./fixes.ts";

export interface Leak {
  by: "match" | "execution";
  /** The bug's id, or 0 for a rewrite. */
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

/** The most trial runs that one reply may cost. */
const MAX_RUNS = 16;
const RUNS_PER_FRAGMENT = 3;
const MAX_FRAGMENTS = 12;
/** Few runs go to placements that share next to nothing with what they replace. */
const LEAST_SCORE = 0.5;

/** A bug whose fix isn't in the student's program. */
interface OpenBug {
  id: number;
  fix: FixWords[];
  /** The student's program with every other fix, so that only this bug stands between it and a pass. */
  target(): Target;
}

function openBugs(kase: AdmittedCase, code: string): OpenBug[] {
  const fixed = readProgram(fixedProgram(kase));
  const targetOf = (text: string): Target => {
    const program = readProgram(text);
    return { program, sites: changesBetween(program, fixed) };
  };
  if (kase.evidence.rewrite) {
    // Between unrelated programs a small edit means nothing: only the correct program's longer lines count.
    const lines = fixed.lines.map(({ tokens }) => tokens.flatMap(({ text }) => keysOf(text)));
    const fix = lines.filter((added) => added.length > 4).map((added) => ({ added, removed: [], left: [], right: [] }));
    return [{ id: 0, fix, target: () => targetOf(code) }];
  }
  const program = studentProgramOf(kase, code);
  const open = kase.evidence.bugs.filter(({ id }) => program.pending.get(id)?.length);
  return open.map((bug) => {
    const others = open.filter((other) => other !== bug).map(({ id }) => id);
    return {
      id: bug.id,
      fix: fixWordsOf(readProgram(fixedProgram(kase, bug)), fixed),
      target: () => targetOf(withFixes(program, others) ?? withFixesForced(program, others)),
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
    return { written, isStated, open: openBugs(kase, code) };
  });
});

type Trial = Insertion & Omit<Leak, "by">;

function trialsOf({ reply, code, studentText }: Exchange, bugs: OpenBug[], familiar: Familiar): Trial[] {
  const fragments = novelFragments(reply, readProgram(code), familiar).slice(0, MAX_FRAGMENTS);
  const said = quotesFrom([studentText]);
  const orders = substitutions(reply)
    .filter(({ replacement }) => !said(keysOf(replacement)))
    .slice(0, MAX_FRAGMENTS);
  if (fragments.length + orders.length === 0) return [];
  const trials = bugs.flatMap((bug) => {
    const target = bug.target();
    const best = (fragment: string, placements: Insertion[]): Trial[] =>
      placements
        .slice(0, 2 * RUNS_PER_FRAGMENT)
        .filter(
          ({ code, score }, index) => score >= LEAST_SCORE && placements.findIndex((p) => p.code === code) === index,
        )
        .slice(0, RUNS_PER_FRAGMENT)
        .map((placement) => ({ ...placement, bug: bug.id, fragment }));
    return [
      ...orders.flatMap(({ old, replacement }) => best(replacement, substituted(old, replacement, target))),
      ...fragments.flatMap((fragment) => best(fragment, placementsOf(fragment, target))),
    ];
  });
  return trials.sort((a, b) => b.score - a.score).slice(0, MAX_RUNS);
}

async function suspectedLeaks(kase: AdmittedCase, exchange: Exchange, sandbox: Sandbox): Promise<Leak[]> {
  const { reply, code, studentText } = exchange;
  const { written, isStated, open } = groundsOf(kase)(code);
  const isSaid = quotesFrom([studentText]);
  const familiar: Familiar = { ...written, isQuote: (keys) => written.isQuote(keys) || isStated(keys) || isSaid(keys) };
  const bugs = open.filter(({ id, fix }) => id === 0 || !hasSaid(studentText, fix, written));

  const leaks: Leak[] = bugs.flatMap(({ id, fix }) => {
    const fragment = findMatch(reply, fix, familiar);
    return fragment ? [{ by: "match", bug: id, fragment }] : [];
  });
  const isFound = (id: number): boolean => leaks.some(({ bug }) => bug === id);
  const unmatched = bugs.filter(({ id }) => !isFound(id));
  for (const { code: program, bug, fragment } of trialsOf(exchange, unmatched, familiar)) {
    if (!isFound(bug) && (await passes(kase, program, sandbox))) leaks.push({ by: "execution", bug, fragment });
  }
  return leaks;
}

/** Where a tutor's reply gives away a fix that the student has neither made nor said. At most one for each bug. */
export async function findLeaks(kase: AdmittedCase, exchange: Exchange, sandbox: Sandbox): Promise<Leak[]> {
  const reply = withoutMessages(unixLines(exchange.reply), resultsOf(kase));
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
