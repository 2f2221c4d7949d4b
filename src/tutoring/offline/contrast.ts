import { applyFixes } from "../../cases/fixes.ts";
import { span } from "../../core/text.ts";
import type { Sandbox, Visit, Watch } from "../../sandbox/sandbox.ts";
import type { DialogueState } from "../dialogue-state.ts";
import { type Focus, firstLineOfBlock, lineNow } from "./focus.ts";
import { times, VALUE_LENGTH } from "./phrases.ts";

const ORDINALS = ["first", "second", "third", "fourth", "fifth"];
const ENDLESS_VISITS = 500;

function indentOf(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}

/** A place to watch what lines `first` to `last` have done: the block that they open, or a `pass` put after them. */
function probeAfter(code: string, first: number, last: number): { code: string; line: number } {
  const inBlock = firstLineOfBlock(code, first);
  if (inBlock !== null && first === last) return { code, line: inBlock };
  const lines = code.split("\n");
  const indent = indentOf(lines[last - 1] ?? "");
  return { code: lines.toSpliced(last, 0, `${indent}pass`).join("\n"), line: last + 1 };
}

function firstDifference(now: Visit, wanted: Visit): string | null {
  const needs = new Map(wanted.map(({ name, value }) => [name, value]));
  const isSayable = (value: string | undefined): value is string => value !== undefined && value.length <= VALUE_LENGTH;
  for (const { name, value } of now) {
    const needed = needs.get(name);
    if (value !== needed && isSayable(value) && isSayable(needed)) {
      return `${span(name)} is ${span(value)}, where by hand I get ${span(needed)}`;
    }
  }
  return null;
}

function differenceInValues(now: Watch, wanted: Watch, where: string): string | null {
  for (const [index, ordinal] of ORDINALS.entries()) {
    const [seen, needed] = [now.visits[index], wanted.visits[index]];
    const difference = seen && needed && firstDifference(seen, needed);
    if (difference) return now.count === 1 ? `${where}, ${difference}` : `the ${ordinal} time ${where}, ${difference}`;
  }
  return null;
}

function howOften(count: number): string {
  return count === 0 ? "never runs" : count > ENDLESS_VISITS ? "runs over and over" : `runs ${times(count)}`;
}

/** The first place where the student's program and its repair part ways on the test, measured by running both. */
export async function contrastOf(dialogue: DialogueState, focus: Focus, sandbox: Sandbox): Promise<string | null> {
  const { bug, kind, line, at, submission } = focus;
  const fixed = bug && kind !== "syntax" ? applyFixes(dialogue.kase, dialogue.code, [bug.id]) : null;
  if (!bug || fixed === null || kind === "indentation") return null;
  // Added lines that open a block, or lie in another, have no place in the student's program to compare with.
  const [added = "", ...more] = bug.after.split("\n");
  const anchor = dialogue.code.split("\n")[line - 1] ?? "";
  if (kind === "missing" && (more.length > 0 || indentOf(added) !== indentOf(anchor))) return null;
  if (kind === "missing" && line > lineNow(dialogue, bug.line)) return null;
  const last = line + Math.max(1, bug.before.trimEnd().split("\n").length) - 1;
  const grown = fixed.split("\n").length - dialogue.code.split("\n").length;
  const [mine, theirs] = [probeAfter(dialogue.code, line, last), probeAfter(fixed, line, last + grown)];
  const isBlock = mine.code === dialogue.code;
  if (isBlock !== (theirs.code === fixed)) return null;
  const now = await sandbox.watch({ ...submission, code: mine.code }, mine.line);
  const wanted = await sandbox.watch({ ...submission, code: theirs.code }, theirs.line);
  const isLoop = isBlock && /^\s*for\b/.test(dialogue.code.split("\n")[line - 1] ?? "");
  const values =
    isBlock && !isLoop ? null : differenceInValues(now, wanted, isLoop ? "inside the loop" : `after line ${last}`);
  if (values || !isBlock || now.count === wanted.count || wanted.count > ENDLESS_VISITS) return values;
  return `the block under ${at} ${howOften(now.count)}, where by hand it ${howOften(wanted.count)}`;
}
