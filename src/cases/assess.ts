import type { Sandbox } from "../sandbox/sandbox.ts";
import type { AdmittedCase, Assessment, BugStatus } from "./case.ts";
import { passes, runProgram } from "./execution.ts";
import { attemptsAt, type StudentProgram, studentProgramOf, withFixes, withFixesForced } from "./fixes.ts";

/** Leaving out a second fix takes a run for each pair of bugs. */
const MAX_BUGS_FOR_PAIRS = 5;

const but = (ids: readonly number[], ...left: number[]): number[] => ids.filter((id) => !left.includes(id));

/**
 * Sets of fixes to try: all but one bug's. A student's own fix of a second bug may clash with the reference's even
 * from another line, so where the student has made changes of their own, all but two bugs' as well.
 */
function setsToTry(ids: number[], { own }: StudentProgram): number[][] {
  const pairs = ids.flatMap((first, index) => ids.slice(index + 1).map((second) => but(ids, first, second)));
  const sets = [...ids.map((id) => but(ids, id)), ...(own.length > 0 && ids.length <= MAX_BUGS_FOR_PAIRS ? pairs : [])];
  return sets.filter((set) => set.length > 0);
}

/** A bug that no run showed repaired is present, unless the runs had to discard what may have been its repair. */
function statusOfOpen(studentProgram: StudentProgram, id: number, open: number[]): BugStatus {
  if (withFixes(studentProgram, but(open, id)) !== null) return "present";
  const attempts = attemptsAt(studentProgram, open);
  const discarded = attemptsAt(studentProgram, but(open, id));
  const isTangled = attemptsAt(studentProgram, [id]).some((change) => discarded.includes(change));
  return !isTangled && studentProgram.own.every((change) => attempts.includes(change)) ? "present" : "unknown";
}

/** A bug is repaired when the program passes with other bugs' fixes applied. Passing tests are never counted. */
export async function assess(kase: AdmittedCase, code: string, sandbox: Sandbox): Promise<Assessment> {
  const execution = await runProgram(kase, code, sandbox);
  const ids = kase.evidence.bugs.map(({ id }) => id);
  if (execution.passed || ids.length <= 1) {
    return { execution, bugs: ids.map(() => (execution.passed ? "repaired" : "present")) };
  }
  const studentProgram = studentProgramOf(kase, code);
  const tried = new Map([[studentProgram.student.text, false]]);
  let open = ids;
  for (const set of setsToTry(ids, studentProgram)) {
    if (but(open, ...set).length === 0) continue;
    const program = withFixes(studentProgram, set) ?? withFixesForced(studentProgram, set);
    if (!tried.has(program)) tried.set(program, await passes(kase, program, sandbox));
    // The program itself fails, so at least one bug must stay open.
    const left = open.filter((id) => set.includes(id));
    if (tried.get(program) && left.length > 0) open = left;
  }
  return {
    execution,
    bugs: ids.map((id) => (open.includes(id) ? statusOfOpen(studentProgram, id, open) : "repaired")),
  };
}
