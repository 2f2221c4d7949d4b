import { sum } from "es-toolkit/math";
import { compareText } from "../core/hash.ts";
import type { CachedOutcome } from "./outcome-cache.ts";
import { isRedoId, redoneId } from "./redo.ts";

/** How the tasks of one kind stood against the last run. */
export interface TaskChanges {
  kind: string;
  /** Unchanged, and skipped. */
  reused: number;
  /** Made under an earlier release's rules, and left as they are until `--upgrade`. */
  outdated: number;
  /** Stale, but held on to. */
  kept: number;
  stale: number;
  new: number;
  /** Why the stale ones are, commonest first. One can have several reasons. */
  reasons: { reason: string; count: number }[];
}

export interface ChangeLog {
  /** A task that several items share counts once, as it stood when the run first came to it. */
  note(kind: string, id: string, cached: CachedOutcome): void;
  changes(): TaskChanges[];
  /** The calls behind the outcomes that stood. */
  skippedCalls(): number;
}

function addReason({ reasons }: TaskChanges, reason: string): void {
  const known = reasons.find((entry) => entry.reason === reason);
  if (known) known.count++;
  else reasons.push({ reason, count: 1 });
}

export function createChangeLog(): ChangeLog {
  const kinds = new Map<string, TaskChanges>();
  const seen = new Map<string, CachedOutcome["was"]>();
  let skipped = 0;
  return {
    note(kind, id, { was, changed, outcome, calls }) {
      if (seen.has(`${kind} ${id}`)) return;
      seen.set(`${kind} ${id}`, was);
      const counts = kinds.get(kind) ?? { kind, reused: 0, outdated: 0, kept: 0, stale: 0, new: 0, reasons: [] };
      kinds.set(kind, counts);
      if (outcome) skipped += sum(Object.values(calls));
      if (!isRedoId(id)) {
        counts[was]++;
        for (const name of was === "stale" ? changed : []) {
          addReason(counts, `${name === "mix" ? "learner mix" : name} changed`);
        }
        return;
      }
      // A redo is no further item. One that has yet to be made makes its item stale.
      const item = `${kind} ${redoneId(id)}`;
      const before = seen.get(item);
      if (outcome || before === undefined || before === "new" || before === "stale") return;
      seen.set(item, "stale");
      counts[before]--;
      counts.stale++;
      addReason(counts, "sent back by a reviewer");
    },
    changes: () =>
      [...kinds.values()].map((counts) => ({
        ...counts,
        reasons: counts.reasons.toSorted((a, b) => b.count - a.count || compareText(a.reason, b.reason)),
      })),
    skippedCalls: () => skipped,
  };
}
