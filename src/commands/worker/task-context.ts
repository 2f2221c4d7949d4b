import { isDeepStrictEqual } from "node:util";
import { pick } from "es-toolkit/object";
import type { Config } from "../../config/config.ts";
import type { LoadedConfig } from "../../config/load.ts";
import { UserError } from "../../core/errors.ts";
import type { Log } from "../../core/log.ts";
import { createAgentRunner } from "../../engine/agents.ts";
import type { RegisteredCheck } from "../../engine/checks.ts";
import { infoOf } from "../../engine/checks.ts";
import type { RunConfig } from "../../engine/queue/messages.ts";
import type { RpcClient } from "../../engine/queue/rpc-client.ts";
import { storedSandbox } from "../../engine/stored-sandbox.ts";
import type { TaskContext } from "../../engine/task.ts";
import { urlInEnvironment } from "../../models/hosts.ts";
import { openModels } from "../../models/open.ts";
import { optionsOf } from "../../models/roles.ts";
import type { ModelOptions, ModelSettings, RoleSettings } from "../../models/settings.ts";

/** The run's checks, from among this worker's own. */
function checksFor({ checks: wanted }: RunConfig, own: readonly RegisteredCheck[]): RegisteredCheck[] {
  return wanted.map((info) => {
    const check = own.find((candidate) => isDeepStrictEqual(infoOf(candidate), info));
    if (check) return check;
    const remedy = info.plugin
      ? "Give the worker a --config whose plugins name the same file."
      : "Install the same Tutorforge on both.";
    throw new UserError(
      `The run has version ${info.version} of the check "${info.name}", and this worker doesn't. ${remedy}`,
    );
  });
}

/** A worker may say where a model is and which key it takes. All that shapes an answer stays the run's. */
function relocated(ofRun: RoleSettings | undefined, ofWorker: RoleSettings | undefined): ModelOptions {
  return { ...optionsOf(ofRun), ...pick(optionsOf(ofWorker), ["provider", "base_url", "api_key_env", "headers"]) };
}

function modelSettings({ settings, defaultUrl }: RunConfig, own: Config): ModelSettings {
  const model = relocated(settings.model, own.model);
  if (defaultUrl && !urlInEnvironment(model.provider)) model.base_url ??= defaultUrl;
  const names = Object.keys({ ...settings.roles, ...own.roles }) as (keyof ModelSettings["roles"])[];
  const roles = Object.fromEntries(names.map((role) => [role, relocated(settings.roles[role], own.roles[role])]));
  return { model, roles, keep_prompts: settings.keep_prompts };
}

/** This machine's sandbox, keys and plug-ins, with the run's settings, prompts, store and budget. */
export async function openTaskContext(
  client: RpcClient,
  loaded: LoadedConfig,
  log: Log,
): Promise<TaskContext & { close(): Promise<void> }> {
  const runConfig = await client.api.runConfig();
  const own = loaded.config;
  const checks = checksFor(runConfig, loaded.checks);
  const { seed, budget, checks: modes, sandbox: limits } = runConfig.settings;
  const store = client.api;
  const { backend, image = limits.image, packages = limits.packages } = own.sandbox;
  const sandbox = await storedSandbox(store, { ...limits, backend, image, packages }, { log, isWorker: true });
  const settings = modelSettings(runConfig, own);
  const models = openModels({
    settings,
    store,
    rateLimiter: store,
    concurrency: own.concurrency,
    budget,
    signal: client.closed,
    log,
  });
  return {
    agents: createAgentRunner(models, runConfig.templates, seed),
    checks,
    modes,
    sandbox: sandbox.get,
    close: sandbox.close,
  };
}
