import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readTextFile } from "../../core/encoding.ts";
import { plural } from "../../core/text.ts";
import { DATA_FILES, DATA_KINDS, dataFile, REPORT_FILE } from "../../corpus/files.ts";
import type { Manifest } from "../../corpus/manifest.ts";
import { placeOf } from "../../corpus/reader.ts";
import { dialogueId } from "../../tutoring/dialogue.ts";
import type { Findings } from "./findings.ts";
import type { Inventory } from "./inventory.ts";

const ReportedCounts = z.object({
  files: z.record(z.string(), z.int()),
  errored: z.int(),
  unfinished: z.int(),
  notes: z.array(z.string()),
  review: z.unknown().optional(),
});
export type ReportedCounts = z.infer<typeof ReportedCounts>;

/** Null where there is no report to go by. One that is there but can't be read is a disagreement. */
export function readReportedCounts(folder: string, allFindings: Findings): ReportedCounts | null {
  const path = join(folder, REPORT_FILE);
  if (!existsSync(path)) return null;
  try {
    return ReportedCounts.parse(JSON.parse(readTextFile(path)));
  } catch {
    allFindings.at("", REPORT_FILE).disagree("unreadable", "It is no run's report. Run generate again to rewrite it.");
    return null;
  }
}

/** Only the report shows that an input is gone with all that was made from it. */
export function compareCounts({ files }: ReportedCounts, { lines }: Inventory, allFindings: Findings): void {
  for (const file of DATA_KINDS.filter((kind) => !DATA_FILES[kind].bySplit).map((kind) => dataFile(kind))) {
    const [found, counted] = [lines.get(file) ?? 0, files[file] ?? 0];
    if (found === counted) continue;
    allFindings.at("", file).disagree("count", `It has ${plural(found, "row")}, but ${REPORT_FILE} counts ${counted}.`);
  }
}

/** Every dialogue and answer that was asked for is accepted or rejected, but for those that the run didn't finish. */
export function checkNothingIsMissing(
  { rows, rejected }: Inventory,
  manifest: Manifest,
  counts: ReportedCounts | null,
  allFindings: Findings,
): void {
  const variants = Object.keys(manifest.settings.tutoring.variants);
  const undone = counts ? counts.errored + counts.unfinished : 0;
  // A run that has the number of dialogues that it was asked for tries no more.
  const hasEnough = rows.dialogues.size + undone >= (manifest.settings.dialogues ?? Number.POSITIVE_INFINITY);
  const asked = [
    ...(hasEnough ? [] : [...rows.cases]).flatMap(([id, from]) =>
      variants.map((variant) => ({ kind: "dialogues" as const, id: dialogueId(id, variant), from })),
    ),
    ...[...rows.problems].map(([id, from]) => ({ kind: "answers" as const, id, from })),
  ];
  const missing = asked.filter(({ kind, id }) => !rows[kind].has(id) && !rejected.has(id));
  if (missing.length <= undone) return;
  const excuse = undone > 0 ? ` ${REPORT_FILE} has ${undone} such as not done, but there are ${missing.length}.` : "";
  for (const { kind, id, from } of missing) {
    const message = `It follows from ${placeOf(from)}, but is neither there nor in ${dataFile("rejected")}.${excuse}`;
    allFindings.at(id, dataFile(kind)).disagree("missing", message);
  }
}
