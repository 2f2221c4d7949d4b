import { basename, dirname } from "node:path";
import { readRows } from "../../core/rows.ts";
import { inside, isTooDeep, list, readText } from "../readers/files.ts";
import { InputFault, type Place } from "../readers/found.ts";
import { columnWords, isNamingColumn } from "./columns.ts";

export interface Roster {
  path: string;
  /** One for each name, username, email or id. */
  entries: string[];
}

const ROSTER_NAME =
  /roster|class.?list|enrol|participants|gradebook|^(students?|people|names|grades|marks|staff|alumnos|estudiantes)([ _-](list|info|data|emails?|names|final|[a-z]*\d\w*))*\.\w+$/i;
const TABLE = /\.(csv|tsv|jsonl?)$/i;
const LINES = /\.(txt|md|ya?ml)$/i;
const NAME_PART =
  /^(first|last|given|family|middle|preferred|sur|fore) ?(name)?$|^(nombre|apellido|prenom|nom|vorname|nachname)s?$/;
/** A table that isn't called a roster is one only if it has such a column. */
const TELLING_COLUMN =
  /mail|correo|^(student|author|user|learner)s?( ?(name|id|number))?$|(first|last|full) ?name|net ?id|sis|matric|^sid$/;

export const isCalledRoster = (path: string): boolean => ROSTER_NAME.test(basename(path));

const isSentence = (text: string): boolean => text.split(/\s+/).length > 12;

/** What a row says of people. A name that is spread over columns is put together. */
export function peopleInRow(fields: Readonly<Record<string, unknown>>): string[] {
  const cells = Object.entries(fields).flatMap(([column, value]) =>
    (Array.isArray(value) ? value : [value]).map((one) => ({ column, one })),
  );
  const nested = cells.flatMap(({ one }) => (one?.constructor === Object ? peopleInRow(one) : []));
  const named = cells
    .filter(({ one }) => one != null && one.constructor !== Object)
    .map(({ column, one }) => ({ column: columnWords(column), value: String(one) }))
    .filter(({ column, value }) => isNamingColumn(column, value) && !value.includes("://") && !isSentence(value))
    // A bare "name" may be a function's or an exercise's.
    .filter(({ column, value }) => column !== "name" || !/_|^\S+$/.test(value) || /^[\p{Lu}\p{Lo}]/u.test(value));
  const parts = named.filter(({ column }) => NAME_PART.test(column));
  const others = named.filter((cell) => !parts.includes(cell));
  return [parts.map(({ value }) => value).join(" "), ...others.map(({ value }) => value), ...nested].filter(Boolean);
}

/** The same for a row that holds a program, if its columns show that a student wrote it. */
export function studentInRow(fields: Readonly<Record<string, unknown>>): { people?: string[] } {
  const about = Object.entries(fields).filter(([column, value]) => {
    const words = columnWords(column);
    if (words === "name") return /^\p{Lu}\p{Ll}+,?( \p{Lu}[\p{L}'’.-]*){1,3}$/u.test(String(value));
    return isNamingColumn(column) && !/^(author|owner|teacher|instructor|tutor|created|written)/.test(words);
  });
  return about.length > 0 ? { people: peopleInRow(fields) } : {};
}

/** A list with no headings: a person to a line. */
async function listedIn(file: Place): Promise<string[]> {
  const text = await readText(file).catch((error) => (error instanceof InputFault ? "" : Promise.reject(error)));
  const lines = text.split("\n").filter((line) => !line.startsWith("#"));
  return lines.map((line) => line.replace(/^[\s-]*\w+: /, "")).filter((line) => !isSentence(line));
}

async function entriesOf(file: Place): Promise<string[]> {
  const isRoster = isCalledRoster(file.path);
  if (!TABLE.test(file.path)) return isRoster && LINES.test(file.path) ? listedIn(file) : [];
  const entries: string[] = [];
  for await (const row of readRows(file.path, isNamingColumn, file.encoding)) {
    if ("fault" in row) continue;
    const columns = Object.keys(row.fields).map(columnWords);
    if (!isRoster && !columns.some((column) => TELLING_COLUMN.test(column))) return [];
    const hasHeadings = columns.some((column) => isNamingColumn(column)) || /\.jsonl?$/i.test(file.path);
    if (!hasHeadings) return isRoster ? listedIn(file) : [];
    entries.push(...peopleInRow(row.fields));
  }
  return entries;
}

async function filesUnder(folder: Place): Promise<Place[]> {
  const { files, folders } = await list(folder);
  // An earlier run's output may lie among the inputs.
  if (files.includes("run.db")) return [];
  const found = files.map((file) => inside(folder, file));
  for (const name of isTooDeep(folder) ? [] : folders) found.push(...(await filesUnder(inside(folder, name))));
  return found;
}

/** The path that the user gave, with which a source's name begins. */
function rootOf({ path, name }: Place): string {
  return name
    .split("/")
    .slice(1)
    .reduce((below) => dirname(below), path);
}

/** The lists of people anywhere under the paths that were given, and a file called a roster that lies beside one. */
export async function findRosters(sources: readonly Place[], encoding: string | undefined): Promise<Roster[]> {
  const files = new Map<string, Place>();
  const placeAt = (path: string): Place => ({ path, name: basename(path), encoding });
  const roots = new Set(sources.map(rootOf));
  for (const root of roots) for (const file of await filesUnder(placeAt(root))) files.set(file.path, file);
  for (const parent of [...new Set([...roots].map((root) => dirname(root)))].map(placeAt)) {
    const names = (await list(parent)).files.filter((name) => /^(roster|class.?list)\./i.test(name));
    for (const file of names.map((name) => inside(parent, name))) files.set(file.path, file);
  }
  const rosters: Roster[] = [];
  for (const file of files.values()) rosters.push({ path: file.path, entries: await entriesOf(file) });
  return rosters.filter(({ entries }) => entries.length > 0);
}
