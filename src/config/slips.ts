import { UserError } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import { type ExtraRoles, optionsOf, resolveRole } from "../models/roles.ts";
import { stateOfStore } from "../store/inspection.ts";
import type { Store } from "../store/store.ts";
import type { Config } from "./config.ts";
import type { LoadedConfig } from "./load.ts";
import type { RunOptions } from "./options.ts";

/** What a command is about to replace. */
export interface EarlierOutput {
  path: string;
  /** The roles that a model played in it. None if there is no such output, or it was made offline. */
  roles: readonly string[];
  /** Where its calls were stored. */
  database: string;
}

type Choices = Pick<RunOptions, "force" | "log"> & { dryRun?: boolean };

/** A dry run harms nothing, so it only passes on what a real one would say. */
function refuse(message: string, { force, dryRun, log }: Choices): void {
  if (force) return;
  if (!dryRun) throw new UserError(message);
  log?.warn({}, `A real run would be refused: ${message}`);
}

function isUnstated(role: string, { model, roles }: Config): boolean {
  return (optionsOf((roles as ExtraRoles)[role]).name ?? optionsOf(model).name) === undefined;
}

/**
 * Throws a UserError if a model's work would be replaced because the model was forgotten, or paid for again because
 * its calls are lost. Otherwise says whether the user has asked for such a replacement, whose rows are then worth keeping.
 */
export async function refuseSlips(
  { path, roles, database }: EarlierOutput,
  config: Config,
  choices: Choices,
  extraRoles: ExtraRoles = {},
): Promise<boolean> {
  const offline = roles.filter((role) => resolveRole(config, role, extraRoles) === null);
  const forgotten = offline.filter((role) => !(role in extraRoles) && isUnstated(role, config));
  if (forgotten.length > 0) {
    const none = forgotten.length < roles.length ? `none for the role of ${forgotten.join(", ")}` : "none";
    const remedy = "Name the model as before, or give --model offline to replace it with what is made without one.";
    refuse(`${path} was made with a model, and this command names ${none}. ${remedy}`, choices);
  }
  const state = offline.length < roles.length ? await stateOfStore(database) : null;
  if (state === "missing" || state === "empty" || state === "damaged") {
    const remedy = `Restore the file, or ${state === "damaged" ? "move it away and " : ""}give --force to pay again.`;
    refuse(`${path} was made with a model, but ${database} is ${state}, so its calls are lost. ${remedy}`, choices);
  }
  return offline.length > 0 || choices.force === true;
}

/**
 * Throws a UserError if the last run here had plug-ins' checks, and this one says nothing of
 * plug-ins. Otherwise notes this run's, so that even one that is killed is held to them.
 */
export async function refuseForgottenPlugins(
  { path, store, inManifest = [] }: { path: string; store: Store; inManifest?: readonly string[] },
  { checks, statesPlugins }: LoadedConfig,
  choices: Choices,
): Promise<void> {
  const earlier = ((await store.get("run", "plugins")) as string[] | null) ?? inManifest;
  if (earlier.length > 0 && !statesPlugins) {
    const made = `${path} was made with ${plural(earlier.length, "check")} from plug-ins (${earlier.join(", ")})`;
    const remedy = 'Give --config as before. To go on without them, state "plugins: []" in a config, or give --force.';
    refuse(`${made}, and this command names no plug-in, so that work would be done again. ${remedy}`, choices);
  }
  await store.put("run", "plugins", [...new Set(checks.filter(({ plugin }) => plugin).map(({ name }) => name))]);
}
