import { posix } from "node:path";
import type { Named } from "../../../core/records.ts";
import { groupBy } from "../../../core/splits.ts";
import type { Materials } from "./materials.ts";
import { CANVAS, isTestName, stemOf } from "./names.ts";
import {
  asPythonName,
  definitionsIn,
  holdsTests,
  importedBy,
  importsIn,
  isImported,
  type ProgramFile,
  sharedDefinitions,
} from "./programs.ts";

/** What a student handed in at one time. */
export interface HandedIn {
  /** Its main file, with its path in the assignment. */
  main: ProgramFile;
  /** Its other files, by the paths that import them. */
  modules: ProgramFile[];
}

/** A submission, with who made it and when, as far as that is known. */
export interface Attempt extends HandedIn {
  people: string[];
  student: string;
  /** Sorts one student's attempts. */
  order: string;
  metadata?: Named[];
}

/** The folder that a file was handed in as part of, and its path there. */
function located({ path }: ProgramFile, packages: readonly string[]): { folder: string; name: string } {
  const canvas = CANVAS.exec(posix.basename(path))?.groups;
  if (canvas) return { folder: `${posix.dirname(path)}/${canvas.user}`, name: `${canvas.name}.py` };
  const parts = asPythonName(path).split("/");
  const first = parts.findIndex((part, index) => index > 0 && index < parts.length - 1 && packages.includes(part));
  return { folder: parts.slice(0, first).join("/"), name: parts.slice(first).join("/") };
}

function submissionsAmong(
  files: readonly ProgramFile[],
  names: Map<ProgramFile, string>,
  materials: Materials,
): HandedIn[] {
  const { solution, modules: provided, starters, testFiles } = materials;
  const renamed = files.map((file) => ({ ...file, path: names.get(file) as string }));
  const [main, ...parts] = solution.length > 0 ? solution : starters.slice(0, 1);
  const wanted = definitionsIn(main?.code ?? "");
  const known = [...parts, ...provided].map(({ path }) => path);
  const tested = importsIn(testFiles.map(({ code }) => code).join("\n"));
  // A student may call a program test_1.py, so a name alone doesn't make it a test.
  const code = renamed.filter(
    (file) => !(isTestName(file.path) && holdsTests(file.code) && sharedDefinitions(file.code, wanted) === 0),
  );
  const modules = code.filter(
    (file) =>
      known.includes(file.path) ||
      code.some((other) => other !== file && importedBy(other.code, [file]).length > 0 && file.path !== main?.path),
  );
  const programs = code.filter(
    (file) => !modules.includes(file) && !/^(conftest|__init__|setup)$/.test(stemOf(file.path)),
  );
  const isExpected = (file: ProgramFile): boolean => file.path === main?.path || isImported(file.path, tested);
  const isAttempt = (file: ProgramFile): boolean => isExpected(file) || sharedDefinitions(file.code, wanted) > 0;
  // Beside the file that was asked for, another that has nothing of the task is a student's scratch work.
  const mains = programs.some(isExpected) ? programs.filter(isAttempt) : programs;
  const original = (file: ProgramFile): ProgramFile => files[renamed.indexOf(file)] as ProgramFile;
  const changed = modules.filter((file) => ![...parts, ...provided].some(({ code }) => code === file.code));
  if (mains.length === 0) return changed.slice(0, 1).map((file) => ({ main: original(file), modules }));
  return mains.map((file) => {
    const imported = importedBy(file.code, modules);
    return {
      main: original(file),
      modules: modules.filter((one) => imported.includes(one) || known.includes(one.path)),
    };
  });
}

/** Files in one folder are one submission where they import one another, and else each is its own. */
export function groupSubmissions(files: readonly ProgramFile[], materials: Materials): HandedIn[] {
  const teachers = [...materials.solution, ...materials.modules].flatMap(({ path }) => path.split("/").slice(0, -1));
  const packages = [...teachers, ...new Set(files.flatMap(({ code }) => importsIn(code)))];
  const places = new Map(files.map((file) => [file, located(file, packages)]));
  const names = new Map([...places].map(([file, { name }]) => [file, name]));
  const folders = groupBy(files, (file) => places.get(file)?.folder);
  return [...folders.values()].flatMap((together) => submissionsAmong(together, names, materials));
}
