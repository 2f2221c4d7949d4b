import { dirname, resolve } from "node:path";
import { UserError } from "../core/errors.ts";
import type { SettingsSource } from "../core/settings-file.ts";
import { parseSettings, readYaml } from "../core/settings-file.ts";
import type { RegisteredCheck } from "../engine/checks.ts";
import { loadTemplates, type Templates, withPlaceholder } from "../engine/prompts.ts";
import type { SessionOptions } from "../engine/session.ts";
import { PROMPTS, switchableNames } from "../registry.ts";
import { isPackageFile, readPackages } from "../sandbox/packages.ts";
import { withVoice } from "../tutoring/voice.ts";
import { Config, type ConfigInput } from "./config.ts";
import type { RunOptions } from "./options.ts";
import { checksWith } from "./plugins.ts";
import { overPaperPreset } from "./presets.ts";

export interface LoadedConfig {
  config: Config;
  /** The built-in checks, and those of its plug-ins. */
  checks: readonly RegisteredCheck[];
  /** Whether the config has the key `plugins`, even as an empty list. */
  statesPlugins: boolean;
}

function parse(source: SettingsSource, preset?: string): Config {
  const stated = parseSettings(Config, source, "docs/configuration.md");
  return (preset ?? stated.preset) === "paper" ? Config.parse(overPaperPreset(source.values as ConfigInput)) : stated;
}

function defined(values: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}

/** Paths in a config file are relative to that file. */
function withPathsFrom(file: string, config: Config): Config {
  const beside = (path: string): string => resolve(dirname(file), path);
  for (const tutor of Object.values(config.evaluation.tutors)) if (tutor.adapter) tutor.adapter = beside(tutor.adapter);
  const reasoning = { ...config.reasoning, formulas: config.reasoning.formulas.map(beside) };
  const packages = config.sandbox.packages?.map((entry) => (isPackageFile(entry) ? beside(entry) : entry));
  const sandbox = { ...config.sandbox, ...defined({ packages }) };
  const prompts = config.prompts && beside(config.prompts);
  return { ...config, reasoning, sandbox, plugins: config.plugins.map(beside), ...defined({ prompts }) };
}

function withOptions(base: Config, options: RunOptions & { dialogues?: number }): Config {
  const { seed, limit, dialogues, concurrency, prompts, budget, batch, preset } = options;
  const model = typeof base.model === "string" ? { name: base.model } : base.model;
  const packages = options.packages ?? base.sandbox.packages;
  const flagged = defined({
    name: options.model,
    base_url: options.baseUrl,
    provider: options.provider,
    service_tier: options.serviceTier,
    max_tokens: options.maxTokens,
    reasoning_effort: options.reasoningEffort,
    price: options.price,
  });
  const values = {
    ...base,
    ...defined({ seed, limit, dialogues, concurrency, prompts, budget, batch, preset }),
    ...(Object.keys(flagged).length > 0 && { model: { ...model, ...flagged } }),
    import: { ...base.import, ...defined({ encoding: options.encoding }) },
    tutoring: { ...base.tutoring, ...defined({ language: options.language }) },
    sandbox: {
      ...base.sandbox,
      ...defined({ backend: options.sandbox, packages: packages && readPackages(packages) }),
    },
  };
  return parse({ values, place: () => "In the options" });
}

/** The config with the options laid over it, and its plug-ins loaded. */
export async function loadConfig(options: RunOptions): Promise<LoadedConfig> {
  const { config: given = {}, preset } = options;
  const source = typeof given === "string" ? readYaml(given) : { values: given, place: () => "config" };
  const stated = parse(source, preset);
  // Once parsed, variants that spell out the built-in ones can't be told from them.
  if ((source.values as ConfigInput | null)?.tutoring?.variants) stated.tutoring.max_stall ??= null;
  const config = withOptions(typeof given === "string" ? withPathsFrom(given, stated) : stated, options);
  const checks = await checksWith(config.plugins);
  const names = switchableNames(checks);
  const unknown = Object.keys(config.checks).find((name) => !names.includes(name));
  const statesPlugins = (source.values as ConfigInput | null)?.plugins !== undefined;
  if (unknown === undefined) return { config, checks, statesPlugins };
  throw new UserError(`${source.place(["checks", unknown])}: "${unknown}" is not a check. Use ${names.join(", ")}.`);
}

/** The templates that a config asks for, with their placeholders checked. */
export function templatesOf(config: Config): Templates {
  const templates = withVoice(loadTemplates(PROMPTS, config.prompts), config.tutoring);
  // A user's template may be older than their states, and its agent must still learn of them.
  return Object.keys(config.tutoring.states).length > 0 ? withPlaceholder(templates, PROMPTS, "states") : templates;
}

/** What the config and a command's options say of its session. */
export function sessionOptions(
  { config, checks }: LoadedConfig,
  { log, signal, newBudget, upgrade, dryRun }: RunOptions & { dryRun?: boolean },
): Omit<SessionOptions, "database"> {
  return { settings: config, templates: templatesOf(config), checks, log, signal, newBudget, upgrade, dryRun };
}
