import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../core/errors.ts";
import { MANIFEST_FILE, REPORT_FILE } from "../../corpus/files.ts";
import { isBeingReplaced } from "../../corpus/replacement.ts";
import { readReport } from "../../corpus/report/file.ts";
import { DATABASE } from "../../engine/session.ts";
import { hasWriter } from "../../store/database.ts";
import { type Changes, earlierFolder, openChanges } from "./changes.ts";
import { type Evaluation, openEvaluation } from "./evaluation.ts";
import { openExportedRun } from "./exported-run.ts";
import { type LatestRun, latestRun } from "./latest-run.ts";
import type { Run, RunRecords } from "./run.ts";
import { searchable } from "./searchable.ts";

/** What is on show. Each is opened again when its folder has changed. */
export interface Folders {
  dir: string;
  run(): Promise<Run | null>;
  evaluation(): Promise<Evaluation | null>;
  /** The corpus that the run is compared with, if there is one. */
  earlier(): string | null;
  changes(): Promise<Changes | null>;
  close(): Promise<void>;
}

/** Reading a changing folder takes at most a tenth of the time, so that the run keeps the processor. */
const REST_FACTOR = 9;

function stampOf(dir: string, files: readonly string[]): string {
  const stats = files.map((file) => statSync(join(dir, file), { throwIfNoEntry: false }));
  return stats.map((stat) => `${stat?.mtimeMs}:${stat?.size}`).join();
}

interface Fresh<Value> {
  get(): Promise<Value>;
  close(): Promise<void>;
}

async function keptFresh<Value extends { close(): void }>(
  stamp: () => string | Promise<string>,
  open: () => Value | Promise<Value>,
): Promise<Fresh<Value>> {
  let seen = await stamp();
  let value = await open();
  let restUntil = 0;
  let opening: Promise<void> | null = null;
  async function reopen(): Promise<void> {
    const [started, now] = [Date.now(), await stamp()];
    if (now === seen) return;
    const next = await open();
    value.close();
    [value, seen] = [next, now];
    restUntil = Date.now() + REST_FACTOR * (Date.now() - started);
  }
  return {
    async get() {
      if (opening === null && Date.now() >= restUntil) {
        opening = reopen();
        await opening.finally(() => {
          opening = null;
        });
      }
      return value;
    },
    async close() {
      await Promise.allSettled([opening]);
      value.close();
    },
  };
}

/** A run's own work is shown while it goes on, and after it unless the folder holds a complete export. */
function showsExport(dir: string, { state, log, work }: LatestRun): boolean {
  if (!existsSync(join(dir, MANIFEST_FILE)) || isBeingReplaced(dir)) return false;
  return (log !== null && work === null) || (state === "stopped" && readReport(dir)?.complete !== false);
}

async function openRun(dir: string): Promise<RunRecords> {
  // A damaged run.db needn't keep anyone from the exported files.
  const latest = await latestRun(dir).catch((error) =>
    existsSync(join(dir, MANIFEST_FILE)) ? null : Promise.reject(error),
  );
  if (latest === null || showsExport(dir, latest)) return openExportedRun(dir, latest);
  // run.db is read through every task, which a finished run has no need to load.
  return (await import("./stored-run.ts")).openStoredRun(dir, latest);
}

function freshRun(dir: string): Promise<Fresh<Run>> {
  const exported = [REPORT_FILE, MANIFEST_FILE, "dialogues.jsonl", "answers.jsonl", "rejected.jsonl", "partial"];
  return keptFresh(
    async () => `${await hasWriter(join(dir, DATABASE))},${stampOf(dir, [...exported, DATABASE, `${DATABASE}-wal`])}`,
    async () => searchable(await openRun(dir)),
  );
}

/** Both corpora are read whole, so that waits until someone asks. */
function freshChanges(dir: string, named: string | undefined): Fresh<Changes | null> {
  const files = [REPORT_FILE, "dialogues.jsonl", "answers.jsonl", "reviews.jsonl"];
  let opened: Promise<Fresh<Changes>> | undefined;
  return {
    async get() {
      const before = earlierFolder(dir, named);
      if (before === null) return null;
      const stamp = (): string => [before, dir].map((folder) => stampOf(folder, files)).join();
      opened ??= keptFresh(stamp, () => openChanges(before, dir)).catch((error) => {
        opened = undefined;
        throw error;
      });
      return (await opened).get();
    },
    close: async () => (await opened?.catch(() => undefined))?.close(),
  };
}

function kindOf(dir: string): "run" | "evaluation" {
  const remedy = "Give the folder that generate or evaluate writes with --out.";
  if (!existsSync(dir)) throw new UserError(`${dir} doesn't exist. ${remedy}`);
  if (!statSync(dir).isDirectory()) throw new UserError(`${dir} is a file. ${remedy}`);
  if (readReport(dir)?.kind === "evaluation") return "evaluation";
  if ([MANIFEST_FILE, DATABASE].some((file) => existsSync(join(dir, file)))) return "run";
  throw new UserError(`${dir} holds no run and no evaluation. ${remedy}`);
}

export async function openFolders(dir: string, beside: string | undefined, before?: string): Promise<Folders> {
  const isRun = kindOf(dir) === "run";
  if (beside !== undefined && !isRun) {
    throw new UserError(`${dir} is an evaluation already. Give a run's folder, or leave --evaluation out.`);
  }
  if (beside !== undefined && kindOf(beside) !== "evaluation") {
    throw new UserError(`${beside} holds no evaluation's ${REPORT_FILE}. Give --evaluation a folder from evaluate.`);
  }
  if (before !== undefined && !(isRun && kindOf(before) === "run" && existsSync(join(before, MANIFEST_FILE)))) {
    throw new UserError(`${before} can't be compared with ${dir}. Give two folders that generate has written.`);
  }
  const changes = freshChanges(dir, before);
  const evaluated = isRun ? beside : dir;
  const run = isRun ? await freshRun(dir) : null;
  const evaluation =
    evaluated === undefined
      ? null
      : await keptFresh(
          () => stampOf(evaluated, [REPORT_FILE, "dialogues.jsonl"]),
          () => openEvaluation(evaluated),
        );
  return {
    dir,
    run: async () => run?.get() ?? null,
    evaluation: async () => evaluation?.get() ?? null,
    earlier: () => earlierFolder(dir, before),
    changes: changes.get,
    close: async () => void (await Promise.all([run?.close(), evaluation?.close(), changes.close()])),
  };
}
