import { mapValues } from "es-toolkit/object";
import { contentHash } from "../core/hash.ts";
import type { Named } from "../core/records.ts";
import type { Fingerprint, StoredOutcome } from "../store/store.ts";
import { regeneration } from "./agents.ts";
import { modeOf } from "./checks.ts";
import { FIRST_CHECKS, FIRST_PROMPTS, FIRST_TASK_VERSIONS, firstRules } from "./first-release.ts";
import { addendumKey, isShipped, promptHash } from "./prompts.ts";
import { type AnyTask, checksOf, playedBindings, type Task, type TaskContext } from "./task.ts";

/**
 * All that an outcome depends on, in two parts. A change in `fingerprint` is the user's, and makes the outcome stale.
 * A change in `rules` alone is a new release's, and waits for `--upgrade`.
 */
export type Dependencies = Required<Pick<StoredOutcome, "fingerprint" | "rules">> & {
  /** The input's hashes under the first release's defaults, where those were others. */
  formerly?: Partial<Fingerprint>;
};

/** The prompts that a task's models will be sent, by name. */
function promptsOf(task: AnyTask, context: TaskContext): string[] {
  const asked = playedBindings(task, context).filter(context.agents.hasModel);
  return asked.length === 0 ? [] : [...asked.map(({ agent }) => agent.name), regeneration.name];
}

/** A plug-in that is off might as well not be there. */
function activeChecks(task: AnyTask, { checks, modes }: TaskContext): TaskContext["checks"] {
  return checksOf(task, checks).filter(({ name, plugin }) => !plugin || modeOf(modes, name) !== "off");
}

/** The task's version, its agents, its checks' versions, and those of its prompts that are the shipped ones. */
export function rulesOf(task: AnyTask, context: TaskContext): Fingerprint {
  const { templates } = context.agents;
  return Object.fromEntries([
    [`${task.kind} task`, String(task.version)],
    ...task.bindings.map(({ agent }) => [`${agent.name} agent`, "1"]),
    ...activeChecks(task, context).map(({ name, version }) => [`${name} check`, String(version)]),
    ...promptsOf(task, context)
      .filter((name) => isShipped(templates, name))
      .map((name) => [`${name} prompt`, promptHash(templates, name)]),
  ]);
}

export function dependenciesOf<Input extends object>(
  task: Task<Input, unknown>,
  input: Input,
  context: TaskContext,
  sandbox: string | undefined,
): Dependencies {
  const { agents, modes } = context;
  const checks = activeChecks(task, context);
  const fingerprint: Fingerprint = sandbox ? { sandbox } : {};
  for (const [name, value] of Object.entries(input)) fingerprint[name] = contentHash(value);
  for (const binding of playedBindings(task, context)) {
    fingerprint.seed = String(agents.seed);
    fingerprint[`${binding.agent.name} model`] = agents.modelOf(binding)?.fingerprint ?? "offline";
  }
  for (const name of promptsOf(task, context)) fingerprint[`${name} prompt`] = promptHash(agents.templates, name);
  const addenda = promptsOf(task, context).flatMap((name) => agents.templates[addendumKey(name)] ?? []);
  if (addenda.length > 0) fingerprint["language or style"] = contentHash([...new Set(addenda)]);
  for (const { name, version, on, plugin } of checks) if (plugin) fingerprint[`${name} plug-in`] = `${on} ${version}`;
  for (const { name } of [...checks, ...task.bindings.map(({ agent }) => agent)]) {
    if (modeOf(modes, name) !== "on") fingerprint[`${name} check`] = modeOf(modes, name);
  }
  const formerly = mapValues(task.formerInput?.(input) ?? {}, (value) =>
    value === undefined ? value : contentHash(value),
  );
  return { fingerprint, rules: rulesOf(task, context), formerly };
}

/** The first release stored no rules, and had the package's version in their place. */
function storedDependencies({ kind, fingerprint, rules }: StoredOutcome): Dependencies {
  if (rules) return { fingerprint, rules };
  const { version: _package, ...rest } = fingerprint;
  const played = Object.keys(rest).flatMap((name) => /^(.+) model$/.exec(name)?.[1] ?? []);
  const shipped = Object.entries(rest).filter(([name, hash]) => FIRST_PROMPTS[name] === hash);
  return { fingerprint: rest, rules: { ...firstRules(kind, played), ...Object.fromEntries(shipped) } };
}

function differences(before: Fingerprint, after: Fingerprint): string[] {
  return Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
}

/** What has changed since an outcome was stored, by who changed it. */
export function changesSince(stored: StoredOutcome, now: Dependencies): { byUser: string[]; byRelease: string[] } {
  const before = storedDependencies(stored);
  const { formerly = {} } = now;
  const inBoth = (name: string): boolean => name in before.rules && name in now.rules;
  const inOne = (name: string): boolean => name in before.rules !== name in now.rules;
  function isReleases(name: string): boolean {
    const [, subject, aspect] = /^(.+) (model|prompt|check)$/.exec(name) ?? [];
    const cameOrWent = subject !== undefined && (inOne(`${subject} agent`) || inOne(`${subject} check`));
    const isFormerDefault =
      before.rules[`${stored.kind} task`] === "1" && name in formerly && before.fingerprint[name] === formerly[name];
    return cameOrWent || isFormerDefault || (aspect === "prompt" && inBoth(name));
  }
  return {
    byUser: differences(before.fingerprint, now.fingerprint).filter((name) => !isReleases(name)),
    // A prompt that is the user's on either side is compared in the fingerprint alone.
    byRelease: differences(before.rules, now.rules).filter((name) => !name.endsWith(" prompt") || inBoth(name)),
  };
}

/** Whether a change is in who does the work, and not in what the work is. */
export function isAuthorship(name: string): boolean {
  return / (model|prompt)$/.test(name);
}

const REMOVED = "removed";

/** Those of a task's rules that differ from the first release's, as a row names them. */
export function newerRules({ kind, rules }: Pick<StoredOutcome, "kind" | "rules">): Named[] {
  if (!rules) return [];
  const first = firstRules(kind);
  return differences(first, rules)
    .filter((name) => rules[name] === undefined || rules[name] !== FIRST_PROMPTS[name])
    .map((name) => ({ name, value: rules[name] ?? REMOVED }));
}

/** The version of a task or a check that a row was made under. Null if it was made without it. */
export function versionIn(rules: readonly Named[] | undefined, type: "task" | "check", name: string): number | null {
  const named = rules?.find((rule) => rule.name === `${name} ${type}`);
  if (named) return named.value === REMOVED ? null : Number(named.value);
  return (
    (type === "task" ? FIRST_TASK_VERSIONS[name] : FIRST_CHECKS.find((check) => check.name === name)?.version) ?? null
  );
}
