import type { LoadedConfig } from "../../config/load.ts";
import { messageOf, OutsideError, Stopped, UserError } from "../../core/errors.ts";
import type { Log } from "../../core/log.ts";
import { type Assignment, type Delivery, rpcErrorOf } from "../../engine/queue/messages.ts";
import type { RpcClient } from "../../engine/queue/rpc-client.ts";
import type { AnyTask } from "../../engine/task.ts";
import { runTask, type TaskContext } from "../../engine/task.ts";
import { TASKS } from "../../registry.ts";
import { openTaskContext } from "./task-context.ts";

/** A worker's part in one run, under one set of settings. */
export interface WorkerSession {
  readonly client: RpcClient;
  /** Claims a job and does it. Gives whether an outcome was delivered, and throws if this worker can't serve the run. */
  take(job: string): Promise<boolean>;
  heartbeat(): void;
  close(): Promise<void>;
}

function makesWorkerUnfit(error: unknown): boolean {
  return error instanceof UserError || (error instanceof OutsideError && error.fatal);
}

function deliveryOf(error: unknown): Delivery {
  if (makesWorkerUnfit(error)) return { handedBack: true, unfit: messageOf(error) };
  if (error instanceof Stopped && error.why === "interrupted") return { handedBack: true, unfit: null };
  return { failure: rpcErrorOf(error) };
}

/** Once `leaving` aborts, calls in flight are finished and stored, and each job is handed back before its next. */
export function openWorkerSession(client: RpcClient, own: LoadedConfig, log: Log, leaving: AbortSignal): WorkerSession {
  const held = new Set<string>();
  let opened: ReturnType<typeof openTaskContext> | undefined;

  async function work({ kind, id, input }: Assignment): Promise<Delivery> {
    opened ??= openTaskContext(client, own, log);
    const context = await opened;
    const ask: TaskContext["agents"]["ask"] = (...request) => {
      if (leaving.aborted || client.closed.aborted) throw new Stopped("interrupted", "The worker is leaving.");
      return context.agents.ask(...request);
    };
    const task = TASKS.find((candidate) => candidate.kind === kind) as AnyTask;
    return { outcome: await runTask(task, id, input, { ...context, agents: { ...context.agents, ask } }) };
  }

  async function claimAndWork(job: string): Promise<boolean> {
    const assignment = await client.api.claim(job);
    if (!assignment) return false;
    const delivery = await work(assignment).catch(async (error: unknown) => {
      await client.api.deliver(job, deliveryOf(error));
      throw error;
    });
    await client.api.deliver(job, delivery);
    return true;
  }

  return {
    client,
    async take(job) {
      if (held.has(job) || leaving.aborted) return false;
      held.add(job);
      try {
        return await claimAndWork(job);
      } catch (error) {
        if (makesWorkerUnfit(error)) throw error;
        if (!(error instanceof Stopped)) log.warn({}, messageOf(error));
        return false;
      } finally {
        held.delete(job);
      }
    },
    heartbeat() {
      client.heartbeat([...held]);
      client.tick();
    },
    async close() {
      client.close();
      await (await opened?.catch(() => null))?.close();
    },
  };
}
