import { existsSync, mkdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { z } from "zod";
import { UserError } from "../core/errors.ts";
import { Named } from "../core/records.ts";
import { readJson, writeJson } from "./files.ts";
import { TrainingJob } from "./job.ts";
import { Stage } from "./recipe.ts";

export const TrainingStep = z.object({
  step: z.int(),
  loss: z.number(),
  /** The mean reward of the answers sampled for this step, or null where none were. */
  reward: z.number().nullable(),
  groups: z.int(),
  flat_groups: z.int(),
});
export type TrainingStep = z.infer<typeof TrainingStep>;

export const LeftOut = z.object({ id: z.string(), reason: z.string() });

/** What the back end reports. */
export const Trained = z.object({
  records: z.int(),
  left_out: z.array(LeftOut),
  steps: z.int(),
  total_steps: z.int(),
  resumed_from: z.int(),
  /** Null for rlvr, for a run cut short, and without a validation split. */
  validation_loss: z.number().nullable(),
  device: z.string(),
  processes: z.int(),
  base_revision: z.string().nullable(),
  versions: z.array(Named),
  history: z.array(TrainingStep),
});
export type Trained = z.infer<typeof Trained>;

/** training.json: which corpus and settings made the adapter beside it. It is written last. */
const Training = z.object({ job: TrainingJob, ...Trained.shape });
export type Training = z.infer<typeof Training>;

export function trainingIn(folder: string): Training | null {
  const path = join(folder, "training.json");
  if (!existsSync(path) || !existsSync(join(folder, "adapter_model.safetensors"))) return null;
  return readJson(path, Training, "Delete the file, and run `tutorforge train --job` on its folder.");
}

/** The folders of each stage's adapters, newest first. The first release kept only the newest. */
const Latest = z.partialRecord(Stage, z.union([z.array(z.string()), z.string().transform((folder) => [folder])]));

function latestOf(corpus: string): z.infer<typeof Latest> {
  const path = join(corpus, "adapters", "latest.json");
  return existsSync(path) ? readJson(path, Latest, "Delete the file, and give --from.") : {};
}

export function defaultFolder(corpus: string, stage: Stage): string {
  return resolve(corpus, "adapters", stage);
}

/** Lets the next stage find this adapter, wherever --out put it. */
export function noteLatest(corpus: string, stage: Stage, folder: string): void {
  mkdirSync(join(corpus, "adapters"), { recursive: true });
  const latest = latestOf(corpus);
  const folders = [...new Set([relative(corpus, folder), ...(latest[stage] ?? [])])];
  writeJson(join(corpus, "adapters", "latest.json"), { ...latest, [stage]: folders });
}

export type Adapter = Training & { folder: string };

function adapterIn(folder: string): Adapter | null {
  const training = trainingIn(folder);
  return training && { ...training, folder };
}

/** No tasks, on either side, stand for all of them. */
export function isTrainedOn({ job: { settings } }: Adapter, tasks: readonly string[]): boolean {
  return tasks.length === 0 || settings.tasks.length === 0 || tasks.some((task) => settings.tasks.includes(task));
}

function foldersOf(corpus: string, stage: Stage): string[] {
  return (latestOf(corpus)[stage] ?? [defaultFolder(corpus, stage)]).map((folder) => resolve(corpus, folder));
}

/** An older adapter is taken only in place of one for other tasks, and never of one that is gone. */
function newestFor(folders: readonly string[], tasks: readonly string[]): Adapter | null {
  for (const folder of folders) {
    const adapter = adapterIn(folder);
    if (adapter === null || isTrainedOn(adapter, tasks)) return adapter;
  }
  return null;
}

/** The corpus's newest adapter for these tasks, of the last of these stages that has one. */
export function latestAdapter(corpus: string, stages: readonly Stage[], tasks: readonly string[] = []): Adapter | null {
  return stages.map((stage) => newestFor(foldersOf(corpus, stage), tasks)).findLast((found) => found !== null) ?? null;
}

/** The adapter that --from names. */
export function namedAdapter(folder: string): Adapter {
  const adapter = adapterIn(resolve(folder));
  if (adapter) return adapter;
  throw new UserError(`${resolve(folder)} holds no adapter. Give --from the folder that an earlier stage wrote.`);
}

/** The adapter that a stage goes on from where none is named: the latest for its tasks, or else the latest. */
export function startOf(
  corpus: string,
  stage: Stage,
  before: readonly [Stage, ...Stage[]],
  tasks: readonly string[],
): Adapter {
  const start = latestAdapter(corpus, before, tasks) ?? latestAdapter(corpus, before);
  if (start) return start;
  throw new UserError(
    `${stage} goes on from an adapter, and ${foldersOf(corpus, before[0])[0]} holds none. ` +
      `Run --stage ${before[0]} first, or name one with --from.`,
  );
}
