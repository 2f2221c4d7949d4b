import { writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { sum } from "es-toolkit/math";
import { attempt } from "es-toolkit/util";
import { parseDocument, Document as YamlDocument } from "yaml";
import { Config } from "../../config/config.ts";
import { loadConfig } from "../../config/load.ts";
import type { RunOptions } from "../../config/options.ts";
import { readTextFile } from "../../core/encoding.ts";
import { messageOf, UserError } from "../../core/errors.ts";
import { readSettings } from "../../core/settings-file.ts";
import { guardWrites, realPathOf } from "../../corpus/guard.ts";
import type { Manifest } from "../../corpus/manifest.ts";
import { measurePace } from "../../corpus/measured-pace.ts";
import { readManifest } from "../../corpus/reader.ts";
import { hasFields } from "../../corpus/recognition.ts";
import { type MixChoice, outlookOf, settingsFor, type VariantOutlook } from "../../tutoring/mix/outlook.ts";
import { paceOfSteps } from "../../tutoring/mix/pace.ts";
import { MOST_ROUNDS, stallLimit } from "../../tutoring/settings.ts";
import { type FitReport, fitTo } from "./fit.ts";

export interface MixOptions extends Pick<RunOptions, "config" | "preset" | "force"> {
  /** Assumes plans of this many steps, one demonstrated in each advancing turn. The default is 5. */
  steps?: number;
  /** Measures the rates in this run's folder instead. Its settings hold wherever the config is silent. */
  from?: string;
  /** Takes the learner from the labelled transcripts in this file. With `from`, says how far that run is from them. */
  fit?: string;
  maxRounds?: number;
  /** Finds the probabilities to draw from so that the accepted dialogues have the requested mix. */
  calibrate?: boolean;
  /** Writes the config, with those probabilities, to this file. */
  out?: string;
}

export interface MixReport {
  /** Null when the rates were measured. */
  steps: number | null;
  variants: Record<string, VariantOutlook>;
  /** Model calls for one case: its plan and profile, and a dialogue of each variant. */
  calls_per_case: number;
  /** Null unless transcripts were given. */
  fit: FitReport | null;
  /** What to put in the config for `generate` to draw this way. */
  config: { tutoring: MixChoice };
  /** Where it was written, or null. */
  out: string | null;
}

const DEFAULT_STEPS = 5;

function checkRange(flag: string, value: number | undefined, least: number): void {
  if (value === undefined || (Number.isInteger(value) && value >= least && value <= MOST_ROUNDS)) return;
  throw new UserError(`${flag} must be a whole number from ${least} to ${MOST_ROUNDS}.`);
}

function choiceOf(options: MixOptions, { tutoring, preset }: Config, manifest: Manifest | null): MixChoice {
  const { config = {} } = options;
  const written = (
    typeof config === "string" ? readSettings(config, Config, "docs/configuration.md") : config
  ) as typeof config;
  const stated = typeof written === "string" ? {} : (written.tutoring ?? {});
  const isStated = (key: keyof MixChoice): boolean =>
    key in stated || (preset === "paper" && (key === "max_stall" || key === "recover"));
  const source = (...keys: (keyof MixChoice)[]): MixChoice =>
    keys.some(isStated) || !manifest ? tutoring : manifest.settings.tutoring;
  return {
    states: { ...manifest?.settings.tutoring.states, ...tutoring.states },
    variants: source("variants").variants,
    // A run's own draws, transitions and stall limit go with its own variants.
    draw: source("variants", "draw").draw,
    transitions: source("variants", "transitions").transitions,
    max_stall:
      options.fit === undefined ? stallLimit(source("variants", "draw", "max_stall")) : (tutoring.max_stall ?? null),
    max_rounds: options.maxRounds ?? source("max_rounds").max_rounds,
    regenerations: source("regenerations").regenerations,
    recover: source("recover").recover,
  };
}

/** Whether nothing is lost by writing `out`: it is the very config that is carried over, or one that `mix` wrote. */
function isRewritable(out: string, config: MixOptions["config"]): boolean {
  if (typeof config === "string" && realPathOf(config) === realPathOf(out)) return true;
  const [, written] = attempt(() => parseDocument(readTextFile(out)).toJS());
  return hasFields("variants", "draw", "max_rounds", "regenerations")(Object(Object(written).tutoring));
}

/** The user's own config, comments and all, with the choice laid over it. */
function writeConfig(out: string, { config = {} }: MixOptions, loaded: Config, choice: MixChoice): void {
  const document = typeof config === "string" ? parseDocument(readTextFile(config)) : new YamlDocument(config);
  if (typeof config === "string" && resolve(dirname(config)) !== resolve(dirname(out))) {
    const { prompts, plugins, reasoning, evaluation } = loaded;
    if (plugins.length > 0) document.set("plugins", plugins);
    if (prompts) document.set("prompts", prompts);
    if (reasoning.formulas.length > 0) document.setIn(["reasoning", "formulas"], reasoning.formulas);
    for (const [label, { adapter }] of Object.entries(evaluation.tutors)) {
      if (adapter) document.setIn(["evaluation", "tutors", label, "adapter"], adapter);
    }
  }
  // Stated, the default would override a later `--preset paper`.
  const stated = Object.entries(choice).filter(([key, value]) => key !== "recover" || !value);
  for (const [key, value] of stated) document.setIn(["tutoring", key], value);
  try {
    writeFileSync(out, String(document));
  } catch (error) {
    throw new UserError(`Cannot write ${out}: ${messageOf(error)}. Give --out a file in a folder that exists.`);
  }
}

/** Predicts the yield, rounds, calls and accepted mix of learner variants, and calibrates them. It calls no model. */
export async function mix(options: MixOptions = {}): Promise<MixReport> {
  const { from, out, force } = options;
  if (from !== undefined && options.steps !== undefined) throw new UserError("Give --steps or --from, not both.");
  checkRange("--steps", options.steps, 1);
  checkRange("--max-rounds", options.maxRounds, 2);
  const manifest = from === undefined ? null : readManifest(from);
  const steps = options.steps ?? DEFAULT_STEPS;
  const pace = from !== undefined && manifest ? await measurePace(from, manifest) : paceOfSteps(steps);
  const { config } = await loadConfig({ config: options.config, preset: options.preset });
  const given = choiceOf(options, config, manifest);
  const fitted = options.fit === undefined ? null : await fitTo(options.fit, given, from);
  const choice = fitted?.choice ?? given;
  const variants = outlookOf(choice, pace, options.calibrate ?? false);
  const tutoring = settingsFor(choice, variants);
  if (out !== undefined) {
    await guardWrites({
      command: "mix",
      targets: [{ path: out, isOwn: () => isRewritable(out, options.config) }],
      force,
    });
    writeConfig(out, options, config, tutoring);
  }
  return {
    steps: manifest ? null : steps,
    variants,
    calls_per_case: pace.calls.case + sum(Object.values(variants).map(({ calls }) => calls)),
    fit: fitted?.report ?? null,
    config: { tutoring },
    out: out ?? null,
  };
}
