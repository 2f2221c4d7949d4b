import { ModelError } from "../core/errors.ts";
import { contentHash } from "../core/hash.ts";
import { shorten } from "../core/text.ts";
import type { FailedAttempt } from "../models/models.ts";
import type { Store } from "../store/store.ts";
import type { AgentRunner } from "./agents.ts";
import type { PendingTask } from "./estimate.ts";
import type { TaskStatus } from "./task.ts";
import { FAILED_ATTEMPTS } from "./verifier.ts";

/**
 * Stops a run whose first tasks of a kind are all lost the same way. They are the first to begin, not to end: lost
 * tasks often end soonest, even in a run that is going well.
 */
export interface EarlyStop {
  begin(job: PendingTask): void;
  /** Hears of each reply that a model gives the job. */
  hear(job: PendingTask, agent: string, failed: FailedAttempt | null): void;
  end(job: PendingTask, result: TaskStatus<unknown>): void;
  /** A stored outcome shows that this kind of task can succeed as things are. */
  clear(kind: string): void;
  /** Asked before more is spent. It gives a reason once for the same cause and models, so a second run goes on. */
  reason(): Promise<ModelError | null>;
}

interface Loss {
  /** A check, or the way in which an answer was of no use. */
  cause: string;
  example: string;
}

interface Watched {
  /** Undefined until the task has ended. */
  loss?: Loss;
  lastReply: Loss | null;
  hasUsableReply: boolean;
}

/** Unusable answers point at a setting. A check may rightly refuse many drafts, so it takes more to be sure. */
const ENOUGH = { unusable: 6, refusedByCheck: 20 };
const EXAMPLE_LENGTH = 300;

const REMEDIES: Record<string, string> = {
  truncated: "Raise --max-tokens, or lower --reasoning-effort.",
  overflow: "Raise the server's context, and set context_tokens.",
  unparsed: "If the server ignores JSON schemas, set structured_output: prompt. Otherwise try a stronger model.",
  refused: "Check the inputs and your prompts, or try another model.",
};
const USUAL_REMEDY = "rejected.jsonl has the drafts. Try a stronger model, or change the prompt.";

function lossOf(
  { task }: PendingTask,
  result: TaskStatus<unknown>,
  { lastReply, hasUsableReply }: Watched,
): Loss | null {
  if (result.status === "rejected") return lastReply ?? { cause: result.check, example: result.reason };
  // A task that only collects one agent's answers is accepted even when none could be used.
  return task.bindings.length === 1 && !hasUsableReply ? lastReply : null;
}

export function createEarlyStop(store: Store, agents: AgentRunner): EarlyStop {
  const watched = new Map<string, Map<PendingTask, Watched>>();
  const cleared = new Set<string>();
  let found: { key: string; error: ModelError } | null = null;
  let verdict: Promise<ModelError | null> | null = null;

  function clear(kind: string): void {
    cleared.add(kind);
    watched.delete(kind);
  }

  function review({ kind, bindings }: PendingTask["task"], jobs: Iterable<Watched>): void {
    const losses: Loss[] = [];
    for (const { loss } of jobs) {
      if (!loss) return;
      const [{ cause, example } = loss] = losses;
      if (loss.cause !== cause) return void clear(kind);
      losses.push(loss);
      if (losses.length < (FAILED_ATTEMPTS.includes(cause) ? ENOUGH.unusable : ENOUGH.refusedByCheck)) continue;
      const message =
        `Stopped early: the first ${losses.length} ${kind} tasks were all lost the same way (${cause}). ` +
        `${shorten(example, EXAMPLE_LENGTH)} ${REMEDIES[cause] ?? USUAL_REMEDY} ` +
        "To go on regardless, run the same command again.";
      const key = contentHash([kind, cause, bindings.map(agents.modelOf)]);
      found ??= { key, error: new ModelError(message, { fatal: true }) };
      return void clear(kind);
    }
  }

  async function once(key: string, error: ModelError): Promise<ModelError | null> {
    if (await store.get("early-stops", key)) return null;
    await store.put("early-stops", key, true);
    return error;
  }

  return {
    clear,
    begin(job) {
      const { kind, bindings } = job.task;
      if (cleared.has(kind) || !bindings.some(agents.hasModel)) return;
      watched.set(kind, (watched.get(kind) ?? new Map()).set(job, { lastReply: null, hasUsableReply: false }));
    },
    hear(job, agent, failed) {
      const state = watched.get(job.task.kind)?.get(job);
      if (!state) return;
      state.lastReply = failed && { cause: failed.failure, example: `The ${agent}'s last answer was of no use.` };
      state.hasUsableReply ||= !failed;
    },
    end(job, result) {
      const jobs = watched.get(job.task.kind);
      const state = jobs?.get(job);
      if (!jobs || !state) return;
      if ("calls" in result && Object.keys(result.calls ?? {}).length > 0) {
        const loss = lossOf(job, result, state);
        if (!loss) return clear(job.task.kind);
        state.loss = loss;
      } else jobs.delete(job);
      review(job.task, jobs.values());
    },
    async reason() {
      if (found) verdict ??= once(found.key, found.error);
      return verdict;
    },
  };
}
