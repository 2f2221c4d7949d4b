import { posix } from "node:path";
import { parse } from "yaml";
import { isFields } from "../../../core/json-rows.ts";
import { readRows } from "../../../core/rows.ts";
import { isNamingColumn } from "../../privacy/columns.ts";
import { type Entry, readText } from "../files.ts";
import { InputFault, type Place } from "../found.ts";
import { nameWords } from "./names.ts";

export const GRADESCOPE_METADATA = /(^|\/)submission_metadata\.ya?ml$/i;

/** What a platform says of one submission. */
export interface SubmissionRecord {
  people: string[];
  /** The texts by which it may name a submission's file or folder. */
  keys: string[];
  /** Larger for one that was handed in later. NaN if the record doesn't say. */
  time: number;
}

type Leaf = [column: string, value: string];

function leavesOf(value: unknown, column = ""): Leaf[] {
  if (Array.isArray(value)) return value.flatMap((item) => leavesOf(item, column));
  if (!isFields(value)) return value === null || value === undefined ? [] : [[column, String(value).trim()]];
  // An autograder's results name its tests, and earlier submissions have times of their own.
  return Object.entries(value)
    .filter(([key]) => !/^(results?|tests|history|previous submissions|assignment|course)$/.test(nameWords(key)))
    .flatMap(([key, item]) => leavesOf(item, key));
}

const PATH_COLUMN = /(^| )(file|filename|path|folder|directory|submission)( name| id)?$/;
const TIME_COLUMN = /^(created|submitted)( at| on)?$|time(stamp)?$|date$/;

export function recordOf(value: unknown, key: string): SubmissionRecord {
  const leaves = leavesOf(value).filter(([, text]) => text !== "");
  const valuesOf = (test: (words: string, text: string) => boolean): string[] =>
    leaves.filter(([column, text]) => test(nameWords(column), text)).map(([, text]) => text);
  const [time = ""] = valuesOf((words) => TIME_COLUMN.test(words));
  return {
    people: valuesOf((words, text) => isNamingColumn(words, text) && !PATH_COLUMN.test(words)),
    keys: [key, ...valuesOf((words) => PATH_COLUMN.test(words))].filter(Boolean),
    time: Math.round(Number(time) * 1000) || Date.parse(time.replace(/ Z$/, "Z")),
  };
}

/** A text that sorts by time. Empty if the time isn't known. */
export const timeOrder = ({ time }: SubmissionRecord): string => (time > 0 ? String(time).padStart(14, "0") : "");

async function tableRecords({ path, name, encoding }: Place): Promise<SubmissionRecord[]> {
  const records: SubmissionRecord[] = [];
  for await (const row of readRows(path, isNamingColumn, encoding)) {
    if ("fault" in row) throw new InputFault(`${name}${row.at}: ${row.fault}`);
    records.push(recordOf(row.fields, ""));
  }
  return records;
}

async function documentRecords({ path, place }: Entry): Promise<SubmissionRecord[]> {
  const text = await readText(place);
  let document: unknown;
  try {
    document = parse(text, { schema: "failsafe", logLevel: "error", maxAliasCount: 100_000 });
  } catch (error) {
    throw new InputFault(`${place.name} can't be read: ${(error as Error).message.split("\n")[0]} Mend or remove it.`);
  }
  if (Array.isArray(document)) return document.map((item) => recordOf(item, ""));
  const isIndex = isFields(document) && Object.values(document).every(isFields);
  return isIndex
    ? Object.entries(document as object).map(([key, item]) => recordOf(item, key))
    : [recordOf(document, posix.dirname(path))];
}

export function isMetadata(path: string): boolean {
  const words = nameWords(posix.parse(path).name);
  return /\.(csv|tsv|json|ya?ml)$/i.test(path) && /(^| )(meta ?data|meta|manifest|submissions?|info)( |$)/.test(words);
}

/** Gradescope's index of a whole export, a file in one submission's folder, or a table with a row for each. */
export async function readMetadata(entry: Entry): Promise<SubmissionRecord[]> {
  const records = /\.[ct]sv$/i.test(entry.path) ? await tableRecords(entry.place) : await documentRecords(entry);
  return records.filter(({ people }) => people.length > 0);
}

/** Finds the record that names a submission's file, or the nearest folder above it. */
export function recordFinder(records: readonly SubmissionRecord[]): (path: string) => SubmissionRecord | undefined {
  const byKey = new Map(records.flatMap((record) => record.keys.map((key) => [key, record] as const)));
  return (path) => {
    const parts = path.split("/");
    const keys = parts.flatMap((part, index) => [
      part.replace(/^submission_/, ""),
      part,
      parts.slice(1, index + 1).join("/"),
      parts.slice(0, index + 1).join("/"),
    ]);
    return keys.map((key) => byKey.get(key)).findLast(Boolean);
  };
}
