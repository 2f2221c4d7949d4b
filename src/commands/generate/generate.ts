import { join } from "node:path";
import { loadConfig, sessionOptions } from "../../config/load.ts";
import { checkOfflineVoice } from "../../config/offline-voice.ts";
import type { RunOptions } from "../../config/options.ts";
import { refuseForgottenPlugins, refuseSlips } from "../../config/slips.ts";
import { UserError } from "../../core/errors.ts";
import { guardWrites } from "../../corpus/guard.ts";
import type { Report } from "../../corpus/report/report.ts";
import { decisionsIn } from "../../corpus/reviews/decisions.ts";
import { adoptReviews, readReviews, withFolderLock } from "../../corpus/reviews/log.ts";
import { withRunLog } from "../../corpus/run-log.ts";
import { saveRunningSettings } from "../../corpus/running-settings.ts";
import { infoOf } from "../../engine/checks.ts";
import { DATABASE, withSession } from "../../engine/session.ts";
import { buildCatalog } from "../../inputs/catalog.ts";
import { findExcluded } from "../../inputs/exclusion.ts";
import { findSources } from "../../inputs/readers/sources.ts";
import { readFormulas } from "../../reasoning/physics/formulas.ts";
import { planTask, profileTask } from "../../tutoring/tasks.ts";
import { type DryRunReport, dryRunReport } from "./dry-run.ts";
import { inputsTakenIn, modelRolesIn, pluginChecksIn } from "./earlier.ts";
import { recoverFolder } from "./folder.ts";
import { publish } from "./publish.ts";
import { reviewSources } from "./redos.ts";
import { narrowedToQuota, workThrough } from "./schedule.ts";
import { runTargets } from "./targets.ts";

export interface GenerateOptions extends RunOptions {
  /** Files and folders of cases or problems, in any format that `import` reads. */
  inputs: readonly string[];
  /** The run's folder. One that holds an earlier run is resumed or regenerated. */
  out: string;
  /** Makes this many accepted dialogues, fairly over groups and variants, and not one for each case and variant. */
  dialogues?: number;
  /** Files, such as a benchmark. An input that would share a group with one of their rows is left out. */
  exclude?: readonly string[];
  /** Other runs' folders, whose stored calls are drawn on. */
  reuse?: readonly string[];
  /** Holds on to accepted plans or profiles, here or in `reuse`, when only their models or prompts have changed. */
  keep?: readonly (keyof typeof KEEPABLE)[];
  /** Makes no call and changes nothing, but says what a real run would reuse and what it would cost. */
  dryRun?: boolean;
  /** A Redis URL. The work then goes to the workers that take jobs from it. */
  queue?: string;
}

const KEEPABLE = { plans: planTask.kind, profiles: profileTask.kind };

function kindOf(name: keyof typeof KEEPABLE): string {
  if (Object.hasOwn(KEEPABLE, name)) return KEEPABLE[name];
  throw new UserError(`"${name}" can't be kept. Give --keep plans, profiles or plans,profiles.`);
}

/** Turns cases and problems into verified training records. Only what has changed since the last run is paid for. */
export function generate(options: GenerateOptions & { dryRun: true }): Promise<DryRunReport>;
export function generate(options: GenerateOptions & { dryRun?: false }): Promise<Report>;
export function generate(options: GenerateOptions): Promise<Report | DryRunReport>;
export async function generate(options: GenerateOptions): Promise<Report | DryRunReport> {
  const { inputs, out, reuse, queue, dryRun, force, onProgress } = options;
  const loaded = await loadConfig(options);
  const { config, checks } = loaded;
  const keep = (options.keep ?? []).map(kindOf);
  checkOfflineVoice(config, config.tutoring, ["planner", "student", "tutor"], options.log);
  // A mistyped path should leave no folder behind.
  const sources = await findSources(inputs);
  const excluded = await findExcluded(options.exclude);
  const named = [...inputs, ...(options.exclude ?? [])];
  await guardWrites({ command: "generate", folder: out, targets: runTargets(out), named, sources, force });
  const formulas = readFormulas(config.reasoning.formulas);
  const database = join(out, DATABASE);
  const keepsRewritten = await refuseSlips({ path: out, roles: modelRolesIn(out), database }, config, options);
  return withSession({ ...sessionOptions(loaded, options), database, reuse, keep, queue }, async (session) => {
    await refuseForgottenPlugins({ path: out, store: session.store, inManifest: pluginChecksIn(out) }, loaded, options);
    if (!dryRun) {
      const {
        tutoring,
        reasoning: { formulas: _paths, ...reasoning },
      } = config;
      await withFolderLock(out, () => recoverFolder(out));
      await saveRunningSettings(session.store, {
        tutoring,
        reasoning: { ...reasoning, working_reward: reasoning.working_reward ?? null },
        check_list: checks.map(infoOf),
      });
    }
    const reviewed = reviewSources(out, reuse);
    const decisions = decisionsIn(readReviews(out, ...reviewed));
    return withRunLog(session.store, async (logger) => {
      const catalog = await buildCatalog(sources, {
        ...session,
        settings: config.import,
        upgrade: options.upgrade,
        excluded,
        limit: config.limit,
        takenBefore: await inputsTakenIn([out, ...(reuse ?? [])], config.seed),
        concurrency: config.concurrency,
        batch: config.batch,
        onProgress: (done, total) => onProgress?.({ stage: "Checking inputs", done, total, note: "" }),
      });
      const items = await workThrough(catalog, session, config, formulas, decisions, { ...options, logger });
      session.reportFailure();
      const taken = narrowedToQuota(catalog, items, config.dialogues);
      const run = { catalog: taken, items, session, config, formulas, upgrade: options.upgrade, out, keepsRewritten };
      if (dryRun) return dryRunReport(run);
      const report = await withFolderLock(out, () => publish(run, decisionsIn(adoptReviews(out, reviewed))));
      logger.end({ isExported: report.earlier_export === null, stopped: report.stopped });
      return report;
    });
  });
}
