import { stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { UserError } from "../../core/errors.ts";
import { ROW_FILE } from "../../core/rows.ts";
import { groupBy } from "../../core/splits.ts";
import { passedOverNote } from "./course/accounting.ts";
import { readAssignment } from "./course/assignment.ts";
import {
  holdsAssignments,
  isAssignment,
  isBareAssignment,
  mayBeAssignment,
  splitByAssignment,
} from "./course/layout.ts";
import { isProgSnap, readProgSnap } from "./course/progsnap.ts";
import { assignmentsNamedIn, namesAssignment } from "./course/submission-tables.ts";
import { isExercise, isTrack, readExercise } from "./exercism.ts";
import { type Entry, entriesIn, type FolderContents, inside, isTooDeep, list } from "./files.ts";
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
  /** For an assignment: the same, with its rows of a table of the whole course's submissions. */
  withTable?(table: Place): Source;
}

const FORMATS =
  "Give a JSONL, JSON, CSV or TSV file, a folder with solution.py, tests and submissions, or a copy of QuixBugs, " +
  "Refactory, Exercism or MULTI_DEBUG. docs/import.md has the layouts.";
const RUN_INPUTS = ["cases.jsonl", "problems.jsonl"];
const OUR_REPORTS = /(^|\.)(rejected|groups|private)\.jsonl$|\.db(-wal|-shm)?$/;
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
  return isProgSnap(listing) ? readProgSnap : null;
}

function rowFile(file: Place, ifUnreadable: Source["ifUnreadable"]): Source {
  return { ...file, ifUnreadable, read: (reading) => readRowFile(file, reading) };
}

function assignmentAt(folder: Place, files: readonly Entry[]): Source {
  async function* read(reading: ReadOptions): AsyncGenerator<Found> {
    const { encoding } = reading.settings;
    const entries = files.map(({ path, place }) => ({ path, place: { ...place, encoding } }));
    yield* readAssignment(folder, entries, reading);
  }
  const withTable = (place: Place): Source =>
    assignmentAt(folder, [...files, { path: `../${basename(place.name)}`, place }]);
  return { ...folder, ifUnreadable: "reject", read, withTable };
}

/** The folder as one assignment, or as a course that is kept by role. Empty if it is neither. */
async function assignmentsIn(folder: Place, listing: FolderContents, unread: Place[]): Promise<Source[]> {
  if (!mayBeAssignment(listing)) return [];
  const [entries, isCourse] = [await entriesIn(folder), await holdsAssignments(folder, listing)];
  const split = [...splitByAssignment(entries, isCourse)];
  if (split.length === 0) return !isCourse && isAssignment(listing, entries) ? [assignmentAt(folder, entries)] : [];
  const taken = new Set(split.flatMap(([, files]) => files.map(({ place }) => place)));
  // A submission's place lies under its source's, which is how its name is kept out of reports.
  const from = (name: string, { path, place }: Entry): Entry => {
    const isInside = place.name.startsWith(`${folder.name}/${name}/`);
    return {
      path,
      place: isInside ? place : { ...place, name: `${folder.name}/${name}/..${place.name.slice(folder.name.length)}` },
    };
  };
  const sources = split.map(([name, files]) =>
    assignmentAt(
      inside(folder, name),
      files.map((file) => from(name, file)),
    ),
  );
  for (const [name, files] of groupBy(entries, ({ path }) => path.split("/")[0] as string)) {
    const rest = files.map(({ place }) => place).filter((place) => !taken.has(place));
    if (rest.length < files.length) unread.push(...rest);
    else if (listing.folders.includes(name)) sources.push(...(await sourcesIn(inside(folder, name), unread)));
    else if (ROW_FILE.test(name)) sources.push(rowFile(inside(folder, name), "skip"));
    else unread.push(...rest);
  }
  return sources;
}

/** A course's one table of submissions goes to the assignments that its rows name. */
async function withSharedTables(found: Source[]): Promise<Source[]> {
  let sources = found;
  const mayTake = (source: Source, name: string): boolean =>
    source.withTable !== undefined && namesAssignment(name, basename(source.name));
  const hasAssignments = found.some(({ withTable }) => withTable);
  for (const table of found.filter(({ ifUnreadable }) => hasAssignments && ifUnreadable === "skip")) {
    const names = await assignmentsNamedIn(table);
    const known = names.filter((name) => sources.filter((source) => mayTake(source, name)).length === 1);
    if (known.length === 0 || names.some((name) => !known.includes(name) && sources.some((one) => mayTake(one, name))))
      continue;
    const others = names.filter((name) => !known.includes(name));
    const note = `${table.name}: passed over the rows of ${others.join(", ")}, since no assignment's folder has that name.`;
    sources = sources
      .filter((source) => source !== table)
      .map((source) => (known.some((name) => mayTake(source, name)) && source.withTable?.(table)) || source);
    if (others.length > 0) sources = sources.with(0, withNote(sources[0] as Source, note));
  }
  return sources;
}

/** `unread` gets the files that are in no source. */
async function sourcesIn(folder: Place, unread: Place[], isNamed = false): Promise<Source[]> {
  const listing = await list(folder);
  if (isTrack(folder, listing)) return sourcesIn(inside(folder, "exercises"), []);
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
  const assignments = await assignmentsIn(folder, listing, unread);
  if (assignments.length > 0) return assignments;
  const inputs = files.filter((name) => !OUR_REPORTS.test(name));
  const sources = rowFiles(inputs.filter((name) => ROW_FILE.test(name)));
  const others = inputs.filter((name) => !ROW_FILE.test(name)).map((name) => inside(folder, name));
  for (const name of isTooDeep(folder) ? [] : folders) sources.push(...(await sourcesIn(inside(folder, name), others)));
  const entries = sources.length === 0 ? await entriesIn(folder) : [];
  if (isBareAssignment(listing, entries)) return [assignmentAt(folder, entries)];
  for (const place of others) unread.push(place);
  return sources;
}

function withNote(source: Source, note: string): Source {
  async function* read(reading: ReadOptions): AsyncGenerator<Found> {
    yield { kind: "note", note };
    yield* source.read(reading);
  }
  const { withTable } = source;
  return { ...source, read, ...(withTable && { withTable: (table) => withNote(withTable(table), note) }) };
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
  const unread: Place[] = [];
  const sources = stats.isDirectory() ? await withSharedTables(await sourcesIn(place, unread, true)) : [];
  const last = sources.at(-1);
  if (!last) throw unknownFormat(given);
  const paths = unread.map(({ name }) => name.slice(place.name.length + 1));
  return paths.length === 0 ? sources : sources.with(-1, withNote(last, passedOverNote(place.name, paths)));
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
