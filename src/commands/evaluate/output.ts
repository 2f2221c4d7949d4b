import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CaseRow, MANIFEST_FILE } from "../../corpus/files.ts";
import type { OutputFile } from "../../corpus/guard.ts";
import { keptNote, lossBetween, lossNotes, PREVIOUS, previousTargets, stagePrevious } from "../../corpus/previous.ts";
import {
  hasFields,
  holdsOnly,
  isCaseRow,
  isEvaluationReport,
  readDocument,
  someRow,
} from "../../corpus/recognition.ts";
import { isBeingReplaced, replaceFrom, STAGING } from "../../corpus/replacement.ts";
import { openSortedFile } from "../../corpus/sorted-file.ts";
import type { EvaluationReport } from "../../evaluation/report.ts";
import { EVALUATION_FILES, type EvaluatedDialogue, type OwnPlan } from "../../evaluation/rows.ts";

const KINDS = ["cases", "dialogues", "plans"] as const;
const FILES = [...KINDS, "report" as const].map((kind) => EVALUATION_FILES[kind]);
const PARTIAL = "partial";

export interface Output {
  add(rows: { cases: CaseRow[]; dialogues: EvaluatedDialogue[]; plans: OwnPlan[] }): void;
  /** Writes the files, and gives the report as it was written. An unfinished or empty one replaces no finished one. */
  publish(report: EvaluationReport): Promise<EvaluationReport>;
  /** Removes whatever was not published. */
  discard(): void;
}

/** Null unless the folder has an evaluation's. */
export function reportIn(folder: string): Partial<EvaluationReport> | null {
  const report = readDocument(join(folder, EVALUATION_FILES.report));
  return report && isEvaluationReport(report) ? report : null;
}

const ROW_TESTS = {
  cases: isCaseRow,
  dialogues: hasFields("id", "tutor", "turns", "ending"),
  plans: hasFields("id", "tutor", "well_formed"),
};

function targetsIn(folder: string): OutputFile[] {
  const isEvaluation = reportIn(folder) !== null || isBeingReplaced(folder);
  const rows = KINDS.map((kind): OutputFile => {
    const [path, test] = [join(folder, EVALUATION_FILES[kind]), ROW_TESTS[kind]];
    // What import writes has the very rows of an evaluation's cases.
    if (!isEvaluation) return { path, isOwn: () => kind !== "cases" && holdsOnly(path, test) };
    return { path, isOwn: async () => !(await someRow(path, (row) => !test(row))) };
  });
  return [...rows, { path: join(folder, EVALUATION_FILES.report), isOwn: () => isEvaluation }];
}

/** Every file that an evaluation in `out` may replace or remove, and a manifest, which would make it pass for a run. */
export function evaluationTargets(out: string): OutputFile[] {
  const manifest = { path: join(out, MANIFEST_FILE), isOwn: () => false };
  return [manifest, ...targetsIn(out), ...targetsIn(join(out, PARTIAL)), ...previousTargets(out, FILES)];
}

export function openOutput(out: string, keepsRewritten: boolean): Output {
  const staging = join(out, STAGING);
  const inPartial = (file: string): string => `${PARTIAL}/${file}`;
  const files = KINDS.map((kind) => ({ kind, file: openSortedFile(join(staging, EVALUATION_FILES[kind])) }));
  return {
    add(rows) {
      for (const { kind, file } of files) for (const row of rows[kind]) file.add(row);
    },
    async publish(made) {
      const held = reportIn(out);
      const isAside = made.complete ? made.cases === 0 && Number(held?.cases) > 0 : held?.complete === true;
      for (const { file } of files) file.finish();
      const [earlier, next] = [join(out, EVALUATION_FILES.dialogues), join(staging, EVALUATION_FILES.dialogues)];
      const losses = isAside ? [] : lossNotes(await lossBetween(earlier, next, keepsRewritten), "dialogue");
      const notes = [
        ...(isAside ? [`The folder keeps its last evaluation. This one is under ${PARTIAL}/.`] : []),
        ...(losses.length > 0 ? [...losses, keptNote(join(out, PREVIOUS))] : []),
      ];
      const report = { ...made, notes: [...made.notes, ...notes] };
      writeFileSync(join(staging, EVALUATION_FILES.report), `${JSON.stringify(report, null, 2)}\n`, { flush: true });
      if (isAside) {
        mkdirSync(join(staging, PARTIAL), { recursive: true });
        for (const file of FILES) renameSync(join(staging, file), join(staging, inPartial(file)));
      }
      const stale = reportIn(join(out, PARTIAL)) ? FILES.map(inPartial) : [];
      const previous = losses.length > 0 ? [stagePrevious(out, FILES)] : [];
      replaceFrom(out, ...previous, isAside ? { files: FILES.map(inPartial), stale: [] } : { files: FILES, stale });
      return report;
    },
    discard() {
      for (const { file } of files) file.abandon();
      rmSync(staging, { recursive: true, force: true });
    },
  };
}
