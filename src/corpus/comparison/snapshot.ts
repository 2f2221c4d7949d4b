import { contentHash } from "../../core/hash.ts";
import type { Named, Provenance, Rejection, Split } from "../../core/records.ts";
import { groupBy } from "../../core/splits.ts";
import type { AnswerRow } from "../../reasoning/answer-row.ts";
import type { Dialogue } from "../../tutoring/dialogue.ts";
import type { Manifest } from "../manifest.ts";
import { readManifest, readRecords } from "../reader.ts";
import { decisionsIn, type Reviewable, reviewedContent } from "../reviews/decisions.ts";
import { type Review, readReviews } from "../reviews/log.ts";

/** The name of each part of a row, to a hash of it or to its short value. */
export type Digest = Record<string, string>;

export interface InputDigest {
  group: string;
  fields: Digest;
}

export interface ItemDigest {
  kind: "dialogue" | "answer";
  /** The id of its case or problem. */
  input: string;
  /** Null for an answer. */
  variant: string | null;
  split: Split;
  /** What was written, in the order of its writing. */
  content: Digest;
  /** The hash by which a review names this content. */
  reviewed: string;
  /** What it was written with. */
  means: Digest;
}

/** All that a comparison needs of a corpus. It holds hashes and not texts, so two large ones fit in memory. */
export interface CorpusSnapshot {
  manifest: Manifest;
  inputs: Record<ItemDigest["kind"], Map<string, InputDigest>>;
  items: Map<string, ItemDigest>;
  /** The items that a review keeps out of the training files. They are not among `items`. */
  withheld: Map<string, Review>;
  rejected: Map<string, Pick<Rejection, "stage" | "check" | "reason">>;
  /** The redos that reviewers asked for, by id. */
  redos: Map<string, Review[]>;
  /** Over all dialogues. */
  lengths: { turns: number; tutorCharacters: number; studentCharacters: number };
}

/** These say where an input lies or follow from the rest, and a later release may add to them. */
const NOT_CONTENT = new Set(["id", "split", "group", "rules", "origins", "evidence", "source", "license", "metadata"]);

const hashed = (parts: [string, unknown][]): Digest =>
  Object.fromEntries(parts.map(([name, value]) => [name, contentHash(value)]));

/** An empty field is left out, since a corpus from before that field lacks it. */
function inputDigest(row: { group: string }): InputDigest {
  const isEmpty = (value: unknown): boolean =>
    value === null || value === "" || (Array.isArray(value) && !value.length);
  const fields = Object.entries(row).filter(([name, value]) => !NOT_CONTENT.has(name) && !isEmpty(value));
  return { group: row.group, fields: hashed(fields) };
}

function meansOf({ models, prompts, seed }: Provenance, rules: Named[] = []): Digest {
  return Object.fromEntries([
    ["the seed", String(seed)],
    ...models.map(({ name, value }) => [`the model of ${name}`, value]),
    ...prompts.map(({ name, value }) => [`the prompt of ${name}`, value]),
    ["the release's rules", contentHash(rules)],
  ]);
}

/** What was said, written and decided in each turn, without the drafts before it. */
export function turnHashes({ turns }: Pick<Dialogue, "turns">): string[] {
  return turns.map(({ state, student, code, experiment, predicted_state, demonstrated, tutor }) =>
    contentHash([state, student, code, experiment ?? null, predicted_state, demonstrated, tutor]),
  );
}

function dialogueDigest(row: Dialogue): ItemDigest {
  const turns = turnHashes(row).map((hash, index) => [`turn ${index + 1}`, hash]);
  return {
    kind: "dialogue",
    input: row.case_id,
    variant: row.variant,
    split: row.split,
    content: { plan: contentHash(row.plan), profile: contentHash(row.profile), ...Object.fromEntries(turns) },
    reviewed: reviewedContent(row),
    means: meansOf(row.provenance, row.rules),
  };
}

function answerDigest(row: AnswerRow): ItemDigest {
  const { answer, unit, premises, explanation, trace, verification } = row;
  return {
    kind: "answer",
    input: row.id,
    variant: null,
    split: row.split,
    content: hashed(Object.entries({ answer, unit, premises, explanation, trace, level: verification.level })),
    reviewed: reviewedContent(row),
    means: meansOf(row.provenance, row.rules),
  };
}

export async function readSnapshot(folder: string): Promise<CorpusSnapshot> {
  const manifest = readManifest(folder);
  const decisions = decisionsIn(readReviews(folder));
  const snapshot: CorpusSnapshot = {
    manifest,
    redos: groupBy(
      decisions.all.filter(({ decision }) => decision === "redo"),
      ({ id }) => id,
    ),
    inputs: { dialogue: new Map(), answer: new Map() },
    items: new Map(),
    withheld: new Map(),
    rejected: new Map(),
    lengths: { turns: 0, tutorCharacters: 0, studentCharacters: 0 },
  };
  const { inputs, items, withheld, rejected, lengths } = snapshot;
  function isKept(row: Reviewable): boolean {
    if (decisions.leavesOut(row)) withheld.set(row.id, decisions.on(row) as Review);
    return !withheld.has(row.id);
  }
  for await (const { row } of readRecords(folder, "cases")) inputs.dialogue.set(row.id, inputDigest(row));
  for await (const { row } of readRecords(folder, "problems")) inputs.answer.set(row.id, inputDigest(row));
  for await (const { row } of readRecords(folder, "answers")) if (isKept(row)) items.set(row.id, answerDigest(row));
  for await (const { row } of readRecords(folder, "dialogues")) {
    if (!isKept(row)) continue;
    items.set(row.id, dialogueDigest(row));
    for (const { tutor, student } of row.turns) {
      lengths.turns++;
      lengths.tutorCharacters += [...tutor].length;
      lengths.studentCharacters += [...student].length;
    }
  }
  for await (const { row } of readRecords(folder, "rejected")) {
    rejected.set(row.id, { stage: row.stage, check: row.check, reason: row.reason });
  }
  return snapshot;
}
