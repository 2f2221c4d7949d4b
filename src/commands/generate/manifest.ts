import { ROLES } from "../../../agents/agent.ts";
import { UserError } from "../../core/errors.ts";
import { VERSION } from "../../core/package.ts";
import { FORMAT_VERSION, type Manifest } from "../../corpus/manifest.ts";
import { readManifest } from "../../corpus/reader.ts";
import { infoOf, modeOf } from "../../engine/checks.ts";
import { pinnedRuntime } from "../../engine/stored-sandbox.ts";
import { modelLabel, resolveRole, samplingOf } from "../../models/roles.ts";
import { DEFAULT_WORKING_REWARD } from "../../reasoning/settings.ts";
import { switchableNames, TASKS } from "../../registry.ts";
import { packageNames } from "../../sandbox/packages.ts";
import { stallLimit } from "../../tutoring/settings.ts";
import type { GenerationRun } from "./collect.ts";

/** Whether a folder's corpus has the first release's reward, which it keeps until it is upgraded. */
function hasFirstReward(folder: string): boolean {
  try {
    const { working_reward, depth } = readManifest(folder).settings.reasoning;
    return working_reward === null && depth === "checked";
  } catch (error) {
    // A manifest that is missing or broken is about to be written anew.
    if (error instanceof UserError) return false;
    throw error;
  }
}

export async function manifestOf(
  { config, session, formulas, upgrade }: GenerationRun,
  out: string,
): Promise<Manifest> {
  const { store, context } = session;
  const usualReward = !upgrade && hasFirstReward(out) ? null : DEFAULT_WORKING_REWARD;
  const { formulas: _paths, working_reward = usualReward, ...others } = config.reasoning;
  const reasoning = { ...others, working_reward };
  const models = ROLES.flatMap((role) => {
    const model = resolveRole(config, role);
    return model ? [[role, { label: modelLabel(model), ...samplingOf(model) }] as const] : [];
  });
  return {
    format_version: FORMAT_VERSION,
    tutorforge_version: VERSION,
    settings: {
      seed: config.seed,
      limit: config.limit ?? null,
      dialogues: config.dialogues,
      tutoring: { ...config.tutoring, max_stall: stallLimit(config.tutoring) },
      reasoning,
    },
    models: Object.fromEntries(models),
    runtime: await pinnedRuntime(store),
    ...(config.sandbox.packages?.length && { packages: packageNames(config.sandbox.packages) }),
    checks: Object.fromEntries(switchableNames(context.checks).map((name) => [name, modeOf(config.checks, name)])),
    check_list: context.checks.map(infoOf),
    task_versions: Object.fromEntries(TASKS.map(({ kind, version }) => [kind, version])),
    templates: { ...context.agents.templates },
    formulas,
  };
}
