import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { z } from "zod";
import type { RunOptions } from "../../config/options.ts";
import { messageOf, OutsideError, Stopped, UserError } from "../../core/errors.ts";
import type { Log } from "../../core/log.ts";
import { packagePath } from "../../core/package.ts";
import { plural } from "../../core/text.ts";
import { LeftOut, Trained, TrainingStep } from "../../training/adapter.ts";
import { checkpointsOf, type TrainingJob } from "../../training/job.ts";

/** The reward for one answer to one question. Throws when it can't tell. */
export type RewardFunction = (id: string, completion: string) => Promise<number>;

export interface TrainerProcess extends Pick<RunOptions, "signal" | "onProgress"> {
  python: string;
  folder: string;
  job: TrainingJob;
  log: Log;
  rewardOf?: RewardFunction;
}

const Sample = z.object({ id: z.string(), completion: z.string() });

/** What trainer/tutorforge_trainer/pipe.py sends, one a line. */
const Event = z.discriminatedUnion("event", [
  z.object({ event: z.literal("warning"), message: z.string() }),
  z.object({ event: z.literal("records"), records: z.int(), left_out: z.array(LeftOut) }),
  z.object({ event: z.literal("resumed"), step: z.int() }),
  z.object({ event: z.literal("step"), total: z.int(), ...TrainingStep.shape }),
  z.object({ event: z.literal("rewards"), samples: z.array(Sample) }),
  z.object({ event: z.literal("trained"), result: Trained }),
  z.object({ event: z.literal("error"), message: z.string(), outside: z.boolean() }),
]);
type Event = z.infer<typeof Event>;

const RESUME = "Run the same command to go on from the last checkpoint.";
const NAMED_RECORDS = 5;
const QUOTED_LINES = 12;

function show(event: Event, { job, log, onProgress }: TrainerProcess): void {
  if (event.event === "warning") log.warn({}, event.message);
  if (event.event === "resumed") log.info({}, `Resuming after step ${event.step}.`);
  if (event.event === "records") {
    for (const { id, reason } of event.left_out.slice(0, NAMED_RECORDS)) log.warn({ id }, `Left out: ${reason}.`);
    const others = event.left_out.length - NAMED_RECORDS;
    if (others > 0) log.warn({}, `Left out: ${plural(others, "more record")}, which training.json will list.`);
    log.info({}, `Loading ${job.settings.base_model}, to train on ${plural(event.records, "record")}.`);
  }
  if (event.event === "step") {
    const reward = event.reward === null ? "" : `, reward ${event.reward.toFixed(3)}`;
    const flat = event.flat_groups === 0 ? "" : `, ${plural(event.flat_groups, "flat group")}`;
    const note = `loss ${event.loss.toFixed(4)}${reward}${flat}`;
    onProgress?.({ stage: job.stage, done: event.step, total: event.total, note });
  }
}

async function score(samples: z.infer<typeof Sample>[], { rewardOf }: TrainerProcess): Promise<number[]> {
  try {
    if (!rewardOf) throw new Error("this stage has none");
    return await Promise.all(samples.map(({ id, completion }) => rewardOf(id, completion)));
  } catch (cause) {
    // A spent budget or a wrong key is no outage.
    if (cause instanceof UserError || cause instanceof Stopped) throw cause;
    throw new OutsideError(`The verifiers failed (${messageOf(cause)}), so the step was not taken. ${RESUME}`, {
      cause,
    });
  }
}

function crash(end: number | string, logFile: string): OutsideError {
  const how = end === "SIGKILL" ? "was killed, perhaps for lack of memory" : `failed (${end})`;
  const tail = readFileSync(logFile, "utf8").trimEnd().split("\n").slice(-QUOTED_LINES).join("\n");
  return new OutsideError(`The trainer ${how}. ${logFile} ends:\n${tail}\n${RESUME}`);
}

/** Runs the Python back end to its end, and answers its requests for rewards. */
export async function runBackend(
  backend: TrainerProcess,
  action: "train" | "merge",
  maxSteps?: number,
): Promise<Trained | null> {
  const { python, folder, job, signal } = backend;
  const args = ["-m", "tutorforge_trainer", action, folder, checkpointsOf(folder, job)];
  if (maxSteps !== undefined) args.push(`--max-steps=${maxSteps}`);
  const PYTHONPATH = [packagePath("trainer"), process.env.PYTHONPATH].filter(Boolean).join(delimiter);
  const logFile = join(folder, "job", "trainer.log");
  const stderr = openSync(logFile, "a");
  // Python sees the whole machine's memory, and not a container's limit.
  const TUTORFORGE_MEMORY_LIMIT = String(process.constrainedMemory() || Infinity);
  const env = { ...process.env, PYTHONPATH, PYTHONSAFEPATH: "1", TUTORFORGE_MEMORY_LIMIT };
  const child = spawn(python, args, { env, stdio: ["pipe", "pipe", stderr], signal });
  closeSync(stderr);
  // A failed start, an abort and a broken pipe all show in how the process ends.
  child.on("error", () => {}).stdin?.on("error", () => {});
  const ended = new Promise<number | string>((resolve) => child.on("close", (code, by) => resolve(by ?? code ?? 1)));
  let trained: Trained | null = null;
  try {
    for await (const line of createInterface(child.stdout as NodeJS.ReadableStream)) {
      // A launcher or a start-up script may print before the back end takes the pipe.
      if (!line.startsWith('{"event"')) continue;
      const event = Event.parse(JSON.parse(line));
      if (event.event === "error") throw new (event.outside ? OutsideError : UserError)(event.message);
      if (event.event === "trained") trained = event.result;
      if (event.event === "rewards") {
        child.stdin?.write(`${JSON.stringify({ rewards: await score(event.samples, backend) })}\n`);
      }
      show(event, backend);
    }
  } catch (error) {
    child.kill();
    child.stdout?.resume();
    await ended;
    throw error;
  }
  const end = await ended;
  if (end === 0) return trained;
  throw signal?.aborted ? new Stopped("interrupted", `Stopped. ${RESUME}`) : crash(end, logFile);
}
