import { diffLines } from "diff";
import { readProgram } from "../../python/program.ts";
import { mainLoops, withoutLoop } from "../../python/repair/bypass.ts";
import { editCost, graftsOf, type StatementEdit, withChanges } from "../../python/repair/graft.ts";
import type { FailureFinder } from "./first-failure.ts";

/** Aligning takes time in the square of a program's length. */
export const MAX_STATEMENTS = 400;
/** How many whole grafts may be tried, and how many of those that pass are pared down. */
const GRAFTS_TRIED = 10;
const GRAFTS_PARED = 2;
/** How many changes are tried alone. */
const LONE_CHANGES = 6;
/** A repair this cheap, a short line or two, isn't worth improving on. */
const GOOD_ENOUGH = 16;
/** Paring stops after this many runs, and keeps what it has. */
const MAX_PARING_RUNS = 60;

const SMALL_FIX = { hunks: 3, lines: 3 };

/** At most three hunks, none of which removes or adds more than three lines. */
export function isSmallFix(before: string, after: string): boolean {
  const parts = diffLines(`${before.trimEnd()}\n`, `${after.trimEnd()}\n`);
  const changed = parts.map(({ added, removed }) => added || removed);
  const hunks = changed.filter((is, index) => is && !changed[index - 1]).length;
  const short = parts.every(
    ({ value }, index) => !changed[index] || value.split("\n").filter((line) => line.trim()).length <= SMALL_FIX.lines,
  );
  return short && hunks <= SMALL_FIX.hunks;
}

type Works = (changes: readonly StatementEdit[]) => Promise<boolean>;

/** In a program of several functions, the best donor for one is seldom the best for the next. */
function mixedGrafts(grafts: readonly StatementEdit[][]): StatementEdit[][] {
  const scopes = [...new Set(grafts.flat().map(({ scope }) => scope))];
  if (scopes.filter(Boolean).length < 2) return [];
  const byScope = scopes.map((scope) =>
    grafts
      // A donor that replaces the function outright has no changes inside it, yet is no match for it.
      .filter((graft) => !graft.some((change) => change.scope === ""))
      .map((graft) => graft.filter((change) => change.scope === scope))
      .sort((a, b) => editCost(a) - editCost(b)),
  );
  return [0, 1, 2].map((rank) => byScope.flatMap((options) => options[rank] ?? []));
}

/** Short changes that many donors agree on, the nearer donors counting for more. */
function popularChanges(grafts: readonly StatementEdit[][]): StatementEdit[] {
  const votes = new Map<string, { change: StatementEdit; weight: number }>();
  for (const graft of grafts) {
    for (const change of graft) {
      const key = JSON.stringify(change.pieces);
      votes.set(key, { change, weight: (votes.get(key)?.weight ?? 0) + 1 / editCost(graft) });
    }
  }
  return [...votes.values()].sort((a, b) => b.weight - a.weight).map(({ change }) => change);
}

/** What might be left out, the largest first: a function's changes, then each change, then each pair of neighbours. */
function omissions(changes: readonly StatementEdit[]): StatementEdit[][] {
  const scopes = [...new Set(changes.map(({ scope }) => scope))];
  return [
    ...scopes.map((scope) => changes.filter((change) => change.scope === scope)),
    ...changes.toReversed().map((change) => [change]),
    ...changes.slice(1).map((_, index) => changes.slice(index, index + 2)),
  ];
}

/** Leaves out changes for as long as the rest still repairs the program. */
async function pared(graft: readonly StatementEdit[], works: Works): Promise<StatementEdit[]> {
  let kept = [...graft];
  let runs = 0;
  for (let size = 0; size !== kept.length; ) {
    size = kept.length;
    for (const omission of omissions(kept)) {
      const rest = kept.filter((change) => !omission.includes(change));
      if (rest.length === 0 || rest.length === kept.length) continue;
      if (++runs > MAX_PARING_RUNS) return kept;
      if (await works(rest)) kept = rest;
    }
  }
  return kept;
}

/** The same within each line, so that what the student wrote differently but rightly stays. */
async function paredWithinLines(changes: readonly StatementEdit[], works: Works): Promise<StatementEdit[]> {
  let kept = [...changes];
  for (const piece of changes.flatMap(({ pieces }) => (pieces.length > 1 ? pieces : [])).slice(0, MAX_PARING_RUNS)) {
    const rest = kept.map((change) => ({ ...change, pieces: change.pieces.filter((other) => other !== piece) }));
    if (await works(rest)) kept = rest;
  }
  return kept;
}

/** A failing run costs one test and a passing run all of them, so lone changes, which mostly fail, come first. */
async function repairsFrom(
  grafts: readonly StatementEdit[][],
  lone: readonly StatementEdit[],
  works: Works,
): Promise<StatementEdit[][]> {
  const found: StatementEdit[][] = [];
  const cheapest = (): number => Math.min(...found.map(editCost));
  for (const change of lone.toSorted((a, b) => editCost([a]) - editCost([b]))) {
    if (found.length === 0 && (await works([change]))) found.push([change]);
  }
  let paredSoFar = 0;
  for (const graft of grafts) {
    if (paredSoFar === GRAFTS_PARED || cheapest() <= GOOD_ENOUGH) break;
    if (!(await works(graft))) continue;
    found.push(await pared(graft, works));
    paredSoFar++;
  }
  return found;
}

/**
 * The smallest repair of the failing `code` that can be taken from correct programs for the same task, or null. It
 * keeps the student's names, layout and comments.
 */
export async function smallestRepair(
  code: string,
  donors: readonly string[],
  findFailure: FailureFinder,
): Promise<string | null> {
  const isShort = (program: string): boolean => readProgram(program).lines.length <= MAX_STATEMENTS;
  if (!isShort(code)) return null;
  const loops = mainLoops(code);
  const works: Works = async (changes) => {
    if (await findFailure(withChanges(code, changes))) return false;
    for (const loop of loops) {
      const hollowed = withoutLoop(changes, loop);
      if (hollowed && !(await findFailure(withChanges(code, hollowed)))) return false;
    }
    return true;
  };
  const whole = graftsOf(code, donors.filter(isShort)).filter((graft) => graft.length > 0);
  const grafts = [...whole, ...mixedGrafts(whole)].sort((a, b) => editCost(a) - editCost(b));
  const distinct = [...new Map(grafts.map((graft) => [withChanges(code, graft), graft])).values()];
  const found = await repairsFrom(distinct.slice(0, GRAFTS_TRIED), popularChanges(whole).slice(0, LONE_CHANGES), works);
  const smallness = (repair: StatementEdit[]): number => Number(isSmallFix(code, withChanges(code, repair)));
  const [best] = found.sort((a, b) => smallness(b) - smallness(a) || editCost(a) - editCost(b));
  return best ? withChanges(code, await paredWithinLines(best, works)) : null;
}
