import { mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Config } from "../../config/config.ts";
import { loadConfig, sessionOptions } from "../../config/load.ts";
import type { RunOptions } from "../../config/options.ts";
import { interrupted, messageOf, UserError } from "../../core/errors.ts";
import { mean } from "../../core/summaries.ts";
import { guardWrites } from "../../corpus/guard.ts";
import { withRunsPackages } from "../../corpus/packages.ts";
import { readManifest } from "../../corpus/reader.ts";
import { hasFields, holdsOnly } from "../../corpus/recognition.ts";
import { pendingPathOf } from "../../corpus/replacement.ts";
import { type Session, withSession } from "../../engine/session.ts";
import { isRun, readScorers } from "./items.ts";
import { readReplies } from "./replies.ts";

export interface ScoreOptions
  extends Pick<RunOptions, "config" | "preset" | "encoding" | "force" | "sandbox" | "packages" | "log" | "signal"> {
  /** Files or folders of cases or problems, in any layout that `import` reads, or runs' folders. */
  inputs: readonly string[];
  /** A file whose rows have `id`, `item` and `reply`, and for a case perhaps `student` and `code`. */
  replies: string;
  /** The JSONL file to write. Its rows have `id`, `reward` and `findings`, in the order of the replies. */
  out: string;
}

export interface ScoreReport {
  out: string;
  scored: number;
  mean_reward: number | null;
  /** The replies that have no row in `out`: where each is, and why. */
  unscored: string[];
}

async function checkFiles({ inputs, replies, out, force }: ScoreOptions): Promise<void> {
  if (!statSync(replies, { throwIfNoEntry: false })?.isFile()) {
    throw new UserError(`${replies} is no file. Give --replies a file whose rows have "id", "item" and "reply".`);
  }
  const targets = [{ path: out, isOwn: () => holdsOnly(out, hasFields("id", "reward", "findings")) }];
  await guardWrites({ command: "score", targets, named: [...inputs, replies], force });
}

function writeLines(out: string, lines: readonly string[]): void {
  try {
    mkdirSync(dirname(out), { recursive: true });
    writeFileSync(pendingPathOf(out), lines.join(""));
    renameSync(pendingPathOf(out), out);
  } catch (error) {
    throw new UserError(`Cannot write ${out}: ${messageOf(error)}. Give --out a file that can be written.`);
  }
}

async function scoreReplies(options: ScoreOptions, config: Config, session: Session): Promise<ScoreReport> {
  const { inputs, replies, out, preset, signal } = options;
  const wanted = new Set<string>();
  for await (const row of readReplies(replies, config.import.encoding)) if ("reply" in row) wanted.add(row.reply.item);
  const isStated = preset !== undefined || config.reasoning.working_reward !== undefined;
  const scorers = await readScorers(inputs, { config, isStated, wanted, session });
  const [lines, rewards, unscored]: [string[], number[], string[]] = [[], [], []];
  for await (const row of readReplies(replies, config.import.encoding)) {
    if (signal?.aborted) throw interrupted();
    if ("fault" in row) {
      unscored.push(`${row.place}: ${row.fault}`);
      continue;
    }
    const { id, item } = row.reply;
    const scored = (await scorers.get(item)?.(row.reply)) ?? {
      fault: `is not in ${inputs.join(", ")}. Give the id of a case, a problem or a run's record.`,
    };
    if ("fault" in scored) unscored.push(`${row.place} "${id}": item "${item}" ${scored.fault}`);
    else {
      lines.push(`${JSON.stringify({ id, ...scored })}\n`);
      rewards.push(scored.reward);
    }
  }
  if (lines.length === 0) throw new UserError(`No reply could be scored. ${unscored[0] ?? `${replies} has no rows.`}`);
  writeLines(out, lines);
  return { out, scored: lines.length, mean_reward: mean(rewards), unscored };
}

/** Checks anyone's replies against cases or problems, with no model, and writes each one's reward and findings. */
export async function score(options: ScoreOptions): Promise<ScoreReport> {
  const loaded = await loadConfig(options);
  await checkFiles(options);
  let { sandbox } = loaded.config;
  for (const run of options.inputs.filter(isRun)) sandbox = await withRunsPackages(sandbox, readManifest(run));
  // A model that the config names would otherwise be asked to complete a case.
  const config = { ...loaded.config, sandbox, model: undefined, roles: {}, budget: null };
  return withSession({ ...sessionOptions({ ...loaded, config }, options), database: "" }, (session) =>
    scoreReplies(options, config, session),
  );
}
