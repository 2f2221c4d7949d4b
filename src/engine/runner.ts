import { interrupted, messageOf, OutsideError, Stopped, UserError } from "../core/errors.ts";
import type { Log } from "../core/log.ts";
import type { Reply } from "../models/models.ts";
import type { Store } from "../store/store.ts";
import type { AgentBinding, CallOptions } from "./agents.ts";
import { createBudgetQueue } from "./budget-queue.ts";
import { createEarlyStop } from "./early-stop.ts";
import { type Estimator, type PendingTask, pendingTaskOf } from "./estimate.ts";
import type { Dependencies } from "./fingerprint.ts";
import { dependenciesOf, newerRules } from "./fingerprint.ts";
import { type CachedOutcome, findCachedOutcome, type OutcomeSources } from "./outcome-cache.ts";
import type { TaskStatus } from "./task.ts";
import {
  countCall,
  type Outcome,
  runTask,
  type Task,
  type TaskContext,
  type UpcomingTask,
  upcomingOf,
} from "./task.ts";
import { createYielder } from "./yielder.ts";

/** Does a task's work: here, in `context`, or on a worker, which has its own. */
export type Executor = <Input extends object, Value>(
  task: Task<Input, Value>,
  id: string,
  input: Input,
  context: TaskContext,
) => Promise<Outcome<Value>>;

export interface RunnerOptions extends Partial<Omit<OutcomeSources, "store">> {
  store: Store;
  context: TaskContext;
  log: Log;
  sandboxKey?(): Promise<string>;
  execute?: Executor | undefined;
  /** Learns what tasks take. With a `budget`, it decides who spends first. */
  estimator?: Estimator;
  budget?: number | null;
  isBatch?: boolean;
  /** Aborts when the user interrupts. */
  signal?: AbortSignal | undefined;
  /** Hears how each task stood against earlier runs. */
  onLookup?(kind: string, id: string, cached: CachedOutcome): void;
  /** For a dry run: hears of each job that a real run would pay for, and whether presumed answers ended it. */
  onUnpaid?: ((job: PendingTask, isEnded: boolean) => Promise<void>) | undefined;
}

export interface Runner {
  readonly store: Store;
  readonly context: TaskContext;
  /** The task's stored outcome if nothing that it depends on has changed, and otherwise a new one. */
  settle<Input extends object, Value>(task: Task<Input, Value>, id: string, input: Input): Promise<TaskStatus<Value>>;
  /**
   * Holds these tasks' places in the line for the budget while `work` settles them, so that no later item overtakes.
   * A task must be listed after those that it waits for.
   */
  holding(upcoming: readonly UpcomingTask[], work: () => Promise<void>): Promise<void>;
  /** Tells a dry run of tasks that can't be settled, since they wait on an unfinished one. */
  foresee(upcoming: readonly UpcomingTask[]): Promise<void>;
  /** The tasks that are under way, and those whose places are held. */
  jobsInHand(): PendingTask[];
  /** Whether every task under way is waiting for a model, or for its turn to ask one. */
  isWaiting(): boolean;
  /** Why no further task will be started, or null. Stored outcomes are still served. */
  stoppedBy(): Error | null;
  /** Whether every task so far has an outcome. */
  isComplete(): boolean;
  /** Whether any of those outcomes was made under rules that the first release didn't have. */
  hasNewerRules(): boolean;
}

const isStop = (error: unknown, why: Stopped["why"]): boolean => error instanceof Stopped && error.why === why;

export function createRunner(options: RunnerOptions): Runner {
  const { store, context, log, signal, estimator, onLookup, onUnpaid, isBatch = false } = options;
  const { execute = runTask, budget = null, reuse = [], keep = [], upgrade = false } = options;
  let stop: Error | null = null;
  let [isComplete, hasNewerRules] = [true, false];
  const letOthersRun = createYielder();
  const stoppedBy = (): Error | null => stop ?? (signal?.aborted ? interrupted() : null);
  const budgetQueue =
    estimator && budget !== null ? createBudgetQueue({ budget, store, estimator, stoppedBy, isBatch }) : null;
  const held = new Set<PendingTask>();
  /** The jobs under way, and how many answers each is waiting for. */
  const running = new Map<PendingTask, { asks: number }>();
  const earlyStop = onUnpaid ? null : createEarlyStop(store, context.agents);

  async function waitToSpend(job: PendingTask): Promise<void> {
    await budgetQueue?.turn(job);
    const reason = await earlyStop?.reason();
    if (reason) throw reason;
  }

  async function ask<Input, Output>(
    job: PendingTask,
    binding: AgentBinding<Input, Output>,
    input: Input,
    call: CallOptions,
  ): Promise<Reply<Output>> {
    await letOthersRun();
    const reason = stoppedBy();
    // When the money runs out, a job whose calls are stored or cheaper can still finish.
    if (reason && (signal?.aborted || !isStop(reason, "budget"))) throw reason;
    if (!context.agents.hasModel(binding)) return context.agents.ask(binding, input, call);
    const state = running.get(job) ?? { asks: 0 };
    state.asks++;
    try {
      await waitToSpend(job);
      const reply = await context.agents.ask(binding, input, call);
      countCall(job.answered, binding);
      earlyStop?.hear(job, binding.agent.name, reply.ok ? null : reply);
      return reply;
    } catch (error) {
      if (!isStop(error, "dry-run")) throw error;
      countCall(job.missed, binding);
      if (call.presumed === undefined) throw error;
      return { ok: true, value: call.presumed as Output };
    } finally {
      state.asks--;
    }
  }

  function statusAfter(error: unknown, { task: { kind }, id }: Pick<PendingTask, "task" | "id">): TaskStatus<never> {
    // Ctrl-C reaches the sandbox's processes too, and their end is no fault.
    if (isStop(error, "dry-run") || signal?.aborted) return { status: "unfinished" };
    if (error instanceof Stopped || error instanceof UserError || (error instanceof OutsideError && error.fatal)) {
      stop ??= error;
      return { status: "unfinished" };
    }
    // Even a fault of our own costs only the item that met it.
    const stack = error instanceof OutsideError ? undefined : (error as Error).stack;
    log.warn({ kind, id, stack }, messageOf(error));
    return { status: "errored", reason: messageOf(error) };
  }

  async function attempt<Input extends object, Value>(
    task: Task<Input, Value>,
    input: Input,
    job: PendingTask,
    { fingerprint, rules }: Dependencies,
  ): Promise<TaskStatus<Value>> {
    if (stoppedBy()) return { status: "unfinished" };
    budgetQueue?.join(job);
    running.set(job, { asks: 0 });
    try {
      // A worker's calls are out of sight, so its job waits once, before it is handed over.
      if (options.execute) await waitToSpend(job);
      const agents: TaskContext["agents"] = { ...context.agents, ask: (...request) => ask(job, ...request) };
      const outcome = await execute(task, job.id, input, { ...context, agents });
      await store.putOutcome({ kind: task.kind, id: job.id, fingerprint, rules, outcome });
      if (!onUnpaid) await estimator?.learn(job, outcome.calls ?? {});
      return outcome;
    } catch (error) {
      return statusAfter(error, job);
    } finally {
      running.delete(job);
    }
  }

  return {
    store,
    context,
    stoppedBy,
    jobsInHand: () => [...running.keys(), ...held],
    isWaiting: () => [...running.values()].every(({ asks }) => asks > 0),
    isComplete: () => isComplete && stoppedBy() === null,
    hasNewerRules: () => hasNewerRules,
    async settle<Input extends object, Value>(task: Task<Input, Value>, id: string, input: Input) {
      await letOthersRun();
      const { kind } = task;
      let sandbox: string | undefined;
      try {
        sandbox = task.runsPrograms && (await options.sandboxKey?.());
      } catch (error) {
        isComplete = false;
        return statusAfter(error, { task, id });
      }
      const dependencies = dependenciesOf(task, input, context, sandbox);
      const cached = await findCachedOutcome({ store, reuse, keep, upgrade }, { kind, id, ...dependencies });
      let result = cached.outcome as TaskStatus<Value> | null;
      if (!result) {
        const job = { ...pendingTaskOf(upcomingOf(task, id, input)), earlier: cached.calls };
        earlyStop?.begin(job);
        result = await attempt(task, input, job, dependencies);
        earlyStop?.end(job, result);
        if (Object.keys(job.missed).length > 0) await onUnpaid?.(job, result.status !== "unfinished");
      } else if (result.status === "accepted") earlyStop?.clear(kind);
      if (result.status === "errored" || result.status === "unfinished") isComplete = false;
      else hasNewerRules ||= newerRules({ kind, rules: (cached.outcome ? cached : dependencies).rules }).length > 0;
      budgetQueue?.leave({ task, id });
      onLookup?.(kind, id, cached);
      return result;
    },
    async holding(upcoming, work) {
      const jobs = upcoming.map(pendingTaskOf);
      for (const job of jobs) {
        held.add(job);
        budgetQueue?.join(job);
      }
      try {
        await work();
      } finally {
        for (const job of jobs) {
          held.delete(job);
          budgetQueue?.leave(job);
        }
      }
    },
    async foresee(upcoming) {
      for (const job of upcoming.map(pendingTaskOf)) await onUnpaid?.(job, false);
    },
  };
}
