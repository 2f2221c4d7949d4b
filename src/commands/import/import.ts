import { existsSync } from "node:fs";
import { causeKey } from "../../cases/causes.ts";
import { loadConfig, sessionOptions } from "../../config/load.ts";
import type { RunOptions } from "../../config/options.ts";
import { refuseSlips } from "../../config/slips.ts";
import { UserError } from "../../core/errors.ts";
import { compareText } from "../../core/hash.ts";
import type { Split } from "../../core/records.ts";
import { groupBy } from "../../core/splits.ts";
import { guardWrites, realPathOf } from "../../corpus/guard.ts";
import type { Forecast } from "../../engine/forecast.ts";
import { type Session, withSession } from "../../engine/session.ts";
import { buildCatalog, type Catalog } from "../../inputs/catalog.ts";
import { findExcluded } from "../../inputs/exclusion.ts";
import { findSources, type Source } from "../../inputs/readers/sources.ts";
import { FIELDS, ImportSettings } from "../../inputs/settings.ts";
import {
  filesBeside,
  hasModelFields,
  type ImportFiles,
  importTargets,
  writeImport,
  writePrivateRows,
  writeRejects,
} from "./output.ts";

export interface ImportOptions extends RunOptions {
  /** Files and folders of cases, correct programs or problems. */
  inputs: readonly string[];
  /** The JSONL file to write. Rejects, groups and stored calls go beside it. */
  out: string;
  /** Makes up to this many buggy cases from each correct program. */
  inject?: number;
  /** Files, such as a benchmark. An input that would share a group with one of their rows is left out. */
  exclude?: readonly string[];
  /** Your own column for each field whose name differs. */
  columns?: ImportSettings["columns"];
  /** The source and the licence of the inputs that name none. */
  source?: string;
  license?: string;
  /** Makes no call and writes nothing, but says what would happen. */
  dryRun?: boolean;
}

export interface ImportReport {
  /** Whether every input has an outcome. If not, running again continues. */
  complete: boolean;
  /** Why the import stopped early, or null. */
  stopped: string | null;
  /** Cases and problems. */
  accepted: number;
  cases: number;
  problems: number;
  /** Of the cases, those made by injection. */
  injected: number;
  /** The rows of the rejects file, and how many of them only repeat an accepted input. */
  rejected: number;
  duplicates: number;
  errored: number;
  unfinished: number;
  groups: number;
  splits: Record<Split, number>;
  /** Why inputs were left out, commonest first, each with its first example. */
  reasons: { stage: string; check: string; count: number; example: string }[];
  /** The first few errors. */
  errors: Catalog["errored"];
  calls: { made: number; reused: number };
  /** Over every import to this file. Null when a model's price isn't known. */
  cost_usd: number | null;
  /** Of all input tokens, those that the provider says it read from its cache. Null before any call. */
  cached_share: number | null;
  /** Null unless this was a dry run. */
  forecast: Forecast | null;
  /** False after a dry run, with nothing accepted, and when an earlier, finished output was kept. */
  written: boolean;
  privacy: Catalog["privacy"];
  files: ImportFiles;
  notes: string[];
}

const ERRORS_SHOWN = 20;
const UNWRITTEN = { written: false, notes: [] };

function settingsOf(
  configured: ImportSettings,
  { inject = configured.inject, columns, source = configured.source, license = configured.license }: ImportOptions,
): ImportSettings {
  const parsed = ImportSettings.safeParse({
    ...configured,
    inject,
    source,
    license,
    columns: { ...configured.columns, ...columns },
  });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const remedy = issue?.path[0] === "columns" ? ` The fields are ${FIELDS.join(", ")}.` : "";
  throw new UserError(`${issue?.path.join(".")}: ${issue?.message}.${remedy}`);
}

async function summarize(
  catalog: Catalog,
  session: Session,
): Promise<Omit<ImportReport, "forecast" | "written" | "files">> {
  const { cases, problems, rejected, errored, unfinished, notes } = catalog;
  const entries = [...cases, ...problems];
  const sizeOf = (split: Split): number => entries.filter((entry) => entry.split === split).length;
  const reasons = [...groupBy(rejected, causeKey).values()].flatMap((same) =>
    same.slice(0, 1).map(({ stage, check, reason }) => ({ stage, check, count: same.length, example: reason })),
  );
  const complete = errored.length + unfinished === 0;
  return {
    complete,
    stopped: complete ? null : (session.runner.stoppedBy()?.message ?? null),
    accepted: entries.length,
    cases: cases.length,
    problems: problems.length,
    injected: cases.filter(({ id }) => catalog.traceOf(id).isInjected).length,
    rejected: rejected.length,
    duplicates: rejected.filter(({ check }) => check === "duplicate").length,
    errored: errored.length,
    unfinished,
    groups: new Set(cases.map(({ group }) => group)).size + new Set(problems.map(({ group }) => group)).size,
    splits: { train: sizeOf("train"), validation: sizeOf("validation"), test: sizeOf("test") },
    reasons: reasons.sort((a, b) => b.count - a.count || compareText(a.check, b.check)),
    errors: errored.slice(0, ERRORS_SHOWN),
    calls: session.calls(),
    cost_usd: await session.cost(),
    cached_share: await session.cachedShare(),
    privacy: catalog.privacy,
    notes,
  };
}

/** A finished output is never replaced by one that was cut short, or by an empty one. */
async function publish(
  catalog: Catalog,
  files: ImportFiles,
  { store }: Session,
  keepsRewritten: boolean,
): Promise<Pick<ImportReport, "written" | "notes">> {
  const isFinished = catalog.unfinished === 0;
  if (!isFinished && existsSync(files.out) && (await store.get("import", "finished")) === true) return UNWRITTEN;
  if (catalog.cases.length + catalog.problems.length === 0) {
    await writeRejects(catalog, files);
    return { written: false, notes: writePrivateRows(catalog, files) };
  }
  const notes = await writeImport(catalog, files, keepsRewritten);
  await store.put("import", "finished", isFinished);
  return { written: true, notes: [...notes, ...writePrivateRows(catalog, files)] };
}

/** An earlier output that lies in a folder of inputs is none of them. */
async function sourcesFor(inputs: readonly string[], { out, database }: ImportFiles): Promise<Source[]> {
  const sources = await findSources(inputs);
  return existsSync(database) ? sources.filter(({ path }) => realPathOf(path) !== realPathOf(out)) : sources;
}

/** Reads cases and problems in any known layout, completes and validates them, and writes them with their splits. */
export async function importInputs(options: ImportOptions): Promise<ImportReport> {
  const { inputs, out, dryRun = false, force, signal, onProgress } = options;
  const loaded = await loadConfig(options);
  const { config } = loaded;
  const settings = settingsOf(config.import, options);
  const files = filesBeside(out);
  const { database } = files;
  const sources = await sourcesFor(inputs, files);
  const excluded = await findExcluded(options.exclude);
  const named = [...inputs, ...(options.exclude ?? [])];
  await guardWrites({ command: "import", targets: importTargets(files), named, sources, force });
  const roles = (await hasModelFields(files)) ? ["author"] : [];
  const keepsRewritten = await refuseSlips({ path: out, roles, database }, config, options);
  return withSession({ ...sessionOptions(loaded, options), database }, async (session) => {
    const catalog = await buildCatalog(sources, {
      ...session,
      settings,
      excluded,
      limit: config.limit,
      concurrency: config.concurrency,
      batch: config.batch,
      signal,
      describe: true,
      upgrade: options.upgrade,
      onProgress: (done, total) => onProgress?.({ stage: "Importing", done, total, note: "" }),
    });
    session.reportFailure();
    const { written, notes } = dryRun ? UNWRITTEN : await publish(catalog, files, session, keepsRewritten);
    const forecast = dryRun ? await session.forecast() : null;
    const summary = await summarize(catalog, session);
    return { ...summary, notes: [...notes, ...summary.notes], forecast, written, files };
  });
}
