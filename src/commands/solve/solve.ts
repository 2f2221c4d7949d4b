import { existsSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { reasoner } from "../../../agents/reasoner.ts";
import type { Config } from "../../config/config.ts";
import { loadConfig, sessionOptions, templatesOf } from "../../config/load.ts";
import type { RunOptions } from "../../config/options.ts";
import { refuseSlips } from "../../config/slips.ts";
import { UserError } from "../../core/errors.ts";
import { compareText } from "../../core/hash.ts";
import { Split } from "../../core/records.ts";
import { fairOrder } from "../../core/splits.ts";
import { MANIFEST_FILE } from "../../corpus/files.ts";
import { guardWrites } from "../../corpus/guard.ts";
import { readManifest } from "../../corpus/reader.ts";
import { itemsInHand } from "../../engine/batch-run.ts";
import type { Forecast } from "../../engine/forecast.ts";
import { forEachConcurrently } from "../../engine/pool.ts";
import type { Templates } from "../../engine/prompts.ts";
import { type Session, withSession } from "../../engine/session.ts";
import { readProblems } from "../../inputs/problems.ts";
import { resolveRole } from "../../models/roles.ts";
import type { Formulas } from "../../reasoning/physics/formula-schema.ts";
import { readFormulas } from "../../reasoning/physics/formulas.ts";
import { type Problem, withoutGold } from "../../reasoning/problem.ts";
import { goldFault } from "../../reasoning/solution.ts";
import { reasonerBinding, solveTask } from "../../reasoning/solve-task.ts";
import { decide, type SolvedRow, unansweredRow } from "./decide.ts";
import { hasModelAnswers, solveTargets, writeRows } from "./rows-file.ts";
import { type Marked, mark, type Scoreboard, scoreboardOf } from "./scoreboard.ts";

export interface SolveOptions extends RunOptions {
  /** Files or folders of problems, in any layout that `import` reads. Gold is optional. */
  inputs: string[];
  /** The JSONL file to write. A model's calls are kept beside it, in `<out>.db`. */
  out: string;
  /** Only the problems whose rows name this split. */
  split?: Split;
  /** A corpus's or an adapter's folder, or its manifest.json: the model gets the prompt that it was trained on. */
  manifest?: string;
  /** Makes no call and writes nothing, but says what a real run would cost. */
  dryRun?: boolean;
}

/** What `solve` returns for a dry run. */
export interface SolveForecast extends Pick<SolveReport, "problems" | "stopped" | "unreadable" | "notes" | "calls"> {
  forecast: Forecast;
}

export interface SolveReport {
  /** Where the rows are: `<out>.partial` if the run is unfinished and `out` holds more. */
  out: string;
  /** Null when the experts answered alone. */
  model: string | null;
  problems: number;
  answered: number;
  abstained: number;
  unfinished: number;
  /** Why the run ended early, or null. */
  stopped: string | null;
  /** Over the finished problems that have gold. Null when there are none. */
  scores: { all: Scoreboard; undisputed: Scoreboard } | null;
  disputed: { id: string; reason: string }[];
  /** Rows that are no problem, and problems whose gold is no label. The latter are answered, but not scored. */
  unreadable: { id: string; reason: string }[];
  /** What the earlier file lost, and how the inputs were read, such as the columns that were not used. */
  notes: string[];
  calls: { made: number; reused: number };
  /** Of all the runs that wrote this file. Null when a model's price isn't known. */
  cost_usd: number | null;
  /** Of all input tokens, those that the provider says it read from its cache. Null before any call. */
  cached_share: number | null;
}

function checkOptions({ out, manifest, prompts, split }: SolveOptions): void {
  if (split !== undefined && !Split.safeParse(split).success) {
    throw new UserError(`"${split}" is not a split. Use ${Split.options.join(", ")}.`);
  }
  if (manifest !== undefined && prompts !== undefined) {
    throw new UserError("--manifest and --prompts both say which prompt to use. Give one of them.");
  }
  if (out === "" || (existsSync(out) && statSync(out).isDirectory())) {
    throw new UserError(`--out must name a file, such as answers.jsonl, and "${out}" doesn't.`);
  }
}

/** A trained model gets the very prompt that it learned from, and the expert gets that corpus's extra formulas. */
function templatesAndFormulas(
  config: Config,
  manifest: string | undefined,
): { templates: Templates; formulas: Formulas } {
  const paths = config.reasoning.formulas;
  const own = { templates: templatesOf(config), formulas: readFormulas(paths) };
  if (manifest === undefined) return own;
  const trained = readManifest(basename(manifest) === MANIFEST_FILE ? dirname(manifest) : manifest);
  return {
    templates: { ...own.templates, ...trained.templates },
    formulas: paths.length > 0 ? own.formulas : trained.formulas,
  };
}

function chosen(
  all: Problem[],
  splits: ReadonlyMap<string, Split>,
  options: SolveOptions,
  { limit, seed }: Config,
): Problem[] {
  const { split, inputs } = options;
  const problems = all.filter(({ id }) => split === undefined || splits.get(id) === split);
  if (problems.length === 0) {
    const remedy =
      splits.size > 0 ? "Choose another" : "Its rows name none: give the file that `import` or `generate` wrote";
    throw new UserError(
      `No problem in ${inputs.join(", ")} is in the ${split} split. ${remedy}, or leave out --split.`,
    );
  }
  if (limit === undefined) return problems;
  return fairOrder(
    problems.map((problem) => ({ ...problem, split: splits.get(problem.id) ?? "train" })),
    seed,
  ).slice(0, limit);
}

async function answerAll(
  problems: readonly Problem[],
  formulas: Formulas,
  { runner }: Session,
  { reasoning, ...config }: Config,
  onProgress: RunOptions["onProgress"],
): Promise<{ rows: SolvedRow[]; marks: Marked[]; unscored: SolveReport["unreadable"] }> {
  const settings = { samples: reasoning.samples, temperature: reasoning.temperature };
  const rows: SolvedRow[] = [];
  const marks: Marked[] = [];
  const unscored: SolveReport["unreadable"] = [];
  await forEachConcurrently(problems, itemsInHand(config), async (problem) => {
    const question = withoutGold(problem);
    const settled = await runner.settle(solveTask, problem.id, { question, settings, formulas });
    if (settled.status === "accepted") {
      const decision = decide(question, settled.value, reasoning.override_confidence);
      rows.push(decision.row);
      const fault = problem.answer === "" ? null : goldFault(problem, settled.value.route.task);
      if (fault) unscored.push({ id: problem.id, reason: `"${problem.id}" isn't scored. ${fault}` });
      else if (problem.answer !== "") marks.push(mark(problem, settled.value, decision));
    } else {
      rows.push(unansweredRow(question, "unfinished", "reason" in settled ? settled.reason : "The run stopped first."));
    }
    onProgress?.({ stage: "solving", done: rows.length, total: problems.length, note: "" });
  });
  const byId = (a: { id: string }, b: { id: string }): number => compareText(a.id, b.id);
  return { rows, marks: marks.sort(byId), unscored: unscored.sort(byId) };
}

function scored(marks: readonly Marked[], hasModel: boolean): Pick<SolveReport, "scores" | "disputed"> {
  const undisputed = marks.filter(({ dispute }) => dispute === null);
  return {
    scores:
      marks.length === 0
        ? null
        : { all: scoreboardOf(marks, hasModel), undisputed: scoreboardOf(undisputed, hasModel) },
    disputed: marks.flatMap(({ id, dispute }) => (dispute === null ? [] : [{ id, reason: dispute }])),
  };
}

/** Answers problems without their gold, writes a row for each, and then scores those that have gold. */
export function solve(options: SolveOptions & { dryRun: true }): Promise<SolveForecast>;
export function solve(options: SolveOptions & { dryRun?: false }): Promise<SolveReport>;
export function solve(options: SolveOptions): Promise<SolveReport | SolveForecast>;
export async function solve(options: SolveOptions): Promise<SolveReport | SolveForecast> {
  const { inputs, out, dryRun, force } = options;
  const loaded = await loadConfig(options);
  const { config } = loaded;
  checkOptions(options);
  await guardWrites({ command: "solve", targets: solveTargets(out), named: inputs, force });
  const earlier = { path: out, roles: (await hasModelAnswers(out)) ? [reasoner.role] : [], database: `${out}.db` };
  const keepsRewritten = await refuseSlips(earlier, config, options);
  const { templates, formulas } = templatesAndFormulas(config, options.manifest);
  const { problems: all, splits, rejected, notes } = await readProblems(options.inputs, config.import);
  const problems = chosen(all, splits, options, config);
  const database = resolveRole(config, reasoner.role) ? earlier.database : "";
  return withSession({ ...sessionOptions(loaded, options), database, templates }, async (session) => {
    const { rows, marks, unscored } = await answerAll(problems, formulas, session, config, options.onProgress);
    const stopped = session.runner.stoppedBy()?.message ?? null;
    session.reportFailure();
    const unreadable = [...rejected.map(({ id, reason }) => ({ id, reason })), ...unscored];
    if (dryRun) {
      const forecast = await session.forecast();
      return { problems: problems.length, stopped, unreadable, notes, calls: session.calls(), forecast };
    }
    const written = await writeRows(out, rows, keepsRewritten);
    const model = session.context.agents.modelOf(reasonerBinding)?.label ?? null;
    const count = (...ways: SolvedRow["decided_by"][]): number =>
      rows.filter((row) => ways.includes(row.decided_by)).length;
    return {
      out: written.out,
      model,
      problems: rows.length,
      answered: count("vote", "expert"),
      abstained: count("abstained"),
      unfinished: count("unfinished"),
      stopped,
      ...scored(marks, model !== null),
      unreadable,
      notes: [...written.notes, ...notes],
      calls: session.calls(),
      cost_usd: await session.cost(),
      cached_share: await session.cachedShare(),
    };
  });
}
