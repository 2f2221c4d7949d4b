import { posix } from "node:path";
import type { Test } from "../../../sandbox/sandbox.ts";
import { type Entry, readText, trimCode } from "../files.ts";
import { InputFault } from "../found.ts";
import {
  folderRole,
  isNotPython,
  isProgram,
  isProse,
  isSolutionName,
  isStarterName,
  isTestName,
  type Role,
  roleOfFolders,
  statementRank,
  stemOf,
  subjectOf,
} from "./names.ts";
import {
  asPythonName,
  definitionsIn,
  docstringOf,
  holdsTests,
  importedBy,
  importsIn,
  isImported,
  isStub,
  type ProgramFile,
  readProgramFile,
  sharedDefinitions,
} from "./programs.ts";
import { stdioPairs, stdioTest } from "./stdio-tests.ts";

/** What the teacher wrote for an assignment. A program's `path` is the one by which it is imported. */
export interface Materials {
  problem: string;
  setup: string;
  /** Its main file comes first. Empty if there is no solution. */
  solution: ProgramFile[];
  /** Modules that the solution, the starter code or the tests import. */
  modules: ProgramFile[];
  starters: ProgramFile[];
  testFiles: ProgramFile[];
  stdio: Test[];
  /** What is none of these, with its path in the assignment. */
  others: Entry[];
  /** A sentence for each role that a file got on weaker grounds than its name. */
  guesses: string[];
}

const SETUP = "setup.py";
const MAIN = /^(main|__main__|app|run|program|solution)$/i;
const TOOL = /grad|^(run|make|gen|build)|util|help/i;
const codeOf = (programs: readonly ProgramFile[]): string => programs.map(({ code }) => code).join("\n");
const without = <Item>(items: readonly Item[], taken: readonly unknown[]): Item[] =>
  items.filter((item) => !taken.includes(item));

function roleOf({ path }: Entry): Role | undefined {
  const folder = roleOfFolders(path);
  if (isTestName(path)) return "tests";
  if (isStarterName(path)) return "starter";
  // In starter/, solution.py is the file that a student fills in. In tests/, a file may be a helper.
  if (folder !== "starter" && isSolutionName(path)) return "solution";
  return folder === "solution" || folder === "starter" ? folder : undefined;
}

/** Without the folders above it that no import names: "solution/shop/cart.py" is "shop/cart.py". */
function importable(program: ProgramFile, imports: readonly string[]): ProgramFile {
  const parts = asPythonName(program.path).split("/");
  const isPackage = (part: string): boolean =>
    imports.includes(part) && !/^(solution|starter)$/.test(folderRole(part) ?? "");
  const first = parts.slice(0, -1).findIndex(isPackage);
  const path = parts.slice(first).join("/");
  const plain = imports.find((name) => subjectOf(name) !== "" && subjectOf(name) === subjectOf(path));
  return { ...program, path: isImported(path, imports) || !plain ? path : `${plain}.py` };
}

/** The main file first, and then the files that belong with it. A second solution of the same task is left out. */
function mainFirst(files: readonly ProgramFile[], tested: readonly string[]): ProgramFile[] {
  const isImportedByAnother = (file: ProgramFile): boolean =>
    importedBy(codeOf(without(files, [file])), [file]).length > 0;
  const rank = (file: ProgramFile): number =>
    4 * Number(file.code === "") +
    2 * Number(isImportedByAnother(file)) +
    Number(!isImported(file.path, tested) && !MAIN.test(stemOf(file.path)));
  const kept: ProgramFile[] = [];
  for (const file of files.toSorted((a, b) => rank(a) - rank(b) || a.path.length - b.path.length)) {
    const isAlternative = sharedDefinitions(file.code, definitionsIn(codeOf(kept))) > 0;
    const isNeeded = isImportedByAnother(file) || (isImported(file.path, tested) && !isAlternative);
    if (kept.length === 0 || isNeeded) kept.push(file);
  }
  return kept;
}

function statementFile(entries: readonly Entry[]): Entry | undefined {
  const rank = ({ path }: Entry): number => statementRank(path) + (path.includes("/") ? 2.5 : 0);
  const isBeside = ({ path }: Entry): boolean =>
    !path.includes("/") || /^(statement|starter)$/.test(roleOfFolders(path) ?? "");
  return entries
    .filter((entry) => isProse(entry.path) && isBeside(entry) && statementRank(entry.path) >= 0)
    .sort((a, b) => rank(a) - rank(b))[0];
}

async function proseOf({ path, place }: Entry): Promise<string> {
  const text = await readText(place);
  if (!/\.html?$/i.test(path)) return text.trim();
  const entities: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', nbsp: " ", "#39": "'" };
  return text
    .replace(/<(head|script|style)\b[\s\S]*?<\/\1>|<\/?[a-z!][^>]*>/gi, "")
    .replace(/&(\w+|#39);/g, (whole, name) => entities[name] ?? whole)
    .trim();
}

/** Sorts the files that are no student's by their names and, where those don't tell, by what imports them. */
export async function readMaterials(entries: readonly Entry[], hasStudentsApart: boolean): Promise<Materials> {
  const guesses: string[] = [];
  const setupFile = entries.find(({ path }) => path === SETUP);
  const setup = setupFile ? trimCode(await readText(setupFile.place)) : "";
  const programs: ProgramFile[] = [];
  for (const entry of entries.filter((one) => one !== setupFile && (isProgram(one.path) || isTestName(one.path)))) {
    // A file with no role may be a student's, whose fault is reported when it is read as that.
    const read = readProgramFile(entry);
    const program = await (roleOf(entry) ? read : read.catch(() => null));
    if (program) programs.push(program);
  }
  const isTestsHelper = (file: ProgramFile): boolean =>
    isTestName(file.path) && !/^\s*def test/m.test(file.code) && importedBy(codeOf(programs), [file]).length > 0;
  const withRole = (role: Role | undefined): ProgramFile[] =>
    programs.filter((program) => (isTestsHelper(program) ? undefined : roleOf(program)) === role);
  const isTestRunner = ({ path, code }: ProgramFile): boolean => /^run/i.test(stemOf(path)) && !holdsTests(code);
  const isUnnamedTest = ({ path, code }: ProgramFile): boolean =>
    /(^|\/)conftest\.py$/.test(path) ||
    (holdsTests(code) &&
      !isImported(path, importsIn(codeOf(programs))) &&
      (roleOfFolders(path) === "tests" || /grad|check|verif|spec/i.test(stemOf(path))));
  const testFiles = [...withRole("tests"), ...withRole(undefined).filter(isUnnamedTest)].filter(
    (file) => !isTestRunner(file),
  );
  const tested = importsIn(codeOf(testFiles));
  const starters = withRole("starter");
  let unnamed = without(withRole(undefined), testFiles);

  let solution = mainFirst(withRole("solution"), tested);
  const isAtHand = ({ path }: ProgramFile): boolean => !path.includes("/") || /^(src|lib|code)\//.test(path);
  const isTheTask = (file: ProgramFile): boolean =>
    isAtHand(file) && (isImported(file.path, tested) || /^\s*>>> /m.test(file.code));
  const stubs = unnamed.filter(
    (file) => isAtHand(file) && isStub(file.code) && (isTheTask(file) || solution.length > 0),
  );
  const namesakes = unnamed.filter(
    (file) => isTheTask(file) && sharedDefinitions(file.code, definitionsIn(codeOf(solution))) > 0,
  );
  for (const file of new Set([...stubs, ...namesakes])) {
    starters.push(file);
    guesses.push(`${file.path} was taken as starter code`);
  }
  unnamed = without(unnamed, starters);
  if (solution.length === 0) {
    const given = importedBy(codeOf(starters), unnamed);
    const loose = without(unnamed, given).filter((file) => isAtHand(file) && !isStub(file.code) && file.code !== "");
    const isAlone = hasStudentsApart && loose.length === 1 && !TOOL.test(stemOf(loose[0]?.path ?? ""));
    solution = mainFirst(isAlone ? loose : loose.filter(isTheTask), tested);
    if (solution[0]) guesses.push(`${solution[0].path} was taken as the solution`);
  }
  const foreign = entries.find(({ path }) => isNotPython(path) && roleOf({ path } as Entry) === "solution");
  if (foreign && solution.length === 0)
    throw new InputFault(`its solution is ${foreign.path}, and only Python is supported.`);

  const own = new Set(solution.map(({ path }) => subjectOf(posix.basename(path)) || stemOf(path)));
  const isSolutionsStub = (file: ProgramFile): boolean =>
    own.has(subjectOf(posix.basename(file.path)) || stemOf(file.path)) ||
    sharedDefinitions(file.code, definitionsIn(codeOf(solution))) > 0 ||
    isStub(file.code);
  const offered = [...without(unnamed, solution), ...starters.filter((file) => !isSolutionsStub(file))];
  // The tests import the file that students write, which no module of the teacher's may stand in for.
  const users = (file: ProgramFile): ProgramFile[] =>
    starters.includes(file) ? [...solution, ...starters] : [...solution, ...starters, ...testFiles];
  const isShared = (file: ProgramFile): boolean => importedBy(codeOf(users(file)), [file]).length > 0;
  const direct = offered.filter(isShared);
  const modules = [...direct, ...importedBy(codeOf(direct), without(offered, direct))];

  // A file that the code opens by its name is data, even if it is called input.txt.
  const written = codeOf([...solution, ...testFiles]);
  const isData = ({ path }: Entry): boolean =>
    !/\.(in|out)$/.test(path) &&
    (written.includes(posix.basename(path)) || (roleOfFolders(path) === "data" && !/test/i.test(path)));
  const pairs = stdioPairs(entries.filter((entry) => !isData(entry)));
  const statement = statementFile(without(entries, pairs.flat()));
  if (statement && statementRank(statement.path) > 2) guesses.push(`${statement.path} was taken as the statement`);
  const described = [...starters, ...solution].find(({ prose, code }) => prose || docstringOf(code));
  if (!statement && described) guesses.push(`the statement was taken from ${described.path}`);
  const problem = statement ? await proseOf(statement) : described?.prose || docstringOf(described?.code ?? "");

  const used = [setupFile, statement, ...pairs.flat(), ...solution, ...modules, ...starters, ...testFiles];
  const paths = new Set(used.map((entry) => entry?.path));
  const imports = importsIn(codeOf([...solution, ...modules, ...testFiles]));
  const renamed = (files: ProgramFile[]): ProgramFile[] => files.map((file) => importable(file, imports));
  return {
    problem,
    setup: /\bsetuptools\b/.test(setup) ? "" : setup,
    solution: renamed(solution),
    modules: renamed(modules),
    starters: renamed(without(starters, modules)),
    testFiles,
    stdio: await Promise.all(pairs.map(stdioTest)),
    others: entries.filter(({ path }) => !paths.has(path)),
    guesses,
  };
}
