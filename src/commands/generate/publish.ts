import { join } from "node:path";
import { datasetCard } from "../../corpus/card.ts";
import { MANIFEST_FILE, REPORT_FILE, REVIEWS_FILE } from "../../corpus/files.ts";
import { keptNote, PREVIOUS } from "../../corpus/previous.ts";
import { hasOwnReadme, README, SPARE_README } from "../../corpus/readme.ts";
import { writeFailure } from "../../corpus/replacement.ts";
import type { Report } from "../../corpus/report/report.ts";
import type { Decisions } from "../../corpus/reviews/decisions.ts";
import { jsonLine } from "../../corpus/sorted-file.ts";
import { openCorpusWriter } from "../../corpus/writer.ts";
import { PRIVATE_FILE, writePrivateFile } from "../../inputs/privacy/private-file.ts";
import { type Collected, collect, type GenerationRun } from "./collect.ts";
import { stagedLossNotes } from "./earlier.ts";
import { destinationOf, removePartial } from "./folder.ts";
import type { Item } from "./items.ts";
import { manifestOf } from "./manifest.ts";
import { reviewNotes } from "./redos.ts";

const ERRORS_SHOWN = 20;

function document(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

type Progress = Pick<Report, "complete" | "stopped" | "accepted" | "errored" | "unfinished" | "errors">;

function countOf({ items }: GenerationRun, status: Item["status"]): number {
  return [...items.values()].filter((item) => item.status === status).length;
}

function progressOf(run: GenerationRun): Progress {
  const { catalog, items, session } = run;
  const errors = [
    ...catalog.errored,
    ...[...items].flatMap(([id, at]) => (at.status === "errored" ? [{ id, reason: at.reason }] : [])),
  ];
  const unfinished = catalog.unfinished + countOf(run, "unfinished");
  const complete = errors.length + unfinished === 0;
  return {
    complete,
    stopped: complete ? null : (session.runner.stoppedBy()?.message ?? null),
    accepted: countOf(run, "accepted"),
    errored: errors.length,
    unfinished,
    errors: errors.slice(0, ERRORS_SHOWN),
  };
}

async function reportOf(
  run: GenerationRun,
  { tally, review }: Collected,
  written: Pick<Report, "folder" | "files" | "earlier_export">,
  losses: readonly string[] = [],
): Promise<Report> {
  const { catalog, session } = run;
  const { rejected, dialogues, answers, ...counted } = tally.totals();
  const { errors, ...progress } = progressOf(run);
  const spared = `${README} was written or edited by hand, so the dataset card is in ${SPARE_README}.`;
  return {
    ...progress,
    rejected,
    calls: session.calls(),
    cost_usd: await session.cost(),
    cached_share: await session.cachedShare(),
    changes: session.changes(),
    spend: await session.store.spendByAgent(),
    inputs: { cases: catalog.cases.length, problems: catalog.problems.length, rejected: catalog.rejected.length },
    privacy: catalog.privacy,
    dialogues: { ...dialogues, rejected: countOf(run, "rejected") - answers.rejected },
    answers,
    ...counted,
    ...(review && { review }),
    errors,
    ...written,
    notes: [...losses, ...catalog.notes, ...reviewNotes(review), ...(hasOwnReadme(written.folder) ? [spared] : [])],
  };
}

async function exportTo(folder: string | null, run: GenerationRun, decisions: Decisions): Promise<Report> {
  const { out, keepsRewritten } = run;
  const writer = openCorpusWriter(folder ?? out);
  try {
    const collected = await collect(run, writer, decisions);
    const earlier_export = folder === out ? null : out;
    if (folder === null) return await reportOf(run, collected, { folder: out, files: {}, earlier_export });
    const files = writer.finish();
    const losses = folder === out ? await stagedLossNotes(out, keepsRewritten) : [];
    if (losses.length > 0) losses.push(keptNote(join(out, PREVIOUS)));
    const mapped = writePrivateFile(join(out, PRIVATE_FILE), run.catalog.privateRows);
    const report = await reportOf(run, collected, { folder, files, earlier_export }, [...losses, ...mapped]);
    const manifest = await manifestOf(run, out);
    const documents = {
      [README]: datasetCard(report, manifest, writer.digests(), run.session.runner.hasNewerRules()),
      [MANIFEST_FILE]: document(manifest),
      [REPORT_FILE]: document(report),
      // A partial export is verified by its own copy.
      ...(folder !== out && report.review && { [REVIEWS_FILE]: decisions.all.map(jsonLine).join("") }),
    };
    writer.publish(documents, losses.length > 0);
    return report;
  } finally {
    writer.discard();
  }
}

/** Replaces the folder's data files, manifest and report, unless they are better than an unfinished or empty run's. */
export async function publish(run: GenerationRun, decisions: Decisions): Promise<Report> {
  const { out } = run;
  try {
    const folder = destinationOf(out, progressOf(run), run.session.runner.stoppedBy());
    const report = await exportTo(folder, run, decisions);
    if (folder === out) removePartial(out);
    return report;
  } catch (error) {
    throw writeFailure(error);
  }
}
