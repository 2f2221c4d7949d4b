import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../config/config.ts";
import { loadConfig, sessionOptions } from "../../config/load.ts";
import { checkOfflineVoice } from "../../config/offline-voice.ts";
import type { RunOptions } from "../../config/options.ts";
import { refuseForgottenPlugins, refuseSlips } from "../../config/slips.ts";
import { UserError } from "../../core/errors.ts";
import type { Split } from "../../core/records.ts";
import { SPLITS } from "../../core/split-names.ts";
import { plural } from "../../core/text.ts";
import { guardWrites } from "../../corpus/guard.ts";
import { writeFailure } from "../../corpus/replacement.ts";
import { itemsInHand } from "../../engine/batch-run.ts";
import type { Forecast } from "../../engine/forecast.ts";
import { forEachConcurrently } from "../../engine/pool.ts";
import { DATABASE, type Session, withSession } from "../../engine/session.ts";
import { type CaseSource, type Cases, findCaseSource, readCases } from "../../evaluation/case-source.ts";
import { withJudge } from "../../evaluation/judging.ts";
import { type Label, readLabelFiles } from "../../evaluation/labels.ts";
import type { EvaluationReport } from "../../evaluation/report.ts";
import { EVALUATION_FILES } from "../../evaluation/rows.ts";
import { rolesOf, type TutorUnderTest, tutorsUnderTest } from "../../evaluation/tutors.ts";
import type { CatalogEntry } from "../../inputs/catalog.ts";
import { findSources } from "../../inputs/readers/sources.ts";
import { requirePrices } from "../../models/prices.ts";
import { resolveRole } from "../../models/roles.ts";
import { requireHeldOut } from "./held-out.ts";
import { evaluationTargets, type Output, openOutput, reportIn } from "./output.ts";
import { evaluateCase } from "./schedule.ts";
import { addCase, type Design, type EvaluationTally, emptyTally, tablesOf } from "./tally.ts";

export interface EvaluateOptions extends RunOptions {
  /** A run's folder, or files and folders of cases in any format that `import` reads. */
  inputs: readonly string[];
  /** Each is a label from the config, or a model's name with any settings: "my-model,plans=own,adapter=DIR". */
  tutors?: readonly string[];
  /** The evaluation's folder. One that holds an earlier evaluation is resumed. */
  out: string;
  /** By default the test split. */
  split?: Split | "all";
  /** The model that scores the turns. By default the judge role's, if it has one. */
  judge?: string;
  /** One or more files of raters' labels. By default labels.jsonl in `out`, if it is there. */
  labels?: string | readonly string[];
  /** Other evaluations' or runs' folders, whose stored calls are drawn on. */
  reuse?: readonly string[];
  /** Makes no call and changes nothing, but says what a real run would cost. */
  dryRun?: boolean;
}

/** What `evaluate` returns for a dry run. */
export interface EvaluationForecast
  extends Pick<EvaluationReport, "stopped" | "cases" | "notes" | "calls" | "cost_usd"> {
  dialogues: number;
  forecast: Forecast;
}

interface EvaluationRun {
  options: EvaluateOptions;
  config: Config;
  testedTutors: TutorUnderTest[];
  source: CaseSource;
  session: Session;
  /** Whether the evaluation that is replaced is kept even if its dialogues are only rewritten. */
  keepsRewritten: boolean;
}

/** The roles that a model played in the evaluation that `out` holds. */
function modelRolesIn(out: string, testedTutors: readonly TutorUnderTest[]): string[] {
  const { cases, student, judge, tutors = [] } = reportIn(out) ?? {};
  if (!cases) return [];
  const paidFor = tutors.filter(({ model }) => model !== "offline").map(({ label }) => label);
  return [
    ...(student === "offline" ? [] : ["student"]),
    ...(judge ? ["judge"] : []),
    ...testedTutors.filter(({ label }) => paidFor.includes(label)).map(({ role }) => role),
  ];
}

async function checkTutors(testedTutors: readonly TutorUnderTest[], config: Config): Promise<void> {
  const roles = rolesOf(testedTutors);
  for (const { role, label, plans, model } of testedTutors) {
    if (resolveRole(config, role, roles) || (model.name === "offline" && plans === "verified")) continue;
    throw new UserError(`The tutor "${label}" needs a model's name. The offline tutor follows verified plans only.`);
  }
  if (config.budget !== null) await requirePrices(config, Object.keys(roles), roles);
}

function chosen(cases: Cases, { options: { split = "test", inputs }, config }: EvaluationRun): CatalogEntry[] {
  const entries = cases.entries.filter((entry) => split === "all" || entry.split === split);
  if (entries.length > 0 || cases.errored.length + cases.unfinished > 0) return entries.slice(0, config.limit);
  const where = inputs.join(", ");
  throw new UserError(
    cases.entries.length > 0
      ? `No case in ${where} is in the ${split} split. Choose another with --split, or take every case with --split all.`
      : `${where} holds no valid case. ${cases.left_out[0]?.reason ?? "Give buggy programs with their tests."}`,
  );
}

async function workThrough(
  cases: Cases,
  entries: readonly CatalogEntry[],
  work: EvaluationRun,
  output: Output | null,
): Promise<EvaluationTally> {
  const { options, config, testedTutors, source, session } = work;
  const { tutoring } = source;
  const evaluation = { runner: session.runner, testedTutors, tutoring, maxRounds: config.evaluation.max_rounds };
  const tally = emptyTally(cases);
  await forEachConcurrently(entries, itemsInHand(config), async ({ id, split }) => {
    const kase = await cases.load(id);
    const result = await evaluateCase(kase, cases.prepared.get(id), evaluation);
    output?.add({ ...result, cases: [{ ...kase, split }] });
    addCase(tally, id, result);
    const note = `${plural(tally.dialogues.length, "dialogue")}, ${session.models.counts().made} calls`;
    options.onProgress?.({ stage: "Evaluating", done: tally.tasks.size, total: entries.length, note });
  });
  session.reportFailure();
  return tally;
}

function designOf({ config, testedTutors, source, session }: EvaluationRun): Design {
  const modelOf = (role: string): string | null => session.models.identity(role)?.label ?? null;
  return {
    seed: config.seed,
    variants: Object.keys(source.tutoring.variants),
    student: modelOf("student") ?? "offline",
    judge: modelOf("judge"),
    tutors: testedTutors.map(({ label, role, plans }) => ({ label, model: modelOf(role) ?? "offline", plans })),
  };
}

async function run(work: EvaluationRun, labels: Label[] | null): Promise<EvaluationReport | EvaluationForecast> {
  const { options, config, testedTutors, source, session } = work;
  const { split = "test", onProgress } = options;
  const choice = split === "all" ? { limit: config.limit } : { split };
  const cases = await readCases(source, session, config, { ...choice, onProgress });
  const entries = chosen(cases, work);
  const notes = [...cases.notes, ...(await requireHeldOut(entries, testedTutors, source.run))];
  if (source.run === null && options.split === undefined && entries.length < cases.entries.length) {
    notes.push(`The test split gave ${entries.length} of ${plural(cases.entries.length, "case")}. See --split.`);
  }
  const output = options.dryRun ? null : openOutput(options.out, work.keepsRewritten);
  try {
    const tally = await workThrough(cases, entries, work, output);
    const design = designOf(work);
    const stopped = session.runner.stoppedBy()?.message ?? null;
    const spent = { calls: session.calls(), cost_usd: await session.cost() };
    if (output === null) {
      return {
        ...{ stopped: stopped ?? tally.errored[0]?.reason ?? null, cases: entries.length, notes, ...spent },
        dialogues: entries.length * design.variants.length * testedTutors.length,
        forecast: await session.forecast(entries.map(({ id }) => tally.tasks.get(id) ?? [])),
      };
    }
    const tables = tablesOf(tally, design, labels);
    const report: EvaluationReport = {
      kind: "evaluation",
      complete: tally.errored.length + tally.unfinished === 0,
      ...{ stopped, split, max_rounds: config.evaluation.max_rounds, ...design, ...tables },
      ...{ unfinished: tally.unfinished, notes: [...notes, ...tables.notes], ...spent },
      cached_share: await session.cachedShare(),
    };
    return await output.publish(report);
  } finally {
    output?.discard();
  }
}

/** Has the same simulated students talk to each tutor, and compares the tutors over the matched dialogues. */
export function evaluate(options: EvaluateOptions & { dryRun: true }): Promise<EvaluationForecast>;
export function evaluate(options: EvaluateOptions & { dryRun?: false }): Promise<EvaluationReport>;
export function evaluate(options: EvaluateOptions): Promise<EvaluationReport | EvaluationForecast>;
export async function evaluate(options: EvaluateOptions): Promise<EvaluationReport | EvaluationForecast> {
  const { inputs, out, split = "test", reuse, force } = options;
  if (split !== "all" && !SPLITS.includes(split)) {
    throw new UserError(`"${split}" is not a split. Use ${SPLITS.join(", ")} or all.`);
  }
  const loaded = await loadConfig(options);
  const config = withJudge(loaded.config, options.judge);
  const shared = sessionOptions({ ...loaded, config }, options);
  const testedTutors = tutorsUnderTest(options.tutors ?? [], config.evaluation.tutors);
  await checkTutors(testedTutors, config);
  const source = await findCaseSource(inputs, shared.templates, config.tutoring);
  checkOfflineVoice(config, source.tutoring, ["student"], options.log);
  const sources = await findSources(inputs);
  await guardWrites({
    command: "evaluate",
    folder: out,
    targets: evaluationTargets(out),
    named: inputs,
    sources,
    force,
  });
  const ownLabels = join(out, EVALUATION_FILES.labels);
  const labelFiles = [options.labels ?? (existsSync(ownLabels) ? ownLabels : [])].flat();
  const labels = labelFiles.length === 0 ? null : await readLabelFiles(labelFiles, config.import.encoding);
  const own = { database: join(out, DATABASE), templates: source.templates, extraRoles: rolesOf(testedTutors), reuse };
  const earlier = { path: out, roles: modelRolesIn(out, testedTutors), database: own.database };
  const keepsRewritten = await refuseSlips(earlier, config, options, own.extraRoles);
  return withSession({ ...shared, ...own }, async (session) => {
    await refuseForgottenPlugins({ path: out, store: session.store }, loaded, options);
    return run({ options, config, testedTutors, source, session, keepsRewritten }, labels).catch((error) =>
      Promise.reject(writeFailure(error)),
    );
  });
}
