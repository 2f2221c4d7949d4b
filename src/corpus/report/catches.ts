import { dialogueVerifier } from "../../../agents/dialogue-verifier.ts";
import { compareText } from "../../core/hash.ts";
import type { Finding, RejectedDraft, Rejection } from "../../core/records.ts";
import { groupBy } from "../../core/splits.ts";
import type { CheckInfo } from "../../engine/checks.ts";
import type { AnswerRow } from "../../reasoning/answer-row.ts";
import { type Dialogue, type RejectedDialogue, splitDialogueId } from "../../tutoring/dialogue.ts";
import { keptTurns } from "../../tutoring/draws.ts";
import { dialogueTask, planTask, profileTask } from "../../tutoring/tasks.ts";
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

/** A draft in which something found a fault. */
export interface CaughtDraft {
  findings: readonly Finding[];
  /** Null if it was let through, and so stands in its row. */
  text: string | null;
  /** The agent that wrote it, or "dialogue" for a whole attempt. Empty where only the row's stage tells. */
  author: string;
  /** The rejected attempt at a dialogue that it is in, from 1. */
  attempt?: number;
  round?: number;
}

/** Finds the drafts in a row, each once, though later attempts and a case's other dialogues repeat some. */
export interface DraftWalker {
  drafts(drafts: readonly RejectedDraft[]): void;
  /** The findings of recording checks on one accepted draft. */
  recorded(findings: readonly Finding[]): void;
  dialogue(dialogue: Dialogue, isCasesFirst: boolean): void;
  answer(answer: Pick<AnswerRow, "rejected_drafts" | "verification">): void;
  rejection(rejection: Rejection): void;
}

export interface CatchCounter extends DraftWalker {
  counts(): Catch[];
}

type DraftPlace = Pick<CaughtDraft, "attempt" | "round">;

export function createDraftWalker(checks: readonly CheckInfo[], visit: (draft: CaughtDraft) => void): DraftWalker {
  /** The agent whose drafts each check and verifier reads. */
  const authors = new Map([
    ...checks.map(({ name, on }) => [name, on] as const),
    ...[plannerBinding, studentBinding, tutorBinding].map(
      ({ agent, verifier }) => [verifier?.agent.name, agent.name] as const,
    ),
  ]);
  const unprepared = new Set<string>();
  const authorOf = (findings: readonly Finding[]): string => authors.get(findings[0]?.check) ?? "";

  function drafts(all: readonly RejectedDraft[], place: DraftPlace = {}, author = ""): void {
    for (const { text, findings } of all) visit({ findings, text, author: author || authorOf(findings), ...place });
  }

  /** A row keeps the findings on several agents' drafts in one list. */
  function recorded(all: readonly Finding[], place: DraftPlace = {}): void {
    for (const findings of groupBy(all, ({ check }) => authors.get(check)).values()) {
      visit({ findings, text: null, author: authorOf(findings), ...place });
    }
  }

  function turns({ turns: all, draws }: Pick<RejectedDialogue, "turns" | "draws">, within: DraftPlace = {}): void {
    for (const [index, turn] of [...all.entries()].slice(keptTurns(draws))) {
      const place = { ...within, round: index + 1 };
      drafts(turn.rejected_student, place, studentBinding.agent.name);
      drafts(turn.rejected_tutor, place, tutorBinding.agent.name);
      recorded(turn.recorded, place);
    }
  }

  function attempts(all: readonly RejectedDraft[]): void {
    for (const [index, whole] of all.entries()) {
      const played: RejectedDialogue = JSON.parse(whole.text);
      const attempt = index + 1;
      turns(played, { attempt });
      // An attempt that a turn ended only repeats that turn's last findings.
      if (played.failed.length > 0) drafts(played.failed, { attempt, round: played.turns.length + 1 });
      else drafts([whole], { attempt }, dialogueTask.kind);
    }
  }

  return {
    drafts,
    recorded,
    dialogue(dialogue, isCasesFirst) {
      turns(dialogue);
      attempts(dialogue.rejected_dialogues);
      // A case's dialogues share one plan and profile, which count once.
      recorded(dialogue.recorded.filter(({ check }) => isCasesFirst || check === dialogueVerifier.name));
      if (isCasesFirst) drafts(dialogue.rejected_plans, {}, plannerBinding.agent.name);
    },
    answer({ rejected_drafts, verification }) {
      drafts(rejected_drafts);
      recorded(verification.findings);
    },
    rejection({ id, stage, drafts: all }) {
      // A case's rejected plan or profile stands in the row of each of its dialogues.
      const shared = [planTask.kind, profileTask.kind].includes(stage) ? splitDialogueId(id).caseId : null;
      if (stage === dialogueTask.kind) attempts(all);
      else if (shared === null || !unprepared.has(shared)) drafts(all);
      if (shared !== null) unprepared.add(shared);
    },
  };
}

export function createCatchCounter(checks: readonly CheckInfo[]): CatchCounter {
  const none = (check: string): Catch => ({ check, caught: 0, alone: 0, let_through: 0 });
  // A user's own check is listed even when it finds nothing, so that they can see that it ran.
  const catches = new Map(checks.filter(({ plugin }) => plugin).map(({ name }) => [name, none(name)]));

  function count({ findings, text }: CaughtDraft): void {
    const names = new Set(findings.map(({ check }) => check));
    for (const check of names) {
      const entry = catches.get(check) ?? none(check);
      catches.set(check, entry);
      entry.caught++;
      if (names.size === 1) entry.alone++;
      if (text === null) entry.let_through++;
    }
  }

  return {
    ...createDraftWalker(checks, count),
    counts: () => [...catches.values()].sort((a, b) => b.caught - a.caught || compareText(a.check, b.check)),
  };
}
