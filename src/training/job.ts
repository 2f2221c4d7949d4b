import { createWriteStream, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { isPlainObject } from "es-toolkit/predicate";
import { z } from "zod";
import { messageOf, UserError } from "../core/errors.ts";
import { contentHash } from "../core/hash.ts";
import { Named } from "../core/records.ts";
import { contentOf, readJson, sha256Of, writeJson } from "./files.ts";
import { overlaid, Recipe, Stage } from "./recipe.ts";

/** The names that a job's inputs have in its folder. */
export const INPUTS = {
  manifest: "manifest.json",
  train: "job/train.jsonl",
  validation: "job/validation.jsonl",
  cases: "job/cases.jsonl",
  dialogues: "job/dialogues.jsonl",
  startConfig: "job/start/adapter_config.json",
  startWeights: "job/start/adapter_model.safetensors",
} as const;

/** How the first release trained, in the settings that it didn't have. A job that lacks one is read with these. */
export const FIRST_RELEASE = {
  precision: "auto",
  share_prefixes: false,
  sft: { micro_batch_tokens: null },
  calibrate: { micro_batch_tokens: null },
  rlvr: { sampling_batch_size: null, judge: null },
} as const;

/** job.json. With the files that it lists, it is all that another machine needs. */
export const TrainingJob = z.strictObject({
  format: z.literal(1),
  stage: Stage,
  settings: z.preprocess((stored) => (isPlainObject(stored) ? overlaid(FIRST_RELEASE, stored) : stored), Recipe),
  /** Each input's name in the folder, and its SHA-256. */
  inputs: z.array(Named.extend({ name: z.enum(INPUTS) })),
  /** Where the inputs came from, on the machine that wrote the job. */
  corpus: z.string(),
  from: z.string().nullable(),
  /** The groups of its training records and of the earlier stages', which `evaluate` refuses. */
  trained_groups: z.array(z.string()).default([]),
});
export type TrainingJob = z.infer<typeof TrainingJob>;

/** Each input's name in the job's folder, and what goes into it. */
export type Sources = [name: TrainingJob["inputs"][number]["name"], content: () => AsyncIterable<string | Buffer>][];

const REWRITE = "Write the job again with `tutorforge train DIR --stage STAGE --prepare`.";

function without(values: object, unsaid: Record<string, unknown>): object {
  const said = Object.entries(values).filter(([key, value]) => value !== unsaid[key]);
  return Object.fromEntries(
    said.map(([key, value]) => [key, isPlainObject(unsaid[key]) ? without(value, unsaid[key]) : value]),
  );
}

/** Two jobs with the same id train the same adapter, wherever their files lie. The first release's keep theirs. */
export function jobId({ stage, settings: { dpo, ...others }, inputs }: TrainingJob): string {
  const settings = without(stage === "dpo" ? { ...others, dpo } : others, FIRST_RELEASE);
  return contentHash({ stage, settings, inputs }).slice(0, 12);
}

/** Checkpoints lie under their job's id, so that a changed job never resumes from another's. */
export function checkpointsOf(folder: string, job: TrainingJob): string {
  return join(folder, "job", "checkpoints", jobId(job));
}

export function hashInputs(sources: Sources): Promise<TrainingJob["inputs"]> {
  return Promise.all(sources.map(async ([name, content]) => ({ name, value: await sha256Of(content()) })));
}

async function intactInputs(folder: string, job: TrainingJob): Promise<string[]> {
  const intact: string[] = [];
  for (const { name, value } of job.inputs) {
    const path = join(folder, name);
    if (existsSync(path) && (await sha256Of(contentOf(path))) === value) intact.push(name);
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
  for (const [name, content] of sources.filter(([name]) => !intact.includes(name))) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    await pipeline(content(), createWriteStream(join(folder, name)));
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
