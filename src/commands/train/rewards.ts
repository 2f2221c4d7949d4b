import { join } from "node:path";
import { OutsideError } from "../../core/errors.ts";
import { readManifest } from "../../corpus/reader.ts";
import { RlvrRecord } from "../../reasoning/records.ts";
import { reward } from "../../reasoning/reward.ts";
import { INPUTS } from "../../training/job.ts";
import type { RewardFunction } from "./backend.ts";
import { recordsOf } from "./corpus.ts";

/** Scores the answers to a job's questions as `solve` would, with the settings and formulas of its corpus. */
export async function openRewardFunction(folder: string): Promise<RewardFunction> {
  const { settings, formulas } = readManifest(folder);
  const records = new Map<string, RlvrRecord>();
  for await (const [record] of recordsOf(join(folder, INPUTS.train), RlvrRecord)) records.set(record.id, record);
  return async (id, completion) => {
    const record = records.get(id);
    if (!record) throw new OutsideError(`The job has no question "${id}".`);
    return (await reward(record, completion, settings.reasoning, formulas)).total;
  };
}
