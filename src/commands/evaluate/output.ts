import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../core/errors.ts";
import { type CaseRow, MANIFEST_FILE } from "../../corpus/files.ts";
import { isBeingReplaced, replaceFrom, STAGING } from "../../corpus/replacement.ts";
import { openSortedFile } from "../../corpus/sorted-file.ts";
import type { EvaluationReport } from "../../evaluation/report.ts";
import { EVALUATION_FILES, type EvaluatedDialogue, type OwnPlan } from "../../evaluation/rows.ts";

const KINDS = ["cases", "dialogues", "plans"] as const;
const FILES = [...KINDS, "report" as const].map((kind) => EVALUATION_FILES[kind]);
const PARTIAL = "partial";

export interface Output {
  add(rows: { cases: CaseRow[]; dialogues: EvaluatedDialogue[]; plans: OwnPlan[] }): void;
  /** Writes the files, and gives the report as it was written. An unfinished one doesn't replace a finished one. */
  publish(report: EvaluationReport): EvaluationReport;
  /** Removes whatever was not published. */
  discard(): void;
}

function reportIn(out: string): Partial<EvaluationReport> | null {
  try {
    return JSON.parse(readFileSync(join(out, EVALUATION_FILES.report), "utf8"));
  } catch {
    return null;
  }
}

/** An evaluation's files have the names of a run's, and one of them is a likely name for the user's own cases. */
export function requireOwnFolder(out: string): void {
  if (out === "") throw new UserError("--out is empty. Give it a folder, such as out/evaluation.");
  if (existsSync(out) && !statSync(out).isDirectory()) throw new UserError(`${out} is a file. Give --out a folder.`);
  const clash = [MANIFEST_FILE, ...FILES].find((file) => existsSync(join(out, file)));
  const isOurs = clash !== MANIFEST_FILE && (reportIn(out)?.kind === "evaluation" || isBeingReplaced(out));
  if (clash === undefined || isOurs) return;
  throw new UserError(`${join(out, clash)} is not an evaluation's. Move it, or give --out a folder of its own.`);
}

export function openOutput(out: string): Output {
  const staging = join(out, STAGING);
  const inPartial = (file: string): string => `${PARTIAL}/${file}`;
  const files = KINDS.map((kind) => ({ kind, file: openSortedFile(join(staging, EVALUATION_FILES[kind])) }));
  return {
    add(rows) {
      for (const { kind, file } of files) for (const row of rows[kind]) file.add(row);
    },
    publish(made) {
      const isAside = !made.complete && reportIn(out)?.complete === true;
      const note = `The folder keeps its last finished evaluation. This unfinished one is under ${PARTIAL}/.`;
      const report = isAside ? { ...made, notes: [...made.notes, note] } : made;
      for (const { file } of files) file.finish();
      writeFileSync(join(staging, EVALUATION_FILES.report), `${JSON.stringify(report, null, 2)}\n`, { flush: true });
      if (isAside) {
        mkdirSync(join(staging, PARTIAL), { recursive: true });
        for (const file of FILES) renameSync(join(staging, file), join(staging, inPartial(file)));
      }
      const stale = reportIn(join(out, PARTIAL))?.kind === "evaluation" ? FILES.map(inPartial) : [];
      replaceFrom(out, isAside ? { files: FILES.map(inPartial), stale: [] } : { files: FILES, stale });
      return report;
    },
    discard() {
      for (const { file } of files) file.abandon();
      rmSync(staging, { recursive: true, force: true });
    },
  };
}
