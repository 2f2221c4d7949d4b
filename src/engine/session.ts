import { existsSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { sumBy } from "es-toolkit/math";
import { ROLES } from "../../agents/agent.ts";
import { OutsideError, Stopped, UserError } from "../core/errors.ts";
import { type Log, silentLog } from "../core/log.ts";
import { plural } from "../core/text.ts";
import { openBatches, requireBatches } from "../models/batches/batches.ts";
import type { Models } from "../models/models.ts";
import { type ModelsOptions, openModels } from "../models/open.ts";
import { requirePrices } from "../models/prices.ts";
import { openOverlay } from "../store/overlay.ts";
import { openStore } from "../store/sqlite.ts";
import type { Store } from "../store/store.ts";
import { cachedShare, totalCost } from "../store/store.ts";
import { createAgentRunner } from "./agents.ts";
import { modelsOf, waveScheduleOf } from "./batch-run.ts";
import { type ChangeLog, createChangeLog } from "./changes.ts";
import type { RegisteredCheck } from "./checks.ts";
import { infoOf } from "./checks.ts";
import { type Estimator, openEstimator } from "./estimate.ts";
import { createForecaster, type Forecaster } from "./forecast.ts";
import { endBudget, startBudget } from "./new-budget.ts";
import type { Templates } from "./prompts.ts";
import { createRunner, type Runner } from "./runner.ts";
import type { RunSettings } from "./settings.ts";
import { type StoredSandbox, storedSandbox } from "./stored-sandbox.ts";
import type { TaskContext } from "./task.ts";

export const DATABASE = "run.db";

export interface SessionOptions extends Pick<ModelsOptions, "extraRoles" | "signal"> {
  /** The SQLite file. */
  database: string;
  settings: RunSettings;
  templates: Templates;
  /** The registry's. */
  checks: readonly RegisteredCheck[];
  log?: Log | undefined;
  /** Other runs' folders, or their databases, whose calls are drawn on. */
  reuse?: readonly string[] | undefined;
  /** The kinds of task whose accepted outcomes outlive a change of model or prompt. */
  keep?: readonly string[] | undefined;
  /** Makes no call and only reads the database. Tasks that need a call are left unfinished, and estimated. */
  dryRun?: boolean | undefined;
  /** Does again what was made under an earlier release's rules. */
  upgrade?: boolean | undefined;
  /** The URL of a Redis server, whose workers are handed the tasks. */
  queue?: string | undefined;
  /** Earlier spending no longer counts against the budget. */
  newBudget?: boolean | undefined;
}

/** The three seams, opened for one job. */
export interface Session extends Pick<Forecaster, "forecast">, Pick<ChangeLog, "changes"> {
  store: Store;
  /** Other runs' stores, which are only read. */
  reuse: readonly Store[];
  models: Models;
  context: TaskContext;
  runner: Runner;
  log: Log;
  /** In this session. `reused` counts the calls behind the tasks that were skipped, too. */
  calls(): { made: number; reused: number };
  /** Of every call that the database has paid for. Null when a model's price isn't known. */
  cost(): Promise<number | null>;
  /** Of those calls' input tokens. */
  cachedShare(): Promise<number | null>;
  /** Once the work has ended: throws the user's mistake that stopped it, or logs the outside's failure. */
  reportFailure(): void;
}

async function openOwnStore(database: string, dryRun: boolean): Promise<Store> {
  if (!dryRun) return openStore(database);
  return existsSync(database) ? openOverlay(await openStore(database, { readonly: true })) : openStore("");
}

function databaseIn(path: string): string {
  const database = existsSync(path) && statSync(path).isDirectory() ? join(path, DATABASE) : path;
  if (existsSync(database)) return realpathSync(database);
  throw new UserError(`${database} doesn't exist. Give --reuse the folder of an earlier run.`);
}

/** What tells one regeneration from the next: all but the settings that say how it is run. */
function workOf({ settings, templates, checks }: SessionOptions, models: Models): unknown {
  const { budget, batch, concurrency, sandbox, prompts, plugins, model, roles, ...shaping } = settings;
  return [shaping, templates, ROLES.map(models.identity), ...checks.filter(({ plugin }) => plugin).map(infoOf)];
}

type CloseLater = <Resource extends { close(): Promise<void> }>(resource: Resource) => Resource;

async function assemble(
  options: SessionOptions,
  { store, reuse, sandbox }: { store: Store; reuse: Store[]; sandbox: StoredSandbox },
  closeLater: CloseLater,
): Promise<Session> {
  const { settings, templates, checks, signal, extraRoles, queue, database } = options;
  const { dryRun = false, upgrade = false, keep = [], log = silentLog } = options;
  const { budget, concurrency, batch: isBatch } = settings;
  const forecaster = createForecaster({ settings, store, budget, estimator: () => estimator });
  const onMiss = dryRun ? forecaster.onMiss : undefined;
  const schedule = waveScheduleOf(() => ({ runner, estimator }), log);
  const batches = openBatches({ models: modelsOf(settings, extraRoles), store, budget, schedule, signal, log });
  const models = openModels({
    ...{ settings, store, concurrency, budget, signal, log, reuse, extraRoles, onMiss },
    batches: isBatch ? batches : undefined,
  });
  // An interruption leaves them open, and the runner then starts nothing.
  if (!dryRun) await batches.collectEarlier().catch((error) => error instanceof Stopped || Promise.reject(error));
  if (options.newBudget && !signal?.aborted) await startBudget(store, workOf(options, models), log);
  const agents = createAgentRunner(models, templates, settings.seed);
  const context: TaskContext = { agents, checks, modes: settings.checks, sandbox: sandbox.get };
  const estimator: Estimator = await openEstimator({ settings, extraRoles, context, store, reuse });
  const { note, changes, skippedCalls } = createChangeLog();
  const shared = { database, settings, templates, checks, store, reuse, log, stoppedBy: () => runner.stoppedBy() };
  const coordinator =
    queue !== undefined && !dryRun
      ? closeLater(await (await import("./queue/coordinator.ts")).openCoordinator({ url: queue, ...shared }))
      : undefined;
  const runner: Runner = createRunner({
    ...{ store, reuse, keep, upgrade, context, sandboxKey: sandbox.key, log, signal, estimator, onLookup: note },
    ...(dryRun ? { onUnpaid: forecaster.onUnpaid } : { budget, isBatch, execute: coordinator?.execute }),
  });
  return {
    ...{ store, reuse, models, context, runner, log, changes, forecast: forecaster.forecast },
    calls() {
      const [here, away] = [models.counts(), coordinator?.counts() ?? { made: 0, reused: 0 }];
      return { made: here.made + away.made, reused: here.reused + away.reused + skippedCalls() };
    },
    cost: async () => totalCost(await store.spendByAgent()),
    cachedShare: async () => cachedShare(await store.spendByAgent()),
    reportFailure() {
      const stop = runner.stoppedBy();
      if (stop instanceof UserError) throw stop;
      if (stop instanceof OutsideError) log.error({}, stop.message);
    },
  };
}

function noteOutdated({ changes, log }: Session): void {
  const count = sumBy(changes(), ({ outdated }) => outdated);
  if (count === 0) return;
  const remedy = "--upgrade makes them again, and with --dry-run says what that would cost.";
  log.info({}, `Kept ${plural(count, "result")} made under an earlier release's rules. ${remedy}`);
}

/** Opens the store, the models and the sandbox, does a command's work with them, and closes them. */
export async function withSession<Result>(
  options: SessionOptions,
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  const { database, settings, extraRoles, signal, dryRun = false, log = silentLog } = options;
  const own = existsSync(database) ? realpathSync(database) : null;
  const others = new Set((options.reuse ?? []).map(databaseIn).filter((other) => other !== own));
  if (settings.batch && options.queue !== undefined) {
    throw new UserError("--batch can't be used with --queue, since one process gathers each wave. Leave out either.");
  }
  if (settings.batch) requireBatches(modelsOf(settings, extraRoles), log);
  if (settings.budget !== null) await requirePrices(settings, undefined, extraRoles);
  const opened: { close(): Promise<void> }[] = [];
  const closeLater: CloseLater = (resource) => {
    opened.unshift(resource);
    return resource;
  };
  try {
    const reuse: Store[] = [];
    for (const other of others) reuse.push(closeLater(await openStore(other, { readonly: true })));
    const store = closeLater(await openOwnStore(database, dryRun));
    const sandbox = closeLater(await storedSandbox(store, settings.sandbox, { log, signal }));
    const session = await assemble(options, { store, reuse, sandbox }, closeLater);
    const result = await work(session);
    noteOutdated(session);
    if (session.runner.isComplete()) await endBudget(store);
    return result;
  } finally {
    for (const resource of opened) await resource.close();
  }
}
