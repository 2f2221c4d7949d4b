import { dialogueVerifier } from "../../../agents/dialogue-verifier.ts";
import { compareText } from "../../core/hash.ts";
import type { Finding, RejectedDraft } from "../../core/records.ts";
import { groupBy } from "../../core/splits.ts";
import type { CheckInfo } from "../../engine/checks.ts";
import type { Dialogue, RejectedDialogue, Turn } from "../../tutoring/dialogue.ts";
import { keptTurns } from "../../tutoring/draws.ts";
import { plannerBinding, studentBinding, tutorBinding } from "../../tutoring/writers.ts";

/** What one check or verifier found, counted in drafts. */
export interface Catch {
  check: string;
  caught: number;
  /** Those in which nothing else found a fault. */
  alone: number;
  /** Those that were accepted all the same, because the check only records. */
  let_through: number;
}

export interface CatchCounter {
  drafts(drafts: readonly RejectedDraft[]): void;
  /** The findings of recording checks on one accepted draft. */
  recorded(findings: readonly Finding[]): void;
  /** Rejected attempts at a dialogue, with every draft inside them. */
  attempts(attempts: readonly RejectedDraft[]): void;
  dialogue(dialogue: Dialogue, isCasesFirst: boolean): void;
  counts(): Catch[];
}

export function createCatchCounter(checks: readonly CheckInfo[]): CatchCounter {
  const none = (check: string): Catch => ({ check, caught: 0, alone: 0, let_through: 0 });
  // A user's own check is listed even when it finds nothing, so that they can see that it ran.
  const catches = new Map(checks.filter(({ plugin }) => plugin).map(({ name }) => [name, none(name)]));
  /** The agent whose drafts each check and verifier reads. */
  const authors = new Map([
    ...checks.map(({ name, on }) => [name, on] as const),
    ...[plannerBinding, studentBinding, tutorBinding].map(
      ({ agent, verifier }) => [verifier?.agent.name, agent.name] as const,
    ),
  ]);

  function count(findings: readonly Finding[], wasAccepted: boolean): void {
    const names = new Set(findings.map(({ check }) => check));
    for (const check of names) {
      const entry = catches.get(check) ?? none(check);
      catches.set(check, entry);
      entry.caught++;
      if (names.size === 1) entry.alone++;
      if (wasAccepted) entry.let_through++;
    }
  }

  function drafts(all: readonly RejectedDraft[]): void {
    for (const { findings } of all) count(findings, false);
  }

  /** A row keeps the findings on several agents' drafts in one list. */
  function recorded(findings: readonly Finding[]): void {
    for (const own of groupBy(findings, ({ check }) => authors.get(check)).values()) count(own, true);
  }

  function turns(all: readonly Turn[]): void {
    for (const turn of all) {
      drafts([...turn.rejected_student, ...turn.rejected_tutor]);
      recorded(turn.recorded);
    }
  }

  function attempts(all: readonly RejectedDraft[]): void {
    for (const { text, findings } of all) {
      const attempt: RejectedDialogue = JSON.parse(text);
      turns(attempt.turns.slice(keptTurns(attempt.draws)));
      // An attempt that a turn ended only repeats that turn's last findings.
      if (attempt.failed.length > 0) drafts(attempt.failed);
      else count(findings, false);
    }
  }

  return {
    drafts,
    attempts,
    recorded,
    dialogue(dialogue, isCasesFirst) {
      turns(dialogue.turns.slice(keptTurns(dialogue.draws)));
      attempts(dialogue.rejected_dialogues);
      // A case's dialogues share one plan and profile, which count once.
      recorded(dialogue.recorded.filter(({ check }) => isCasesFirst || check === dialogueVerifier.name));
      if (isCasesFirst) drafts(dialogue.rejected_plans);
    },
    counts: () => [...catches.values()].sort((a, b) => b.caught - a.caught || compareText(a.check, b.check)),
  };
}
