import { randomUUID } from "node:crypto";
import type { Outcome } from "../task.ts";
import { type Assignment, type Delivery, errorOf } from "./messages.ts";

interface PostedJob {
  assignment: Assignment;
  /** New for each offer, since BullMQ would take one that it still holds for a duplicate. */
  ticket: string;
  resolve(outcome: Outcome<unknown>): void;
  reject(error: Error): void;
}

export interface Offer {
  job: string;
  ticket: string;
}

/** Which jobs are wanted, and which worker has each. A ticket may be drawn twice, but a job has one holder. */
export interface JobTable {
  post(job: string, assignment: Assignment): Promise<Outcome<unknown>>;
  /** Null when the job isn't wanted, or another worker has it. */
  claim(worker: string, job: string): Assignment | null;
  deliver(worker: string, job: string, delivery: Delivery): void;
  /** Takes a worker's word for what it holds. Whatever it has let go of is offered again. */
  setHeld(worker: string, jobs: readonly string[]): void;
  /** The offers that should be in the queue. */
  unheld(): Offer[];
  /** Fails the jobs that nobody has or, with `all`, every one. */
  withdraw(error: Error, options: { all: boolean }): void;
}

export function createJobTable(onOffer: (offer: Offer) => void): JobTable {
  const posteds = new Map<string, PostedJob>();
  // Also of jobs that aren't wanted yet: a worker may have begun them before the coordinator was restarted.
  const holders = new Map<string, string>();

  function offer(job: string): void {
    const posted = posteds.get(job);
    if (!posted || holders.has(job)) return;
    posted.ticket = randomUUID();
    onOffer({ job, ticket: posted.ticket });
  }

  function letGo(worker: string, job: string): void {
    if (holders.get(job) !== worker) return;
    holders.delete(job);
    offer(job);
  }

  return {
    post: (job, assignment) =>
      new Promise((resolve, reject) => {
        posteds.set(job, { assignment, ticket: "", resolve, reject });
        offer(job);
      }),
    claim(worker, job) {
      const posted = posteds.get(job);
      if (!posted || (holders.get(job) ?? worker) !== worker) return null;
      holders.set(job, worker);
      return posted.assignment;
    },
    deliver(worker, job, delivery) {
      const posted = posteds.get(job);
      if (!("handedBack" in delivery)) posteds.delete(job);
      if ("outcome" in delivery) posted?.resolve(delivery.outcome);
      if ("failure" in delivery) posted?.reject(errorOf(delivery.failure));
      letGo(worker, job);
    },
    setHeld(worker, jobs) {
      const held = new Set(jobs);
      for (const job of holders.keys()) if (!held.has(job)) letGo(worker, job);
      for (const job of held) if (!holders.has(job)) holders.set(job, worker);
    },
    unheld: () => [...posteds].filter(([job]) => !holders.has(job)).map(([job, { ticket }]) => ({ job, ticket })),
    withdraw(error, { all }) {
      for (const [job, { reject }] of posteds) {
        if (!all && holders.has(job)) continue;
        posteds.delete(job);
        reject(error);
      }
    },
  };
}
