// What to read next: the likeliest faults, or a random sample.

import { sumBy } from "es-toolkit/math";
import { compareText } from "../../core/hash.ts";
import { shuffled } from "../../core/random.ts";
import { plural } from "../../core/text.ts";
import { isSentBack } from "../../engine/redo.ts";
import { type AnswerRow, confirmsGold } from "../../reasoning/answer-row.ts";
import type { Dialogue } from "../../tutoring/dialogue.ts";
import { type Decisions, reviewedContent } from "./decisions.ts";
import type { Review } from "./log.ts";

/** A reason to read an item before others. */
export interface ReviewDoubt {
  turn: number | null;
  reason: string;
  weight: number;
}

/** A dialogue or an answer, as far as reviewing goes. */
export interface ReviewItem {
  id: string;
  kind: "dialogues" | "answers";
  content: string;
  /** Zero for an answer. */
  turns: number;
  doubts: ReviewDoubt[];
  /** Whether it is the result of a redo. */
  wasRedone: boolean;
}

/** A fault that was found and let through weighs most, then what no run could settle, then a writer's trouble. */
const WEIGHTS = { redone: 100, recorded: 5, unconfirmed: 3, regenerated: 1 };

function doubt(turn: number | null, count: number, kind: keyof typeof WEIGHTS, reason: string): ReviewDoubt[] {
  return count === 0 ? [] : [{ turn, reason, weight: count * WEIGHTS[kind] }];
}

function ofDrafting(turn: number | null, recorded: readonly { check: string }[], rejected: number): ReviewDoubt[] {
  const checks = [...new Set(recorded.map(({ check }) => check))];
  return [
    ...doubt(turn, checks.length, "recorded", `a finding of ${checks.join(", ")}`),
    ...doubt(turn, rejected, "regenerated", plural(rejected, "rejected draft")),
  ];
}

function dialogueDoubts({ recorded, turns }: Dialogue): ReviewDoubt[] {
  return [
    ...ofDrafting(null, recorded, 0),
    ...turns.flatMap(({ recorded, rejected_student, rejected_tutor, decided_by_verifier }, index) => [
      ...ofDrafting(index + 1, recorded, rejected_student.length + rejected_tutor.length),
      ...doubt(index + 1, decided_by_verifier.length, "unconfirmed", "a step that was left to the verifier"),
    ]),
  ];
}

function answerDoubts({ verification: { findings, level }, rejected_drafts }: AnswerRow): ReviewDoubt[] {
  return [
    ...ofDrafting(null, findings, rejected_drafts.length),
    ...doubt(null, Number(!confirmsGold(level)), "unconfirmed", "nothing confirms its answer"),
  ];
}

export function reviewItemOf(row: Dialogue | AnswerRow): ReviewItem {
  const isDialogue = "turns" in row;
  const wasRedone = (isDialogue ? row.rejected_dialogues : row.rejected_drafts).some(isSentBack);
  return {
    id: row.id,
    kind: isDialogue ? "dialogues" : "answers",
    content: reviewedContent(row),
    turns: isDialogue ? row.turns.length : 0,
    doubts: isDialogue ? dialogueDoubts(row) : answerDoubts(row),
    wasRedone,
  };
}

export interface DecidedItem extends ReviewItem {
  review: Review | null;
  /** The last decision on other content that its id has had, if none is on this. */
  lapsed: Review | null;
}

export function decidedItems(items: readonly ReviewItem[], decisions: Decisions): DecidedItem[] {
  return items.map((item) => {
    const reviews = decisions.of(item.id);
    const review = reviews.findLast(({ content }) => content === item.content) ?? null;
    const faulted = reviews.findLast(({ content, decision }) => content !== item.content && decision !== "keep");
    const reason =
      faulted && `written again since a reviewer's ${faulted.decision}${faulted.note && `: ${faulted.note}`}`;
    const doubts = [...(reason ? doubt(faulted.turn, 1, "redone", reason) : []), ...item.doubts];
    return { ...item, doubts, review, lapsed: review ? null : (reviews.at(-1) ?? null) };
  });
}

export function likeliestFirst<Item extends ReviewItem>(items: readonly Item[]): Item[] {
  return items
    .map((item) => ({ item, weight: sumBy(item.doubts, ({ weight }) => weight) }))
    .sort((a, b) => b.weight - a.weight || compareText(a.item.id, b.item.id))
    .map(({ item }) => item);
}

/** Any first part of this order is a random sample. */
export function sampleOrder<Item extends ReviewItem>(items: readonly Item[], seed: number): Item[] {
  return shuffled(items, [seed, "review sample"], ({ id }) => id);
}
