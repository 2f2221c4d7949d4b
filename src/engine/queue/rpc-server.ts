import { OutsideError, Stopped, UserError } from "../../core/errors.ts";
import type { Log } from "../../core/log.ts";
import { findStoredCall } from "../../models/open.ts";
import { localRateLimiter } from "../../models/rate-limits.ts";
import type { Store } from "../../store/store.ts";
import type { JobTable } from "./job-table.ts";
import type { CoordinatorApi } from "./messages.ts";
import { BUILD, type Delivery, type Envelope, type RpcResponse, type RunConfig, rpcErrorOf } from "./messages.ts";

export interface RpcServerOptions {
  jobTable: JobTable;
  runConfig: RunConfig;
  configHash: string;
  store: Store;
  reuse: readonly Store[];
  log: Log;
  stoppedBy(): Error | null;
}

/** The coordinator's side of all that workers ask. */
export interface RpcServer {
  answer(envelope: Envelope): Promise<RpcResponse[]>;
  /** Takes back the jobs of workers that have been silent for `ms`, and charges their open reservations. */
  dismissSilent(ms: number): Promise<void>;
  /** While Redis was away, nobody could be heard. */
  forgiveSilence(): void;
  workers(): string[];
  counts(): { made: number; reused: number };
}

interface WorkerState {
  heardAt: number;
  reservations: Map<string, number>;
}

export function createRpcServer({
  jobTable,
  runConfig,
  configHash,
  store,
  reuse,
  log,
  stoppedBy,
}: RpcServerOptions): RpcServer {
  const { budget, keep_prompts } = runConfig.settings;
  const workerStates = new Map<string, WorkerState>();
  const turnedAway = new Set<string>();
  const counts = { made: 0, reused: 0 };
  const rateLimiter = localRateLimiter();

  async function dismiss(worker: string): Promise<void> {
    const reservations = workerStates.get(worker)?.reservations ?? [];
    workerStates.delete(worker);
    jobTable.setHeld(worker, []);
    for (const [id, usd] of reservations) await store.release(id, usd);
  }

  function deliver(worker: string, job: string, delivery: Delivery): void {
    jobTable.deliver(worker, job, delivery);
    if (!("handedBack" in delivery) || delivery.unfit === null || turnedAway.has(worker)) return;
    turnedAway.add(worker);
    log.warn({ worker }, `A worker has left: ${delivery.unfit}`);
    if ([...workerStates.keys()].some((other) => !turnedAway.has(other))) return;
    jobTable.withdraw(new OutsideError(`No worker is left. The last said: ${delivery.unfit}`, { fatal: true }), {
      all: false,
    });
  }

  function handlersFor({ worker, ...sender }: Envelope, { reservations }: WorkerState): CoordinatorApi {
    const isCurrent = sender.configHash === configHash;
    return {
      runConfig: async () => runConfig,
      async heartbeat(jobs) {
        if (isCurrent) jobTable.setHeld(worker, jobs);
      },
      claim: async (job) => (isCurrent && !stoppedBy() ? jobTable.claim(worker, job) : null),
      deliver: async (job, delivery) => deliver(worker, job, delivery),
      leave: () => dismiss(worker),
      book: rateLimiter.book,
      async getCall(key) {
        const call = await findStoredCall(key, { store, reuse, keepPrompts: keep_prompts });
        if (call) counts.reused++;
        return call;
      },
      async reserve(id, usd) {
        if (!isCurrent) throw new Stopped("interrupted", "The run's settings have changed.");
        const stop = stoppedBy();
        if (stop && !(stop instanceof Stopped && stop.why === "budget")) throw new Stopped("interrupted", stop.message);
        const isHeld = await store.reserve(id, usd, budget);
        if (isHeld) reservations.set(id, usd);
        return isHeld;
      },
      release(id, usd) {
        reservations.delete(id);
        return store.release(id, usd);
      },
      putCall(call, reservation) {
        if (reservation !== null && reservations.delete(reservation)) counts.made++;
        return store.putCall(call, reservation);
      },
      ledger: store.ledger,
      getExecution: store.getExecution,
      putExecution: store.putExecution,
      get: store.get,
      put: store.put,
    };
  }

  function refuse({ worker, build, requests }: Envelope): RpcResponse[] {
    const message = `A worker of Tutorforge ${build} can't work for a run of ${BUILD}. Install the same version on both.`;
    if (!turnedAway.has(worker)) log.warn({ worker }, message);
    turnedAway.add(worker);
    return requests.map(({ number }) => ({ number, failure: rpcErrorOf(new UserError(message)) }));
  }

  return {
    async answer(envelope) {
      if (envelope.build !== BUILD) return refuse(envelope);
      if (!workerStates.has(envelope.worker)) log.info({ worker: envelope.worker }, "A worker has joined.");
      const workerState = workerStates.get(envelope.worker) ?? { heardAt: 0, reservations: new Map() };
      workerStates.set(envelope.worker, Object.assign(workerState, { heardAt: Date.now() }));
      const handlers = handlersFor(envelope, workerState);
      const answers = envelope.requests.map(async ({ number, method, args }): Promise<RpcResponse> => {
        try {
          if (!Object.hasOwn(handlers, method)) throw new OutsideError(`A worker can't ask for ${method}.`);
          return { number, value: (await Reflect.apply(handlers[method], undefined, args)) ?? null };
        } catch (error) {
          // A failure of the run's own store must stop the run, and not pass for the worker's.
          if (error instanceof OutsideError && error.fatal) jobTable.withdraw(error, { all: true });
          return {
            number,
            failure: rpcErrorOf(error instanceof Stopped ? error : new Stopped("interrupted", String(error))),
          };
        }
      });
      return Promise.all(answers);
    },
    async dismissSilent(ms) {
      for (const [worker, { heardAt }] of workerStates) {
        if (Date.now() - heardAt <= ms) continue;
        log.warn({ worker }, "A worker has gone silent. Its jobs go to the others.");
        await dismiss(worker);
      }
    },
    forgiveSilence() {
      for (const workerState of workerStates.values()) workerState.heardAt = Date.now();
    },
    workers: () => [...workerStates.keys()],
    counts: () => ({ ...counts }),
  };
}
