import { type ChangeGroup, groupChanges, joined, mergeRepeats } from "../python/change-groups.ts";
import { type Change, changesBetween, sizeOf } from "../python/changes.ts";
import { lineNumberAt, namesOf, type Program, readProgram, tokensOf } from "../python/program.ts";
import { renamed, renamesBetween } from "../python/renames.ts";
import { spliced } from "../python/splice.ts";
import type { Sandbox, Test, TestResult } from "../sandbox/sandbox.ts";
import type { Bug, Case } from "./case.ts";
import { editsOf } from "./edits.ts";
import { firstFailure, isPass, passes, runProgram, type TestSuite } from "./execution.ts";
import { type ChangeTrial, separateBugs } from "./separate.ts";

/** Limits on the search. Past either, no bugs are claimed. */
const MAX_RUNS = 250;
/** A run that is stopped by a limit takes far longer than one that ends, and counts as this many. */
const STOPPED_RUN = 8;
const MAX_CHANGES = 400;
const MAX_RENAMES = 12;

class SearchTooLong extends Error {}

type Programs = TestSuite & Pick<Case, "buggy_code" | "correct_code">;

/** The correct program in the student's names, so that a fix never needs a rename that only the reference made. */
async function inStudentsNames(kase: Programs, buggy: Program, sandbox: Sandbox): Promise<Program> {
  let correct = readProgram(kase.correct_code);
  for (const rename of [...renamesBetween(correct, buggy)].slice(0, MAX_RENAMES)) {
    const code = renamed(correct, new Map([rename]));
    if (await passes(kase, code, sandbox)) correct = readProgram(code);
  }
  return correct;
}

function trialOf(kase: Programs, buggy: Program, sandbox: Sandbox): ChangeTrial {
  const tried = new Map<string, TestResult | undefined>();
  let spent = 0;
  return async (made) => {
    const code = spliced(buggy.text, joined(made));
    if (tried.has(code)) return tried.get(code);
    if (spent >= MAX_RUNS) throw new SearchTooLong();
    const failure = await firstFailure(kase, code, sandbox);
    spent += ["timeout", "memory", "output"].includes(failure?.verdict ?? "") ? STOPPED_RUN : 1;
    tried.set(code, failure);
    return failure;
  };
}

/**
 * Whether over half of the program changes. Unrelated programs still share brackets and keywords, so where most lines
 * change a third of the tokens is enough, and a fifth if the changes also scatter into many fixes.
 */
function isRewrite(buggy: Program, fixes: ChangeGroup[]): boolean {
  const changes = joined(fixes);
  const fixed = readProgram(spliced(buggy.text, changes));
  const count = (side: "added" | "removed"): number => changes.reduce((sum, change) => sum + change[side].length, 0);
  const tokens = Math.max(count("added"), count("removed"));
  const share = tokens / Math.max(tokensOf(buggy).length, tokensOf(fixed).length);
  const allLines = buggy.lines.length + changes.filter(({ kind }) => kind === "add").length;
  const mostLines = new Set(changes.map(({ row }) => row)).size > allLines / 2;
  return tokens > 2 && share > (mostLines ? (fixes.length > 3 ? 1 / 5 : 1 / 3) : 1 / 2);
}

/** A fix such as `return sorted(items)` leaves the student's loop in place with nothing to do. That is changing it. */
async function bypassedBy(fixes: ChangeGroup[], changes: Change[], trial: ChangeTrial): Promise<ChangeGroup[]> {
  const needed = joined(fixes);
  const unused = changes.filter((change) => change.kind === "drop" && !needed.includes(change));
  const holdsLoop = unused.some(({ removed }) => ["for", "while"].includes(removed[0]?.text ?? ""));
  return holdsLoop && sizeOf(needed) > 2 && !(await trial([needed, unused])) ? [unused] : [];
}

async function eachIsNeeded(fixes: ChangeGroup[], trial: ChangeTrial): Promise<boolean> {
  for (const fix of fixes) if (!(await trial(fixes.filter((other) => other !== fix)))) return false;
  return true;
}

function linesOf(text: string, { kind, start, end }: Change): { start: number; end: number } {
  if (kind === "add" || kind === "drop") return { start, end };
  return { start: text.slice(0, start).lastIndexOf("\n") + 1, end: text.indexOf("\n", end) + 1 };
}

/** The lines that a fix touches. Those that a statement moves across are included, or it would show no change. */
function excerpts({ text }: Program, fix: ChangeGroup): Pick<Bug, "before" | "after"> {
  const moves = fix.some(({ kind }) => kind === "add") && fix.some(({ kind }) => kind === "drop");
  const regions: { start: number; end: number; changes: Change[] }[] = [];
  for (const change of fix) {
    const { start, end } = linesOf(text, change);
    const last = regions.at(-1);
    if (last && (moves || start <= last.end)) {
      last.end = Math.max(last.end, end);
      last.changes.push(change);
    } else regions.push({ start, end, changes: [change] });
  }
  const after = regions.map(({ start, end, changes }) => spliced(text.slice(0, end), changes).slice(start));
  const before = regions.map(({ start, end }) => text.slice(start, end));
  return { before: before.join("").trimEnd(), after: after.join("").trimEnd() };
}

function simplestFailure(tests: readonly Test[], results: readonly TestResult[]): number | undefined {
  const length = (index: number): number => `${tests[index]?.input}${tests[index]?.expected}`.length;
  const failing = results.flatMap((result, index) => (isPass(result) ? [] : [index]));
  return failing.sort((a, b) => length(a) - length(b))[0];
}

async function showBugs(kase: Programs, buggy: Program, fixes: ChangeGroup[], sandbox: Sandbox): Promise<Bug[] | null> {
  const bugs: Omit<Bug, "id">[] = [];
  for (const fix of fixes) {
    const alone = spliced(buggy.text, joined(fixes.filter((other) => other !== fix)));
    const { results } = await runProgram(kase, fixes.length === 1 ? kase.buggy_code : alone, sandbox);
    const test = simplestFailure(kase.tests, results);
    if (test === undefined) return null;
    const touched = fix.find(({ kind }) => kind !== "add")?.start ?? Math.max(0, (fix[0] as Change).start - 1);
    const line = lineNumberAt(buggy.text, touched);
    const edits = editsOf(kase.buggy_code, fix);
    bugs.push({ line, edits, ...excerpts(buggy, fix), test, result: results[test] as TestResult });
  }
  const rank = ({ result }: Omit<Bug, "id">): number => (result.verdict === "syntax" ? 0 : 1);
  return bugs.sort((a, b) => rank(a) - rank(b) || a.line - b.line).map((bug, index) => ({ id: index + 1, ...bug }));
}

/** The separate bugs of a failing program, or null where no count can be claimed: a rewrite. */
export async function findBugs(kase: Programs, sandbox: Sandbox): Promise<Bug[] | null> {
  const buggy = readProgram(kase.buggy_code);
  const correct = await inStudentsNames(kase, buggy, sandbox);
  const changes = changesBetween(buggy, correct);
  const trial = trialOf(kase, buggy, sandbox);
  if (changes.length === 0 || changes.length > MAX_CHANGES || (await trial([changes]))) return null;
  const correctNames = namesOf(correct);
  const shared = new Set([...namesOf(buggy)].filter((name) => correctNames.has(name)));
  try {
    const places = await separateBugs(groupChanges(changes, buggy, correct), trial, shared);
    const lessons = mergeRepeats(places);
    // Two places may undo each other's harm, and then no test shows them as one bug.
    const fixes = (await eachIsNeeded(lessons, trial)) ? lessons : places;
    const bypassed = await bypassedBy(fixes, changes, trial);
    return isRewrite(buggy, [...fixes, ...bypassed]) ? null : await showBugs(kase, buggy, fixes, sandbox);
  } catch (error) {
    if (error instanceof SearchTooLong) return null;
    throw error;
  }
}
