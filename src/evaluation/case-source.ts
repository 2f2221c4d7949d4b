import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { generalTutor } from "../../agents/general-tutor.ts";
import { judge } from "../../agents/judge.ts";
import type { AdmittedCase } from "../cases/case.ts";
import { UserError } from "../core/errors.ts";
import type { Progress } from "../core/log.ts";
import { fairOrder } from "../core/splits.ts";
import { dataFile, MANIFEST_FILE } from "../corpus/files.ts";
import { readManifest, readRecords } from "../corpus/reader.ts";
import { loadTemplates, type Templates } from "../engine/prompts.ts";
import type { Session } from "../engine/session.ts";
import { buildCatalog, type CatalogEntry } from "../inputs/catalog.ts";
import { findSources } from "../inputs/readers/sources.ts";
import type { ImportSettings } from "../inputs/settings.ts";
import type { Plan, Profile } from "../tutoring/dialogue.ts";
import { TutoringSettings } from "../tutoring/settings.ts";
import { withVoice } from "../tutoring/voice.ts";
import type { EvaluationReport } from "./report.ts";

/** Where the cases come from: a run's folder, which brings its own settings, or anything that `import` reads. */
export interface CaseSource {
  inputs: readonly string[];
  run: string | null;
  templates: Templates;
  tutoring: TutoringSettings;
}

export interface Cases extends Pick<EvaluationReport, "left_out" | "errored" | "unfinished" | "notes"> {
  /** In a seeded order that takes from each group in turn. */
  entries: CatalogEntry[];
  load(id: string): Promise<AdmittedCase>;
  /** By case: the plan and profile that the run verified. */
  prepared: ReadonlyMap<string, { plan: Plan; profile: Profile }>;
}

function runAt([path, ...others]: readonly string[]): string | null {
  if (path === undefined || others.length > 0) return null;
  const folder = basename(path) === dataFile("cases") ? dirname(path) : path;
  return [MANIFEST_FILE, dataFile("cases")].every((file) => existsSync(join(folder, file))) ? folder : null;
}

/** `own` over `run`, wherever it departs from `standard`. */
function overlaid<Values extends object>(run: Partial<Values>, own: Values, standard: Values): Values {
  const changed = Object.entries(own).filter(
    ([key, value]) => !isDeepStrictEqual(value, standard[key as keyof Values]),
  );
  return { ...own, ...run, ...Object.fromEntries(changed) };
}

/** Throws for a path that holds nothing readable, before any folder is made. */
export async function findCaseSource(
  inputs: readonly string[],
  templates: Templates,
  tutoring: TutoringSettings,
): Promise<CaseSource> {
  const run = runAt(inputs);
  if (run === null) {
    await findSources(inputs);
    return { inputs, run, templates, tutoring };
  }
  const manifest = readManifest(run);
  const shaped = Object.entries(manifest.templates).filter(
    ([name]) => name !== generalTutor.name && name !== judge.name,
  );
  const ofRun = manifest.settings.tutoring;
  const laid = overlaid(ofRun, tutoring, TutoringSettings.parse({}));
  // A run's transitions go with its own variants.
  const { transitions } = laid.variants === tutoring.variants ? tutoring : laid;
  return {
    inputs,
    run,
    templates: withVoice(overlaid(Object.fromEntries(shaped), templates, loadTemplates([])), laid),
    tutoring: { ...laid, transitions, states: { ...ofRun.states, ...tutoring.states } },
  };
}

async function casesOfRun(folder: string, seed: number, isWanted: (entry: CatalogEntry) => boolean): Promise<Cases> {
  const entries: CatalogEntry[] = [];
  const cases = new Map<string, AdmittedCase>();
  for await (const { row } of readRecords(folder, "cases")) {
    const { split, rules: _rules, ...kase } = row;
    const entry = { id: kase.id, group: kase.group, split };
    entries.push(entry);
    if (isWanted(entry)) cases.set(kase.id, kase);
  }
  const prepared = new Map<string, { plan: Plan; profile: Profile }>();
  for await (const { row } of readRecords(folder, "dialogues")) {
    if (cases.has(row.case_id)) prepared.set(row.case_id, { plan: row.plan, profile: row.profile });
  }
  const load = async (id: string): Promise<AdmittedCase> => cases.get(id) as AdmittedCase;
  return { entries: fairOrder(entries, seed), load, prepared, left_out: [], errored: [], unfinished: 0, notes: [] };
}

interface Choice {
  limit?: number | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
  /** Only these cases need be loadable. */
  split?: CatalogEntry["split"] | undefined;
  id?: string | undefined;
}

export async function readCases(
  source: CaseSource,
  session: Session,
  config: { seed: number; concurrency: number; batch: boolean; import: ImportSettings },
  choice: Choice,
): Promise<Cases> {
  const { split, id, limit, onProgress } = choice;
  const hasId = (entry: { id: string }): boolean => id === undefined || entry.id === id;
  if (source.run !== null) {
    return casesOfRun(source.run, config.seed, (entry) => hasId(entry) && (split ?? entry.split) === entry.split);
  }
  const { runner, reuse, models, log } = session;
  const catalog = await buildCatalog(await findSources(source.inputs), {
    ...{ runner, reuse, models, log, limit, settings: config.import, concurrency: config.concurrency },
    batch: config.batch,
    isWanted: (candidate) => candidate.kind !== "problem" && hasId(candidate),
    onProgress: (done, total) => onProgress?.({ stage: "Checking inputs", done, total, note: "" }),
  });
  const stop = runner.stoppedBy();
  if (stop instanceof UserError) throw stop;
  const { cases: entries, loadCase: load, errored, unfinished, notes } = catalog;
  const left_out = catalog.rejected.map(({ id, reason }) => ({ id, reason }));
  return { entries, load, prepared: new Map(), left_out, errored, unfinished, notes };
}
