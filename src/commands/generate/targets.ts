import { existsSync } from "node:fs";
import { join } from "node:path";
import { DATA_KINDS, type DataKind, EXPORT_FILES, filesOf, MANIFEST_FILE, REPORT_FILE } from "../../corpus/files.ts";
import type { OutputFile } from "../../corpus/guard.ts";
import { previousTargets } from "../../corpus/previous.ts";
import { CARD_FILES, hasOwnReadme, isSigned, SPARE_README } from "../../corpus/readme.ts";
import {
  hasFields,
  holdsOnly,
  isCaseRow,
  isManifest,
  isProblemRow,
  isRejection,
  isRunReport,
  type RowTest,
  readDocument,
  someRow,
  writerOf,
} from "../../corpus/recognition.ts";
import { isBeingReplaced } from "../../corpus/replacement.ts";
import { DATABASE } from "../../engine/session.ts";
import { PARTIAL } from "./folder.ts";

const isRecord = hasFields("id", "source_id", "verified_by", "prompt");

const ROW_TESTS: Record<DataKind, RowTest> = {
  cases: isCaseRow,
  dialogues: hasFields("id", "case_id", "turns", "provenance"),
  problems: isProblemRow,
  answers: hasFields("id", "verification", "provenance"),
  rejected: isRejection,
  sft: isRecord,
  calibration: isRecord,
  preference: isRecord,
  rlvr: isRecord,
};

/** A run's own files may be damaged, since running again is how they are mended. */
function exportTargets(folder: string): OutputFile[] {
  const isRun = writerOf(folder) === "generate" || existsSync(join(folder, DATABASE)) || isBeingReplaced(folder);
  const report = isBeingReplaced(folder) ? null : readDocument(join(folder, REPORT_FILE));
  const listed = report && isRunReport(report) ? Object.keys(Object(report.files)) : null;

  function data(file: string, test: RowTest): OutputFile {
    const path = join(folder, file);
    if (listed === null) return { path, isOwn: () => isRun && holdsOnly(path, test) };
    return { path, isOwn: async () => listed.includes(file) && !(await someRow(path, (row) => !test(row))) };
  }
  function document(file: string, test: RowTest): OutputFile {
    const path = join(folder, file);
    const fields = readDocument(path);
    return { path, isOwn: () => (fields ? test(fields) : isRun) };
  }
  const spare = join(folder, SPARE_README);
  return [
    ...DATA_KINDS.flatMap((kind) => filesOf(kind).map(({ file }) => data(file, ROW_TESTS[kind]))),
    document(REPORT_FILE, isRunReport),
    document(MANIFEST_FILE, isManifest),
    ...(hasOwnReadme(folder) ? [{ path: spare, isOwn: () => isSigned(spare) }] : []),
  ];
}

/** Every file that a run in `out` may replace or remove. */
export function runTargets(out: string): OutputFile[] {
  return [
    ...exportTargets(out),
    ...exportTargets(join(out, PARTIAL)),
    ...previousTargets(out, [...EXPORT_FILES, ...CARD_FILES]),
  ];
}
