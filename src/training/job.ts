import { createWriteStream, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { messageOf, UserError } from "../core/errors.ts";
import { contentHash } from "../core/hash.ts";
import { Named } from "../core/records.ts";
import { contentOf, readJson, sha256Of, writeJson } from "./files.ts";
import { Recipe, Stage } from "./recipe.ts";

/** The names that a job's inputs have in its folder. */
export const INPUTS = {
  manifest: "manifest.json",
  train: "job/train.jsonl",
  validation: "job/validation.jsonl",
  startConfig: "job/start/adapter_config.json",
  startWeights: "job/start/adapter_model.safetensors",
} as const;

/** job.json. With the files that it lists, it is all that another machine needs. */
export const TrainingJob = z.strictObject({
  format: z.literal(1),
  stage: Stage,
  settings: Recipe,
  /** Each input's name in the folder, and its SHA-256. */
  inputs: z.array(Named.extend({ name: z.enum(INPUTS) })),
  /** Where the inputs came from, on the machine that wrote the job. */
  corpus: z.string(),
  from: z.string().nullable(),
  /** The groups of its training records and of the earlier stages', which `evaluate` refuses. */
  trained_groups: z.array(z.string()).default([]),
});
export type TrainingJob = z.infer<typeof TrainingJob>;

/** Each input's name in the job's folder, and the file that it is copied from. */
export type Sources = [name: TrainingJob["inputs"][number]["name"], path: string][];

const REWRITE = "Write the job again with `tutorforge train DIR --stage STAGE --prepare`.";

/** Two jobs with the same id train the same adapter, wherever their files lie. */
export function jobId({ stage, settings, inputs }: TrainingJob): string {
  return contentHash({ stage, settings, inputs }).slice(0, 12);
}

export function hashInputs(sources: Sources): Promise<TrainingJob["inputs"]> {
  return Promise.all(sources.map(async ([name, path]) => ({ name, value: await sha256Of(path) })));
}

async function intactInputs(folder: string, job: TrainingJob): Promise<string[]> {
  const intact: string[] = [];
  for (const { name, value } of job.inputs) {
    if (existsSync(join(folder, name)) && (await sha256Of(join(folder, name))) === value) intact.push(name);
  }
  return intact;
}

/** job.json is written first: it marks the folder as ours, and `readJob` notices a copy that didn't finish. */
async function fill(folder: string, job: TrainingJob, sources: Sources): Promise<void> {
  mkdirSync(folder, { recursive: true });
  writeJson(join(folder, "job.json"), job);
  // What is already right is left alone, since a trainer may be reading it.
  const intact = await intactInputs(folder, job);
  for (const name of Object.values(INPUTS)) if (!intact.includes(name)) rmSync(join(folder, name), { force: true });
  for (const [name, path] of sources.filter(([name]) => !intact.includes(name))) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    await pipeline(contentOf(path), createWriteStream(join(folder, name)));
  }
}

export async function writeJob(folder: string, job: TrainingJob, sources: Sources): Promise<void> {
  try {
    await fill(folder, job, sources);
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    throw new UserError(`The job can't be written (${messageOf(error)}). Give another --out.`, { cause: error });
  }
}

export async function readJob(folder: string): Promise<TrainingJob> {
  const path = join(folder, "job.json");
  if (!existsSync(path)) throw new UserError(`${path} is missing. Give --job a folder that \`train\` wrote.`);
  const job = readJson(path, TrainingJob, REWRITE);
  const intact = await intactInputs(folder, job);
  const damaged = job.inputs.find(({ name }) => !intact.includes(name));
  if (!damaged) return job;
  throw new UserError(
    `${join(folder, damaged.name)} is missing, or has changed since the job was written. Copy the whole folder again.`,
  );
}
