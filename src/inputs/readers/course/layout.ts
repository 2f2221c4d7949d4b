import { posix } from "node:path";
import { type Entry, type FolderContents, inside, list } from "../files.ts";
import type { Place } from "../found.ts";
import {
  folderRole,
  isNotPython,
  isProgram,
  isProse,
  isSolutionName,
  isTestName,
  type Role,
  statementRank,
  stemOf,
  subjectOf,
} from "./names.ts";
import { GRADESCOPE_METADATA } from "./platform-metadata.ts";

const isCode = (path: string): boolean => isProgram(path) || isNotPython(path);
const isStatement = (path: string): boolean =>
  (isProse(path) || /\.(pdf|docx?)$/i.test(path)) && statementRank(path) >= 0;

const isSubmissionTable = (file: string): boolean =>
  /\.[ct]sv$/i.test(file) && folderRole(stemOf(file)) === "submissions";

/** The roles that a folder's own entries have. */
function rolesIn({ files, folders }: FolderContents): Set<Role | undefined> {
  const roles = new Set(folders.map(folderRole));
  if (files.some((file) => isCode(file) && isSolutionName(file))) roles.add("solution");
  if (files.some(isTestName)) roles.add("tests");
  if (files.some(isStatement)) roles.add("statement");
  if (files.some((file) => GRADESCOPE_METADATA.test(file) || isSubmissionTable(file))) roles.add("submissions");
  return roles;
}

const saysWhatToDo = (roles: Set<Role | undefined>): boolean => roles.has("statement") || roles.has("tests");

export function mayBeAssignment(listing: FolderContents): boolean {
  const roles = rolesIn(listing);
  return roles.has("solution") || roles.has("submissions") || (roles.has("statement") && roles.has("tests"));
}

/** A course's own folder has a README too, and its assignments may have names such as "student_records". */
export async function holdsAssignments(folder: Place, listing: FolderContents): Promise<boolean> {
  const hasSolution = listing.files.some((file) => isProgram(file) && isSolutionName(file));
  for (const name of listing.folders) {
    const roles = rolesIn(await list(inside(folder, name)));
    if (subjectOf(name) === "" || !saysWhatToDo(roles)) continue;
    const isNamedForRole = folderRole(name) !== undefined;
    if (roles.has("submissions") && (!isNamedForRole || roles.has("solution"))) return true;
    if (roles.has("solution") && !isNamedForRole && !hasSolution && !rolesIn(listing).has("submissions")) return true;
  }
  return false;
}

/** Whether a folder is one task's: it has a solution, or submissions, or a statement with tests and a program. */
export function isAssignment(listing: FolderContents, entries: Entry[]): boolean {
  const code = entries.map(({ path }) => path).filter(isCode);
  const roles = new Set(code.map((path) => folderRole(path.split("/").slice(0, -1)[0] ?? "")));
  if (listing.files.some((file) => isCode(file) && isSolutionName(file)) || roles.has("solution")) return true;
  if (listing.files.some((file) => GRADESCOPE_METADATA.test(file))) return true;
  if (!saysWhatToDo(rolesIn(listing))) return false;
  const isLoose = (path: string): boolean => !path.includes("/") && !isTestName(path);
  if (listing.files.some(isSubmissionTable) && rolesIn(listing).has("tests")) return true;
  return roles.has("submissions") || (code.some(isLoose) && !entries.some(({ path }) => /\.jsonl$/i.test(path)));
}

/** The least that is still a task: a statement, and programs beside it. */
export function isBareAssignment({ files }: FolderContents, entries: Entry[]): boolean {
  return files.some(isStatement) && entries.some(({ path }) => isCode(path));
}

/** The first part of a path that names more than a role. */
function firstSubject(path: string): { subject: string; name: string; isFolder: boolean } {
  const parts = path.split("/");
  const index = parts.findIndex((part) => subjectOf(part) !== "");
  const name = parts[index] ?? "";
  return { subject: subjectOf(name), name, isFolder: index < parts.length - 1 };
}

/**
 * For a course that is kept by role (solutions/hw1.py, submissions/hw1/), each assignment's files by its name, with
 * paths as if it had a folder of its own. Empty for any other folder.
 */
export function splitByAssignment(entries: readonly Entry[], isCourse: boolean): Map<string, Entry[]> {
  const [taught, named] = [new Set<string>(), new Map<string, string>()];
  for (const { path } of entries) {
    const { subject, name, isFolder } = firstSubject(path);
    const top = path.startsWith(name) ? undefined : folderRole(path.split("/")[0] as string);
    if (top === "submissions") {
      if (isFolder) named.set(subject, name);
    } else if (isProgram(path) || isFolder) taught.add(subject);
    if (top !== "submissions" && !isFolder && isStatement(path) && !named.has(subject))
      named.set(subject, posix.parse(name).name);
  }
  const subjects = [...named.keys()].filter((subject) => subject !== "" && taught.has(subject));
  if (subjects.length < (isCourse ? 1 : 2)) return new Map();
  const assignments = new Map(subjects.map((subject) => [named.get(subject) as string, [] as Entry[]]));
  const longestFirst = subjects.toSorted((a, b) => b.length - a.length);
  for (const entry of entries) {
    const parts = entry.path.split("/");
    const holds = (subject: string) => (part: string) => ` ${subjectOf(part)} `.includes(` ${subject} `);
    const subject = longestFirst.find((candidate) => parts.some(holds(candidate)));
    if (subject === undefined) continue;
    const isOwnFolder = (part: string, index: number): boolean =>
      index < parts.length - 1 &&
      subjectOf(part) === subject &&
      (folderRole(part) === undefined || part === named.get(subject));
    const path = parts.filter((part, index) => !isOwnFolder(part, index)).join("/");
    assignments.get(named.get(subject) as string)?.push({ ...entry, path });
  }
  return assignments;
}
