import { stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { UserError } from "../../core/errors.ts";
import { ROW_FILE } from "../../core/rows.ts";
import { isAssignment, readAssignment } from "./assignment.ts";
import { isExercise, isTrack, readExercise } from "./exercism.ts";
import { type FolderContents, inside, isTooDeep, list } from "./files.ts";
import { type Found, InputFault, type Place, type ReadOptions } from "./found.ts";
import { isMultiDebug, readMultiDebug } from "./multi-debug.ts";
import { isQuixBugs, readQuixBugs } from "./quixbugs.ts";
import { isRefactoryQuestion, readRefactoryQuestion } from "./refactory.ts";
import { readRowFile } from "./row-file.ts";

/** A file of rows, or a folder in a known layout. */
export interface Source extends Place {
  /**
   * What to do if nothing in it can be read: "skip" a file that only happens to lie in a folder, "refuse" one whose
   * name gives no format, and otherwise "reject" its rows.
   */
  ifUnreadable: "skip" | "refuse" | "reject";
  read(reading: ReadOptions): AsyncIterable<Found>;
}

const FORMATS =
  "Give a JSONL, JSON, CSV or TSV file, a folder with solution.py, tests and submissions, or a copy of QuixBugs, " +
  "Refactory, Exercism or MULTI_DEBUG. docs/import.md has the layouts.";
const RUN_INPUTS = ["cases.jsonl", "problems.jsonl"];
const OUR_REPORTS = /(^|\.)(rejected|groups)\.jsonl$/;
const NOT_ROWS = /\.(py|md|zip|tar|tgz|xlsx?|ods|parquet|arrow|pdf|docx?|ipynb|db|ya?ml)$/i;

function unknownFormat(name: string): UserError {
  return new UserError(`${name} is in no format that can be imported. ${FORMATS}`);
}

type FolderReader = (folder: Place, reading: ReadOptions) => AsyncIterable<Found>;

function layoutReader(folder: Place, listing: FolderContents): FolderReader | null {
  if (isQuixBugs(listing)) return readQuixBugs;
  if (isRefactoryQuestion(listing)) return readRefactoryQuestion;
  if (isExercise(folder)) return readExercise;
  if (isMultiDebug(folder)) return readMultiDebug;
  return isAssignment(listing) ? (place, reading) => readAssignment(place, listing, reading) : null;
}

function rowFile(file: Place, ifUnreadable: Source["ifUnreadable"]): Source {
  return { ...file, ifUnreadable, read: (reading) => readRowFile(file, reading) };
}

async function sourcesIn(folder: Place, isNamed: boolean): Promise<Source[]> {
  const listing = await list(folder);
  if (isTrack(folder, listing)) return sourcesIn(inside(folder, "exercises"), false);
  const reader = layoutReader(folder, listing);
  if (reader) {
    const read: Source["read"] = (reading) => reader({ ...folder, encoding: reading.settings.encoding }, reading);
    return [{ ...folder, ifUnreadable: "reject", read }];
  }
  const { files, folders } = listing;
  const rowFiles = (names: string[]): Source[] =>
    names.map((name) => rowFile(inside(folder, name), RUN_INPUTS.includes(name) ? "reject" : "skip"));
  // A run's folder gives its inputs when it is named, and nothing when it is merely the output lying among the inputs.
  if (files.includes("run.db") || (files.includes("manifest.json") && files.includes("rejected.jsonl"))) {
    return isNamed ? rowFiles(RUN_INPUTS.filter((name) => files.includes(name))) : [];
  }
  const sources = rowFiles(files.filter((name) => ROW_FILE.test(name) && !OUR_REPORTS.test(name)));
  for (const name of isTooDeep(folder) ? [] : folders) sources.push(...(await sourcesIn(inside(folder, name), false)));
  return sources;
}

async function sourcesAt(given: string): Promise<Source[]> {
  const place = { path: resolve(given), name: basename(resolve(given)) };
  const stats = await stat(place.path).catch(({ code }: NodeJS.ErrnoException) => {
    throw new UserError(
      `${given} ${code === "ENOENT" ? "doesn't exist" : `can't be opened (${code})`}. Check the path.`,
    );
  });
  if (!stats.isDirectory() && !stats.isFile())
    throw new UserError(`${given} is not a plain file. Save it to one first.`);
  if (stats.isFile() && !NOT_ROWS.test(given)) return [rowFile(place, ROW_FILE.test(given) ? "reject" : "refuse")];
  const sources = stats.isDirectory() ? await sourcesIn(place, true) : [];
  if (sources.length === 0) throw unknownFormat(given);
  return sources;
}

/** Detects what each path holds. Throws a UserError for one that is missing or in no known format. */
export async function findSources(paths: readonly string[]): Promise<Source[]> {
  if (paths.length === 0) throw new UserError(`No input was given. ${FORMATS}`);
  const sources = new Map<string, Source>();
  for (const path of paths) {
    for (const source of await sourcesAt(path))
      if (!sources.has(source.path) || source.ifUnreadable !== "skip") sources.set(source.path, source);
  }
  return [...sources.values()];
}

/** A file with this many bad rows before its first good one is something else, and is read no further. */
const FAULTS_BEFORE_GIVING_UP = 1000;

/** What a source holds. */
export async function* readSource(source: Source, reading: ReadOptions): AsyncGenerator<Found> {
  const early: (Found & { kind: "fault" })[] = [];
  let isReadable = false;
  try {
    for await (const found of source.read(reading)) {
      if (found.kind === "note") {
        yield found;
        continue;
      }
      if (!isReadable && found.kind === "fault") {
        if (early.push(found) === FAULTS_BEFORE_GIVING_UP) break;
        continue;
      }
      isReadable = true;
      yield* early.splice(0);
      yield found;
    }
  } catch (error) {
    if (!(error instanceof InputFault)) throw error;
    yield { kind: "fault", id: "", place: source.name, check: "readable", reason: error.message };
    return;
  }
  const [first] = early;
  if (isReadable) return;
  if (source.ifUnreadable === "refuse" && first?.place === source.name)
    throw new UserError(`${first.place}: ${first.reason}`);
  if (source.ifUnreadable === "refuse") throw unknownFormat(source.name);
  if (!first) yield { kind: "note", note: `${source.name} holds no case or problem.` };
  else if (source.ifUnreadable === "skip") yield { kind: "note", note: `Skipped ${first.place}: ${first.reason}` };
  else if (early.length < FAULTS_BEFORE_GIVING_UP) yield* early;
  else
    yield {
      ...first,
      reason: `${first.reason} None of the first ${early.length} rows could be read, so no more were.`,
    };
}
