// Which of a corpus's rows a stage trains on. The test split's records are never opened.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import { UserError } from "../../core/errors.ts";
import { linesOf } from "../../core/json-rows.ts";
import { PreferenceRecord, SftRecord } from "../../core/training-records.ts";
import { type DataKind, dataFile } from "../../corpus/files.ts";
import { readRecords } from "../../corpus/reader.ts";
import { RlvrRecord } from "../../reasoning/records.ts";
import { contentOf, parseJson } from "../../training/files.ts";
import { INPUTS, type Sources } from "../../training/job.ts";
import type { Stage } from "../../training/recipe.ts";

const REGENERATE = "Run `tutorforge generate` again to rewrite the file.";

const TrainableRecord = SftRecord.refine(({ prompt }) => prompt.length > 0, "the prompt is empty")
  .refine(({ completion }) => completion[0]?.role === "assistant", "the completion is not the assistant's")
  .refine(({ segments }) => segments.every(({ weight }) => weight >= 0), "a segment's weight is negative")
  .refine(
    ({ segments, completion }) => segments.map(({ text }) => text).join("") === completion[0]?.content,
    "the segments don't join to the completion",
  );

const TrainablePair = PreferenceRecord.refine(({ prompt }) => prompt.length > 0, "the prompt is empty").refine(
  ({ chosen, rejected }) => [...chosen, ...rejected].every(({ role }) => role === "assistant"),
  "a completion is not the assistant's",
);

type Labelled = Pick<SftRecord, "id" | "task" | "group">;

const RECORDS: Record<Exclude<Stage, "rlvr">, { kind: DataKind; schema: z.ZodType<Labelled>; remedy: string }> = {
  sft: { kind: "sft", schema: TrainableRecord, remedy: "Run `tutorforge generate` on more inputs." },
  calibrate: {
    kind: "calibration",
    schema: TrainableRecord,
    remedy: "Run `tutorforge generate` on logic or physics problems.",
  },
  dpo: {
    kind: "preference",
    schema: TrainablePair,
    remedy:
      "A pair is made only where execution or a solver refuses a draft of `tutorforge generate --model`. " +
      "Generate more, or skip this stage, which is optional.",
  },
};

export interface TrainingRows {
  /** Where they lie, for a message. */
  place: string;
  /** Of the training records. */
  tasks: string[];
  groups: string[];
  sources: Sources;
}

export async function* recordsOf<T>(path: string, schema: z.ZodType<T>): AsyncGenerator<[record: T, place: string]> {
  if (!existsSync(path)) return;
  let number = 0;
  for await (const line of linesOf(path)) {
    const place = `${path}:${++number}`;
    if (line.trim() !== "") yield [parseJson(line, schema, place, REGENERATE), place];
  }
}

/** Checks every record that a stage would read, so that a bad one costs seconds and not a GPU's hours. */
export async function rowsWithCompletions(folder: string, stage: keyof typeof RECORDS): Promise<TrainingRows> {
  const { kind, schema, remedy } = RECORDS[stage];
  const [train, validation] = [join(folder, dataFile(kind, "train")), join(folder, dataFile(kind, "validation"))];
  const [tasks, groups] = [new Set<string>(), new Set<string>()];
  for await (const [{ task, group }] of recordsOf(train, schema)) {
    tasks.add(task);
    groups.add(group);
  }
  if (tasks.size === 0) throw new UserError(`There are no records in ${train}. ${remedy}`);
  for await (const [{ group }, place] of recordsOf(validation, schema)) {
    if (groups.has(group)) throw new UserError(`${place}: the group "${group}" is in train too. ${REGENERATE}`);
  }
  const sources: Sources = [[INPUTS.train, () => contentOf(train)]];
  if (existsSync(validation)) sources.push([INPUTS.validation, () => contentOf(validation)]);
  return { place: train, tasks: [...tasks].sort(), groups: [...groups], sources };
}

/** The questions of one file that RLVR can take, by their ids, which their rewards are looked up by. */
async function questionsIn(path: string, schema: z.ZodType<Labelled>, task?: string): Promise<Map<string, Labelled>> {
  const questions = new Map<string, Labelled>();
  for await (const [record, place] of recordsOf(path, schema)) {
    const { id, group } = record;
    if (questions.has(id)) throw new UserError(`${place}: the id "${id}" is used twice. ${REGENERATE}`);
    if (task === undefined || record.task === task) questions.set(id, { id, task: record.task, group });
  }
  return questions;
}

/** A turn's reward is worked out from its case and dialogue, so those of the training split go with the job. */
async function turnSources(folder: string, turns: Iterable<Labelled>): Promise<Sources> {
  const groups = new Set(Array.from(turns, ({ group }) => group));
  const cases = new Set<string>();
  for await (const { row } of readRecords(folder, "cases")) if (groups.has(row.group)) cases.add(row.id);
  async function* linesOfKind(kind: "cases" | "dialogues"): AsyncGenerator<string> {
    for await (const { row } of readRecords(folder, kind)) {
      if (cases.has("case_id" in row ? row.case_id : row.id)) yield `${JSON.stringify(row)}\n`;
    }
  }
  return [
    [INPUTS.cases, () => linesOfKind("cases")],
    [INPUTS.dialogues, () => linesOfKind("dialogues")],
  ];
}

/** What RLVR can take from a corpus: the problems in rlvr/, and the tutor's turns in sft/. */
export interface Questions {
  /** Whether a recipe with these tasks trains on problems. With none, a corpus's problems go before its turns. */
  takesProblems(tasks: readonly string[]): boolean;
  hasTurns: boolean;
  rowsFor(tasks: readonly string[]): Promise<TrainingRows>;
}

export async function questionsOf(folder: string): Promise<Questions> {
  const [rlvr, sft] = [join(folder, dataFile("rlvr", "train")), join(folder, dataFile("sft", "train"))];
  const problems = [...(await questionsIn(rlvr, RlvrRecord)).values()];
  const turns = await questionsIn(sft, SftRecord, "tutoring");
  if (problems.length + turns.size === 0) {
    throw new UserError(
      `There are no records in ${rlvr}, and no tutor's turns in ${sft}. ` +
        "Run `tutorforge generate` on debugging cases, or on logic or physics problems.",
    );
  }
  const takesProblems = (tasks: readonly string[]): boolean =>
    problems.some(({ task }) => tasks.length === 0 || tasks.includes(task));
  async function rowsFor(tasks: readonly string[]): Promise<TrainingRows> {
    const takesTurns = turns.size > 0 && (tasks.includes("tutoring") || !takesProblems(tasks));
    const withProblems = takesProblems(tasks) || !takesTurns;
    async function* content(): AsyncGenerator<string | Buffer> {
      if (withProblems) yield* contentOf(rlvr);
      if (!takesTurns) return;
      for await (const [{ id, task, prompt }] of recordsOf(sft, SftRecord)) {
        if (turns.has(id)) yield `${JSON.stringify({ id, task, prompt })}\n`;
      }
    }
    const rows = [...(withProblems ? problems : []), ...(takesTurns ? turns.values() : [])];
    return {
      place: withProblems ? rlvr : sft,
      tasks: [...new Set(rows.map(({ task }) => task))].sort(),
      groups: [...new Set(rows.map(({ group }) => group))],
      sources: [[INPUTS.train, content], ...(takesTurns ? await turnSources(folder, turns.values()) : [])],
    };
  }
  return { takesProblems, hasTurns: turns.size > 0, rowsFor };
}
