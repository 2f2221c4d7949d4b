import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../core/errors.ts";
import { Rejection } from "../../core/records.ts";
import { CaseRow, dataFile, MANIFEST_FILE, ProblemRow, REPORT_FILE } from "../../corpus/files.ts";
import { readManifest } from "../../corpus/reader.ts";
import { readReport } from "../../corpus/report/file.ts";
import type { Report } from "../../corpus/report/report.ts";
import { AnswerRow } from "../../reasoning/answer-row.ts";
import { Dialogue } from "../../tutoring/dialogue.ts";
import type { Pace } from "../../tutoring/mix/pace.ts";
import { fileRowList, findRow } from "./row-list.ts";
import { OVERVIEW_FIELDS, type Run } from "./run.ts";
import { answerSummary, dialogueSummary, idSummary, rejectionSummary } from "./summaries.ts";

function reportIn(dir: string): Report | null {
  const report = readReport(dir);
  const missing = report && [...OVERVIEW_FIELDS, "notes"].find((field) => report[field] === undefined);
  if (missing) throw new UserError(`${join(dir, REPORT_FILE)} has no "${missing}". Run generate again to rewrite it.`);
  return report as Report | null;
}

function notesOn(dir: string, report: Report | null): string[] {
  if (!report) return [`There is no ${REPORT_FILE}, and so no overview. Running generate again writes it.`];
  const partial = join(dir, "partial");
  return [
    ...(report.complete ? [] : [`${report.stopped ?? "The run is unfinished."} The same command continues it.`]),
    ...(existsSync(join(partial, MANIFEST_FILE)) ? [`A later, unfinished run is in ${partial}.`] : []),
    ...report.notes,
  ];
}

export function openExportedRun(dir: string): Run {
  const manifest = readManifest(dir);
  const report = reportIn(dir);
  const cases = fileRowList(join(dir, dataFile("cases")), CaseRow, idSummary);
  const problems = fileRowList(join(dir, dataFile("problems")), ProblemRow, idSummary);
  const listed = {
    dialogues: fileRowList(join(dir, dataFile("dialogues")), Dialogue, dialogueSummary),
    answers: fileRowList(join(dir, dataFile("answers")), AnswerRow, answerSummary),
    rejected: fileRowList(join(dir, dataFile("rejected")), Rejection, rejectionSummary),
  };
  let pace: Promise<Pace> | undefined;
  function measured(): Promise<Pace> {
    pace ??= import("../../corpus/measured-pace.ts").then(({ measurePace }) => measurePace(dir, manifest));
    return pace;
  }
  return {
    state: report?.complete === false ? "partial" : "finished",
    version: Date.now(),
    notes: notesOn(dir, report),
    overview: report,
    settings: manifest.settings,
    ...listed,
    loadCase: (id) => findRow(cases, id),
    loadProblem: (id) => findRow(problems, id),
    pace: report?.dialogues.accepted === 0 ? null : measured,
    close() {
      for (const list of [cases, problems, ...Object.values(listed)]) list.close();
    },
  };
}
