// Scorers of tutors' replies: to cases, and to a run's tutoring records.

import type { AdmittedCase } from "../../cases/case.ts";
import type { Config } from "../../config/config.ts";
import { UserError } from "../../core/errors.ts";
import { unixLines } from "../../core/text.ts";
import { readManifest, readRecords } from "../../corpus/reader.ts";
import type { Session } from "../../engine/session.ts";
import { buildCatalog } from "../../inputs/catalog.ts";
import { findSources } from "../../inputs/readers/sources.ts";
import { replay } from "../../tutoring/dialogue-state.ts";
import { itemOfCase, type TutoringItem, tutorReward } from "../../tutoring/reward.ts";
import { recordId, taughtTurn } from "../../tutoring/training-records.ts";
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
  const { states } = readManifest(folder).settings.tutoring;
  const cases = new Map<string, AdmittedCase>();
  for await (const { row } of readRecords(folder, "cases")) {
    cases.set(row.id, row);
    if (wanted.has(row.id)) yield [row.id, caseScorer(row, session)];
  }
  for await (const { row } of readRecords(folder, "dialogues")) {
    const kase = cases.get(row.case_id);
    for (const { turn, awaitingTutor } of kase ? replay(kase, row, states) : []) {
      const id = recordId(row, awaitingTutor);
      const { state, decisions } = taughtTurn(turn, awaitingTutor);
      const item = { dialogue: awaitingTutor, taught: { state, decisions } };
      if (wanted.has(id)) yield [id, ({ reply }) => scored(item, reply, session)];
    }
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
