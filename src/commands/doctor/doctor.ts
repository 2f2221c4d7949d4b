import { ROLES } from "../../../agents/agent.ts";
import type { Config } from "../../config/config.ts";
import { loadConfig, templatesOf } from "../../config/load.ts";
import type { RunOptions } from "../../config/options.ts";
import { messageOf, SandboxError } from "../../core/errors.ts";
import { contentHash } from "../../core/hash.ts";
import { silentLog } from "../../core/log.ts";
import { VERSION } from "../../core/package.ts";
import { groupBy } from "../../core/splits.ts";
import { requirePrices } from "../../models/prices.ts";
import { probeModel } from "../../models/probe.ts";
import { type RoleModel, resolveRole } from "../../models/roles.ts";
import { withZ3 } from "../../reasoning/logic/z3.ts";
import { openSandbox } from "../../sandbox/open.ts";
import type { SandboxSettings } from "../../sandbox/settings.ts";
import { openStore } from "../../store/sqlite.ts";
import { describeEnvironment } from "../../training/environment.ts";

export type DoctorOptions = Pick<
  RunOptions,
  | "config"
  | "model"
  | "baseUrl"
  | "provider"
  | "serviceTier"
  | "maxTokens"
  | "reasoningEffort"
  | "price"
  | "prompts"
  | "sandbox"
>;

export interface Diagnosis {
  name: string;
  works: boolean;
  /** What was found and, where it doesn't work, how to get it. */
  detail: string;
}

export interface DoctorReport {
  version: string;
  node: string;
  /** Whether `generate` can run with these settings. */
  ready: boolean;
  checks: Diagnosis[];
}

async function diagnose(name: string, attempt: () => Promise<string>): Promise<Diagnosis> {
  try {
    return { name, works: true, detail: await attempt() };
  } catch (error) {
    return { name, works: false, detail: messageOf(error) };
  }
}

async function trySandbox(settings: SandboxSettings): Promise<string> {
  const sandbox = await openSandbox(settings, { log: silentLog, mayPull: false });
  try {
    const tests = [{ kind: "call", input: "6 * 7", expected: "42" } as const];
    const [result] = await sandbox.run({ code: "", setup: "", tests, stepLimits: [1000] });
    if (result?.verdict !== "pass") throw new SandboxError(`A trial program failed: ${result?.message}`);
    return `Ran a program on Python ${sandbox.runtime.python}.`;
  } finally {
    await sandbox.close();
  }
}

async function tryStore(): Promise<string> {
  await (await openStore(":memory:")).close();
  return "SQLite loads.";
}

async function trySolver(): Promise<string> {
  await withZ3((ask) => ask([]));
  return "Z3 answers.";
}

/** Roles with the very same settings share a trial. */
function tryModels(config: Config): Promise<Diagnosis>[] {
  const models = [...ROLES, "embedding"].flatMap((role) => resolveRole(config, role) ?? []);
  const alike = groupBy(models, ({ role, ...settings }) => contentHash([role === "embedding", settings]));
  return [...alike.values()].map((same) => {
    const model = same[0] as RoleModel;
    return diagnose(`model ${model.name}`, async () => {
      if (config.budget !== null) await requirePrices(config, [model.role]);
      return `For ${same.map(({ role }) => role).join(", ")}. ${await probeModel(config, model)}`;
    });
  });
}

const DOCKER_NOT_TRIED: Diagnosis = {
  name: "docker sandbox",
  works: false,
  detail: "Not tried, since the embedded sandbox was asked for.",
};

const NO_MODEL: Diagnosis = {
  name: "model",
  works: false,
  detail: "None is named, so the offline cast will run. Add --model, and --base-url for a local server.",
};

/**
 * Tries each part that Tutorforge can use. It makes one small paid call for each role's model, pulls no image, and
 * reaches only the endpoints that were named.
 */
export async function doctor(options: DoctorOptions = {}): Promise<DoctorReport> {
  const { config } = await loadConfig(options);
  templatesOf(config);
  const [store, embedded, docker, solver, trainer, ...models] = await Promise.all([
    diagnose("store", tryStore),
    diagnose("embedded sandbox", () => trySandbox({ ...config.sandbox, backend: "embedded" })),
    config.sandbox.backend === "embedded"
      ? DOCKER_NOT_TRIED
      : diagnose("docker sandbox", () => trySandbox({ ...config.sandbox, backend: "docker" })),
    diagnose("logic solver", trySolver),
    diagnose("trainer", async () => describeEnvironment()),
    ...tryModels(config),
  ]);
  const canRunCode = { auto: docker.works || embedded.works, docker: docker.works, embedded: embedded.works };
  return {
    version: VERSION,
    node: process.versions.node,
    ready: canRunCode[config.sandbox.backend] && [store, solver, ...models].every(({ works }) => works),
    checks: [store, embedded, docker, solver, ...(models.length > 0 ? models : [NO_MODEL]), trainer],
  };
}
