import { randomUUID } from "node:crypto";
import { SandboxError } from "../core/errors.ts";
import type { Worker, WorkerReply } from "./worker.ts";

/** A request to sandbox/runner/jobs.py. */
export interface SandboxRequest {
  job: "compile" | "run" | "analyze";
  /** The CPU time allowed for each event. */
  seconds: number;
  /** The modules that the job's code imports. */
  modules: string[];
  [field: string]: unknown;
}

export interface Pool {
  /** Never ends "paused" without an event: a job that the machine's load held up is given longer. */
  perform(job: SandboxRequest): Promise<WorkerReply>;
  close(): Promise<void>;
}

/** Worth importing once for all jobs, and with no effect on a program that doesn't import them. */
const PRELOADABLE = new Set(
  `array ast bisect builtins calendar cmath collections contextlib copy csv dataclasses datetime decimal difflib doctest enum
  fractions functools heapq io itertools json keyword math numbers operator os pprint pytest queue re statistics string
  struct symtable textwrap token tokenize unicodedata unittest`.split(/\s+/),
);

/** Another worker costs seconds of CPU, so one is started only when jobs have been kept waiting this long. */
const GROW_AFTER_MS = 400;
/** How many times its CPU allowance a job may take on the wall clock before its worker counts as hung. */
const MOST_PATIENCE = 100;

async function performIn(worker: Worker, job: SandboxRequest): Promise<WorkerReply> {
  const ask = (request: object, patience: number): Promise<WorkerReply> =>
    worker.ask({ ...request, patience, token: randomUUID() }, 60_000 + job.seconds * MOST_PATIENCE * 1000);
  const modules = job.modules.filter((name) => PRELOADABLE.has(name) && !worker.preloaded.has(name));
  if (modules.length > 0) {
    await ask({ job: "preload", modules, seconds: 60 }, 1);
    for (const name of modules) worker.preloaded.add(name);
  }
  for (let patience = 1.25; patience < MOST_PATIENCE; patience *= 3) {
    const reply = await ask(job, patience);
    if (reply.end !== "paused" || reply.events.length > 0) return reply;
  }
  throw new SandboxError("The machine is too busy to give the sandbox any time. Run again when it is quieter.");
}

/** Shares jobs among up to `size` workers, first come first served, and replaces workers that die. */
export function createPool(first: Worker, start: () => Promise<Worker>, size: number): Pool {
  const workers = new Set([first]);
  const idle = [first];
  const queue: { resolve(worker: Worker): void; reject(error: unknown): void }[] = [];
  let starting: Promise<void> | undefined;
  let growth: NodeJS.Timeout | undefined;
  let closed = false;

  function release(worker: Worker): void {
    if (worker.alive) idle.push(worker);
    else if (workers.delete(worker)) void worker.stop();
    dispatch();
  }

  async function addWorker(): Promise<void> {
    try {
      const worker = await start();
      if (closed || worker.python !== first.python) await worker.stop();
      if (worker.python !== first.python) {
        const change = `The sandbox's Python changed from ${first.python} to ${worker.python} during the run.`;
        throw new SandboxError(`${change} Run again.`, { fatal: true });
      }
      workers.add(worker);
      idle.push(worker);
    } catch (error) {
      // While any worker lives, it carries on alone.
      if (workers.size > 0) size = workers.size;
      else for (const waiter of queue.splice(0)) waiter.reject(error);
    }
  }

  function grow(): void {
    starting ??= addWorker().then(() => {
      starting = undefined;
      dispatch();
    });
  }

  function dispatch(): void {
    while (queue.length > 0 && idle.length > 0) queue.shift()?.resolve(idle.pop() as Worker);
    if (queue.length === 0 || starting) {
      clearTimeout(growth);
      growth = undefined;
    } else if (workers.size === 0) grow();
    else if (workers.size < size) growth ??= setTimeout(grow, GROW_AFTER_MS).unref();
  }

  async function attempt(job: SandboxRequest): Promise<WorkerReply> {
    if (closed) throw new SandboxError("The sandbox was closed.");
    const worker = await new Promise<Worker>((resolve, reject) => {
      queue.push({ resolve, reject });
      dispatch();
    });
    try {
      return await performIn(worker, job);
    } finally {
      release(worker);
    }
  }

  return {
    async perform(job) {
      // A worker's death is never a verdict. Every worker may have died at once, so each gets its turn to be found out.
      for (let retries = workers.size; ; retries--) {
        try {
          return await attempt(job);
        } catch (error) {
          if (closed || retries <= 0 || !(error instanceof SandboxError) || error.fatal) throw error;
        }
      }
    },

    async close() {
      closed = true;
      clearTimeout(growth);
      for (const waiter of queue.splice(0)) waiter.reject(new SandboxError("The sandbox was closed."));
      const stopping = [...workers].map((worker) => worker.stop());
      workers.clear();
      await Promise.all([...stopping, starting]);
    },
  };
}
