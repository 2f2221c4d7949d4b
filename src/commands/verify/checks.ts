import type { Finding, Named, Provenance } from "../../core/records.ts";
import type { Manifest } from "../../corpus/manifest.ts";
import { checksOn, modeOf, type RegisteredCheck, runChecks } from "../../engine/checks.ts";
import { versionIn } from "../../engine/fingerprint.ts";
import type { Writer } from "../../engine/refine.ts";
import { type AnyTask, checksOf } from "../../engine/task.ts";
import { asRemarks, type RowFindings } from "./report.ts";

/** What the corpus was made under, and the checks that are at hand: the built-in ones and the user's plug-ins. */
export interface CheckSet {
  manifest: Manifest;
  checks: readonly RegisteredCheck[];
}

type RuledRow = { rules?: Named[] | undefined };

/** Where a task has changed since a row was made, what today's code would have done otherwise is only a remark. */
export function findingsUnder(task: AnyTask, { rules }: RuledRow, findings: RowFindings): RowFindings {
  return versionIn(rules, "task", task.kind) === task.version ? findings : asRemarks(findings);
}

/** Whether today's rules for these tasks are not those that the row was made under. */
export function hasOtherRules({ rules }: RuledRow, tasks: readonly AnyTask[], { checks }: CheckSet): boolean {
  const builtIn = checks.filter(({ plugin }) => !plugin);
  return tasks.some(
    (task) =>
      versionIn(rules, "task", task.kind) !== task.version ||
      checksOf(task, builtIn).some(({ name, version }) => versionIn(rules, "check", name) !== version),
  );
}

interface Subject<Draft, Context> extends RuledRow {
  draft: Draft;
  context: Context;
  recorded: readonly Finding[];
  /** The checks that need more of the draft than the row keeps. */
  except?: readonly string[];
}

/**
 * A check that is on must find nothing, and one that only records must find fault where the row says that it did.
 * Their messages aren't compared, since they may quote Python's. What another version of a check finds is a remark.
 */
export async function repeatChecks<Draft, Context>(
  { agent }: Pick<Writer<Draft, Context, unknown>, "agent" | "checks">,
  { draft, context, recorded, rules, except = [] }: Subject<Draft, Context>,
  { manifest, checks }: CheckSet,
  findings: RowFindings,
): Promise<void> {
  for (const check of checksOn(checks, agent).filter(({ name }) => !except.includes(name))) {
    const { name, version } = check;
    const mode = modeOf(manifest.checks, name);
    const messages = (await runChecks([check], draft, context, manifest.checks)).map(({ message }) => message);
    const wasRecorded = recorded.some((finding) => finding.check === name);
    if (versionIn(rules, "check", name) !== version) {
      for (const message of messages) findings.remark(name, message);
    } else if (mode !== "record") {
      for (const message of messages) findings.disagree(name, message);
      if (wasRecorded) findings.disagree(name, `a finding is recorded, but the check was ${mode}.`);
    } else if (wasRecorded && messages.length === 0) {
      findings.disagree(name, "a finding is recorded, but the check finds nothing.");
    } else if (!wasRecorded && messages.length > 0) {
      findings.disagree(name, `the row doesn't record what the check finds: ${messages.join(" ")}`);
    }
  }
}

/** A row can be older than its manifest, but not newer. A change of plug-in regenerates it, so there it is neither. */
export function compareRules(
  { rules }: RuledRow,
  tasks: readonly Pick<AnyTask, "kind" | "bindings">[],
  manifest: Manifest,
  findings: RowFindings,
): void {
  function compare(type: "task" | "check", name: string, listed: number, isExact: boolean): void {
    const version = versionIn(rules, type, name);
    if (isExact ? version === listed : version === null || (version >= 1 && version <= listed)) return;
    findings.disagree("rules", `It names version ${version ?? "none"} of ${name}, but the manifest has ${listed}.`);
  }
  for (const task of tasks) {
    compare("task", task.kind, manifest.task_versions[task.kind] ?? 0, false);
    for (const { name, version, plugin } of checksOf(task, manifest.check_list)) {
      compare("check", name, version, plugin && modeOf(manifest.checks, name) !== "off");
    }
  }
}

/** Training records repeat a row's claim to have passed a check, so the claim must be the manifest's. */
export function compareClaims(
  { provenance, rules }: RuledRow & { provenance: Provenance },
  task: Pick<AnyTask, "bindings">,
  manifest: Manifest,
  findings: RowFindings,
): void {
  for (const { name } of checksOf(task, manifest.check_list)) {
    const mode = versionIn(rules, "check", name) === null ? "off" : modeOf(manifest.checks, name);
    if (provenance.checks.includes(name) === (mode === "on")) continue;
    const claim = mode === "on" ? "doesn't list" : "lists";
    findings.disagree("provenance", `It ${claim} ${name}, which the manifest has as "${mode}".`);
  }
}
