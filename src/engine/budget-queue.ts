import { setImmediate as nextTurn } from "node:timers/promises";
import type { Store } from "../store/store.ts";
import { costOf, type Estimator, headroomOf, type PendingTask } from "./estimate.ts";

/**
 * Decides who may spend, so that a budget that runs out leaves finished work and not many halves. Jobs stand in
 * line, and one may make a call when what is left covers it and all before it. The first always may, so the budget
 * is used up and nothing waits for ever. The hard limit is the ledger's, not this.
 */
export interface BudgetQueue {
  /** Puts a job at the end of the line, or in the place that was held for it. */
  join(job: PendingTask): void;
  /** Resolves when the job may make a call. Rejects if the run stops first. */
  turn(job: PendingTask): Promise<void>;
  leave(job: Pick<PendingTask, "task" | "id">): void;
}

export interface BudgetQueueOptions {
  budget: number;
  store: Store;
  estimator: Estimator;
  stoppedBy(): Error | null;
  /** A job that is held back from a wave waits for hours, so in batches no margin is kept. */
  isBatch: boolean;
}

interface Place {
  job: PendingTask;
  waiters: { resolve(): void; reject(error: unknown): void }[];
}

/** Early estimates run low: first turns have short prompts, and short dialogues end first. Waiting costs only time. */
const MARGIN = 2;
/** A further margin while an agent's tokens are only a guess: a model that thinks first writes that much more. */
const UNMEASURED_MARGIN = 4;

const keyOf = ({ task, id }: Pick<PendingTask, "task" | "id">): string => `${task.kind} ${id}`;

export function createBudgetQueue({ budget, store, estimator, stoppedBy, isBatch }: BudgetQueueOptions): BudgetQueue {
  const line = new Map<string, Place>();
  let reviews: Promise<void> = Promise.resolve();
  let isReviewDue = false;

  function needOf(job: PendingTask): { cost: number; headroom: number } {
    const shares = estimator.remaining(job).map((share) => {
      if (isBatch) return share;
      // A job that has outrun its estimate isn't nearly free: it may take as long again.
      const calls = Math.max(MARGIN * share.calls, job.answered[share.agent] ?? 0);
      return { ...share, calls: share.measured ? calls : UNMEASURED_MARGIN * calls };
    });
    return { cost: costOf(shares), headroom: headroomOf(shares) };
  }

  /** Kept for a millisecond for each job in line, so that a long line costs no more time than a short one. */
  let needs = new WeakMap<PendingTask, { cost: number; headroom: number }>();
  let needsAt = 0;

  async function review(): Promise<void> {
    const places = [...line.values()];
    if (Date.now() - needsAt > places.length) [needs, needsAt] = [new WeakMap(), Date.now()];
    const jobs = places.map(({ job }) => job);
    await estimator.refresh(jobs.filter((job) => !needs.has(job)));
    let left = budget - (await store.ledger()).spent_usd;
    const stop = stoppedBy();
    for (const [index, place] of places.entries()) {
      const job = jobs[index] as PendingTask;
      const need = needs.get(job) ?? needOf(job);
      needs.set(job, need);
      left -= need.cost;
      const mayGo = index === 0 || need.cost === 0 || left >= need.headroom;
      if (mayGo) for (const { resolve } of place.waiters.splice(0)) resolve();
      else if (stop) for (const { reject } of place.waiters.splice(0)) reject(stop);
    }
  }

  /** One review serves all who asked in the same turn of the event loop. */
  function reviewSoon(): void {
    if (isReviewDue) return;
    isReviewDue = true;
    reviews = reviews
      .then(() => nextTurn())
      .then(() => {
        isReviewDue = false;
        return [...line.values()].some(({ waiters }) => waiters.length > 0) ? review() : undefined;
      })
      .catch((error: unknown) => {
        for (const { waiters } of line.values()) for (const { reject } of waiters.splice(0)) reject(error);
      });
  }

  return {
    join: (job) => void line.set(keyOf(job), { job, waiters: line.get(keyOf(job))?.waiters ?? [] }),
    turn(job) {
      const place = line.get(keyOf(job));
      // A task that failed may leave calls behind that it had started together.
      if (!place) return Promise.resolve();
      reviewSoon();
      return new Promise((resolve, reject) => place.waiters.push({ resolve, reject }));
    },
    leave(job) {
      for (const { resolve } of line.get(keyOf(job))?.waiters.splice(0) ?? []) resolve();
      if (line.delete(keyOf(job))) reviewSoon();
    },
  };
}
