import { compareText } from "../../core/hash.ts";
import { type CorpusFigures, figuresOf } from "./figures.ts";
import { differingParts, editedFields, whyAbsent, whyChanged, whyMoved } from "./reasons.ts";
import { type CorpusSnapshot, type ItemDigest, readSnapshot } from "./snapshot.ts";

export interface ItemChange {
  id: string;
  kind: ItemDigest["kind"];
  change: "added" | "removed" | "changed" | "moved";
  /** For a changed item, the parts of it that differ. */
  parts: string[];
  why: string[];
}

/** The lists hold the ids of dialogues and answers, sorted. An item may be both changed and moved. */
export interface CorpusComparison extends Record<ItemChange["change"], string[]> {
  unchanged: number;
  /** One for each id in those lists. */
  reasons: ItemChange[];
  before: CorpusFigures;
  after: CorpusFigures;
}

/** Empty if the item is the same in both corpora, or in neither. */
export function changesOf(id: string, corpora: readonly [CorpusSnapshot, CorpusSnapshot]): ItemChange[] {
  const [before, after] = corpora;
  const [old, now] = [before.items.get(id), after.items.get(id)];
  const entry = ({ kind }: ItemDigest, change: ItemChange["change"], why: string[], parts: string[] = []) => [
    { id, kind, change, parts, why },
  ];
  if (!old) return now ? entry(now, "added", [whyAbsent(id, now, before, "was")]) : [];
  if (!now) return entry(old, "removed", [whyAbsent(id, old, after, "is")]);
  // The input is in every training record's prompt, so an edit to it counts even if the same words follow.
  const parts = [...(editedFields(corpora, now).length > 0 ? ["input"] : []), ...differingParts([old, now])];
  return [
    ...(parts.length > 0 ? entry(now, "changed", whyChanged(id, corpora, [old, now]), parts) : []),
    ...(old.split === now.split ? [] : entry(now, "moved", [whyMoved(corpora, [old, now])])),
  ];
}

export async function compareCorpora(beforeFolder: string, afterFolder: string): Promise<CorpusComparison> {
  const [before, after] = [await readSnapshot(beforeFolder), await readSnapshot(afterFolder)];
  const ids = [...new Set([...before.items.keys(), ...after.items.keys()])].sort(compareText);
  const reasons = ids.flatMap((id) => changesOf(id, [before, after]));
  const idsOf = (wanted: ItemChange["change"]): string[] =>
    reasons.filter(({ change }) => change === wanted).map(({ id }) => id);
  return {
    added: idsOf("added"),
    removed: idsOf("removed"),
    changed: idsOf("changed"),
    moved: idsOf("moved"),
    unchanged: ids.length - new Set(reasons.map(({ id }) => id)).size,
    reasons,
    before: figuresOf(beforeFolder, before),
    after: figuresOf(afterFolder, after),
  };
}
