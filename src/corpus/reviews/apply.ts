// Brings a folder's training files, card and report in line with its reviews. It needs no run.db and no model.

import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../core/errors.ts";
import { contentHash } from "../../core/hash.ts";
import { groupBy } from "../../core/splits.ts";
import { shellWord } from "../../core/text.ts";
import { writeAnswer } from "../answer-rows.ts";
import { datasetCard } from "../card.ts";
import { writeCase } from "../dialogue-rows.ts";
import { DATA_FILES, DATA_KINDS, type DataKind, dataFile, REPORT_FILE } from "../files.ts";
import { type Manifest, recordSettingsOf } from "../manifest.ts";
import { type CorpusReader, openCorpusReader, placeOf, type RowPosition, readRecords } from "../reader.ts";
import { README } from "../readme.ts";
import { readReport } from "../report/file.ts";
import type { Report } from "../report/report.ts";
import { type CorpusWriter, openCorpusWriter } from "../writer.ts";
import type { Decisions } from "./decisions.ts";
import { readReviews } from "./log.ts";
import type { ReviewSummary } from "./summary.ts";

type Placed = { position: RowPosition; input: string };

/** The dialogues of each case, or the answer of each problem. */
async function positionsByInput(files: CorpusReader, kind: "dialogues" | "answers"): Promise<Map<string, Placed[]>> {
  const placed: Placed[] = [];
  for await (const { position, row, fault } of files.scan(kind)) {
    if (row === null) throw new UserError(`${placeOf(position)}: ${fault}. Run generate again to rewrite the file.`);
    placed.push({ position, input: "case_id" in row ? row.case_id : row.id });
  }
  return groupBy(placed, ({ input }) => input);
}

async function rewriteRows(dir: string, manifest: Manifest, decisions: Decisions, writer: CorpusWriter): Promise<void> {
  const files = openCorpusReader(dir);
  try {
    const placed = {
      dialogues: await positionsByInput(files, "dialogues"),
      answers: await positionsByInput(files, "answers"),
    };
    function take<Kind extends keyof typeof placed>(kind: Kind, input: string) {
      const rows = (placed[kind].get(input) ?? []).map(({ position }) => files.load(kind, position));
      placed[kind].delete(input);
      return rows;
    }
    const isThere = (kind: DataKind): boolean => !DATA_FILES[kind].bySplit && existsSync(join(dir, dataFile(kind)));
    DATA_KINDS.filter(isThere).forEach(writer.include);
    for await (const { row } of readRecords(dir, "rejected")) writer.add("rejected", row);
    for await (const { row } of readRecords(dir, "cases")) {
      writeCase(writer, row, take("dialogues", row.id), recordSettingsOf(manifest), decisions);
    }
    const settings = { templates: manifest.templates, settings: manifest.settings.reasoning };
    for await (const { row } of readRecords(dir, "problems")) {
      writer.add("problems", row);
      for (const answer of take("answers", row.id)) writeAnswer(writer, row, answer, settings, decisions);
    }
    const [orphan] = [...placed.dialogues.keys(), ...placed.answers.keys()];
    if (orphan !== undefined) throw new UserError(`${dir} lacks the input "${orphan}". Run generate again to mend it.`);
  } finally {
    files.close();
  }
}

async function digestsOf(dir: string, files: readonly string[]): Promise<Record<string, string>> {
  const digests: Record<string, string> = {};
  for (const file of files) {
    const hash = createHash("sha256");
    for await (const chunk of createReadStream(join(dir, file))) hash.update(chunk);
    digests[file] = hash.digest("hex");
  }
  return digests;
}

/** All the rows of a corpus name their rules, or none does. */
async function namesRules(dir: string): Promise<boolean> {
  for (const kind of ["dialogues", "answers", "rejected"] as const) {
    for await (const { row } of readRecords(dir, kind)) return row.rules !== undefined;
  }
  return false;
}

const leftOutBy = (summary: ReviewSummary | undefined): Set<string> =>
  new Set(summary ? [...summary.dropped, ...summary.to_redo] : []);

/** The caller holds the folder's lock. Gives the rows in each data file. */
export async function applyReviews(
  dir: string,
  manifest: Manifest,
  decisions: Decisions,
  review: ReviewSummary,
): Promise<Report["files"]> {
  const earlier = readReport(dir) as Report | null;
  if (earlier && (earlier.review?.follows ?? contentHash([])) === review.follows) return earlier.files;
  if (!earlier && decisions.all.length === 0) return {};
  const keepsRows = earlier !== null && isDeepStrictEqual(leftOutBy(earlier.review), leftOutBy(review));
  const writer = openCorpusWriter(dir);
  try {
    if (!keepsRows) await rewriteRows(dir, manifest, decisions, writer);
    const files = keepsRows ? earlier.files : writer.finish();
    const documents: Record<string, string> = {};
    if (earlier) {
      const report = { ...earlier, files, review };
      const digests = keepsRows ? await digestsOf(dir, Object.keys(files)) : writer.digests();
      documents[README] = datasetCard(report, manifest, digests, await namesRules(dir));
      documents[REPORT_FILE] = `${JSON.stringify(report, null, 2)}\n`;
    }
    if (keepsRows) writer.publishDocuments(documents);
    else writer.publish(documents);
    return files;
  } finally {
    writer.discard();
  }
}

/** For a reader of the training files: a review that was killed, or copied in, may have left a dropped item in them. */
export function requireReviewsApplied(dir: string): void {
  const reviews = readReviews(dir);
  const report = reviews.length > 0 ? (readReport(dir) as Report | null) : null;
  if (report && report.review?.follows !== contentHash(reviews)) {
    throw new UserError(
      `${dir} has reviews that its training files don't follow yet. Run: tutorforge review ${shellWord(dir)}`,
    );
  }
}
