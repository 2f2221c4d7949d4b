import { DATA_KINDS, type DataKind } from "../../corpus/files.ts";
import type { CorpusReader, RowPosition } from "../../corpus/reader.ts";
import { placeOf } from "../../corpus/reader.ts";
import type { Findings } from "./findings.ts";
import type { SplitMember } from "./splits.ts";
import { splitMemberOf } from "./splits.ts";

/** Where each row lies. A row is taken out when its turn comes, so what is left at the end follows from nothing. */
export interface Inventory {
  rows: Record<DataKind, Map<string, RowPosition>>;
  /** Case id to the ids of its dialogues. */
  dialoguesOf: Map<string, string[]>;
  /** The lines of each file, unreadable ones too. */
  lines: Map<string, number>;
  /** The ids in rejected.jsonl. */
  rejected: Set<string>;
  inputs: SplitMember[];
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** Reads every line once, and reports those that are corrupt or repeated. */
export async function takeInventory(
  files: CorpusReader,
  allFindings: Findings,
  onLine: () => void,
): Promise<Inventory> {
  const rows = Object.fromEntries(DATA_KINDS.map((kind) => [kind, new Map()])) as Inventory["rows"];
  const inventory: Inventory = { rows, dialoguesOf: new Map(), lines: new Map(), rejected: new Set(), inputs: [] };
  for (const kind of DATA_KINDS) {
    for await (const { position, row, fault } of files.scan(kind)) {
      onLine();
      inventory.lines.set(position.file, (inventory.lines.get(position.file) ?? 0) + 1);
      const place = placeOf(position);
      if (row === null) allFindings.at("", place).disagree("unreadable", `It is no row of ${kind}: ${fault}.`);
      if (row !== null && kind === "rejected") inventory.rejected.add(row.id);
      // Two inputs may be rejected under one id, as when the second is rejected for having it.
      if (row === null || kind === "rejected") continue;
      const first = rows[kind].get(row.id);
      if (first) {
        allFindings.at(row.id, place).disagree("duplicate", `Its id is also at ${placeOf(first)}.`);
        continue;
      }
      rows[kind].set(row.id, position);
      if ("case_id" in row) append(inventory.dialoguesOf, row.case_id, row.id);
      if ("group" in row && "split" in row) inventory.inputs.push(splitMemberOf(row, place));
    }
  }
  return inventory;
}
