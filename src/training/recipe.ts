import { existsSync } from "node:fs";
import { isPlainObject } from "es-toolkit/predicate";
import { z } from "zod";
import { UserError } from "../core/errors.ts";
import { packagePath } from "../core/package.ts";
import { readSettings } from "../core/settings-file.ts";

export const Stage = z.enum(["sft", "calibrate", "dpo", "rlvr"]);
export type Stage = z.infer<typeof Stage>;

const count = z.int().positive();

function schedule(learningRate: number, epochs: number) {
  return {
    learning_rate: z.number().positive().default(learningRate).describe("At the first step. It falls linearly to 0."),
    epochs: z.number().positive().default(epochs).describe("Passes over the records."),
  };
}

const batches = {
  batch_size: count.default(8).describe("Records in a step, over all GPUs. With shared prefixes, whole dialogues."),
  micro_batch_tokens: count.nullable().default(8192).describe("Tokens that a GPU holds at once."),
  micro_batch_size: count.default(1).describe("Records that a GPU holds at once, where micro_batch_tokens is null."),
};

const Dpo = z.strictObject({
  ...schedule(5e-6, 1),
  batch_size: count.default(8).describe("Pairs in a step, over all GPUs."),
  beta: z.number().positive().default(0.1).describe("The greater it is, the nearer the model stays to the reference."),
});

const Rlvr = z.strictObject({
  ...schedule(5e-6, 1),
  batch_size: count.default(2).describe("Questions in a step, over all GPUs."),
  sampling_batch_size: count.nullable().default(32).describe("Questions sampled at once. Null takes one step's."),
  samples: z.int().min(2).default(3).describe("Answers sampled for each question: K."),
  temperature: z.number().positive().default(0.35).describe("Of the sampling."),
  max_tokens: count.default(512).describe("The cap on an answer."),
  clip: z.number().positive().max(1).default(0.2).describe("How far a token's probability ratio counts."),
  beta: z.number().positive().default(0.04).describe("The weight of the distance from the reference."),
  iterations: count.default(2).describe("Steps taken on each batch of answers. The clip acts from the second."),
  min_reward_std: z.number().min(0).default(0.001).describe("A group whose rewards vary no more is skipped."),
  judge: z.string().trim().min(1).nullable().default(null).describe("A model whose scores add to a tutor's reward."),
});

export const Recipe = z.strictObject({
  base_model: z.string().min(1).default("Qwen/Qwen2.5-Coder-7B-Instruct").describe("A hub name or a folder."),
  quantization: z.enum(["nf4", "none"]).default("none").describe("nf4 is QLoRA, and none is plain LoRA."),
  device: z.enum(["auto", "cpu"]).default("auto").describe("auto takes CUDA where there is any."),
  precision: z.enum(["auto", "bfloat16", "float32"]).default("auto").describe("auto is bfloat16 on a GPU that has it."),
  share_prefixes: z.boolean().default(true).describe("Text with which several records of a pass begin is read once."),
  tasks: z.array(z.string()).default([]).describe("Train only on records of these tasks. Empty takes them all."),
  field_weights: z.boolean().default(true).describe("False gives every token of a completion the weight 1."),
  max_length: count.default(12_288).describe("A record of more tokens is reported and left out."),
  seed: z.int().min(0).max(0xffff_ffff).default(0).describe("Of the adapter's start, the order and the sampling."),
  checkpoint_every: count.default(20).describe("Steps between checkpoints."),
  lora: z
    .strictObject({
      rank: count.default(32).describe("Of the update to each linear layer."),
      alpha: count.default(64).describe("The update is scaled by alpha / rank."),
      dropout: z.number().min(0).lt(1).default(0.05).describe("In sft and calibrate."),
    })
    .prefault({}),
  sft: z.strictObject({ ...schedule(1e-4, 2), ...batches }).prefault({}),
  calibrate: z.strictObject({ ...schedule(2e-5, 1), ...batches }).prefault({}),
  dpo: Dpo.prefault({}),
  rlvr: Rlvr.prefault({}),
});
export type Recipe = z.infer<typeof Recipe>;
export type RecipeInput = z.input<typeof Recipe>;

const SHIPPED = ["tutoring", "reasoning", "paper"];

/** The keys that a shipped recipe, or a file, sets. */
export function readRecipe(nameOrFile: string): RecipeInput {
  const file = SHIPPED.includes(nameOrFile) ? packagePath("trainer", "recipes", `${nameOrFile}.yaml`) : nameOrFile;
  if (!existsSync(file)) throw new UserError(`There is no recipe ${file}. Give ${SHIPPED.join(", ")} or a YAML file.`);
  return readSettings(file, Recipe, "docs/training.md") as RecipeInput;
}

/** The shipped recipe made for all of these tasks. A corpus of both kinds gets the defaults. */
export function recipeFor(tasks: readonly string[]): RecipeInput {
  const fitting = SHIPPED.map(readRecipe).find((recipe) => tasks.every((task) => recipe.tasks?.includes(task)));
  return { ...fitting, tasks: [] };
}

export function isShippedModel(name: string): boolean {
  return SHIPPED.some((recipe) => readRecipe(recipe).base_model === name);
}

/** A recipe that says how many records a GPU holds, and not how many tokens, is taken at its word. */
export function withStatedBatching(recipe: RecipeInput): RecipeInput {
  const counted = (["sft", "calibrate"] as const).filter((stage) => recipe[stage]?.micro_batch_size !== undefined);
  return overlaid(Object.fromEntries(counted.map((stage) => [stage, { micro_batch_tokens: null }])), recipe);
}

/** Each layer overrides the keys that it sets, inside sections too. */
export function overlaid(...layers: RecipeInput[]): RecipeInput {
  const values: Record<string, unknown> = {};
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer))) {
    const isSection = isPlainObject(value);
    if (value !== undefined) values[key] = isSection ? { ...(values[key] as object), ...value } : value;
  }
  return values;
}

export function layered(...layers: RecipeInput[]): Recipe {
  const parsed = Recipe.safeParse(overlaid(...layers));
  if (!parsed.success) throw new UserError(`The training settings are wrong:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}
