import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { loadConfig } from "../../config/load.ts";
import type { RunOptions } from "../../config/options.ts";
import { messageOf } from "../../core/errors.ts";
import { silentLog } from "../../core/log.ts";
import {
  HEARTBEAT_MS,
  parseMessage,
  QUEUE_NAME,
  type RpcResponse,
  type Ticket,
  workerChannel,
} from "../../engine/queue/messages.ts";
import { openRpcClient } from "../../engine/queue/rpc-client.ts";
import { openWorkerSession, type WorkerSession } from "./session.ts";

export interface WorkerOptions
  extends Pick<RunOptions, "config" | "baseUrl" | "concurrency" | "sandbox" | "log" | "signal"> {
  /** The URL that was given to `generate --queue`. */
  queue: string;
}

export interface WorkerReport {
  /** The plans, profiles, dialogues and answers that it settled. */
  jobs: number;
}

/** Takes jobs from any run on the queue until `signal` aborts. Throws when its version, keys or sandbox won't do. */
export async function worker(options: WorkerOptions): Promise<WorkerReport> {
  const { log = silentLog } = options;
  const own = await loadConfig(options);
  const { concurrency } = own.config;
  const [{ Worker }, { connectRedis, shownUrl }] = await Promise.all([
    import("bullmq"),
    import("../../engine/queue/connection.ts"),
  ]);
  const name = randomUUID();
  const { commands, subscriber, close: disconnect } = await connectRedis(options.queue, workerChannel(name), log);
  const sessions = new Map<string, WorkerSession & { run: string }>();
  const unfit = new AbortController();
  const leaving = AbortSignal.any([unfit.signal, ...(options.signal ? [options.signal] : [])]);
  const inHand = new Set<Promise<unknown>>();
  let jobs = 0;

  function sessionFor({ run, configHash }: Ticket): WorkerSession {
    const known = sessions.get(run + configHash);
    if (known) return known;
    const session = {
      run,
      ...openWorkerSession(openRpcClient(commands, { worker: name, run, configHash }), own, log, leaving),
    };
    sessions.set(run + configHash, session);
    session.client.closed.addEventListener("abort", () => {
      sessions.delete(run + configHash);
      track(session.close());
    });
    return session;
  }

  function track(work: Promise<unknown>): Promise<unknown> {
    const tracked = work.catch((error: unknown) => unfit.abort(error)).finally(() => inHand.delete(tracked));
    inHand.add(tracked);
    return tracked;
  }

  subscriber.on("message", (_channel: string, text: string) => {
    const message = parseMessage<{ run: string; answers?: RpcResponse[] }>(text);
    for (const { run, client } of sessions.values()) {
      if (run !== message?.run) continue;
      if (message.answers) client.receive(message.answers);
      else client.close();
    }
  });
  const heartbeat = setInterval(() => {
    for (const session of sessions.values()) session.heartbeat();
  }, HEARTBEAT_MS);

  async function take({ data: ticket }: { data: Ticket }): Promise<void> {
    const taken = sessionFor(ticket).take(ticket.job);
    await track(taken.then((isDelivered) => isDelivered && jobs++));
  }
  const tickets = new Worker<Ticket>(QUEUE_NAME, take, {
    connection: commands,
    concurrency,
    runRetryDelay: HEARTBEAT_MS,
  });
  tickets.on("error", (error) => log.debug({}, `Redis: ${messageOf(error)}`));
  log.info({}, `Taking jobs from ${shownUrl(options.queue)}, ${concurrency} at a time.`);

  if (!leaving.aborted) await once(leaving, "abort");
  void tickets.pause(true);
  await Promise.all(inHand);
  clearInterval(heartbeat);
  const farewells = [...sessions.values()].map(({ client }) => client.api.leave());
  await Promise.race([
    Promise.allSettled([...farewells, tickets.close()]),
    sleep(HEARTBEAT_MS, undefined, { ref: false }),
  ]);
  for (const { client } of sessions.values()) client.close();
  await Promise.all(inHand);
  void tickets.disconnect().catch(() => {});
  disconnect();
  if (unfit.signal.aborted) throw unfit.signal.reason;
  return { jobs };
}
