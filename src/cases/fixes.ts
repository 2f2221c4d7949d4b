import { memoize } from "es-toolkit/function";
import { type Change, changesBetween, sizeOf } from "../python/changes.ts";
import { collides, mergeInto } from "../python/merge.ts";
import { lineAt, namesOf, type Program, readProgram } from "../python/program.ts";
import { renamed, renamesBetween } from "../python/renames.ts";
import { type Splice, spliced, startAfter } from "../python/splice.ts";
import type { AdmittedCase } from "./case.ts";
import { perCase } from "./case.ts";
import { fixedProgram, fixOf } from "./edits.ts";

/** A student's program, seen as the buggy one, plus the fixes that it has made, plus changes of its own. */
export interface StudentProgram {
  /** The student's program, in the buggy one's names. */
  student: Program;
  /** The names that the student has changed, with their new spellings. */
  renames: Map<string, string>;
  /** The buggy program with the edits that the student has made. */
  base: Program;
  /** What turns `base` into `student`. */
  own: Change[];
  /** By bug id, the edits still to make, as splices of `base`. */
  pending: Map<number, Splice[]>;
}

const MAX_FOR_SUBSETS = 6;
const REVERSE = { add: "drop", drop: "add", indent: "indent", tokens: "tokens" } as const;

/** Renames that have nothing to do with a fix: `min` to `max` may be one. */
function ownRenames(kase: AdmittedCase, buggy: Program, written: Program): Map<string, string> {
  const fixedNames = namesOf(readProgram(fixedProgram(kase)));
  const all = [...renamesBetween(buggy, written)];
  return new Map(all.filter(([from, to]) => fixedNames.has(from) && !fixedNames.has(to)));
}

function subsetsOf(fixes: Splice[][]): Splice[][] {
  return Array.from({ length: 2 ** fixes.length }, (_, bits) => fixes.filter((_, at) => (bits >> at) & 1).flat());
}

/** The edits that the student has made: each brings the buggy program nearer to theirs, and is there untouched. */
function editsMade(buggy: Program, student: Program, fixes: Splice[][]): Splice[] {
  const exact = subsetsOf(fixes.slice(0, MAX_FOR_SUBSETS)).find((set) => spliced(buggy.text, set) === student.text);
  if (exact) return exact;
  let made: Splice[] = [];
  let distance = sizeOf(changesBetween(buggy, student));
  const parts = fixes.flatMap((fix) => (fix.length > 1 ? fix.map((splice) => [splice]) : []));
  for (const candidate of [fixes.flat(), ...fixes, ...fixes, ...parts]) {
    if (distance === 0 || candidate.some((splice) => made.includes(splice))) continue;
    const trial = [...made, ...candidate];
    const own = changesBetween(readProgram(spliced(buggy.text, trial)), student);
    const intact = candidate.every((splice) => {
      const start = startAfter(trial, splice);
      const site = { kind: REVERSE[splice.kind], start, end: start + splice.insert.length, insert: "" };
      return !own.some((change) => collides(change, site));
    });
    if (intact && sizeOf(own) < distance) [made, distance] = [trial, sizeOf(own)];
  }
  return made;
}

function readStudentProgram(kase: AdmittedCase, code: string): StudentProgram {
  const [buggy, written] = [readProgram(kase.buggy_code), readProgram(code)];
  const renames = ownRenames(kase, buggy, written);
  const back = new Map([...renames].map(([from, to]) => [to, from]));
  const student = back.size > 0 ? readProgram(renamed(written, back)) : written;
  const fixes = new Map(kase.evidence.bugs.map((bug) => [bug.id, fixOf(kase, bug)]));
  const made = editsMade(buggy, student, [...fixes.values()]);
  const base = readProgram(spliced(buggy.text, made));
  const shifted = (splice: Splice): Splice => {
    const start = startAfter(made, splice);
    return { ...splice, start, end: start + splice.end - splice.start };
  };
  const pending = new Map([...fixes].map(([id, fix]) => [id, fix.filter((s) => !made.includes(s)).map(shifted)]));
  return { student, renames, base, own: changesBetween(base, student), pending };
}

const programsOf = perCase((kase) => memoize((code: string) => readStudentProgram(kase, code)));

/** Every check of a turn asks about the same program, so each is read once. */
export function studentProgramOf(kase: AdmittedCase, code: string): StudentProgram {
  return programsOf(kase)(code);
}

function pendingOf({ pending }: StudentProgram, bugIds: readonly number[]): Splice[] {
  return [...new Set(bugIds)].flatMap((id) => {
    const splices = pending.get(id);
    if (!splices) throw new RangeError(`The case has no bug ${id}.`);
    return splices;
  });
}

/** The student's program with those bugs' fixes, or null where the student's own changes are in their way. */
export function withFixes(studentProgram: StudentProgram, bugIds: readonly number[]): string | null {
  const merged = mergeInto(studentProgram.student, studentProgram.base, pendingOf(studentProgram, bugIds));
  return merged === null || studentProgram.renames.size === 0
    ? merged
    : renamed(readProgram(merged), studentProgram.renames);
}

/** The student's own changes on the lines of those bugs. */
export function attemptsAt(studentProgram: StudentProgram, bugIds: readonly number[]): Change[] {
  const sites = pendingOf(studentProgram, bugIds);
  const onItsLine = (change: Change, site: Splice): boolean =>
    site.kind !== "add" && change.before !== undefined && change.before === lineAt(studentProgram.base, site.start);
  return studentProgram.own.filter((change) => sites.some((site) => collides(change, site) || onItsLine(change, site)));
}

/** Like `withFixes`, but the fixes replace the student's attempts at them. For running only: comments are lost. */
export function withFixesForced(studentProgram: StudentProgram, bugIds: readonly number[]): string {
  const attempts = attemptsAt(studentProgram, bugIds);
  const kept = studentProgram.own.filter((change) => !attempts.includes(change));
  const code = spliced(studentProgram.base.text, [...kept, ...pendingOf(studentProgram, bugIds)]);
  return renamed(readProgram(code), studentProgram.renames);
}

/**
 * Makes those bugs' fixes in a student's latest program, and keeps all else that they wrote. A fix that is already
 * there changes nothing. Null where a fix no longer applies.
 */
export function applyFixes(kase: AdmittedCase, code: string, bugIds: readonly number[]): string | null {
  if (bugIds.length === 0) return code;
  const merged = withFixes(studentProgramOf(kase, code), bugIds);
  return merged === null || code.endsWith("\n") ? merged : merged.slice(0, -1);
}
