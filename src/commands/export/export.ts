import { existsSync } from "node:fs";
import { messageOf, Stopped, StoreError, UserError } from "../../core/errors.ts";
import type { Split } from "../../core/records.ts";
import { SPLITS } from "../../core/split-names.ts";
import type { Manifest } from "../../corpus/manifest.ts";
import { readManifest } from "../../corpus/reader.ts";
import { requireReviewsApplied } from "../../corpus/reviews/apply.ts";
import { checkDestination, type Destination, isOneFile, openLineFiles, pathOf } from "./destination.ts";
import { bytesOf, conversations, type Placed, RECORD_KINDS, type RecordKind, singleTurns } from "./examples.ts";
import { compileFilters, type FilterName, type Filters } from "./filters.ts";
import { FORMATS, type Format } from "./layouts.ts";
import { cutoffFor, type Lengths, lengthsOf, tokensIn } from "./lengths.ts";
import { openParquetFolder } from "./parquet-folder.ts";
import { type Recipes, recipesFor } from "./recipes.ts";

export interface ExportOptions extends Filters {
  /** A folder that `generate` has written. */
  dir: string;
  format: Format;
  /** A folder, which gets a file for each split, or a .jsonl file, which gets the train split unless `split` is given. */
  out: string;
  /** "sft" by default. A Parquet folder takes every kind by default, with the rows that they follow from. */
  records?: RecordKind;
  /** One row for each dialogue, and not for each of its turns. */
  conversations?: boolean;
  /** Leaves out longer records. None is ever cut. */
  maxTokens?: number;
  /** Writes even over files that are no earlier export. */
  force?: boolean;
  signal?: AbortSignal;
}

export interface ExportReport extends Recipes {
  format: Format;
  records: RecordKind;
  conversations: boolean;
  /** Zero when nothing matched, and then nothing was written. */
  rows: number;
  /** The files of training records. */
  files: { path: string; records: RecordKind; splits: Split[]; rows: number; tokens: Lengths }[];
  /** In a Parquet folder, the card and the rows that the records follow from. */
  other_files: string[];
  /** Each record is counted under the first filter that left it out. */
  left_out: Partial<Record<FilterName | "max_tokens", number>>;
  warnings: string[];
}

type CheckedOptions = ExportOptions &
  Required<Pick<ExportOptions, "records" | "conversations">> & { isWholeCorpus: boolean };

function checkOptions(options: ExportOptions): CheckedOptions {
  const { format, out, records = "sft", conversations = false, maxTokens = 1, split = [] } = options;
  if (!FORMATS.includes(format)) throw new UserError(`"${format}" is no format. Give ${FORMATS.join(", ")}.`);
  if (!RECORD_KINDS.includes(records))
    throw new UserError(`"${records}" is no kind of record. Give ${RECORD_KINDS.join(", ")}.`);
  if (!(maxTokens >= 1)) throw new UserError("--max-tokens must be 1 or more.");
  if (records === "rlvr" && format !== "trl" && format !== "parquet") {
    throw new UserError(
      `The ${format} format has no place for what a reward needs. Use --format trl or parquet for rlvr.`,
    );
  }
  if (conversations && records !== "sft") {
    throw new UserError(`A ${records} record is about one turn. Leave out --conversations, or use --records sft.`);
  }
  const isWholeCorpus = format === "parquet" && options.records === undefined;
  return {
    ...options,
    records,
    conversations,
    isWholeCorpus,
    split: split.length === 0 && isOneFile(out) ? ["train"] : split,
  };
}

interface ExportCounts {
  files: Map<string, { kind: RecordKind; splits: Set<Split>; rows: number; lengths: Map<number, number> }>;
  /** Every file that was written. */
  paths: string[];
  left_out: ExportReport["left_out"];
  hasWeights: boolean;
}

function count(
  tally: ExportCounts,
  path: string,
  { example, split, kind }: Placed & { kind: RecordKind },
  tokens: number,
): void {
  const file = tally.files.get(path) ?? { kind, splits: new Set<Split>(), rows: 0, lengths: new Map<number, number>() };
  tally.files.set(path, file);
  file.splits.add(split);
  file.rows++;
  file.lengths.set(tokens, (file.lengths.get(tokens) ?? 0) + 1);
  tally.hasWeights ||= "segments" in example && example.segments.some(({ weight }) => weight !== 1);
}

async function openDestination(options: CheckedOptions, manifest: Manifest): Promise<Destination> {
  const { out, format, split = [], force, conversations, isWholeCorpus } = options;
  if (format === "parquet") return openParquetFolder({ ...options, withSources: isWholeCorpus }, manifest);
  await checkDestination(out, split, force);
  return openLineFiles(out, format, conversations);
}

async function write(options: CheckedOptions): Promise<ExportCounts> {
  const { dir, records, maxTokens = Number.POSITIVE_INFINITY, signal } = options;
  const manifest = readManifest(dir);
  requireReviewsApplied(dir);
  const excludedBy = await compileFilters(dir, manifest, options);
  const tally: ExportCounts = { files: new Map(), paths: [], left_out: {}, hasWeights: false };
  const destination = await openDestination(options, manifest);
  try {
    for (const kind of options.isWholeCorpus ? RECORD_KINDS : [records]) {
      const examples = options.conversations && kind === "sft" ? conversations(dir, manifest) : singleTurns(dir, kind);
      for await (const placed of examples) {
        if (signal?.aborted) throw new Stopped("interrupted", "Stopped. Nothing was written.");
        const tokens = tokensIn(bytesOf(placed.example));
        const filter = excludedBy(placed) ?? (tokens > maxTokens ? "max_tokens" : null);
        if (filter) tally.left_out[filter] = (tally.left_out[filter] ?? 0) + 1;
        else count(tally, await destination.write(placed, kind), { ...placed, kind }, tokens);
      }
    }
    return { ...tally, paths: await destination.commit() };
  } finally {
    destination.discard();
  }
}

function weightWarning({ format, records, conversations }: CheckedOptions): string {
  const fate =
    (format === "trl" || format === "parquet") && !conversations
      ? "The field weights are in `segments`, which TRL's own trainers ignore"
      : "The field weights are lost in this layout";
  const effect =
    records === "calibration" ? ", and without them these are plain SFT records" : ", so every token weighs the same";
  return `${fate}${effect}. \`tutorforge train\` applies them.`;
}

function warningsOn(
  options: CheckedOptions,
  asked: ExportOptions,
  { files, left_out, hasWeights }: ExportCounts,
): string[] {
  const { out, format, conversations } = options;
  const mixed = [...files].filter(([, { splits }]) => splits.size > 1);
  const stale = [...new Set(SPLITS.map((split) => pathOf(out, split)))].filter(
    (path) => format !== "parquet" && !files.has(path) && existsSync(path),
  );
  return [
    ...(hasWeights ? [weightWarning(options)] : []),
    ...(left_out.split && !asked.split?.length
      ? [`${out} takes the train split only. For the others, add --split, or give --out a folder.`]
      : []),
    ...mixed.map(([path, { splits }]) => `${path} mixes the splits ${[...splits].join(" and ")}, as --split asked.`),
    ...stale.map((path) => `${path} was there before, and is not part of this export.`),
    ...(conversations && files.size > 0
      ? ["`tutor` and `evaluate` send each turn as one prompt. For a model that they will use, export single turns."]
      : []),
  ];
}

/** Writes a run's training records in another trainer's layout. It reads the exported files only. */
export async function exportRecords(asked: ExportOptions): Promise<ExportReport> {
  const options = checkOptions(asked);
  const tally = await write(options).catch((error: NodeJS.ErrnoException) => {
    if (!error.syscall) throw error;
    const remedy = "Check the paths, their permissions and the disk's space.";
    throw new StoreError(`The export failed (${messageOf(error)}). ${remedy}`, { cause: error });
  });
  const files = [...tally.files]
    .map(([path, { kind, splits, rows, lengths }]) => ({
      path,
      records: kind,
      splits: SPLITS.filter((split) => splits.has(split)),
      rows,
      tokens: lengthsOf(lengths),
    }))
    .sort(
      (a, b) =>
        RECORD_KINDS.indexOf(a.records) - RECORD_KINDS.indexOf(b.records) ||
        SPLITS.indexOf(a.splits[0] as Split) - SPLITS.indexOf(b.splits[0] as Split),
    );
  const written = { format: options.format, records: options.records, conversations: options.conversations, files };
  return {
    ...written,
    rows: files.reduce((sum, { rows }) => sum + rows, 0),
    other_files: tally.paths.filter((path) => !tally.files.has(path)),
    left_out: tally.left_out,
    warnings: warningsOn(options, asked, tally),
    ...recipesFor({
      ...written,
      files: files.filter(({ records }) => records === options.records),
      cutoff: cutoffFor(Math.max(0, ...files.map(({ tokens }) => tokens.max))),
    }),
  };
}
