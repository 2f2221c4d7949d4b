import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../core/errors.ts";
import { MANIFEST_FILE, REPORT_FILE } from "../../corpus/files.ts";
import { readReport } from "../../corpus/report/file.ts";
import { DATABASE } from "../../engine/session.ts";
import { type Evaluation, openEvaluation } from "./evaluation.ts";
import { openExportedRun } from "./exported-run.ts";
import type { Run } from "./run.ts";

/** What is on show. Each is opened again when its folder has changed. */
export interface Folders {
  dir: string;
  run(): Promise<Run | null>;
  evaluation(): Promise<Evaluation | null>;
  close(): Promise<void>;
}

/** A run touches its database once more just after it has written its report. */
const CLOSING_MS = 2000;
/** Reading a changing folder takes at most a tenth of the time, so that the run keeps the processor. */
const REST_FACTOR = 9;

function stampOf(dir: string, files: readonly string[]): string {
  const stats = files.map((file) => statSync(join(dir, file), { throwIfNoEntry: false }));
  return stats.map((stat) => `${stat?.mtimeMs}:${stat?.size}`).join();
}

/** Whether run.db holds work that the exported files don't. Its log has content only until a run ends properly. */
function isAheadOfExport(dir: string): boolean {
  const report = statSync(join(dir, REPORT_FILE), { throwIfNoEntry: false });
  if (!report) return existsSync(join(dir, DATABASE)) && !existsSync(join(dir, MANIFEST_FILE));
  const log = statSync(join(dir, `${DATABASE}-wal`), { throwIfNoEntry: false });
  return log !== undefined && log.size > 0 && log.mtimeMs > report.mtimeMs + CLOSING_MS;
}

interface Fresh<Value> {
  get(): Promise<Value>;
  close(): Promise<void>;
}

async function keptFresh<Value extends { close(): void }>(
  stamp: () => string,
  open: () => Value | Promise<Value>,
): Promise<Fresh<Value>> {
  let seen = stamp();
  let value = await open();
  let restUntil = 0;
  let opening: Promise<void> | null = null;
  async function reopen(): Promise<void> {
    const [started, now] = [Date.now(), stamp()];
    const next = await open();
    value.close();
    [value, seen] = [next, now];
    restUntil = Date.now() + REST_FACTOR * (Date.now() - started);
  }
  return {
    async get() {
      if (opening === null && Date.now() >= restUntil && stamp() !== seen) {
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

function freshRun(dir: string): Promise<Fresh<Run>> {
  const exported = [REPORT_FILE, MANIFEST_FILE, "dialogues.jsonl", "answers.jsonl", "rejected.jsonl", "partial"];
  return keptFresh(
    () => stampOf(dir, isAheadOfExport(dir) ? [DATABASE, `${DATABASE}-wal`] : exported),
    // run.db is read through every task, which a finished run has no need to load.
    async () => (isAheadOfExport(dir) ? (await import("./stored-run.ts")).openStoredRun(dir) : openExportedRun(dir)),
  );
}

function kindOf(dir: string): "run" | "evaluation" {
  const remedy = "Give the folder that generate or evaluate writes with --out.";
  if (!existsSync(dir)) throw new UserError(`${dir} doesn't exist. ${remedy}`);
  if (!statSync(dir).isDirectory()) throw new UserError(`${dir} is a file. ${remedy}`);
  if (readReport(dir)?.kind === "evaluation") return "evaluation";
  if ([MANIFEST_FILE, DATABASE].some((file) => existsSync(join(dir, file)))) return "run";
  throw new UserError(`${dir} holds no run and no evaluation. ${remedy}`);
}

export async function openFolders(dir: string, beside: string | undefined): Promise<Folders> {
  const isRun = kindOf(dir) === "run";
  if (beside !== undefined && !isRun) {
    throw new UserError(`${dir} is an evaluation already. Give a run's folder, or leave --evaluation out.`);
  }
  if (beside !== undefined && kindOf(beside) !== "evaluation") {
    throw new UserError(`${beside} holds no evaluation's ${REPORT_FILE}. Give --evaluation a folder from evaluate.`);
  }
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
    close: async () => void (await Promise.all([run?.close(), evaluation?.close()])),
  };
}
