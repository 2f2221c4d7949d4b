import { existsSync, statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { UserError } from "../../core/errors.ts";
import { contentHash } from "../../core/hash.ts";
import type { Log } from "../../core/log.ts";
import { readManifest } from "../../corpus/reader.ts";
import { startOf } from "../../training/adapter.ts";
import { hashInputs, INPUTS, type Sources, type TrainingJob } from "../../training/job.ts";
import { layered, type Recipe, type RecipeInput, readRecipe, recipeFor, type Stage } from "../../training/recipe.ts";
import { openCorpus, type TrainingCorpus } from "./corpus.ts";

export interface Choices {
  /** "tutoring", "reasoning", the path of a YAML file, or its content. */
  recipe?: string | RecipeInput;
  /** A hub name or a folder. */
  baseModel?: string;
  quantization?: Recipe["quantization"];
  /** The adapter that calibrate or rlvr goes on from. */
  from?: string;
}

/** A folder's path is made absolute, so that the job runs from anywhere. */
export function locateModel(name: string): string {
  if (existsSync(join(name, "adapter_config.json"))) {
    throw new UserError(`${name} is an adapter, not a base model. To go on from it, give it to --from.`);
  }
  if (existsSync(name) && statSync(name).isDirectory()) return resolve(name);
  if (!isAbsolute(name) && /^\w[\w.-]*(\/[\w.-]+)?$/.test(name)) return name;
  throw new UserError(`The base model ${name} is neither a folder nor a hub name. Give another with --base-model.`);
}

function settingsOf(corpus: TrainingCorpus, start: Recipe | undefined, choices: Choices): Recipe {
  const { recipe = {}, baseModel, quantization } = choices;
  const settings = layered(
    start ?? recipeFor(corpus.tasks),
    typeof recipe === "string" ? readRecipe(recipe) : recipe,
    start ? { base_model: start.base_model, quantization: start.quantization, lora: start.lora } : {},
    { base_model: baseModel, quantization },
  );
  if (settings.tasks.length > 0 && !settings.tasks.some((task) => corpus.tasks.includes(task))) {
    throw new UserError(
      `The recipe trains on ${settings.tasks.join(", ")}, but ${corpus.train} holds only ${corpus.tasks.join(", ")}. ` +
        "Give another --recipe.",
    );
  }
  // The earlier stage may have run on another machine, with its own path to the model.
  if (start && baseModel === undefined) return settings;
  const located = locateModel(settings.base_model);
  if (start && located !== start.base_model && !isAbsolute(located) && !isAbsolute(start.base_model)) {
    throw new UserError(`The adapter was trained on ${start.base_model}, not on ${located}. Leave out --base-model.`);
  }
  return { ...settings, base_model: located };
}

/** Checks a corpus and decides a job. Nothing is written. */
export async function planJob(dir: string, stage: Stage, choices: Choices, log: Log): Promise<[TrainingJob, Sources]> {
  if (stage === "sft" && choices.from) throw new UserError("sft starts from the base model. Leave out --from.");
  const corpus = await openCorpus(dir, stage);
  const start = stage === "sft" ? undefined : startOf(dir, stage, choices.from);
  const settings = settingsOf(corpus, start?.job.settings, choices);
  const sources: Sources = [
    [INPUTS.manifest, corpus.manifest],
    [INPUTS.train, corpus.train],
  ];
  if (corpus.validation) sources.push([INPUTS.validation, corpus.validation]);
  if (start) {
    sources.push([INPUTS.startConfig, join(start.folder, "adapter_config.json")]);
    sources.push([INPUTS.startWeights, join(start.folder, "adapter_model.safetensors")]);
    log.info({}, `Going on from the ${start.job.stage} adapter in ${start.folder}.`);
    if (contentHash(readManifest(start.folder).templates) !== contentHash(readManifest(dir).templates)) {
      log.warn({}, "That adapter was trained on other prompts than this corpus has. The new one keeps this corpus's.");
    }
  }
  const inputs = await hashInputs(sources);
  const trained_groups = [...new Set([...corpus.groups, ...(start?.job.trained_groups ?? [])])].sort();
  const from = start?.folder ?? null;
  return [{ format: 1, stage, settings, inputs, corpus: resolve(dir), from, trained_groups }, sources];
}
