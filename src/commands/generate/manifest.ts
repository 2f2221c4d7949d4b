import { ROLES } from "../../../agents/agent.ts";
import { VERSION } from "../../core/package.ts";
import { FORMAT_VERSION, type Manifest } from "../../corpus/manifest.ts";
import { infoOf, modeOf } from "../../engine/checks.ts";
import { pinnedRuntime } from "../../engine/stored-sandbox.ts";
import { modelLabel, resolveRole, samplingOf } from "../../models/roles.ts";
import { switchableNames, TASKS } from "../../registry.ts";
import type { GenerationRun } from "./collect.ts";

export async function manifestOf({ config, session, formulas }: GenerationRun): Promise<Manifest> {
  const { store, context } = session;
  const { formulas: _paths, ...reasoning } = config.reasoning;
  const models = ROLES.flatMap((role) => {
    const model = resolveRole(config, role);
    return model ? [[role, { label: modelLabel(model), ...samplingOf(model) }] as const] : [];
  });
  return {
    format_version: FORMAT_VERSION,
    tutorforge_version: VERSION,
    settings: { seed: config.seed, limit: config.limit ?? null, tutoring: config.tutoring, reasoning },
    models: Object.fromEntries(models),
    runtime: await pinnedRuntime(store),
    checks: Object.fromEntries(switchableNames(context.checks).map((name) => [name, modeOf(config.checks, name)])),
    check_list: context.checks.map(infoOf),
    task_versions: Object.fromEntries(TASKS.map(({ kind, version }) => [kind, version])),
    templates: { ...context.agents.templates },
    formulas,
  };
}
