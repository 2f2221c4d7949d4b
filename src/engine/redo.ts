import type { Finding, RejectedDraft } from "../core/records.ts";

/** What a task is given when a reviewer has asked for its accepted result to be written again. */
export interface Redo<Value> {
  /** The dialogue's or the answer's id, which its calls and draws go by. */
  item: string;
  earlier: Value;
  /** The first turn to be written again, from 1. */
  turn: number;
  note: string;
}

/** A reviewer's note stands in a row as the finding of this check. */
const REVIEW_CHECK = "review";

export function reviewFinding({ note }: Pick<Redo<unknown>, "note">): Finding {
  return { check: REVIEW_CHECK, message: note || "A reviewer asked for it to be written again." };
}

export const isSentBack = ({ findings }: RejectedDraft): boolean => findings[0]?.check === REVIEW_CHECK;

/** The note holds for every later draft, whatever else was wrong with the last one. */
export function withNote(feedback: RejectedDraft | undefined, note: Finding | undefined): RejectedDraft | undefined {
  if (!feedback || !note) return feedback;
  return { ...feedback, findings: [note, ...feedback.findings.filter(({ check }) => check !== REVIEW_CHECK)] };
}

/** A redo is stored beside the outcome that it replaces, which the next run needs in order to find it again. */
export const redoId = (id: string, number: number): string => `${id} (redo ${number})`;
export const redoneId = (id: string): string => id.replace(/ \(redo \d+\)$/, "");
export const isRedoId = (id: string): boolean => redoneId(id) !== id;
