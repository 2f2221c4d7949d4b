import { existsSync } from "node:fs";
import { join } from "node:path";
import { once } from "es-toolkit/function";
import { UserError } from "../../core/errors.ts";
import { Rejection } from "../../core/records.ts";
import { CaseRow, dataFile, MANIFEST_FILE, ProblemRow, REPORT_FILE } from "../../corpus/files.ts";
import { readManifest } from "../../corpus/reader.ts";
import { readReport } from "../../corpus/report/file.ts";
import type { Report } from "../../corpus/report/report.ts";
import { DATABASE } from "../../engine/session.ts";
import { AnswerRow } from "../../reasoning/answer-row.ts";
import { Dialogue, dialogueId } from "../../tutoring/dialogue.ts";
import type { Pace } from "../../tutoring/mix/pace.ts";
import { howToResume, type LatestRun, spendingOf, standingNotes, whatIsLeft, whyStopped } from "./latest-run.ts";
import { fileRowList, findRow } from "./row-list.ts";
import { OVERVIEW_FIELDS, type RunRecords } from "./run.ts";
import type { StoredInputs } from "./stored-inputs.ts";
import { answerSummary, dialogueSummary, idSummary, rejectionSummary } from "./summaries.ts";

const EARLIER_EXPORT = "The records shown are those of the last export. The cost is that of every run.";

function reportIn(dir: string): Report | null {
  const report = readReport(dir);
  const missing = report && [...OVERVIEW_FIELDS, "notes"].find((field) => report[field] === undefined);
  if (missing) throw new UserError(`${join(dir, REPORT_FILE)} has no "${missing}". Run generate again to rewrite it.`);
  return report as Report | null;
}

function notesOn(dir: string, report: Report | null, latest: LatestRun | null): string[] {
  if (!report) return [`There is no ${REPORT_FILE}, and so no overview. Running generate again writes it.`];
  const partial = join(dir, "partial");
  return [
    ...(latest ? [...standingNotes(dir, latest), EARLIER_EXPORT] : []),
    ...(latest || report.complete ? [] : [`The run stopped. ${whyStopped(report.stopped)} ${howToResume(dir)}`]),
    ...(existsSync(join(partial, MANIFEST_FILE)) ? [`A later, unfinished run is in ${partial}.`] : []),
    ...report.notes,
  ];
}

/** `latest` is a later run, whose standing and cost are shown with these files. */
export function openExportedRun(dir: string, latest: LatestRun | null): RunRecords {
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
  // The files are whole without run.db, so one that is missing, damaged or another run's only means less to show.
  const stored = once(
    async (): Promise<StoredInputs | null> =>
      latest || !existsSync(join(dir, DATABASE))
        ? null
        : (await import("./stored-inputs.ts")).openStoredInputs(dir).catch(() => null),
  );
  return {
    state: latest?.state ?? (report?.complete === false ? "partial" : "finished"),
    version: Date.now(),
    notes: notesOn(dir, report, latest),
    overview: report && { ...report, ...(latest && spendingOf(latest)), ...(latest?.work && whatIsLeft(latest.work)) },
    checks: manifest.check_list,
    settings: manifest.settings,
    ...listed,
    loadCase: (id) => findRow(cases, id),
    loadProblem: (id) => findRow(problems, id),
    async loadPlan(caseId) {
      for (const variant of Object.keys(manifest.settings.tutoring.variants)) {
        const accepted = await findRow(listed.dialogues, dialogueId(caseId, variant));
        if (accepted) return accepted.plan;
      }
      return (await stored())?.loadPlan(caseId) ?? null;
    },
    loadRejectedInput: async (id) => (await stored())?.loadRejectedInput(id) ?? null,
    pace: report?.dialogues.accepted === 0 ? null : measured,
    close() {
      for (const list of [cases, problems, ...Object.values(listed)]) list.close();
    },
  };
}
