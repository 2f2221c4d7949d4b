import { posix } from "node:path";

/** What a teacher keeps in a file or a folder, as far as its name tells. */
export type Role = "submissions" | "starter" | "tests" | "solution" | "statement" | "data";

/** "HW1_ModelSolution" is "hw 1 model solution". */
export function nameWords(name: string): string {
  const spaced = name.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").normalize("NFD");
  const words = spaced
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/\p{L}+|\d+/gu);
  return words?.join(" ") ?? "";
}

export const stemOf = (path: string): string => posix.parse(path.replace(/\.py\.txt$/i, ".py")).name;
const anyOf = (words: string): RegExp => new RegExp(`(^| )(${words})( |$)`);

const STARTER = anyOf(
  "starters?|templates?|skeletons?|skel|stubs?|scaffold(ing)?|boilerplate|handouts?|plantilla|vorlage|" +
    "student (version|copy|pack)|for students",
);
const SUBMISSIONS = anyOf(
  "submissions?|submitted|subs|students?|pupils?|attempts?|buggy|wrong|hand(ed)? ?ins?|turn(ed)? ?ins?|uploads|" +
    "responses|export|gradescope|canvas|moodle|entregas|alumnos|abgaben|rendus",
);
const SOLUTION = anyOf("solutions?|solns?|sol|solved|reference|answers?|exemplar|solucion|(muster)?losung|corrige");
const STATEMENT =
  "statements?|problems?|description|tasks?|assignments?|instructions?|questions?|prompt|spec(ification)?|brief|" +
  "handout|write ?up|exercises?|enunciado|aufgabe|enonce";

/** In order: "student_tests" holds tests, and "student_solutions" submissions. */
const FOLDERS: [Role, RegExp][] = [
  ["starter", STARTER],
  ["starter", /^(start|provided|given|release|distribution)( code| files)?$/],
  ["data", /^((test|sample|input) )?(data|datasets?|datos|fixtures|resources|assets|files)$/],
  ["tests", anyOf("(unit|py|doc)?tests?|testing|testcases|(auto)?grader|pruebas")],
  ["tests", /^(checks?|grading|cases|io( cases)?|examples|samples|in|out|inputs?|(expected )?outputs?|expected)$/],
  ["submissions", SUBMISSIONS],
  ["submissions", /^answers$/],
  ["solution", SOLUTION],
  ["solution", /^(ref|model|key|instructors?|teachers?|staff|private)( only| files| code)?$/],
  ["statement", new RegExp(`^(docs?|${STATEMENT})$`)],
];

export function folderRole(name: string): Role | undefined {
  const words = nameWords(name);
  return FOLDERS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** The innermost folder that has a role decides, but all that lies among submissions is a student's. */
export function roleOfFolders(path: string): Role | undefined {
  const roles = path.split("/").slice(0, -1).map(folderRole);
  return roles.includes("submissions") ? "submissions" : roles.findLast(Boolean);
}

/** Canvas puts all files in one folder, as STUDENT_[LATE_]USER_FILE_NAME, and numbers a name that comes again. */
export const CANVAS = /^[^_]+_(?:late_)?(?<user>\d+)_(?<file>\d{4,})_(?<name>.+?)(-\d+)?\.\w+$/i;

export const isProgram = (path: string): boolean => /\.(py|py\.txt|ipynb)$/i.test(path);
export const isProse = (path: string): boolean =>
  /\.(md|markdown|txt|rst|tex|adoc|org|html?)$|(^|\/)readme$/i.test(path);
export const isArchive = (path: string): boolean => /\.(zip|tar|tgz|gz|7z|rar)$/i.test(path);
export const isNotPython = (path: string): boolean =>
  /\.(java|c|cc|cpp|cs|js|ts|rb|go|rs|kt|swift|php|r|m|hs|ml|scala|rkt|scm|jl|lua|pl|sql)$/i.test(path);

export function isTestName(path: string): boolean {
  const words = nameWords(stemOf(path));
  if (!isProgram(path)) return /^(tests?|asserts?)$|(^| )doctests?( |$)/.test(words) && /\.(txt|rst)$/i.test(path);
  return /^(tests?|asserts?|pruebas?)( |$)|(^| )(unit|doc)?tests?( \d+)?$/.test(words);
}

export const isStarterName = (path: string): boolean => STARTER.test(nameWords(stemOf(path)));

export function isSolutionName(path: string): boolean {
  const words = nameWords(stemOf(path));
  const isNamed = SOLUTION.test(words) || /^(correct|model|key|instructor|teacher)$|(^| )(ref|key)$/.test(words);
  return isNamed && !isTestName(path) && !isStarterName(path) && !SUBMISSIONS.test(words);
}

const NO_STATEMENT = anyOf(
  "requirements?|licen[cs]e|changelog|rubric|grades?|grading|marks|feedback|notes?|hints?|roster|todo|syllabus|" +
    "solutions?|answers?|inputs?|outputs?|expected|tests?",
);
const STATEMENTS = [
  /^(statement|problem|description|task|assignment|instructions?|question|prompt)$/,
  /^read ?me$/,
  anyOf(`${STATEMENT}|read ?me`),
  anyOf("hw|homework|lab|pset|ps|project|week|ex"),
];

/** How surely a file is the statement: 0 is surest, and -1 says that it is none. */
export function statementRank(path: string): number {
  const words = nameWords(stemOf(path));
  if (NO_STATEMENT.test(words)) return -1;
  const rank = STATEMENTS.findIndex((pattern) => pattern.test(words));
  return rank >= 0 || /\.txt$/i.test(path) ? rank : STATEMENTS.length;
}

const ROLE_WORDS = new RegExp(
  [STARTER, SUBMISSIONS, SOLUTION, anyOf(`${STATEMENT}|tests?|read ?me|model|ref|key`)]
    .map(({ source }) => source.replace(/\( \|\$\)$/, "(?= |$)"))
    .join("|"),
  "g",
);

/** What is left of a name without its role: "hw 1" for "test_hw01.py", "hw1_solution.py" and "HW1". */
export function subjectOf(name: string): string {
  return nameWords(name.replace(/\.[a-z]+$/i, ""))
    .replace(ROLE_WORDS, "")
    .replace(/\b0+(?=\d)/g, "")
    .trim();
}
