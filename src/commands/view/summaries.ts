import type { RejectedDraft, Rejection } from "../../core/records.ts";
import { shorten } from "../../core/text.ts";
import type { AnswerRow } from "../../reasoning/answer-row.ts";
import type { Dialogue, Turn } from "../../tutoring/dialogue.ts";
import type { RowSummary } from "./row-list.ts";

const SUMMARY_LENGTH = 140;

export function rowSummary(
  id: string,
  summary: string,
  facets: RowSummary["facets"],
  texts: readonly string[],
): RowSummary {
  if (typeof id !== "string") throw new TypeError("A row has an id.");
  const text = [id, summary, ...texts].join("\n").toLowerCase();
  return { id, summary: shorten(summary, SUMMARY_LENGTH), facets, text };
}

export function idSummary({ id }: { id: string }): RowSummary {
  return rowSummary(id, "", {}, []);
}

export function spokenIn(turns: readonly Turn[]): string[] {
  return turns.flatMap(({ student, code, tutor }) => [student, code ?? "", tutor]);
}

function checksIn(drafts: readonly RejectedDraft[]): string[] {
  return [...new Set(drafts.flatMap(({ findings }) => findings.map(({ check }) => check)))];
}

export function dialogueSummary(row: Dialogue): RowSummary {
  const { id, variant, split, plan, turns, rejected_plans, rejected_dialogues } = row;
  const drafts = turns.flatMap((turn) => [...turn.rejected_student, ...turn.rejected_tutor]);
  const facets = {
    variant: [variant],
    split: [split],
    rounds: [String(turns.length)],
    state: [...new Set(turns.slice(1).map(({ state }) => state))],
    caught: checksIn([...rejected_plans, ...rejected_dialogues, ...drafts]),
  };
  return rowSummary(id, plan.summary, facets, spokenIn(turns));
}

export function answerSummary(row: AnswerRow): RowSummary {
  const { id, task, split, verification, explanation, answer, unit, trace } = row;
  const facets = { task: [task], level: [verification.level], split: [split], caught: checksIn(row.rejected_drafts) };
  return rowSummary(id, explanation, facets, [`${answer} ${unit}`, ...trace]);
}

export function rejectionSummary({ id, stage, check, reason }: Rejection): RowSummary {
  return rowSummary(id, reason, { stage: [stage], check: [check] }, [check]);
}
