import { createHash, type Hash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { z } from "zod";
import { UserError } from "../../core/errors.ts";
import { Message, type Split } from "../../core/records.ts";
import { SPLITS } from "../../core/split-names.ts";
import { SftRecord } from "../../core/training-records.ts";
import { exportCard, type PublishedFile } from "../../corpus/card.ts";
import { columnTypesOf, type Feature } from "../../corpus/features.ts";
import { DATA_FILES, type DataKind } from "../../corpus/files.ts";
import { guardWrites } from "../../corpus/guard.ts";
import type { Manifest } from "../../corpus/manifest.ts";
import { isSigned, README, signed } from "../../corpus/readme.ts";
import { pendingPathOf, removeIfEmpty } from "../../corpus/replacement.ts";
import type { Destination } from "./destination.ts";
import { RECORD_KINDS } from "./examples.ts";
import { messagesOf } from "./layouts.ts";
import { isExportedParquet, openParquetFile, type ParquetFile } from "./parquet-file.ts";
import { SOURCE_KINDS, type SourceIds, visitSources } from "./source-rows.ts";

const ConversationRow = SftRecord.omit({ prompt: true, completion: true, segments: true }).extend({
  messages: z.array(Message),
});

const fileOf = (kind: DataKind, split: Split): string => `${kind}/${split}.parquet`;
const ALL_FILES = [...RECORD_KINDS, ...SOURCE_KINDS].flatMap((kind) => SPLITS.map((split) => fileOf(kind, split)));

export interface ParquetFolderOptions {
  dir: string;
  out: string;
  conversations: boolean;
  /** Whether the dialogues, answers and inputs that the records follow from are written too. */
  withSources: boolean;
  force?: boolean;
}

async function checkFolder({ out, force }: ParquetFolderOptions): Promise<void> {
  if (!existsSync(out) && /^\.(jsonl?|parquet)$/i.test(extname(out))) {
    throw new UserError(`${out} names a file, and a Parquet export is a folder with a card. Give --out a folder.`);
  }
  const target = (file: string, isOurs: (path: string) => boolean) => ({
    path: join(out, file),
    isOwn: () => isOurs(join(out, file)),
  });
  const targets = [target(README, isSigned), ...ALL_FILES.map((file) => target(file, isExportedParquet))];
  await guardWrites({ command: "export", folder: out, targets, force });
}

/** A folder that can be uploaded as it is: a Parquet file for each kind of row and split, and their card. */
export async function openParquetFolder(options: ParquetFolderOptions, manifest: Manifest): Promise<Destination> {
  const { dir, out, conversations, withSources } = options;
  await checkFolder(options);
  const open = new Map<string, Omit<PublishedFile, "digest"> & { writer: ParquetFile; hash: Hash }>();
  const sourceIds: SourceIds = { tutoring: new Set(), planning: new Set(), reasoning: new Set() };
  const pending = (file: string): string => pendingPathOf(join(out, file));
  const columnsOf = (kind: DataKind): Feature[] =>
    columnTypesOf(conversations && kind === "sft" ? ConversationRow : DATA_FILES[kind].row);

  async function add(kind: DataKind, split: Split, row: object): Promise<string> {
    const path = fileOf(kind, split);
    let file = open.get(path);
    if (!file) {
      mkdirSync(join(out, kind), { recursive: true });
      const columns = columnsOf(kind);
      const writer = await openParquetFile(pending(path), columns);
      file = { kind, split, path, columns, rows: 0, writer, hash: createHash("sha256") };
      open.set(path, file);
    }
    file.rows++;
    file.hash.update(JSON.stringify(row));
    await file.writer.add(row);
    return join(out, path);
  }

  /** An upload takes every file, so one that an earlier, wider export left would be published too. */
  function removeStale(): void {
    for (const path of ALL_FILES.filter((file) => !open.has(file)).map((file) => join(out, file))) {
      if (!statSync(path, { throwIfNoEntry: false })?.isFile() || !isExportedParquet(path)) continue;
      rmSync(path);
      removeIfEmpty(dirname(path));
    }
  }

  return {
    write({ example, split }, kind) {
      const { task, source_id } = example;
      sourceIds[task === "tutoring" || task === "planning" ? task : "reasoning"].add(source_id);
      const isConversation = conversations && "completion" in example;
      return add(kind, split, isConversation ? { ...example, messages: messagesOf(example) } : example);
    },
    async commit() {
      if (open.size === 0) return [];
      const facts = await visitSources(dir, sourceIds, (kind, row) => withSources && add(kind, row.split, row));
      for (const { writer } of open.values()) await writer.finish();
      const files = ALL_FILES.flatMap((path) => open.get(path) ?? []).map((file) => ({
        ...file,
        digest: file.hash.digest("hex"),
      }));
      writeFileSync(pending(README), signed(exportCard(files, facts, manifest)));
      const written = [...open.keys(), README];
      for (const file of written) renameSync(pending(file), join(out, file));
      removeStale();
      return written.map((file) => join(out, file));
    },
    discard() {
      if (open.size > 0) for (const file of [...open.keys(), README]) rmSync(pending(file), { force: true });
    },
  };
}
