import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Split } from "../../core/records.ts";
import { decodeText, plural } from "../../core/text.ts";
import { DATA_FILES, DATA_KINDS, type DataKind, dataFile, REPORT_FILE } from "../../corpus/files.ts";
import type { CorpusReader, RowPosition } from "../../corpus/reader.ts";
import { placeOf } from "../../corpus/reader.ts";
import type { Findings } from "./findings.ts";

/** Where each row lies. A row is taken out when its turn comes, so what is left at the end follows from nothing. */
export interface Inventory {
  rows: Record<DataKind, Map<string, RowPosition>>;
  /** Case id to the ids of its dialogues. */
  dialoguesOf: Map<string, string[]>;
  /** The lines of each file, unreadable ones too. */
  lines: Map<string, number>;
}

interface Member {
  id: string;
  split: Split;
  place: string;
}

function checkGroup(name: string, members: Member[], allFindings: Findings): void {
  allFindings.checked.groups++;
  const sizes = { train: 0, validation: 0, test: 0 };
  for (const { split } of members) sizes[split]++;
  const usual = members.reduce((best, member) => (sizes[member.split] > sizes[best.split] ? member : best));
  for (const { id, split, place } of members.filter((member) => member.split !== usual.split)) {
    const other = `"${usual.id}" (${usual.place}) is in ${usual.split}`;
    allFindings
      .at(id, place)
      .disagree("group", `The group "${name}" crosses splits: this is in ${split}, and ${other}.`);
  }
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** Reads every line once, and reports those that are corrupt, repeated, or in a group that crosses splits. */
export async function takeInventory(
  files: CorpusReader,
  allFindings: Findings,
  onLine: () => void,
): Promise<Inventory> {
  const rows = Object.fromEntries(DATA_KINDS.map((kind) => [kind, new Map()])) as Inventory["rows"];
  const inventory: Inventory = { rows, dialoguesOf: new Map(), lines: new Map() };
  const groups = new Map<string, Member[]>();
  for (const kind of DATA_KINDS) {
    for await (const { position, row, fault } of files.scan(kind)) {
      onLine();
      inventory.lines.set(position.file, (inventory.lines.get(position.file) ?? 0) + 1);
      const place = placeOf(position);
      if (row === null) allFindings.at("", place).disagree("unreadable", `It is no row of ${kind}: ${fault}.`);
      // Two inputs may be rejected under one id, as when the second is rejected for having it.
      if (row === null || kind === "rejected") continue;
      const first = rows[kind].get(row.id);
      if (first) {
        allFindings.at(row.id, place).disagree("duplicate", `Its id is also at ${placeOf(first)}.`);
        continue;
      }
      rows[kind].set(row.id, position);
      if ("case_id" in row) append(inventory.dialoguesOf, row.case_id, row.id);
      if ("group" in row && "split" in row) append(groups, row.group, { id: row.id, split: row.split, place });
    }
  }
  for (const [name, members] of groups) checkGroup(name, members, allFindings);
  return inventory;
}

const Counted = z.object({ files: z.record(z.string(), z.number()) });

/** Only the report shows that a dialogue is gone with all its records. False if there is none to go by. */
export function compareCounts(folder: string, { lines }: Inventory, allFindings: Findings): boolean {
  let files: Record<string, number>;
  try {
    files = Counted.parse(JSON.parse(decodeText(readFileSync(join(folder, REPORT_FILE))))).files;
  } catch {
    return false;
  }
  for (const file of DATA_KINDS.filter((kind) => !DATA_FILES[kind].bySplit).map((kind) => dataFile(kind))) {
    const [found, counted] = [lines.get(file) ?? 0, files[file] ?? 0];
    if (found === counted) continue;
    allFindings.at("", file).disagree("count", `It has ${plural(found, "row")}, but ${REPORT_FILE} counts ${counted}.`);
  }
  return true;
}
