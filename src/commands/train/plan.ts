import { existsSync, statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { UserError } from "../../core/errors.ts";
import { contentHash } from "../../core/hash.ts";
import type { Log } from "../../core/log.ts";
import { MANIFEST_FILE } from "../../corpus/files.ts";
import { readManifest } from "../../corpus/reader.ts";
import { requireReviewsApplied } from "../../corpus/reviews/apply.ts";
import { type Adapter, isTrainedOn, latestAdapter, namedAdapter, startOf, trainingIn } from "../../training/adapter.ts";
import { contentOf } from "../../training/files.ts";
import {
  checkpointsOf,
  FIRST_RELEASE,
  hashInputs,
  INPUTS,
  jobId,
  type Sources,
  type TrainingJob,
} from "../../training/job.ts";
import {
  layered,
  overlaid,
  type Recipe,
  type RecipeInput,
  readRecipe,
  recipeFor,
  type Stage,
  withStatedBatching,
} from "../../training/recipe.ts";
import { questionsOf, rowsWithCompletions, type TrainingRows } from "./corpus.ts";

export interface Choices {
  /** "tutoring", "reasoning", "paper", the path of a YAML file, or its content. */
  recipe?: string | RecipeInput;
  /** A hub name or a folder. */
  baseModel?: string;
  quantization?: Recipe["quantization"];
  /** The adapter that a stage after sft goes on from. */
  from?: string;
  /** A model whose scores add to a tutor's reward in rlvr. */
  judge?: string;
}

interface Basis {
  rows: TrainingRows;
  start?: Adapter;
}

const BEFORE = { calibrate: ["sft"], dpo: ["sft", "calibrate"] } as const;

/** A folder's path is made absolute, so that the job runs from anywhere. */
export function locateModel(name: string): string {
  if (existsSync(join(name, "adapter_config.json"))) {
    throw new UserError(`${name} is an adapter, not a base model. To go on from it, give it to --from.`);
  }
  if (existsSync(name) && statSync(name).isDirectory()) return resolve(name);
  if (!isAbsolute(name) && /^\w[\w.-]*(\/[\w.-]+)?$/.test(name)) return name;
  throw new UserError(`The base model ${name} is neither a folder nor a hub name. Give another with --base-model.`);
}

/** Which questions RLVR takes follows from the tasks of the recipe, or else from those of the adapter before it. */
async function rlvrBasis(dir: string, recipe: RecipeInput, named: Adapter | null, log: Log): Promise<Basis> {
  const questions = await questionsOf(dir);
  const earlier = named ?? latestAdapter(dir, ["sft", "calibrate", "dpo"]);
  const tasks = recipe.tasks ?? earlier?.job.settings.tasks ?? [];
  const isForProblems = questions.takesProblems(tasks) || !questions.hasTurns;
  if (isForProblems && questions.hasTurns && tasks.length === 0) {
    log.info({}, "This corpus has problems, so rlvr takes those. For the tutor's turns, give --recipe tutoring.");
  }
  const rows = await questions.rowsFor(tasks);
  const before = [isForProblems ? "calibrate" : "sft", "dpo"] as const;
  return { rows, start: named ?? startOf(dir, "rlvr", before, rows.tasks) };
}

async function basisOf(dir: string, stage: Stage, recipe: RecipeInput, { from }: Choices, log: Log): Promise<Basis> {
  if (stage === "sft" && from) throw new UserError("sft starts from the base model. Leave out --from.");
  readManifest(dir);
  requireReviewsApplied(dir);
  const named = from ? namedAdapter(from) : null;
  if (stage === "rlvr") return rlvrBasis(dir, recipe, named, log);
  const rows = await rowsWithCompletions(dir, stage);
  if (stage === "sft") return { rows };
  return { rows, start: named ?? startOf(dir, stage, BEFORE[stage], recipe.tasks ?? rows.tasks) };
}

function settingsOf({ rows, start: adapter }: Basis, recipe: RecipeInput, choices: Choices): Recipe {
  const { baseModel, quantization, judge } = choices;
  const start = adapter?.job.settings;
  const settings = layered(
    start ?? recipeFor(rows.tasks),
    // A judge costs money, so it is never inherited.
    { rlvr: { judge: null } },
    recipe,
    start ? { base_model: start.base_model, quantization: start.quantization, lora: start.lora } : {},
    { base_model: baseModel, quantization, ...(judge !== undefined && { rlvr: { judge } }) },
  );
  if (settings.tasks.length > 0 && !settings.tasks.some((task) => rows.tasks.includes(task))) {
    throw new UserError(
      `The recipe trains on ${settings.tasks.join(", ")}, but ${rows.place} holds only ${rows.tasks.join(", ")}. ` +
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

function sourcesOf(dir: string, { rows, start }: Basis): Sources {
  const sources: Sources = [[INPUTS.manifest, () => contentOf(join(dir, MANIFEST_FILE))], ...rows.sources];
  if (!start) return sources;
  return [
    ...sources,
    [INPUTS.startConfig, () => contentOf(join(start.folder, "adapter_config.json"))],
    [INPUTS.startWeights, () => contentOf(join(start.folder, "adapter_model.safetensors"))],
  ];
}

function noteStart(dir: string, start: Adapter, { tasks }: Recipe, log: Log): void {
  log.info({}, `Going on from the ${start.job.stage} adapter in ${start.folder}.`);
  if (!isTrainedOn(start, tasks)) {
    log.warn({}, `That adapter was trained only on ${start.job.settings.tasks.join(" and ")}. --from names another.`);
  }
  if (contentHash(readManifest(start.folder).templates) !== contentHash(readManifest(dir).templates)) {
    log.warn({}, "That adapter was trained on other prompts than this corpus has. The new one keeps this corpus's.");
  }
}

/** Whether the folder holds this very job's checkpoints or adapter. */
function hasBegun(folder: string, job: TrainingJob): boolean {
  const made = trainingIn(folder);
  return existsSync(checkpointsOf(folder, job)) || (made !== null && jobId(made.job) === jobId(job));
}

/** Checks a corpus and decides the job for `folder`. Nothing is written. */
export async function planJob(
  dir: string,
  stage: Stage,
  folder: string,
  choices: Choices,
  log: Log,
): Promise<[TrainingJob, Sources]> {
  const recipe = withStatedBatching(
    typeof choices.recipe === "string" ? readRecipe(choices.recipe) : (choices.recipe ?? {}),
  );
  const basis = await basisOf(dir, stage, recipe, choices, log);
  const { rows, start } = basis;
  if (choices.judge !== undefined && !(stage === "rlvr" && rows.tasks.includes("tutoring"))) {
    throw new UserError("A judge scores only a tutor's turns, in --stage rlvr. Leave out --judge.");
  }
  const settings = settingsOf(basis, recipe, choices);
  if (start) noteStart(dir, start, settings, log);
  const sources = sourcesOf(dir, basis);
  const inputs = await hashInputs(sources);
  const trained_groups = [...new Set([...rows.groups, ...(start?.job.trained_groups ?? [])])].sort();
  const from = start?.folder ?? null;
  const job: TrainingJob = { format: 1, stage, settings, inputs, corpus: resolve(dir), from, trained_groups };
  const released = { ...job, settings: settingsOf(basis, overlaid(FIRST_RELEASE, recipe), choices) };
  if (jobId(released) === jobId(job) || !hasBegun(folder, released)) return [job, sources];
  log.info({}, `The job in ${folder} began with one record at a time, and keeps to that. Another --out starts afresh.`);
  return [released, sources];
}
