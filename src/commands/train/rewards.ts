// The rewards of an RLVR job: `score`'s, and for a tutor perhaps a judge's on top.

import { join } from "node:path";
import { z } from "zod";
import { loadConfig, sessionOptions } from "../../config/load.ts";
import type { RunOptions } from "../../config/options.ts";
import { OutsideError, UserError } from "../../core/errors.ts";
import type { Manifest } from "../../corpus/manifest.ts";
import { withRunsPackages } from "../../corpus/packages.ts";
import { readManifest } from "../../corpus/reader.ts";
import { readTutoringItems } from "../../corpus/tutoring-items.ts";
import { DATABASE, withSession } from "../../engine/session.ts";
import type { TaskContext } from "../../engine/task.ts";
import { judgedReward, withJudge } from "../../evaluation/judging.ts";
import { RlvrRecord } from "../../reasoning/records.ts";
import { reward } from "../../reasoning/reward.ts";
import { INPUTS, type TrainingJob } from "../../training/job.ts";
import type { TutoringItem } from "../../tutoring/reward.ts";
import type { RewardFunction } from "./backend.ts";
import { recordsOf } from "./corpus.ts";

/** For a tutor's rewards: where its replies are run, and the endpoint of its judge. */
export type RewardOptions = Pick<
  RunOptions,
  "config" | "sandbox" | "packages" | "baseUrl" | "provider" | "price" | "budget" | "log" | "signal"
>;

const Question = z.union([RlvrRecord, z.object({ id: z.string(), task: z.literal("tutoring") })]);

interface JobQuestions {
  problems: Map<string, RlvrRecord>;
  turns: Map<string, TutoringItem>;
}

async function readQuestions(folder: string, { settings }: Manifest): Promise<JobQuestions> {
  const questions: JobQuestions = { problems: new Map(), turns: new Map() };
  for await (const [id, item] of readTutoringItems(join(folder, "job"), settings.tutoring.states)) {
    questions.turns.set(id, item);
  }
  for await (const [question, place] of recordsOf(join(folder, INPUTS.train), Question)) {
    if ("answer" in question) questions.problems.set(question.id, question);
    else if (!questions.turns.has(question.id)) {
      throw new UserError(`${place}: no dialogue has the turn "${question.id}". Run \`tutorforge generate\` again.`);
    }
  }
  return questions;
}

function rewardFunction({ problems, turns }: JobQuestions, manifest: Manifest, context?: TaskContext): RewardFunction {
  return async (id, completion) => {
    const [problem, turn] = [problems.get(id), turns.get(id)];
    if (problem) return (await reward(problem, completion, manifest.settings.reasoning, manifest.formulas)).total;
    if (turn && context) return judgedReward(turn, completion, context);
    throw new OutsideError(`The job has no question "${id}".`);
  };
}

/** Does `work` with a job's rewards. Problems are scored with the settings and formulas of their corpus. */
export async function withRewards<Result>(
  folder: string,
  job: TrainingJob,
  options: RewardOptions,
  work: (rewardOf: RewardFunction) => Promise<Result>,
): Promise<Result> {
  const manifest = readManifest(folder);
  const questions = await readQuestions(folder, manifest);
  if (questions.turns.size === 0) return work(rewardFunction(questions, manifest));
  const { judge } = job.settings.rlvr;
  const loaded = await loadConfig(options);
  // Only the job's own judge is asked, whatever models the config names.
  const stated = judge === null ? { ...loaded.config, model: undefined, roles: {} } : withJudge(loaded.config, judge);
  const config = { ...stated, batch: false, sandbox: await withRunsPackages(stated.sandbox, manifest) };
  const database = judge === null ? "" : join(folder, "job", DATABASE);
  return withSession({ ...sessionOptions({ ...loaded, config }, options), database }, async (session) => {
    // A sandbox that can't start should say so before the model is loaded.
    await session.context.sandbox();
    const result = await work(rewardFunction(questions, manifest, session.context));
    const cost = judge === null ? null : await session.cost();
    if (cost !== null) session.log.info({}, `The judge has cost $${cost.toFixed(2)}.`);
    return result;
  });
}
