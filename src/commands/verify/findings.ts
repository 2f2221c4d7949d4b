import { messageOf, OutsideError, Stopped, UserError } from "../../core/errors.ts";
import { compareText } from "../../core/hash.ts";
import type { Disagreement, RowFindings, VerifyReport } from "./report.ts";

/** All that one verification has counted and found. */
export interface Findings {
  readonly checked: VerifyReport["checked"];
  at(id: string, place: string): RowFindings;
  /** A row may fit its schema and still make no sense to the code that reads it. That is a finding too. */
  examine(id: string, place: string, work: (findings: RowFindings) => void | Promise<void>): Promise<void>;
  totals(): Pick<VerifyReport, "checked" | "disagreements" | "remarks">;
}

/** Sources come before what follows from them, since one changed source makes many records disagree. */
const FILE_ORDER = ["cases", "dialogues", "problems", "answers", "rejected"].map((kind) => `${kind}.jsonl`);

function byPlace(found: Disagreement[]): Disagreement[] {
  const keyed = found.map((item) => {
    const [file = "", line = 0] = item.place.split(":");
    return {
      item,
      file,
      line: Number(line),
      rank: FILE_ORDER.includes(file) ? FILE_ORDER.indexOf(file) : FILE_ORDER.length,
    };
  });
  keyed.sort(
    (a, b) => a.rank - b.rank || compareText(a.file, b.file) || a.line - b.line || compareText(a.item.id, b.item.id),
  );
  return keyed.map(({ item }) => item);
}

export function createFindings(): Findings {
  const checked = { cases: 0, dialogues: 0, turns: 0, programs: 0, answers: 0, records: 0, groups: 0 };
  const disagreements: Disagreement[] = [];
  const remarks: Disagreement[] = [];
  const at = (id: string, place: string): RowFindings => ({
    disagree: (check, message) => void disagreements.push({ id, place, check, message }),
    remark: (check, message) => void remarks.push({ id, place, check, message }),
  });
  return {
    checked,
    at,
    async examine(id, place, work) {
      try {
        await work(at(id, place));
      } catch (error) {
        if (error instanceof OutsideError || error instanceof UserError || error instanceof Stopped) throw error;
        at(id, place).disagree("unreadable", `It could not be checked to the end: ${messageOf(error)}`);
      }
    },
    totals: () => ({ checked, disagreements: byPlace(disagreements), remarks: byPlace(remarks) }),
  };
}
