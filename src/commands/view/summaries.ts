import type { Finding, RejectedDraft, Rejection } from "../../core/records.ts";
import { shorten } from "../../core/text.ts";
import type { AnswerRow } from "../../reasoning/answer-row.ts";
import { type Dialogue, type RejectedDialogue, splitDialogueId, type Turn } from "../../tutoring/dialogue.ts";
import type { RowSummary } from "./row-list.ts";

const SUMMARY_LENGTH = 140;

export function rowSummary(
  id: string,
  summary: string,
  facets: RowSummary["facets"],
  texts: readonly string[],
): RowSummary {
  if (typeof id !== "string") throw new TypeError("A row has an id.");
  const text = [id, summary, ...texts].join("\n");
  return { id, summary: shorten(summary, SUMMARY_LENGTH), facets, text };
}

export function idSummary({ id }: { id: string }): RowSummary {
  return rowSummary(id, "", {}, []);
}

/** Fields that no page shows. */
const UNSHOWN = new Set([
  ...["rules", "prompts", "draws", "claims", "origins", "step_limits", "set_aside"],
  ...["source", "license", "group", "split", "place", "reference", "pool"],
]);

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** Every text in a record, each once, with those inside its drafts. */
export function textsIn(record: unknown): string[] {
  const texts = new Set<string>();
  function walk(value: unknown): void {
    if (typeof value === "string") texts.add(value);
    else if (Array.isArray(value)) value.forEach(walk);
    else if (typeof value === "object" && value !== null) {
      for (const [name, field] of Object.entries(value)) {
        if (name === "text" && typeof field === "string" && field.startsWith("{")) walk(parsed(field) ?? field);
        // An experiment's source is shown, and a case's isn't.
        else if (!UNSHOWN.has(name) || (name === "source" && "output" in value)) walk(field);
      }
    }
  }
  walk(record);
  return [...texts];
}

export const searchText = (record: unknown): string => textsIn(record).join("\n");

const findingsIn = (drafts: readonly RejectedDraft[]): Finding[] => drafts.flatMap(({ findings }) => findings);

function findingsInTurns(turns: readonly Turn[]): Finding[] {
  return turns.flatMap((turn) => [...findingsIn([...turn.rejected_student, ...turn.rejected_tutor]), ...turn.recorded]);
}

function findingsInAttempts(attempts: readonly RejectedDraft[]): Finding[] {
  return attempts.flatMap(({ text, findings }) => {
    const { turns = [], failed = [] } = (parsed(text) ?? {}) as Partial<RejectedDialogue>;
    return [...findings, ...findingsInTurns(turns), ...findingsIn(failed)];
  });
}

const checksOf = (...findings: Finding[][]): string[] => [...new Set(findings.flat().map(({ check }) => check))];

export function dialogueSummary(row: Dialogue): RowSummary {
  const { id, variant, split, plan, turns, rejected_plans, rejected_dialogues, recorded } = row;
  const facets = {
    variant: [variant],
    split: [split],
    rounds: [String(turns.length)],
    state: [...new Set(turns.slice(1).map(({ state }) => state))],
    caught: checksOf(
      findingsIn(rejected_plans),
      findingsInAttempts(rejected_dialogues),
      findingsInTurns(turns),
      recorded,
    ),
  };
  return { ...rowSummary(id, plan.summary, facets, [...textsIn(row), split]), inputId: row.case_id };
}

export function answerSummary(row: AnswerRow): RowSummary {
  const { id, task, split, verification, explanation, answer, unit } = row;
  const caught = checksOf(findingsIn(row.rejected_drafts), verification.findings);
  const facets = { task: [task], level: [verification.level], split: [split], caught };
  return { ...rowSummary(id, explanation, facets, [`${answer} ${unit}`, ...textsIn(row), split]), inputId: id };
}

/** Whether a rejection at this stage is a dialogue's, so that its id names a case and a variant. */
export const isTutoringStage = (stage: string): boolean => ["plan", "profile", "dialogue"].includes(stage);

export function rejectionSummary(row: Rejection): RowSummary {
  const { id, stage, check, reason, drafts } = row;
  const caught = checksOf(stage === "dialogue" ? findingsInAttempts(drafts) : findingsIn(drafts));
  const inputId = isTutoringStage(stage) ? splitDialogueId(id).caseId : id;
  return { ...rowSummary(id, reason, { stage: [stage], check: [check], caught }, textsIn(row)), inputId };
}
