import { existsSync, readdirSync, realpathSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { RunOptions } from "../../config/options.ts";
import { messageOf, OutsideError, UserError } from "../../core/errors.ts";
import { type Log, silentLog } from "../../core/log.ts";
import { shellWord } from "../../core/text.ts";
import { guardWrites, type OutputFile } from "../../corpus/guard.ts";
import { writerOf } from "../../corpus/recognition.ts";
import { defaultFolder, noteLatest, type Trained, type Training, trainingIn } from "../../training/adapter.ts";
import { pythonFor } from "../../training/environment.ts";
import { contentOf, writeJson } from "../../training/files.ts";
import { jobId, readJob, type Sources, type TrainingJob, writeJob } from "../../training/job.ts";
import { type Recipe, Stage } from "../../training/recipe.ts";
import { type RewardFunction, runBackend, type TrainerProcess } from "./backend.ts";
import { type Choices, locateModel, planJob } from "./plan.ts";
import type { RewardOptions } from "./rewards.ts";

export interface TrainOptions extends Choices, RewardOptions, Pick<RunOptions, "force" | "onProgress"> {
  /** A folder that `generate` wrote. */
  dir?: string;
  stage?: Stage;
  /** In place of `dir` and `stage`: a job written earlier, perhaps on another machine. */
  job?: string;
  /** The folder of the job and its adapter. By default DIR/adapters/STAGE, or the job's own. */
  out?: string;
  /** Stops after this step. A later run goes on from there. */
  maxSteps?: number;
  /** A Python that has trainer/requirements.txt. By default TUTORFORGE_PYTHON, or one set up on first use. */
  python?: string;
  /** Only writes the job, which needs no Python. */
  prepare?: boolean;
  /** Also writes the base model and the adapter as one model, for serving. */
  merge?: boolean;
}

export interface TrainReport {
  stage: Stage;
  /** The folder of the job and, once it has run, of its adapter. */
  out: string;
  settings: Recipe;
  /** Null for a job that was only prepared. */
  training: (Trained & { groups: number; flat_groups: number }) | null;
  merged: string | null;
}

/** The trainer chooses the names of its own files, so whatever lies in the folder may be replaced. */
function jobTargets(folder: string): OutputFile[] {
  if (!existsSync(folder) || !statSync(folder).isDirectory() || writerOf(folder) === "train") return [];
  const visible = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name[0] !== ".");
  const files = visible.map((name) => join(folder, name)).filter((path) => existsSync(path) && statSync(path).isFile());
  return files.map((path) => ({ path, isOwn: () => false }));
}

async function claimFolder(folder: string, job: TrainingJob, force: boolean | undefined): Promise<void> {
  await guardWrites({ command: "train", folder, targets: jobTargets(folder), force });
  const made = trainingIn(folder);
  if (made === null || jobId(made.job) === jobId(job)) return;
  if (!force) {
    throw new UserError(
      `${folder} holds an adapter made from other records or settings. Give another --out, or --force to replace it.`,
    );
  }
  // They would pass for the new job's.
  for (const name of ["training.json", "merged"]) rmSync(join(folder, name), { recursive: true, force: true });
}

async function fromCorpus(options: TrainOptions, log: Log): Promise<[string, TrainingJob]> {
  const { dir, stage } = options;
  if (!dir) throw new UserError("Give a folder that `tutorforge generate` wrote, or --job.");
  if (!stage || !Stage.options.includes(stage)) throw new UserError(`Give --stage: ${Stage.options.join(", ")}.`);
  const folder = resolve(options.out ?? defaultFolder(dir, stage));
  const [job, sources] = await planJob(dir, stage, folder, options, log);
  await claimFolder(folder, job, options.force);
  await writeJob(folder, job, sources);
  return [folder, job];
}

async function fromJob(source: string, options: TrainOptions): Promise<[string, TrainingJob]> {
  const written = await readJob(source);
  const { dir, stage = written.stage, recipe, from, quantization, baseModel, judge } = options;
  const isOtherJudge = judge !== undefined && judge !== written.settings.rlvr.judge;
  if (dir || stage !== written.stage || recipe || from || quantization || isOtherJudge) {
    throw new UserError(
      "A job has its records and settings: with --job, leave out DIR, --stage, --recipe, --from, --quantization and " +
        `--judge. To change a setting, edit ${join(source, "job.json")}.`,
    );
  }
  const job = baseModel
    ? { ...written, settings: { ...written.settings, base_model: locateModel(baseModel) } }
    : written;
  const folder = resolve(options.out ?? source);
  await claimFolder(folder, job, options.force);
  const sources: Sources = job.inputs.map(({ name }) => [name, () => contentOf(join(source, name))]);
  // Written back with every default filled in, since the back end has none.
  if (existsSync(folder) && realpathSync(folder) === realpathSync(source)) writeJson(join(folder, "job.json"), job);
  else await writeJob(folder, job, sources);
  return [folder, job];
}

async function takeSteps(backend: TrainerProcess, options: TrainOptions): Promise<Training> {
  const { folder, job } = backend;
  const run = (rewardOf?: RewardFunction): Promise<Trained | null> =>
    runBackend({ ...backend, rewardOf }, "train", options.maxSteps);
  const trained =
    job.stage === "rlvr" ? await (await import("./rewards.ts")).withRewards(folder, job, options, run) : await run();
  if (!trained) throw new OutsideError(`${backend.python} ended without training. Check --python.`);
  rmSync(join(folder, "merged"), { recursive: true, force: true });
  const training = { job, ...trained };
  writeJson(join(folder, "training.json"), training);
  return training;
}

function summary({ job: _, ...trained }: Training): TrainReport["training"] {
  const sum = (key: "groups" | "flat_groups"): number => trained.history.reduce((all, step) => all + step[key], 0);
  return { groups: sum("groups"), flat_groups: sum("flat_groups"), ...trained };
}

/** Takes a corpus, or a job, to an adapter. Run again, it resumes; with nothing left to do, it starts no Python. */
export async function train(options: TrainOptions): Promise<TrainReport> {
  const { log = silentLog, signal, onProgress, maxSteps, dir } = options;
  if (maxSteps !== undefined && !(Number.isInteger(maxSteps) && maxSteps > 0)) {
    throw new UserError("Give --max-steps a whole number, 1 or more.");
  }
  const [folder, job] = options.job ? await fromJob(options.job, options) : await fromCorpus(options, log);
  const report = { stage: job.stage, out: folder, settings: job.settings };
  if (options.prepare) return { ...report, training: null, merged: null };

  const start = async (): Promise<TrainerProcess> => {
    locateModel(job.settings.base_model);
    return { python: await pythonFor(job.settings, { ...options, log }), folder, job, log, signal, onProgress };
  };
  const made = trainingIn(folder);
  const isDone = made !== null && made.steps >= Math.min(made.total_steps, maxSteps ?? made.total_steps);
  if (isDone) log.info({}, "This adapter is already trained.");
  const training = isDone ? made : await takeSteps(await start(), options);
  try {
    if (dir) noteLatest(dir, job.stage, folder);
  } catch (error) {
    log.warn({}, `The next stage will need --from ${folder}: ${messageOf(error)}`);
  }
  const merged = join(folder, "merged");
  if (options.merge && !existsSync(merged)) {
    const backend = await start();
    await runBackend(backend, "merge");
    const command = [backend.python, "-m", "transformers.cli.transformers", "serve", merged];
    log.info({}, `To serve the model: ${command.map(shellWord).join(" ")}`);
  }
  return { ...report, training: summary(training), merged: existsSync(merged) ? merged : null };
}
