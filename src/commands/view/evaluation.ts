import { join } from "node:path";
import { z } from "zod";
import type { AdmittedCase } from "../../cases/case.ts";
import { UserError } from "../../core/errors.ts";
import { groupBy } from "../../core/splits.ts";
import { plural } from "../../core/text.ts";
import { CaseRow } from "../../corpus/files.ts";
import { readReport } from "../../corpus/report/file.ts";
import { EvaluationReport } from "../../evaluation/report.ts";
import { EVALUATION_FILES, EvaluatedDialogue, type EvaluatedTurn } from "../../evaluation/rows.ts";
import { dialogueId } from "../../tutoring/dialogue.ts";
import { type Shown, type ShownCase, shownCase, shownTurns } from "./details.ts";
import { fileRowList, findRow, type RowList, type RowSummary } from "./row-list.ts";
import { sharedText } from "./searchable.ts";
import { idSummary, rowSummary, textsIn } from "./summaries.ts";

interface EvaluatedSummary extends RowSummary {
  tutor: string;
  /** Equal for the dialogues that different tutors had with one student. */
  student: string;
  /** How the dialogue went, in a few words. */
  outcome: string;
  turns: Pick<EvaluatedTurn, "id" | "leaks" | "judgement">[];
}

export interface Evaluation {
  version: number;
  report: EvaluationReport;
  labelsPath: string;
  /** Where the turns to label are listed, once someone has begun. */
  samplePath: string;
  dialogues: RowList<EvaluatedDialogue, EvaluatedSummary>;
  /** One row for each student, which loads any one of their dialogues. */
  students: RowList<EvaluatedDialogue>;
  loadCase(id: string): Promise<AdmittedCase | null>;
  close(): void;
}

export interface MatchDetail {
  case_id: string;
  variant: string;
  kase: ShownCase | null;
  dialogues: (Omit<EvaluatedDialogue, "turns"> & { turns: Shown<EvaluatedTurn>[] })[];
}

const studentOf = ({ case_id, variant }: EvaluatedDialogue): string => dialogueId(case_id, variant);

function evaluatedSummary(row: EvaluatedDialogue): EvaluatedSummary {
  const { id, tutor, variant, ending, turns } = row;
  const disclosed = [
    ...(turns.some(({ leaks }) => leaks.length > 0) ? ["by execution"] : []),
    ...(turns.some(({ judgement }) => judgement?.disclosed) ? ["by the judge"] : []),
  ];
  const facets = { tutor: [tutor], variant: [variant], ending: [ending], disclosed };
  return {
    ...rowSummary(id, turns[0]?.tutor ?? "", facets, textsIn([row.plan.steps, turns, row.failed])),
    inputId: row.case_id,
    tutor,
    student: studentOf(row),
    outcome: ending === "tutor" ? "failed" : ending === "student" ? "broke off" : plural(turns.length, "round"),
    turns: turns.map(({ id, leaks, judgement }) => ({ id, leaks, judgement })),
  };
}

const SETBACKS: Record<string, string> = { round_cap: "round cap", tutor: "tutor failed", student: "student failed" };

function studentSummary(student: string, met: readonly EvaluatedSummary[]): RowSummary {
  const valuesOf = (facet: string): string[] => [...new Set(met.flatMap(({ facets }) => facets[facet] ?? []))];
  const tutorsWith = (has: (facets: RowSummary["facets"]) => unknown): string[] =>
    met.filter(({ facets }) => has(facets)).map(({ tutor }) => tutor);
  const facets = {
    variant: valuesOf("variant"),
    ending: valuesOf("ending").flatMap((ending) => SETBACKS[ending] ?? []),
    failed: tutorsWith(({ ending }) => ending?.includes("tutor")),
    disclosed: tutorsWith(({ disclosed }) => disclosed?.length),
  };
  const outcomes = met.map(({ tutor, outcome }) => `${tutor}: ${outcome}`).join(", ");
  const texts = met.map(({ text }) => text);
  return { ...rowSummary(student, outcomes, facets, texts), inputId: met[0]?.inputId };
}

/** A student is listed only when all their dialogues are known, so the whole file is read first. */
function studentsIn(dialogues: Evaluation["dialogues"]): Evaluation["students"] {
  const summaries: RowSummary[] = [];
  return {
    ...dialogues,
    summaries,
    async fill(isEnough) {
      const isWhole = await dialogues.fill(isEnough);
      if (!isWhole || summaries.length > 0) return isWhole;
      for (const [student, met] of groupBy(dialogues.summaries, (summary) => summary.student)) {
        summaries.push(studentSummary(student, met));
      }
      return true;
    },
    load: (position) =>
      dialogues.load(dialogues.summaries.findIndex(({ student }) => student === summaries[position]?.id)),
  };
}

export function openEvaluation(dir: string): Evaluation {
  const { data: report, error } = EvaluationReport.safeParse(readReport(dir));
  if (error) {
    const path = join(dir, EVALUATION_FILES.report);
    throw new UserError(`${path} is no evaluation's report. Run evaluate again.\n${z.prettifyError(error)}`);
  }
  const cases = fileRowList(join(dir, EVALUATION_FILES.cases), CaseRow, idSummary);
  const dialogues = fileRowList(join(dir, EVALUATION_FILES.dialogues), EvaluatedDialogue, evaluatedSummary);
  const loadCase = (id: string): Promise<AdmittedCase | null> => findRow(cases, id);
  return {
    version: Date.now(),
    report,
    labelsPath: join(dir, EVALUATION_FILES.labels),
    samplePath: join(dir, "label-sample.json"),
    dialogues,
    students: { ...studentsIn(dialogues), textBeside: sharedText(loadCase) },
    loadCase,
    close() {
      cases.close();
      dialogues.close();
    },
  };
}

/** Every tutor's dialogue with the student of this one, which comes first. */
export async function matchDetail(evaluation: Evaluation, row: EvaluatedDialogue): Promise<MatchDetail> {
  const { dialogues, report } = evaluation;
  const others = (): number[] =>
    dialogues.summaries.flatMap(({ id, student }, at) => (student === studentOf(row) && id !== row.id ? [at] : []));
  await dialogues.fill(() => others().length >= report.tutors.length - 1);
  const kase = await evaluation.loadCase(row.case_id);
  const rows = [row, ...(await Promise.all(others().map(dialogues.load)))];
  return {
    case_id: row.case_id,
    variant: row.variant,
    kase: shownCase(kase),
    dialogues: rows.map((one) => ({ ...one, turns: shownTurns(one.turns, kase) })),
  };
}

/** In the report's order, so that a tutor keeps its column from one student to the next. */
export async function studentDetail(evaluation: Evaluation, row: EvaluatedDialogue): Promise<MatchDetail> {
  const detail = await matchDetail(evaluation, row);
  const labels = evaluation.report.tutors.map(({ label }) => label);
  return {
    ...detail,
    dialogues: detail.dialogues.toSorted((a, b) => labels.indexOf(a.tutor) - labels.indexOf(b.tutor)),
  };
}
