import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { loadConfig } from "../../config/load.ts";
import type { RunOptions } from "../../config/options.ts";
import { Stopped, UserError } from "../../core/errors.ts";
import { silentLog } from "../../core/log.ts";
import { plural } from "../../core/text.ts";
import { DATA_KINDS, filesOf, REPORT_FILE } from "../../corpus/files.ts";
import type { Manifest } from "../../corpus/manifest.ts";
import { withRunsPackages } from "../../corpus/packages.ts";
import { openCorpusReader, readManifest } from "../../corpus/reader.ts";
import { type CheckInfo, infoOf, modeOf } from "../../engine/checks.ts";
import { forEachConcurrently } from "../../engine/pool.ts";
import type { Runtime, Sandbox } from "../../sandbox/sandbox.ts";
import type { SandboxSettings } from "../../sandbox/settings.ts";
import type { CheckSet } from "./checks.ts";
import { reportLeftovers, type Verification, verifyCase, verifyProblem } from "./corpus.ts";
import { checkNothingIsMissing, compareCounts, type ReportedCounts, readReportedCounts } from "./counts.ts";
import { VERIFIERS } from "./dialogues.ts";
import { rerunnerOn } from "./executions.ts";
import type { Findings } from "./findings.ts";
import { createFindings } from "./findings.ts";
import { checkCards, checkOtherFiles } from "./folder.ts";
import type { Inventory } from "./inventory.ts";
import { takeInventory } from "./inventory.ts";
import { uncheckable } from "./limits.ts";
import type { VerifyReport } from "./report.ts";
import { checkReviews, readDecisions } from "./reviews.ts";
import { checkSplits } from "./splits.ts";

/** Of `config`, only `sandbox` and `plugins` are used: all else comes from the run's manifest. */
export interface VerifyOptions
  extends Pick<RunOptions, "config" | "sandbox" | "packages" | "log" | "signal" | "onProgress"> {
  /** A folder that `generate` has written. */
  dir: string;
}

type Opener = (settings: SandboxSettings) => Promise<Sandbox>;

function isSameRuntime(recorded: Runtime | null, used: Runtime | null): boolean {
  return used === null || (recorded?.backend === used.backend && recorded.python === used.python);
}

/** The run's own back end, unless another is asked for. `auto` is Docker where there is one. */
function sandboxSettings(settings: SandboxSettings, { runtime }: Manifest): SandboxSettings {
  return settings.backend === "auto" && runtime?.backend === "embedded"
    ? { ...settings, backend: "embedded" }
    : settings;
}

function notRepeated({ manifest, checks, answers }: Verification): VerifyReport["not_repeated"] {
  const isOff = ({ name }: { name: string }): boolean => modeOf(manifest.checks, name) === "off";
  const isAtHand = (listed: CheckInfo): boolean => checks.some((check) => isDeepStrictEqual(infoOf(check), listed));
  const leftOut = manifest.check_list.filter((listed) => listed.plugin && !isOff(listed) && !isAtHand(listed));
  return {
    off: Object.keys(manifest.checks).filter((name) => isOff({ name })),
    verifiers: VERIFIERS.filter(({ agent }) => manifest.models[agent.role] && !isOff(agent))
      .map(({ agent }) => agent.name)
      .concat([...answers.judges]),
    plugins: [...new Set(leftOut.map(({ name }) => name))],
  };
}

function otherVersions({ manifest, checks }: CheckSet): string[] {
  const notes = manifest.check_list.flatMap(({ name, version, plugin }) => {
    const given = checks.find((check) => check.name === name)?.version ?? version;
    return plugin && given !== version
      ? `The run had version ${version} of ${name}, and your config has ${given}.`
      : [];
  });
  return [...new Set(notes)];
}

function notesOn({ manifest, underOtherRules, answers }: Verification, used: Runtime | null): string[] {
  const { runtime } = manifest;
  const name = (of: Runtime | null): string => (of ? `Python ${of.python} (${of.backend})` : "no named runtime");
  return [
    ...(isSameRuntime(runtime, used)
      ? []
      : [`The run used ${name(runtime)}, and this check ${name(used)}. Verdicts were compared, but not values.`]),
    ...(underOtherRules === 0
      ? []
      : [
          `${plural(underOtherRules, "row")} had other rules than this release's. Their executions, proofs and records had to agree, but what a changed check finds in them doesn't count.`,
        ]),
    ...(answers.reproduced === 0
      ? []
      : [
          `The working of ${plural(answers.reproduced, "reproduced answer")} was checked again, but blindness can't be: the files don't show that the model hadn't seen gold.`,
        ]),
  ];
}

function stopIfAsked(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new Stopped("interrupted", "Stopped before everything was checked.");
}

/** All that concerns the files as a whole. Gives notes. */
function checkFolder(
  dir: string,
  manifest: Manifest,
  counts: ReportedCounts | null,
  inventory: Inventory,
  allFindings: Findings,
): string[] {
  if (counts) compareCounts(counts, inventory, allFindings);
  checkNothingIsMissing(inventory, manifest, counts, allFindings);
  checkSplits(inventory.inputs, counts?.notes ?? [], allFindings);
  checkCards(dir, inventory, allFindings);
  const others = checkOtherFiles(dir, allFindings);
  const undone = counts ? counts.errored + counts.unfinished : 0;
  return [
    ...(counts ? [] : [`Without ${REPORT_FILE}, an input that was removed with all its rows would not show.`]),
    ...(undone > 0 ? [`The run was not finished: it left ${plural(undone, "item")} undone.`] : []),
    ...(others.length > 0 ? [`Not part of the corpus, and not checked: ${others.join(", ")}.`] : []),
  ];
}

async function verifyRows(corpus: Verification, sandbox: Sandbox | null, options: VerifyOptions): Promise<void> {
  const { cases, problems } = corpus.inventory.rows;
  const progress = { stage: "Verifying", done: 0, total: cases.size + problems.size, note: "" };
  const counted = (work: (id: string) => Promise<void>) => async (id: string) => {
    stopIfAsked(options.signal);
    await work(id);
    options.onProgress?.({ ...progress, done: ++progress.done });
  };
  if (sandbox) {
    const isSame = isSameRuntime(corpus.manifest.runtime, sandbox.runtime);
    const ofCase = counted((id) => verifyCase(corpus, id, rerunnerOn(sandbox, isSame)));
    await forEachConcurrently([...cases.keys()], 2 * availableParallelism(), ofCase);
  }
  const ofProblem = counted((id) => verifyProblem(corpus, id));
  for (const id of [...problems.keys()]) await ofProblem(id);
  reportLeftovers(corpus);
}

/** `verify`, in a sandbox of the caller's. It is opened only if there is code to run. */
export async function verifyIn(open: Opener, options: VerifyOptions): Promise<VerifyReport> {
  const { dir, signal, onProgress } = options;
  const manifest = readManifest(dir);
  const { config, checks } = await loadConfig({
    config: options.config,
    sandbox: options.sandbox,
    packages: options.packages,
  });
  const settings = sandboxSettings(config.sandbox, manifest);
  if (!DATA_KINDS.flatMap(filesOf).some(({ file }) => existsSync(join(dir, file)))) {
    throw new UserError(`${dir} has a manifest but no data files. Give a folder that generate has written.`);
  }
  const files = openCorpusReader(dir);
  const allFindings = createFindings();
  let sandbox: Sandbox | null = null;
  let lines = 0;
  try {
    const inventory = await takeInventory(files, allFindings, () => {
      stopIfAsked(signal);
      if (++lines % 1000 === 0) onProgress?.({ stage: "Reading", done: lines, total: 0, note: "" });
    });
    const counts = readReportedCounts(dir, allFindings);
    const notes = checkFolder(dir, manifest, counts, inventory, allFindings);
    if (inventory.rows.cases.size > 0) sandbox = await open(await withRunsPackages(settings, manifest));
    const answers = { reproduced: 0, judges: new Set<string>() };
    const reviews = { decisions: readDecisions(dir, allFindings), reviewItems: [] };
    const corpus = { ...reviews, manifest, checks, files, inventory, allFindings, answers, underOtherRules: 0 };
    await verifyRows(corpus, sandbox, options);
    notes.push(...checkReviews(corpus, counts));
    const used = sandbox?.runtime ?? null;
    const totals = allFindings.totals();
    return {
      agrees: totals.disagreements.length === 0,
      folder: dir,
      ...totals,
      runtime: { recorded: manifest.runtime, used, same: isSameRuntime(manifest.runtime, used) },
      not_repeated: notRepeated(corpus),
      cannot_check: uncheckable(totals.checked),
      notes: [...notes, ...notesOn(corpus, used), ...otherVersions(corpus)],
    };
  } finally {
    files.close();
    await sandbox?.close();
  }
}

/** Repeats every execution and deterministic check from a run's exported files. It asks no model and writes nothing. */
export function verify(options: VerifyOptions): Promise<VerifyReport> {
  return verifyIn(async (settings) => {
    const { openSandbox } = await import("../../sandbox/open.ts");
    return openSandbox(settings, { log: options.log ?? silentLog });
  }, options);
}
