import { existsSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import { UserError } from "../../core/errors.ts";
import { linesOf } from "../../core/json-rows.ts";
import { SftRecord } from "../../core/training-records.ts";
import { type DataKind, dataFile, MANIFEST_FILE } from "../../corpus/files.ts";
import { readManifest } from "../../corpus/reader.ts";
import { requireReviewsApplied } from "../../corpus/reviews/apply.ts";
import { RlvrRecord } from "../../reasoning/records.ts";
import { parseJson } from "../../training/files.ts";
import type { Stage } from "../../training/recipe.ts";

const KINDS: Record<Stage, DataKind> = { sft: "sft", calibrate: "calibration", rlvr: "rlvr" };
const REGENERATE = "Run `tutorforge generate` again to rewrite the file.";

const TrainableRecord = SftRecord.refine(({ prompt }) => prompt.length > 0, "the prompt is empty")
  .refine(({ completion }) => completion[0]?.role === "assistant", "the completion is not the assistant's")
  .refine(({ segments }) => segments.every(({ weight }) => weight >= 0), "a segment's weight is negative")
  .refine(
    ({ segments, completion }) => segments.map(({ text }) => text).join("") === completion[0]?.content,
    "the segments don't join to the completion",
  );

export interface TrainingCorpus {
  /** The paths of the manifest and of the splits that training reads. The test split is never opened. */
  manifest: string;
  train: string;
  validation: string | null;
  /** The tasks and groups of the training records. */
  tasks: string[];
  groups: string[];
}

export async function* recordsOf<T>(path: string, schema: z.ZodType<T>): AsyncGenerator<[record: T, place: string]> {
  let number = 0;
  for await (const line of linesOf(path)) {
    const place = `${path}:${++number}`;
    if (line.trim() !== "") yield [parseJson(line, schema, place, REGENERATE), place];
  }
}

async function checkTrain(path: string, stage: Stage): Promise<{ tasks: Set<string>; groups: Set<string> }> {
  const [tasks, groups, ids] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const records = stage === "rlvr" ? recordsOf(path, RlvrRecord) : recordsOf(path, TrainableRecord);
  for await (const [{ id, task, group }, place] of records) {
    // A reward is looked up by id.
    if (stage === "rlvr" && ids.has(id)) throw new UserError(`${place}: the id "${id}" is used twice. ${REGENERATE}`);
    ids.add(id);
    tasks.add(task);
    groups.add(group);
  }
  return { tasks, groups };
}

/** Checks every record that a stage would read, so that a bad one costs seconds and not a GPU's hours. */
export async function openCorpus(folder: string, stage: Stage): Promise<TrainingCorpus> {
  readManifest(folder);
  requireReviewsApplied(folder);
  const train = join(folder, dataFile(KINDS[stage], "train"));
  const found = existsSync(train) ? await checkTrain(train, stage) : undefined;
  if (!found?.tasks.size) {
    const source = stage === "sft" ? "more inputs" : "logic or physics problems";
    throw new UserError(`There are no records in ${train}. Run \`tutorforge generate\` on ${source}.`);
  }
  const corpus = {
    manifest: join(folder, MANIFEST_FILE),
    train,
    tasks: [...found.tasks].sort(),
    groups: [...found.groups],
  };
  const validation = join(folder, dataFile(KINDS[stage], "validation"));
  if (stage === "rlvr" || !existsSync(validation)) return { ...corpus, validation: null };
  for await (const [{ group }, place] of recordsOf(validation, TrainableRecord)) {
    if (found.groups.has(group)) throw new UserError(`${place}: the group "${group}" is in train too. ${REGENERATE}`);
  }
  return { ...corpus, validation };
}
