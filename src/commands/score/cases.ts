// Scorers of tutors' replies: to cases, and to a run's tutoring records.

import type { AdmittedCase } from "../../cases/case.ts";
import type { Config } from "../../config/config.ts";
import { UserError } from "../../core/errors.ts";
import { unixLines } from "../../core/text.ts";
import { readManifest, readRecords } from "../../corpus/reader.ts";
import { readTutoringItems } from "../../corpus/tutoring-items.ts";
import type { Session } from "../../engine/session.ts";
import { buildCatalog } from "../../inputs/catalog.ts";
import { findSources } from "../../inputs/readers/sources.ts";
import { itemOfCase, type TutoringItem, tutorReward } from "../../tutoring/reward.ts";
import { refusing, type Scorer } from "./replies.ts";

type Scorers = AsyncGenerator<[string, Scorer]>;

async function scored(item: TutoringItem, reply: string, { context }: Session): ReturnType<Scorer> {
  const { total, findings } = await tutorReward(item, reply, await context.sandbox(), context.modes);
  return { reward: total, findings };
}

function caseScorer(kase: AdmittedCase, session: Session): Scorer {
  return async ({ reply, student, code }) => {
    const latest = code?.trim() ? unixLines(code) : null;
    const item = await itemOfCase(kase, { student: student ?? "", code: latest }, await session.context.sandbox());
    return scored(item, reply, session);
  };
}

/** `wanted` holds the ids that have a reply. */
export async function* tutoringScorersInRun(folder: string, wanted: ReadonlySet<string>, session: Session): Scorers {
  for await (const { row } of readRecords(folder, "cases")) {
    if (wanted.has(row.id)) yield [row.id, caseScorer(row, session)];
  }
  for await (const [id, item] of readTutoringItems(folder, readManifest(folder).settings.tutoring.states)) {
    if (wanted.has(id)) yield [id, ({ reply }) => scored(item, reply, session)];
  }
}

/** Only the cases that have a reply are run. */
export async function* caseScorersInFiles(
  files: readonly string[],
  wanted: ReadonlySet<string>,
  config: Config,
  session: Session,
): Scorers {
  const { import: settings, concurrency } = config;
  const { runner, reuse, models, log } = session;
  const catalog = await buildCatalog(await findSources(files), {
    ...{ runner, reuse, models, log, settings, concurrency },
    isWanted: ({ kind, id }) => kind !== "problem" && wanted.has(id),
  });
  const stop = runner.stoppedBy();
  if (stop instanceof UserError) throw stop;
  for (const { id, reason } of [...catalog.rejected, ...catalog.errored])
    yield [id, refusing(`can't be used. ${reason}`)];
  for (const { id } of catalog.cases) yield [id, caseScorer(await catalog.loadCase(id), session)];
  // A corpus keeps one of two equal cases, but each may have replies.
  const repeated = catalog.rejected.filter(({ check }) => check === "duplicate").map(({ id }) => id);
  if (repeated.length > 0 && repeated.length < wanted.size)
    yield* caseScorersInFiles(files, new Set(repeated), config, session);
}
