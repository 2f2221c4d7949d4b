/**
 * `return sorted(xs)` under a student's broken sort is a one-line change, and no repair: it leaves their work idle.
 * Such a change is known by the program's still passing when the student's main loop is taken out.
 */

import { definedName, endOf, flatten, outline, type Statement, tokenCount } from "../outline.ts";
import type { Splice } from "../splice.ts";
import type { StatementEdit } from "./graft.ts";

export interface MainLoop {
  statement: Statement;
  scope: string;
}

const LEAST_SHARE = 1 / 4;

/** The longest loop of each function, and of the rest of the program, where it is a good part of that. */
export function mainLoops(code: string): MainLoop[] {
  const top = outline(code);
  return [...new Set(top.map(definedName))].flatMap((scope) => {
    const statements = top.filter((statement) => definedName(statement) === scope);
    const size = statements.reduce((sum, statement) => sum + tokenCount(statement), 0);
    const [longest] = flatten(statements)
      .filter(({ key }) => /^(for|while) /.test(key))
      .sort((a, b) => tokenCount(b) - tokenCount(a));
    return longest && tokenCount(longest) >= size * LEAST_SHARE ? [{ statement: longest, scope }] : [];
  });
}

/** The changes with `pass` for the loop. Null where they leave its function alone, or remove the loop openly. */
export function withoutLoop(changes: readonly StatementEdit[], { statement, scope }: MainLoop): StatementEdit[] | null {
  const [start, end] = [statement.start, endOf(statement)];
  const splicesOf = ({ pieces }: StatementEdit): Splice[] => pieces.flatMap(({ splices }) => splices);
  const removed = changes.flatMap(splicesOf).some((splice) => splice.start <= start && end <= splice.end);
  if (removed || !changes.some((change) => change.scope === scope)) return null;
  const isInside = (change: StatementEdit): boolean =>
    splicesOf(change).some(
      (splice) => splice.start < end && (splice.kind === "add" ? start < splice.start : start <= splice.start),
    );
  const pass = { kind: "drop" as const, start, end, insert: `${statement.indent}pass\n` };
  return [...changes.filter((change) => !isInside(change)), { scope, pieces: [{ splices: [pass], size: 0 }] }];
}

/** Whether the fixed program keeps a main loop of the student's, in a function that changed, and passes without it. */
export async function leavesLoopIdle(
  code: string,
  fixed: string,
  passes: (program: string) => Promise<boolean>,
): Promise<boolean> {
  const keysIn = (program: string, scope: string): string =>
    flatten(outline(program).filter((line) => definedName(line) === scope))
      .map(({ depth, key }) => `${depth} ${key}`)
      .join("\n");
  const looping = new Set(mainLoops(code).map(({ scope }) => scope));
  for (const { statement, scope } of mainLoops(fixed)) {
    if (!looping.has(scope) || keysIn(code, scope) === keysIn(fixed, scope)) continue;
    const hollowed = `${fixed.slice(0, statement.start)}${statement.indent}pass\n${fixed.slice(endOf(statement))}`;
    if (await passes(hollowed)) return true;
  }
  return false;
}

/** For each `if` or `elif` that the fix changed, the program that fails on entering it. If that passes, nothing does. */
export function trapsInChangedBranches(code: string, fixed: string): string[] {
  const keys = new Set(flatten(outline(code)).map(({ key }) => key));
  return flatten(outline(fixed)).flatMap(({ key, body: [first] }) => {
    if (!first || !/^(el)?if /.test(key) || keys.has(key)) return [];
    return [`${fixed.slice(0, first.start)}${first.indent}raise SystemError\n${fixed.slice(first.start)}`];
  });
}
