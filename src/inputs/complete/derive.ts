import type { TestSuite } from "../../cases/execution.ts";
import { workspaceOf } from "../../cases/execution.ts";
import { readProgram } from "../../python/program.ts";
import { graftsOf, withChanges } from "../../python/repair/graft.ts";
import { reachedFrom } from "../../python/repair/variants.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { chooseFix, type FixCandidate, type Trials, type WeighedFix } from "./choice.ts";
import { failureFinder } from "./first-failure.ts";
import { MAX_STATEMENTS, smallestRepair } from "./repair.ts";
import { createScreen } from "./screen.ts";
import { createSearch, type EditSearch } from "./search.ts";
import { partialFixes, shrunk, withoutLargeParts } from "./shrink.ts";

export interface RepairTask {
  suite: TestSuite;
  /** A correct program, or "". */
  solution: string;
  /** Programs that are said to be correct, the most like the student's first. */
  donors: readonly string[];
  sandbox: Sandbox;
}

/** No two edits are smaller than this, so such a fix ends the search. */
const SURELY_SMALLEST = 8;
/** Where little parts them, edits of the student's own code beat a classmate's way of writing. */
const BORROWING_COST = 0.5;
const GRAFTS_SHRUNK = 4;
/** A fix that costs more is a rewrite, however its parts are worded. */
const MAX_SIMPLIFIED = 36;
const LEAST_GAIN = 0.5;
const MAX_STAGES = 5;

export function trialsFor({ suite, solution, donors, sandbox }: RepairTask): Trials {
  const solutions = solution ? [...new Set([solution, ...donors])] : [];
  return { screen: createScreen(suite, solutions, sandbox), findFailure: failureFinder(suite, sandbox) };
}

/** The fixes, and what each shrinks to. */
export async function withShrunk(code: string, fixes: readonly string[], { screen }: Trials): Promise<FixCandidate[]> {
  const all: string[] = [];
  for (const fix of new Set(fixes)) all.push(fix, ...(await shrunk(code, fix, screen)));
  return [...new Set(all)].map((fix) => ({ code: fix }));
}

async function borrowed(
  code: string,
  { donors }: RepairTask,
  scopes: ReadonlySet<string>,
  trials: Trials,
): Promise<string[]> {
  const grafts = graftsOf(code, donors)
    .map((graft) => graft.filter(({ scope }) => scopes.size === 0 || scope === "" || scopes.has(scope)))
    .map((graft) => withChanges(code, graft));
  const passing = await trials.screen.passing([...new Set(grafts)]);
  const pared = await smallestRepair(code, donors, trials.findFailure);
  return [...(pared ? [pared] : []), ...passing.slice(0, GRAFTS_SHRUNK).map((graft) => graft.code)];
}

/** A classmate's line often says more than the repair needs, so each large part is tried as one small edit. */
async function simplified(code: string, fix: WeighedFix, search: EditSearch, trials: Trials): Promise<WeighedFix> {
  if (fix.cost > MAX_SIMPLIFIED) return fix;
  for (const almost of withoutLargeParts(code, fix.code)) {
    const better = await chooseFix(code, await search.lastEdit(almost), trials, fix);
    if (better && better.cost <= fix.cost - LEAST_GAIN) return simplified(code, better, search, trials);
  }
  return fix;
}

/** A fix that is wrong near the tests has often mended one mistake and left another, which no test shows. */
async function completed(code: string, fix: WeighedFix, search: EditSearch, trials: Trials): Promise<WeighedFix> {
  if (!fix.overfits) return fix;
  const holding = (await search.lastEdit(fix.code)).filter(({ holds }) => holds);
  return (await chooseFix(code, holding, trials, fix)) ?? fix;
}

/** One edit of the student's own program if that will do. Else the smaller of several edits and a borrowed fix. */
async function repair(code: string, task: RepairTask, scopes: ReadonlySet<string>): Promise<string | null> {
  const trials = trialsFor(task);
  if (!(await trials.findFailure(code))) return code;
  const search = createSearch({ code, donors: task.donors, scopes, screen: trials.screen });
  let best = await chooseFix(code, await search.oneEdit(), trials);
  if (best && best.cost <= SURELY_SMALLEST) return best.code;
  best &&= await completed(code, best, search, trials);

  const loans = await withShrunk(code, await borrowed(code, task, scopes, trials), trials);
  best = await chooseFix(code, loans, trials, best);
  best &&= await simplified(code, best, search, trials);
  const leads = best ? partialFixes(code, best.code) : [];
  const searched = await search.severalEdits(best?.cost ?? Number.POSITIVE_INFINITY, leads);
  const rival = best && { ...best, cost: best.cost + BORROWING_COST };
  const found = await chooseFix(code, searched, trials, rival);
  if (!found) return null;
  const whole = await completed(code, found, search, trials);
  if (whole === rival) return whole.code;
  return (await chooseFix(code, await withShrunk(code, [whole.code], trials), trials, whole))?.code ?? null;
}

/** The tests, grouped by the functions that they reach, the fewest first. Edits of three functions are found in turn. */
function stagesOf(code: string, { tests }: TestSuite): { scopes: Set<string>; tests: number[] }[] {
  const stages = new Map<string, { scopes: Set<string>; tests: number[] }>();
  for (const [index, { kind, input }] of tests.entries()) {
    const scopes = reachedFrom(kind === "stdio" ? "" : input, code);
    const key = [...scopes].join();
    stages.set(key, { scopes, tests: [...(stages.get(key)?.tests ?? []), index] });
  }
  if (stages.size > MAX_STAGES) return [{ scopes: new Set(), tests: [...tests.keys()] }];
  const reach = ({ scopes }: { scopes: Set<string> }): number => scopes.size || Number.MAX_SAFE_INTEGER;
  return [...stages.values()].sort((a, b) => reach(a) - reach(b));
}

function withTests(suite: TestSuite, kept: readonly number[]): TestSuite {
  const { tests, evidence } = suite;
  const keep = <Item>(items: readonly Item[]): Item[] => items.filter((_, index) => kept.includes(index));
  return { ...workspaceOf(suite), tests: keep(tests), evidence: { step_limits: keep(evidence.step_limits) } };
}

/** The smallest fix of a failing program that can be found with no model, or null. The work is bounded by counts. */
export async function deriveFix(code: string, task: RepairTask): Promise<WeighedFix | null> {
  const isShort = (program: string): boolean => readProgram(program).lines.length <= MAX_STATEMENTS;
  if (!isShort(code)) return null;
  const donors = task.donors.filter(isShort);
  const trials = trialsFor(task);
  const stages = stagesOf(code, task.suite);
  const passed: number[] = [];
  let fixed: string | null = code;
  for (const { scopes, tests } of stages) {
    passed.push(...tests);
    fixed &&= await repair(fixed, { ...task, donors, suite: withTests(task.suite, passed) }, scopes);
  }
  if (!fixed && stages.length > 1) fixed = await smallestRepair(code, donors, trials.findFailure);
  return fixed ? chooseFix(code, [{ code: fixed }], trials) : null;
}
