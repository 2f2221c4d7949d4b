import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import { messageOf, Stopped } from "../../core/errors.ts";
import { contentHash } from "../../core/hash.ts";
import type { Log } from "../../core/log.ts";
import { plainBaseUrl, urlInEnvironment } from "../../models/hosts.ts";
import { optionsOf } from "../../models/roles.ts";
import type { Store } from "../../store/store.ts";
import { type CheckInfo, infoOf } from "../checks.ts";
import type { Templates } from "../prompts.ts";
import type { Executor } from "../runner.ts";
import { RunSettings } from "../settings.ts";
import type { Outcome } from "../task.ts";
import { runTask } from "../task.ts";
import { connectRedis, shownUrl } from "./connection.ts";
import { createJobTable, type Offer } from "./job-table.ts";
import {
  type Envelope,
  HEARTBEAT_MS,
  parseMessage,
  QUEUE_NAME,
  type RunConfig,
  runChannel,
  type Ticket,
  workerChannel,
} from "./messages.ts";
import { createRpcServer, type RpcServerOptions } from "./rpc-server.ts";

export interface CoordinatorOptions extends Pick<RpcServerOptions, "store" | "reuse" | "stoppedBy"> {
  url: string;
  checks: readonly CheckInfo[];
  database: string;
  settings: RunSettings;
  templates: Templates;
  log: Log;
}

export interface Coordinator {
  execute: Executor;
  /** The workers' calls. */
  counts(): { made: number; reused: number };
  close(): Promise<void>;
}

const TICK_MS = 250;
const SILENCE_MS = 10 * HEARTBEAT_MS;
const SWEEP_MS = 3000;
/** After an interruption, workers have this long to store the answers that are on their way. */
const DRAIN_MS = 3000;

function runConfigOf({ settings, templates, checks }: CoordinatorOptions): RunConfig {
  const {
    concurrency: _concurrency,
    prompts: _prompts,
    plugins: _plugins,
    ...shared
  } = RunSettings.strip().parse(settings);
  return {
    settings: shared,
    checks: checks.map(infoOf),
    templates,
    defaultUrl: plainBaseUrl(urlInEnvironment(optionsOf(shared.model).provider)),
  };
}

/** A run keeps its name across restarts, so that its workers find it again. A copy of its folder is another run. */
async function nameOf(store: Store, database: string): Promise<{ run: string; isResumed: boolean }> {
  const stored = await store.get("run", "name");
  const name = stored ?? randomUUID();
  if (!stored) await store.put("run", "name", name);
  return { run: contentHash([name, hostname(), realpathSync(database)]), isResumed: stored !== null };
}

export async function openCoordinator(options: CoordinatorOptions): Promise<Coordinator> {
  const { url, store, log, stoppedBy } = options;
  const { run, isResumed } = await nameOf(store, options.database);
  const runConfig = runConfigOf(options);
  const configHash = contentHash(runConfig);
  const { commands, subscriber, close: disconnect } = await connectRedis(url, runChannel(run), log);
  const noted = (error: unknown): void => log.debug({}, `Redis: ${messageOf(error)}`);
  const queue = new Queue<Ticket>(QUEUE_NAME, { connection: commands, streams: { events: { maxLen: 100 } } }).on(
    "error",
    noted,
  );
  // Workers that outlived an earlier coordinator get time to say what they hold, before it is offered to others.
  const opened = sleep(isResumed ? 2 * HEARTBEAT_MS : 0, undefined, { ref: false });

  function enqueue(offers: Offer[]): void {
    const jobs = offers.map(({ job, ticket }) => ({
      name: "job",
      data: { run, configHash, job },
      opts: { jobId: ticket, removeOnComplete: true, removeOnFail: true },
    }));
    if (jobs.length > 0 && commands.status === "ready") queue.addBulk(jobs).catch(noted);
  }

  const jobTable = createJobTable((offer) => enqueue([offer]));
  const rpcServer = createRpcServer({ ...options, jobTable, runConfig, configHash });
  subscriber.on("message", async (_channel: string, text: string) => {
    const envelope = parseMessage<Envelope>(text);
    if (!Array.isArray(envelope?.requests)) return;
    const answers = await rpcServer.answer(envelope);
    commands.publish(workerChannel(envelope.worker), JSON.stringify({ run, answers })).catch(noted);
  });

  const at = { tick: Date.now(), sweep: Date.now(), stop: 0 };
  let isWaiting = false;

  function sweep(): void {
    at.sweep = Date.now();
    const offers = jobTable.unheld();
    // BullMQ ignores those that it has, so this only makes up for what Redis has lost or a worker has dropped.
    enqueue(offers);
    const hasNone = offers.length > 0 && rpcServer.workers().length === 0;
    if (hasNone && !isWaiting)
      log.info({}, `Waiting for workers. Start one with: tutorforge worker --queue ${shownUrl(url)}`);
    isWaiting = hasNone;
  }

  function tick(): void {
    const wasDeaf = subscriber.status !== "ready" || Date.now() - at.tick > HEARTBEAT_MS;
    at.tick = Date.now();
    if (wasDeaf) rpcServer.forgiveSilence();
    rpcServer.dismissSilent(SILENCE_MS).catch((error) => jobTable.withdraw(error, { all: true }));
    if (at.tick - at.sweep > SWEEP_MS) sweep();
    const stop = stoppedBy();
    if (!stop) return;
    at.stop ||= at.tick;
    const mayFinish = (stop instanceof Stopped && stop.why === "budget") || at.tick - at.stop < DRAIN_MS;
    jobTable.withdraw(stop, { all: !mayFinish });
  }
  const timer = setInterval(tick, TICK_MS);

  return {
    counts: rpcServer.counts,
    async execute(task, id, input, context) {
      if (!task.runsOnWorkers) return runTask(task, id, input, context);
      await opened;
      const assignment = { kind: task.kind, id, input };
      return jobTable.post(contentHash([configHash, assignment]), assignment) as Promise<Outcome<never>>;
    },
    async close() {
      clearInterval(timer);
      const farewells = rpcServer
        .workers()
        .map((worker) => commands.publish(workerChannel(worker), JSON.stringify({ run, closed: true })));
      const leaving = Promise.allSettled([...farewells, queue.close()]);
      await Promise.race([leaving, sleep(HEARTBEAT_MS, undefined, { ref: false })]);
      disconnect();
    },
  };
}
