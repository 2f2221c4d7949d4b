import { isDeepStrictEqual } from "node:util";
import { StoreError } from "../core/errors.ts";
import type { Named } from "../core/records.ts";
import type { Store, StoredOutcome } from "../store/store.ts";
import { changesSince, type Dependencies, isAuthorship, newerRules } from "./fingerprint.ts";
import { pinnedRuntime } from "./stored-sandbox.ts";
import type { CallCounts, Outcome, Task } from "./task.ts";

/** What earlier runs hold for a task. */
export interface CachedOutcome {
  /**
   * - `reused`: nothing has changed.
   * - `outdated`: only the release's rules have, so it stands until `--upgrade`.
   * - `kept`: only its models or prompts have, and `--keep` holds on to it.
   * - `stale`: what `changed` names has, so it must be done again.
   */
  was: "new" | "reused" | "outdated" | "kept" | "stale";
  changed: string[];
  /** The outcome that stands, or null if the task must be done. */
  outcome: Outcome<unknown> | null;
  /** The calls of the outcome that stands, or of one that was of the same work. */
  calls: CallCounts;
  /** Those of the outcome that stands. */
  rules?: StoredOutcome["rules"];
}

export interface OutcomeSources {
  store: Store;
  /** Other runs. */
  reuse: readonly Store[];
  /** The kinds of task whose accepted outcomes outlive a change of model or prompt. */
  keep: readonly string[];
  /** Whether a change in the release's rules makes an outcome stale. */
  upgrade: boolean;
}

interface Found {
  from: Store;
  stored: StoredOutcome;
  outcome: Outcome<unknown>;
  /** The changes that count, and whether the release's rules have changed. */
  changed: string[];
  isOutdated: boolean;
}

const wasPaidFor = ({ calls = {} }: Outcome<unknown>): boolean => Object.keys(calls).length > 0;

const BLAMES_THE_SANDBOX = /No module named|ImportError|memory|too long/i;

/**
 * The first release didn't store which sandbox an outcome was made in. It is taken to be the present one, unless the
 * outcome is a rejection that another image or limit may well lift.
 */
function withSandbox(stored: StoredOutcome, sandbox: string | undefined): StoredOutcome {
  const outcome = stored.outcome as Outcome<unknown>;
  if (!sandbox || stored.fingerprint.sandbox) return stored;
  if (outcome.status === "rejected" && !wasPaidFor(outcome) && BLAMES_THE_SANDBOX.test(outcome.reason)) return stored;
  return { ...stored, fingerprint: { ...stored.fingerprint, sandbox } };
}

export async function findCachedOutcome(
  { store, reuse, keep, upgrade }: OutcomeSources,
  { kind, id, ...now }: { kind: string; id: string } & Dependencies,
): Promise<CachedOutcome> {
  async function findIn(from: Store): Promise<Found | null> {
    const found = await from.getOutcome(kind, id);
    if (!found) return null;
    const stored = withSandbox(found, now.fingerprint.sandbox);
    if (stored !== found && from === store) await store.putOutcome(stored);
    const outcome = stored.outcome as Outcome<unknown>;
    const { byUser, byRelease } = changesSince(stored, now);
    const isOutdated = byRelease.length > 0;
    // Done again under other rules, it or what follows from it would be paid for again.
    // A newly pulled image must not cost that.
    const isSpared = isOutdated && outcome.status === "accepted";
    const unasked = byUser.filter((name) => !(isSpared && name === "sandbox"));
    return { from, stored, outcome, changed: upgrade ? [...new Set([...byUser, ...byRelease])] : unasked, isOutdated };
  }

  async function stand(was: CachedOutcome["was"], { from, stored, outcome, changed }: Found): Promise<CachedOutcome> {
    // A copy keeps its own fingerprint and rules, so that a later run still knows how it was made.
    if (from !== store) await store.putOutcome(stored);
    return { was, changed, outcome, calls: outcome.calls ?? {}, rules: stored.rules };
  }

  const own = await findIn(store);
  if (own?.changed.length === 0) return stand(own.isOutdated ? "outdated" : "reused", own);

  const others = (await Promise.all(reuse.map(findIn))).filter((found) => found !== null);
  // Another run's calls are of no use where the rules have changed the prompts, but its outcome is.
  for (const other of others.filter(({ changed, isOutdated }) => isOutdated && changed.length === 0)) {
    const [ours, theirs] = [await pinnedRuntime(store), await pinnedRuntime(other.from)];
    if (wasPaidFor(other.outcome) && (ours === null || isDeepStrictEqual(ours, theirs)))
      return stand("outdated", other);
  }
  const sameWork = [...(own ? [own] : []), ...others].filter(({ changed }) => changed.every(isAuthorship));
  const kept = keep.includes(kind) && sameWork.find(({ outcome }) => outcome.status === "accepted");
  if (kept) return stand("kept", kept);
  const calls = sameWork[0]?.outcome.calls ?? {};
  return { was: own ? "stale" : "new", changed: own?.changed ?? [], outcome: null, calls };
}

/** A stored outcome, with those of its rules that a row names. Null where there is none. */
export async function storedOutcome<Value>(
  store: Store,
  kind: string,
  id: string,
): Promise<(Outcome<Value> & { rules: Named[] }) | null> {
  const stored = await store.getOutcome(kind, id);
  return stored && { ...(stored.outcome as Outcome<Value>), rules: newerRules(stored) };
}

/** The same, of a task that is known to have been accepted. */
export async function acceptedOutcome<Value>(
  store: Store,
  task: Task<never, Value>,
  id: string,
): Promise<{ value: Value; rules: Named[] }> {
  const outcome = await storedOutcome<Value>(store, task.kind, id);
  if (outcome?.status === "accepted") return outcome;
  throw new StoreError(`The ${task.kind} of "${id}" is missing from the store. Run the command again.`);
}
