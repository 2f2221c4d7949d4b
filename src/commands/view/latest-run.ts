import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { sumBy } from "es-toolkit/math";
import { interrupted } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { MANIFEST_FILE, REPORT_FILE } from "../../corpus/files.ts";
import { readReport } from "../../corpus/report/file.ts";
import type { Report } from "../../corpus/report/report.ts";
import {
  type LoggedInputs,
  type LoggedItem,
  loggedInputs,
  loggedItem,
  type RunLog,
  readRunLog,
} from "../../corpus/run-log.ts";
import { runningSettings } from "../../corpus/running-settings.ts";
import { DATABASE } from "../../engine/session.ts";
import { hasWriter } from "../../store/database.ts";
import { openStore } from "../../store/sqlite.ts";
import { type AgentSpend, type Store, totalCost } from "../../store/store.ts";
import { dialogueId } from "../../tutoring/dialogue.ts";

/** What a run has taken on, and how far it has got. */
export interface Work {
  inputs: LoggedInputs;
  total: number;
  /** Those that it has come to, by id. */
  items: Map<string, LoggedItem>;
}

/** A run whose work isn't in the folder's exported files. */
export interface LatestRun {
  state: "live" | "stopped";
  /** Null if the first release made it. */
  log: RunLog | null;
  /** Null until it has checked its inputs, and without a log. */
  work: Work | null;
  spend: AgentSpend[];
  /** The most that calls which brought no answer can have cost. */
  unanswered_usd: number;
}

/** The first release touches its database once more just after it has written its report. */
const CLOSING_MS = 2000;
const ERRORS_SHOWN = 20;

/** The file is held only while it is read, since a run that ends beside a reader has to leave its log behind. */
export async function withStore<Result>(dir: string, read: (store: Store) => Promise<Result>): Promise<Result> {
  const store = await openStore(join(dir, DATABASE), { readonly: true });
  return read(store).finally(store.close);
}

const callsIn = (spend: readonly AgentSpend[]): number => sumBy(spend, ({ calls }) => calls);

/** Without a run's log, it shows in calls that the report lacks, or in SQLite's log, which a proper end empties. */
function isAheadOfExport(dir: string, spend: readonly AgentSpend[]): boolean {
  const report = statSync(join(dir, REPORT_FILE), { throwIfNoEntry: false });
  if (!report) return !existsSync(join(dir, MANIFEST_FILE));
  const log = statSync(join(dir, `${DATABASE}-wal`), { throwIfNoEntry: false });
  if (log !== undefined && log.size > 0 && log.mtimeMs > report.mtimeMs + CLOSING_MS) return true;
  return callsIn(spend) > callsIn((readReport(dir) as Partial<Report>).spend ?? spend);
}

async function loggedWork(store: Store, log: RunLog | null): Promise<Work | null> {
  if (log === null || log.total === null) return null;
  const [inputs, settings] = [await loggedInputs(store), await runningSettings(store)];
  if (!inputs || !settings) return null;
  const variants = Object.keys(settings.tutoring.variants);
  const dialogues = inputs.cases.flatMap(({ id }) => variants.map((variant) => dialogueId(id, variant)));
  const items: Work["items"] = new Map();
  for (const id of [...dialogues, ...inputs.problems.map(({ id }) => id)]) {
    const item = await loggedItem(store, log, id);
    if (item) items.set(id, item);
  }
  return { inputs, total: log.total, items };
}

/** Null when the exported files say all there is to say. */
export async function latestRun(dir: string): Promise<LatestRun | null> {
  const path = join(dir, DATABASE);
  if (!existsSync(path)) return null;
  // Asked on both sides of the reading, so that a run which starts or ends meanwhile isn't taken for a killed one.
  const wasWritten = await hasWriter(path);
  return withStore(dir, async (store) => {
    const [log, spend] = [await readRunLog(store), await store.spendByAgent()];
    const isExported = log ? log.end?.isExported && existsSync(join(dir, MANIFEST_FILE)) : !isAheadOfExport(dir, spend);
    if (isExported) return null;
    const isLive = !log?.end && (wasWritten || (await hasWriter(path)));
    const { spent_usd, reserved_usd } = await store.ledger();
    return {
      ...{ state: isLive ? "live" : "stopped", log, spend, work: await loggedWork(store, log) },
      unanswered_usd: Math.max(0, spent_usd + reserved_usd - sumBy(spend, ({ cost_usd }) => cost_usd ?? 0)),
    };
  });
}

export function whatIsLeft({ inputs, total, items }: Work): Pick<Report, "errored" | "errors" | "unfinished"> {
  const failed = [...items].flatMap(([id, { status, reason }]) => (status === "errored" ? [{ id, reason }] : []));
  const ended = [...items.values()].filter(({ status }) => status !== "unfinished").length;
  const errors = [...inputs.errored, ...failed];
  const unfinished = inputs.unfinished + Math.max(0, total - ended);
  return { errored: errors.length, errors: errors.slice(0, ERRORS_SHOWN), unfinished };
}

export const spendingOf = ({ spend }: LatestRun): Pick<Report, "spend" | "cost_usd"> => ({
  spend,
  cost_usd: totalCost(spend),
});

/** An interruption's own message would only repeat how to resume. */
export function whyStopped(message: string | null): string {
  return message === interrupted().message ? "It was interrupted." : (message ?? "Some items errored.");
}

export function howToResume(dir: string): string {
  return `To resume, run the same generate command again, with --out ${dir}. No stored call is paid for twice.`;
}

/** Where the run stands and, if it has stopped, why and what to do. */
export function standingNotes(dir: string, { state, log, work, unanswered_usd }: LatestRun): string[] {
  if (state === "live") return log && !work ? ["The run is checking its inputs."] : [];
  const progress = work && whatIsLeft(work);
  const left = progress && progress.unfinished + progress.errored;
  if (log?.end && !log.end.isExported && log.end.stopped === null && left === 0) {
    return ["The last run accepted nothing, so it replaced no files."];
  }
  const why = log?.end ? whyStopped(log.end.stopped) : log && "It was killed, or its machine went down.";
  const lead = `The run stopped${left ? ` with ${plural(left, "item")} to go` : ""}.`;
  const lost = `Calls that were cut off may have cost up to $${unanswered_usd.toFixed(4)} more than is shown.`;
  return [[lead, why, howToResume(dir), unanswered_usd >= 0.0001 && lost].filter(Boolean).join(" ")];
}
