import type { Runtime } from "../../sandbox/sandbox.ts";

export interface Disagreement {
  /** The row's id. Empty for a line that can't be read, and for a whole file. */
  id: string;
  /** "file:line", or the file alone where there is no such line. */
  place: string;
  /** One of the manifest's checks, or the part of the row that differs. */
  check: string;
  message: string;
}

/** What `verify` returns. */
export interface VerifyReport {
  agrees: boolean;
  folder: string;
  /** `programs` are the students' own. `records` are the training records that were rebuilt. */
  checked: Record<"cases" | "dialogues" | "turns" | "programs" | "answers" | "records" | "groups", number>;
  /** Every one, by file and line. */
  disagreements: Disagreement[];
  /** Differences that prove nothing, such as the wording of an error message, or what a newer check finds. */
  remarks: Disagreement[];
  /** `used` is null when there was no code to run. */
  runtime: { recorded: Runtime | null; used: Runtime | null; same: boolean };
  not_repeated: {
    /** The checks that the run had off. */
    off: string[];
    /** Their opinions can't be repeated. */
    verifiers: string[];
    /** The checks of plug-ins that the config doesn't name, or names in another version. */
    plugins: string[];
  };
  /** What `agrees` says nothing about. */
  cannot_check: string[];
  notes: string[];
}

/** Takes what is found in one row. */
export interface RowFindings {
  disagree(check: string, message: string): void;
  remark(check: string, message: string): void;
}

/** The same, with each message led by the part of the row that it is about. */
export function within(findings: RowFindings, binding: string): RowFindings {
  return {
    disagree: (check, message) => findings.disagree(check, `${binding}: ${message}`),
    remark: (check, message) => findings.remark(check, `${binding}: ${message}`),
  };
}

export function asRemarks({ remark }: RowFindings): RowFindings {
  return { disagree: remark, remark };
}
